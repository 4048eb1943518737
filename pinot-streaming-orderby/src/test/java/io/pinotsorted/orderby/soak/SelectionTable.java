package io.pinotsorted.orderby.soak;

import static io.pinotsorted.testkit.Seeds.oneOf;
import static io.pinotsorted.testkit.Seeds.pick;

import io.pinotsorted.testkit.random.RandomSegments;
import io.pinotsorted.testkit.random.RandomValues;
import io.pinotsorted.testkit.random.ValueRange;
import io.pinotsorted.testkit.table.Column;
import io.pinotsorted.testkit.table.Column.Storage;
import io.pinotsorted.testkit.table.TestTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.pinot.spi.data.FieldSpec.DataType;

/** A table of random types, encodings and segments, mostly sorted on its first column. */
final class SelectionTable {
  static final double EDGE_SHARE = 1 / 40d;

  /** Those with enough values for disjoint ranges. */
  private static final List<DataType> MANY_VALUED_TYPES =
      List.of(DataType.INT, DataType.LONG, DataType.DOUBLE, DataType.STRING);

  private static final List<DataType> TYPES =
      Stream.of(
              "INT INT LONG LONG STRING STRING FLOAT DOUBLE BIG_DECIMAL BYTES BOOLEAN TIMESTAMP"
                  .split(" "))
          .map(DataType::valueOf)
          .toList();

  private final Random random;
  private final int[] spreads;
  private final double[] nullShares;
  private final boolean disjoint;
  private final TestTable table;
  private final List<Object[]> visibleRows;

  /** How many rows a table's segments have, and how they lie. */
  enum Size {
    SMALL,
    LARGE,
    /**
     * Disjoint, unsorted, and past what Pinot reads at once: the merge reads such segments ahead.
     */
    READ_AHEAD
  }

  SelectionTable(Random random, Size size) {
    this.random = random;
    disjoint = size == Size.READ_AHEAD;
    Column[] columns = new Column[2 + random.nextInt(4)];
    spreads = new int[columns.length];
    nullShares = new double[columns.length];
    boolean hasNulls = random.nextBoolean();
    for (int i = 0; i < columns.length; i++) {
      spreads[i] = disjoint && i == 0 ? 20_000 : oneOf(random, 1, 2, 7, 30, 500, 20_000);
      nullShares[i] = hasNulls ? oneOf(random, 0d, 0.02, 0.3, 0.95) : 0;
      columns[i] = column("c" + i, spreads[i]);
    }
    table = new TestTable(columns);
    if (disjoint) {
      RandomSegments segments = new RandomSegments(random, table).unsorted(1);
      for (int segment = 0; segment < 4; segment++) {
        segments.add(10_001 + random.nextInt(4_000), values(segment * spreads[0], false));
      }
    } else {
      addSegmentsOfEveryKind(size == Size.LARGE);
    }
    visibleRows = table.rows();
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

  /** The rows as a query without null handling sees them. */
  List<Object[]> withPlaceholders() {
    List<Column> columns = table.columns();
    return visibleRows.stream()
        .map(row -> IntStream.range(0, row.length).mapToObj(i -> columns.get(i).stored(row[i])))
        .map(Stream::toArray)
        .toList();
  }

  private Column column(String name, int spread) {
    // A selection over disjoint ranges needs a number to compute with.
    DataType type =
        disjoint && name.equals("c1")
            ? DataType.INT
            : pick(random, disjoint ? MANY_VALUED_TYPES : TYPES);
    Column column = Column.of(name, type, oneOf(random, Storage.values()));
    boolean isNumber = type == DataType.INT || type == DataType.LONG || type == DataType.DOUBLE;
    return isNumber && random.nextInt(3) == 0 ? column.withPlaceholder(spread / 16) : column;
  }

  private void addSegmentsOfEveryKind(boolean large) {
    // From fully interleaved segments to disjoint ones.
    int stride = oneOf(random, 0, spreads[0] / 2, spreads[0] - 1, spreads[0]);
    double share = random.nextInt(6) == 0 ? 1 / 3d : 0.1;
    RandomSegments segments =
        new RandomSegments(random, table).consuming(share).unsorted(share).upserted(1 / 6d);
    for (int left = 1 + random.nextInt(large ? 3 : 8); left > 0; left--) {
      segments.sortedOn(random.nextInt(3) == 0 ? List.of(0, 1) : List.of(0));
      segments.add(
          1 + random.nextInt(large ? 12_000 : oneOf(random, 3, 40, 400)),
          values(stride * (random.nextInt(5) - 2), random.nextInt(4) > 0));
    }
  }

  /** The values of a segment whose first column starts at {@code start}. */
  private List<RandomValues> values(int start, boolean hasNulls) {
    List<RandomValues> values = new ArrayList<>();
    for (int i = 0; i < spreads.length; i++) {
      DataType type = table.columns().get(i).type();
      boolean onlyOddText = type == DataType.STRING && spreads[i] == 7;
      values.add(
          ValueRange.of(type, i == 0 ? start : -3, spreads[i])
              .withEdges(onlyOddText ? 1 : disjoint && i == 0 ? 0 : EDGE_SHARE)
              .withNulls(hasNulls ? nullShares[i] : 0));
    }
    return values;
  }
}
