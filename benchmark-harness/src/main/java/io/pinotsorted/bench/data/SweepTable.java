package io.pinotsorted.bench.data;

import io.pinotsorted.it.table.Table;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/**
 * The tables of the sweep. The large ones are those of the other cases under new names, since they
 * have other sizes.
 *
 * @param setUp adds to the table's config
 */
public record SweepTable(
    String tableName,
    String id,
    List<Column> columns,
    int segments,
    IntFunction<List<@Nullable Object[]>> rowsOf,
    Consumer<Table> setUp)
    implements Dataset {
  private static final int PICKS = 1_000;
  private static final int TINY_ROWS = 200;
  private static final int REGIONS = 10;
  private static final int COUNTRIES = 20;

  /** A row for each device of {@link GroupTable#EVENTS}, with one of a few countries. */
  public static final Dataset DEVICES =
      small(
          "devices",
          "country",
          DataType.STRING,
          GroupTable.DEVICES,
          n -> "C" + n * 7_919 % COUNTRIES,
          0,
          table -> {});

  public static final Dataset TINY = copy("tiny", BenchTable.ORDERS.first(TINY_ROWS), table -> {});

  /** {@code rows} is the size of each large table. */
  public static List<Dataset> all(int rows) {
    return List.of(
        copy("sales", BenchTable.ORDERS.first(rows), table -> {}),
        copy("refunds", BenchTable.PAYMENTS.first(rows), table -> {}),
        copy("cubes", BenchTable.ORDERS.first(rows), table -> table.withStarTree("lot")),
        copy("lots", BenchTable.ORDERS.first(rows), table -> table.sortedOn("lot")),
        copy("asks", BenchTable.TRADES.first(rows), table -> {}),
        copy("bids", BenchTable.QUOTES.first(rows), table -> {}),
        copy("visits", GroupTable.CLICKS.of(rows), table -> {}),
        TINY,
        small("picks", "id", DataType.LONG, PICKS, n -> n * 7_919L % rows, rows, table -> {}),
        small(
            "regions",
            "region",
            DataType.STRING,
            REGIONS,
            n -> "R" + n,
            0,
            table -> table.asDimension("region")));
  }

  public static Dataset picked(int rows) {
    return copy("picked", BenchTable.ORDERS.first(rows), table -> {});
  }

  /** On one server, with an {@code id} that is out of order. */
  public static Dataset scattered(int rows) {
    return small("scattered", "id", DataType.LONG, rows, n -> n * 7_919L % rows, rows, table -> {});
  }

  private static Dataset copy(String name, Dataset source, Consumer<Table> setUp) {
    return new SweepTable(
        name,
        "sweep-" + name + "-" + source.id(),
        source.columns(),
        source.segments(),
        source::rows,
        setUp);
  }

  /** One segment, in which {@code n} counts from 0. */
  private static Dataset small(
      String name,
      String column,
      DataType type,
      int rows,
      IntFunction<Object> value,
      int range,
      Consumer<Table> setUp) {
    return new SweepTable(
        name,
        "sweep-" + name + "-" + range,
        List.of(new Column("n", DataType.INT, false), new Column(column, type, false)),
        1,
        segment ->
            IntStream.range(0, rows)
                .<@Nullable Object[]>mapToObj(n -> new Object[] {n, value.apply(n)})
                .toList(),
        setUp);
  }

  @Override
  public List<@Nullable Object[]> rows(int segment) {
    return rowsOf.apply(segment);
  }

  @Override
  public void configure(Table table) {
    setUp.accept(table);
  }
}
