package io.pinotsorted.bench.data;

import it.unimi.dsi.fastutil.HashCommon;
import java.util.AbstractList;
import java.util.List;
import java.util.Locale;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/**
 * The tables of the cluster cases. Row {@code n} of each is a function of {@code n} alone, so that
 * answers can be worked out without a table. Each has 20 segments that are sorted on the first
 * column and all overlap. A {@code lot} is a run of 3,000 rows.
 */
public enum BenchTable {
  /** {@code id} counts from 0. */
  ORDERS,
  PAYMENTS,
  /** {@code ts} is {@code 2n + 1}: no two trades or quotes tie, so ASOF has one right answer. */
  TRADES,
  /** {@code ts} is {@code 2n}. */
  QUOTES,
  /** As {@link #TRADES} and {@link #QUOTES}, but of a million symbols. */
  TRANSFERS,
  BALANCES;

  public static final int SEGMENTS = 20;
  public static final int SYMBOLS = 2_000;
  private static final int MANY_SYMBOLS = 1_000_000;
  private static final int REGIONS = 10;
  private static final int ROWS_PER_LOT = 3_000;

  public String tableName() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** {@code id} or {@code ts}. */
  public long key(int n) {
    return switch (this) {
      case ORDERS, PAYMENTS -> n;
      case TRADES, TRANSFERS -> 2L * n + 1;
      case QUOTES, BALANCES -> 2L * n;
    };
  }

  public int amount(int n) {
    return draw(n, "amount", 10_000);
  }

  public int symbol(int n) {
    return draw(n, "symbol", this == TRANSFERS || this == BALANCES ? MANY_SYMBOLS : SYMBOLS);
  }

  /** The first {@code rows} rows, which must be a multiple of {@link #SEGMENTS}. */
  public Dataset first(int rows) {
    return new Rows(this, rows / SEGMENTS);
  }

  private record Rows(BenchTable table, int rowsPerSegment) implements Dataset {
    @Override
    public String tableName() {
      return table.tableName();
    }

    @Override
    public String id() {
      return "cluster-%s-%sx%sx5".formatted(tableName(), SEGMENTS, rowsPerSegment);
    }

    @Override
    public List<Column> columns() {
      return List.of(
          new Column(table == ORDERS || table == PAYMENTS ? "id" : "ts", DataType.LONG, false),
          new Column("amount", DataType.INT, false),
          new Column("symbol", DataType.STRING, false),
          new Column("region", DataType.STRING, false),
          new Column("lot", DataType.INT, false));
    }

    @Override
    public int segments() {
      return SEGMENTS;
    }

    /** A view, because a cluster's loader holds every segment's rows at once. */
    @Override
    public List<@Nullable Object[]> rows(int segment) {
      return new AbstractList<>() {
        @Override
        public @Nullable Object[] get(int doc) {
          // Each 20 rows in a row are dealt to the segments, starting with a random one.
          int n = doc * SEGMENTS + (segment + table.draw(doc, "deal", SEGMENTS)) % SEGMENTS;
          return new Object[] {
            table.key(n),
            table.amount(n),
            "S" + table.symbol(n),
            "R" + table.draw(n, "region", REGIONS),
            n / ROWS_PER_LOT
          };
        }

        @Override
        public int size() {
          return rowsPerSegment;
        }
      };
    }
  }

  private int draw(int n, String purpose, int bound) {
    long seed = (long) (name().hashCode() + purpose.hashCode()) << 32;
    return Math.floorMod(HashCommon.murmurHash3(seed + n), bound);
  }
}
