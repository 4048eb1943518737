package io.pinotsorted.orderby.soak;

import static io.pinotsorted.orderby.soak.RandomValues.pick;

import io.pinotsorted.orderby.testing.Column;
import io.pinotsorted.orderby.testing.Column.Storage;
import io.pinotsorted.orderby.testing.TestTable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.pinot.spi.data.FieldSpec.DataType;

/** A table of random types, encodings and segments, mostly sorted on its first column. */
final class RandomTable {
  private static final List<DataType> TYPES =
      List.of(
          DataType.INT,
          DataType.INT,
          DataType.LONG,
          DataType.LONG,
          DataType.STRING,
          DataType.STRING,
          DataType.FLOAT,
          DataType.DOUBLE,
          DataType.BIG_DECIMAL,
          DataType.BYTES,
          DataType.BOOLEAN,
          DataType.TIMESTAMP);

  private static final List<DataType> MANY_VALUED_TYPES =
      List.of(DataType.INT, DataType.LONG, DataType.DOUBLE, DataType.STRING);

  private final Random random;
  private final Column[] columns;
  private final int[] spreads;
  private final double[] nullShares;
  private final int stride;
  private final boolean mostlyUnsorted;
  private final boolean disjoint;
  private final TestTable table;
  private final List<Object[]> visibleRows = new ArrayList<>();

  /** How many rows a table's segments have, and how they lie. */
  enum Size {
    SMALL,
    LARGE,
    /**
     * Disjoint, unsorted, and past what Pinot reads at once: the merge reads such segments ahead.
     */
    READ_AHEAD
  }

  RandomTable(Random random, Size size) {
    this.random = random;
    disjoint = size == Size.READ_AHEAD;
    columns = new Column[2 + random.nextInt(4)];
    spreads = new int[columns.length];
    nullShares = new double[columns.length];
    boolean hasNulls = random.nextBoolean();
    for (int i = 0; i < columns.length; i++) {
      spreads[i] = disjoint && i == 0 ? 20_000 : pick(random, List.of(1, 2, 7, 30, 500, 20_000));
      nullShares[i] = hasNulls ? pick(random, List.of(0d, 0.02, 0.3, 0.95)) : 0;
      columns[i] = column("c" + i, spreads[i]);
    }
    // From fully interleaved segments to disjoint ones.
    stride = pick(random, List.of(0, spreads[0] / 2, spreads[0] - 1, spreads[0]));
    mostlyUnsorted = random.nextInt(6) == 0;
    table = new TestTable(columns);
    if (disjoint) {
      for (int segment = 0; segment < 4; segment++) {
        List<Object[]> rows = rows(10_001 + random.nextInt(4_000), segment * spreads[0], false);
        table.sealed(rows);
        visibleRows.addAll(rows);
      }
      return;
    }
    boolean large = size == Size.LARGE;
    for (int left = 1 + random.nextInt(large ? 3 : 8); left > 0; left--) {
      addSegment(1 + random.nextInt(large ? 12_000 : pick(random, List.of(3, 40, 400))));
    }
  }

  boolean isReadAhead() {
    return disjoint;
  }

  TestTable table() {
    return table;
  }

  List<Object[]> visibleRows() {
    return visibleRows;
  }

  private Column column(String name, int spread) {
    // Disjoint ranges need many values, and a selection needs a number to compute with.
    DataType type =
        disjoint && name.equals("c1")
            ? DataType.INT
            : pick(random, disjoint ? MANY_VALUED_TYPES : TYPES);
    Column column = Column.of(name, type, pick(random, List.of(Storage.values())));
    boolean isNumber = type == DataType.INT || type == DataType.LONG || type == DataType.DOUBLE;
    return isNumber && random.nextInt(3) == 0 ? column.withPlaceholder(spread / 16) : column;
  }

  private List<Object[]> rows(int numRows, int center, boolean hasNulls) {
    List<Object[]> rows = new ArrayList<>();
    for (int r = 0; r < numRows; r++) {
      Object[] row = new Object[columns.length];
      for (int i = 0; i < row.length; i++) {
        if (!hasNulls || random.nextDouble() >= nullShares[i]) {
          row[i] =
              RandomValues.of(
                  random, columns[i].type(), i == 0 ? center : -3, spreads[i], i > 0 || !disjoint);
        }
      }
      rows.add(row);
    }
    return rows;
  }

  private void addSegment(int numRows) {
    List<Object[]> rows = rows(numRows, stride * (random.nextInt(5) - 2), random.nextInt(4) > 0);
    switch (random.nextInt(mostlyUnsorted ? 3 : 10)) {
      case 0 -> table.consuming(rows);
      case 1 -> table.sealed(rows);
      case 2, 3 -> table.sealed(sorted(rows, storedOrder(0).thenComparing(storedOrder(1))));
      default -> table.sealed(sorted(rows, storedOrder(0)));
    }
    int[] docs = IntStream.range(0, numRows).toArray();
    if (random.nextInt(6) == 0) {
      double kept = random.nextDouble();
      docs = Arrays.stream(docs).filter(doc -> random.nextDouble() < kept).toArray();
      table.keeping(docs);
    }
    Arrays.stream(docs).mapToObj(rows::get).forEach(visibleRows::add);
  }

  private static List<Object[]> sorted(List<Object[]> rows, Comparator<Object[]> order) {
    rows.sort(order);
    return rows;
  }

  /** Pinot stores a null as the column's placeholder, and sorts it there. */
  @SuppressWarnings("unchecked")
  private Comparator<Object[]> storedOrder(int column) {
    Object placeholder = columns[column].field().getDefaultNullValue();
    return Comparator.comparing(
        row -> row[column] == null ? placeholder : row[column],
        (a, b) ->
            a instanceof byte[] bytes
                ? Arrays.compareUnsigned(bytes, (byte[]) b)
                : ((Comparable<Object>) a).compareTo(b));
  }
}
