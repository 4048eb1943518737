package io.pinotsorted.it.table;

import java.util.List;
import java.util.function.LongFunction;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/** The tables of the cluster demo, on which the manual's SQL examples run. */
public final class SampleTables {
  private static final int SEGMENTS = 4;
  private static final int ROWS = 40_000;
  private static final List<String> SYMBOLS = List.of("ACME", "BOLT", "CORE", "DUNE", "ECHO");

  private SampleTables() {}

  public static List<Table> all() {
    return List.of(
        filled(
            sortedOn("events", "id").column("ts", DataType.LONG).column("name", DataType.STRING),
            n -> new Object[] {n, n * 7919 % 100_000, "event-" + n % 100}),
        filled(
            sortedOn("orders", "id").column("amount", DataType.INT),
            n -> new Object[] {n, 10 + n * 31 % 90}),
        filled(
            sortedOn("payments", "id").column("amount", DataType.INT),
            n -> new Object[] {2 * n, 10 + 2 * n * 31 % 90}),
        filled(
            market("trades").column("price", DataType.DOUBLE).column("quantity", DataType.INT),
            n -> new Object[] {n * 100 + 30, symbol(n * 3), price(n) + 0.25, 1 + n % 50}),
        filled(
            market("quotes").column("bid", DataType.DOUBLE).column("ask", DataType.DOUBLE),
            n -> new Object[] {n * 100, symbol(n), price(n), price(n) + 0.5}));
  }

  private static Table sortedOn(String name, String column) {
    return new Table(name).column(column, DataType.LONG).sortedOn(column);
  }

  private static Table market(String name) {
    return sortedOn(name, "ts").column("symbol", DataType.STRING);
  }

  private static String symbol(long n) {
    return SYMBOLS.get((int) (n % SYMBOLS.size()));
  }

  private static double price(long n) {
    return 100 + n % 40 * 0.25;
  }

  /** Deals the rows to the segments in turn, so that each is sorted and all overlap. */
  private static Table filled(Table table, LongFunction<@Nullable Object[]> rowAt) {
    for (int i = 0; i < SEGMENTS; i++) {
      long first = i;
      table.segment(
          2 * i / SEGMENTS, ROWS / SEGMENTS, doc -> rowAt.apply(first + (long) doc * SEGMENTS));
    }
    return table;
  }
}
