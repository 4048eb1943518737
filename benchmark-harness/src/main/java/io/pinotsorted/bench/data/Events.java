package io.pinotsorted.bench.data;

import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/**
 * The table of the selection cases: events that arrive at random, one a second on average in each
 * segment. Its columns are {@code ts, val, name, amount}.
 *
 * @param runLength how many rows of a segment share a {@code ts}, on average
 * @param sortedPercent the share of segments stored in order; the others are shuffled
 */
public record Events(
    Layout layout, int segments, int rowsPerSegment, Shape shape, int runLength, int sortedPercent)
    implements Dataset {
  /** {@code val} is uniform from 0 up to this. */
  public static final int VAL_RANGE = 100_000;

  private static final long FIRST_MILLIS = 1_700_000_000_000L;
  private static final long MEAN_GAP_MILLIS = 1000;
  private static final int NULL_ONE_IN = 50;
  private static final int EXTRA_COLUMNS = 16;
  private static final List<String> NAMES =
      IntStream.range(0, 1000).mapToObj(i -> "customer-" + i).toList();
  private static final List<DataType> EXTRA_TYPES =
      List.of(DataType.INT, DataType.LONG, DataType.DOUBLE, DataType.STRING);
  private static final DateTimeFormatter TIME_TEXT =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSS", Locale.ROOT);

  /** The one way in which the columns differ from the plain ones. */
  public enum Shape {
    PLAIN,
    RAW_KEY,
    /** {@code ts} is ISO text, so keys share a long prefix. */
    STRING_KEY,
    RAW_STRING_KEY,
    /** One in fifty of {@code ts} and of {@code amount} is null. */
    NULLS,
    /** Sixteen more columns. */
    WIDE
  }

  public static Events of(Scale scale, Layout layout, int segments, int rowsPerSegment) {
    return new Events(
        layout, scale.segments(segments), scale.rows(rowsPerSegment), Shape.PLAIN, 1, 100);
  }

  public Events withShape(Shape newShape) {
    return new Events(layout, segments, rowsPerSegment, newShape, runLength, sortedPercent);
  }

  public Events withRunLength(int rows) {
    return new Events(layout, segments, rowsPerSegment, shape, rows, sortedPercent);
  }

  public Events withSortedPercent(int percent) {
    return new Events(layout, segments, rowsPerSegment, shape, runLength, percent);
  }

  public int totalRows() {
    return Math.multiplyExact(segments, rowsPerSegment);
  }

  /** The milliseconds from the table's start to a {@code ts} of either type. */
  public static long elapsed(Object ts) {
    long millis =
        ts instanceof String text
            ? LocalDateTime.parse(text).toInstant(ZoneOffset.UTC).toEpochMilli()
            : (Long) ts;
    return millis - FIRST_MILLIS;
  }

  @Override
  public String tableName() {
    return "events";
  }

  @Override
  public String id() {
    return "events-%s-%sx%s-%s-run%s-sorted%s"
        .formatted(layout, segments, rowsPerSegment, shape, runLength, sortedPercent)
        .toLowerCase(Locale.ROOT);
  }

  @Override
  public List<Column> columns() {
    List<Column> columns = new ArrayList<>();
    boolean rawKey = shape == Shape.RAW_KEY || shape == Shape.RAW_STRING_KEY;
    columns.add(new Column("ts", hasStringKey() ? DataType.STRING : DataType.LONG, rawKey));
    columns.add(new Column("val", DataType.INT, false));
    columns.add(new Column("name", DataType.STRING, false));
    columns.add(new Column("amount", DataType.DOUBLE, false));
    for (int i = 0; i < extraColumns(); i++) {
      DataType type = extraType(i);
      columns.add(new Column("c" + i, type, type == DataType.LONG || type == DataType.DOUBLE));
    }
    return columns;
  }

  @Override
  public List<@Nullable Object[]> rows(int segment) {
    SplittableRandom random = new SplittableRandom(segment);
    long span = rowsPerSegment * MEAN_GAP_MILLIS;
    long start = layout.start(segment, span);
    long tick = runLength == 1 ? 1 : runLength * MEAN_GAP_MILLIS;
    List<@Nullable Object[]> rows = new ArrayList<>(rowsPerSegment);
    for (long time : random.longs(rowsPerSegment, start, start + span).sorted().toArray()) {
      rows.add(row(FIRST_MILLIS + time - time % tick, random));
    }
    if (shape == Shape.NULLS) {
      // Pinot stores a null key as the least LONG, so a sorted segment has its nulls first.
      rows.sort((a, b) -> Boolean.compare(a[0] != null, b[0] != null));
    }
    boolean sorted = (segment + 1) * sortedPercent / 100 > segment * sortedPercent / 100;
    if (!sorted) {
      Collections.shuffle(rows, new Random(segment));
    }
    return rows;
  }

  private @Nullable Object[] row(long millis, SplittableRandom random) {
    @Nullable Object[] row = new Object[4 + extraColumns()];
    row[0] = hasStringKey() ? text(millis) : millis;
    row[1] = random.nextInt(VAL_RANGE);
    row[2] = name(random);
    row[3] = amount(random);
    for (int i = 0; i < extraColumns(); i++) {
      row[4 + i] =
          switch (extraType(i)) {
            case INT -> random.nextInt(100);
            case LONG -> random.nextLong(1L << 40);
            case DOUBLE -> amount(random);
            default -> name(random);
          };
    }
    if (shape == Shape.NULLS) {
      row[0] = random.nextInt(NULL_ONE_IN) == 0 ? null : row[0];
      row[3] = random.nextInt(NULL_ONE_IN) == 0 ? null : row[3];
    }
    return row;
  }

  private boolean hasStringKey() {
    return shape == Shape.STRING_KEY || shape == Shape.RAW_STRING_KEY;
  }

  private int extraColumns() {
    return shape == Shape.WIDE ? EXTRA_COLUMNS : 0;
  }

  private static DataType extraType(int index) {
    return EXTRA_TYPES.get(index % EXTRA_TYPES.size());
  }

  private static Object text(long millis) {
    int nanos = (int) (millis % 1000) * 1_000_000;
    return TIME_TEXT.format(LocalDateTime.ofEpochSecond(millis / 1000, nanos, ZoneOffset.UTC));
  }

  /** Skewed: the first tenth of the names has about a third of the rows. */
  private static String name(SplittableRandom random) {
    double uniform = random.nextDouble();
    return NAMES.get((int) (uniform * uniform * NAMES.size()));
  }

  private static double amount(SplittableRandom random) {
    return random.nextInt(100_000) / 100.0;
  }
}
