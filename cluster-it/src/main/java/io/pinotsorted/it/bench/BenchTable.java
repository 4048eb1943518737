package io.pinotsorted.it.bench;

import io.pinotsorted.it.table.Table;
import it.unimi.dsi.fastutil.HashCommon;
import java.util.Locale;
import org.apache.pinot.spi.data.FieldSpec.DataType;

/**
 * The tables of the benchmark. Row {@code n} of each is a function of {@code n} alone, so that
 * answers can be worked out without a table. Each has 20 segments that are sorted on the first
 * column and all overlap, half of them on each server.
 */
enum BenchTable {
  /** {@code id} counts from 0. */
  ORDERS,
  PAYMENTS,
  /** {@code ts} is {@code 2n + 1}: no two trades or quotes tie, so ASOF has one right answer. */
  TRADES,
  /** {@code ts} is {@code 2n}. */
  QUOTES;

  static final int SEGMENTS = 20;
  static final int SYMBOLS = 1_000;

  String tableName() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** {@code id} or {@code ts}. */
  long key(int n) {
    return switch (this) {
      case ORDERS, PAYMENTS -> n;
      case TRADES -> 2L * n + 1;
      case QUOTES -> 2L * n;
    };
  }

  int amount(int n) {
    return draw(n, "amount", 10_000);
  }

  int symbol(int n) {
    return draw(n, "symbol", SYMBOLS);
  }

  Table table(int rows) {
    boolean timed = this == TRADES || this == QUOTES;
    String key = timed ? "ts" : "id";
    Table table = new Table(tableName()).column(key, DataType.LONG).sortedOn(key);
    table.column("amount", DataType.INT).column("symbol", DataType.STRING);
    for (int i = 0; i < SEGMENTS; i++) {
      int segment = i;
      table.segment(
          segment % 2,
          rows / SEGMENTS,
          doc -> {
            // Each 20 rows in a row are dealt to the segments, starting with a random one.
            int n = doc * SEGMENTS + (segment + draw(doc, "deal", SEGMENTS)) % SEGMENTS;
            return new Object[] {key(n), amount(n), "S" + symbol(n)};
          });
    }
    return table;
  }

  private int draw(int n, String purpose, int bound) {
    long seed = (long) (name().hashCode() + purpose.hashCode()) << 32;
    return Math.floorMod(HashCommon.murmurHash3(seed + n), bound);
  }
}
