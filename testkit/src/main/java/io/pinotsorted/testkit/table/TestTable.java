package io.pinotsorted.testkit.table;

import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.segments.SegmentWriter;
import io.pinotsorted.testkit.table.Column.Storage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.pinot.segment.local.indexsegment.immutable.ImmutableSegmentLoader;
import org.apache.pinot.segment.local.segment.index.loader.IndexLoadingConfig;
import org.apache.pinot.segment.spi.MutableSegment;
import org.apache.pinot.segment.spi.SegmentContext;
import org.apache.pinot.spi.config.table.TableType;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.utils.builder.TableConfigBuilder;
import org.apache.pinot.spi.utils.builder.TableNameBuilder;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/**
 * A table's columns and rows, segment by segment. {@link #write} makes real segments of them in a
 * folder. {@link #segments} loads real segments into this process; the table must then be closed.
 */
public final class TestTable implements AutoCloseable {
  private static final int CONSUMING_CAPACITY = 30_000;

  /** {@code visibleDocs} is null unless upserts have hidden some rows. */
  private record Segment(List<Object[]> rows, boolean consuming, int[] visibleDocs) {
    Stream<Object[]> visibleRows() {
      return visibleDocs == null ? rows.stream() : Arrays.stream(visibleDocs).mapToObj(rows::get);
    }
  }

  private final String name;
  private final List<Column> columns;
  private final TableConfigBuilder config;
  private final List<Segment> segments = new ArrayList<>();
  private final List<SegmentContext> loaded = new ArrayList<>();
  private boolean nullsByColumn;
  private Path loadedFrom;

  /** The table is offline unless its name ends in {@code _REALTIME}. */
  public TestTable(String name, List<Column> columns) {
    this.name = name;
    this.columns = List.copyOf(columns);
    boolean realtime = TableNameBuilder.isRealtimeTableResource(name);
    config =
        new TableConfigBuilder(realtime ? TableType.REALTIME : TableType.OFFLINE)
            .setTableName(name)
            .setNullHandlingEnabled(true)
            .setNoDictionaryColumns(storedAs(Storage.RAW))
            .setInvertedIndexColumns(storedAs(Storage.INVERTED))
            .setRangeIndexColumns(storedAs(Storage.RANGE));
  }

  /** {@code columns} is like {@code "k INT, tags STRING[]"}. */
  public TestTable(String name, String columns) {
    this(name, Column.parse(columns));
  }

  /** The table {@code t}. */
  public TestTable(Column... columns) {
    this("t", List.of(columns));
  }

  public static TestTable ofInts(String... names) {
    return new TestTable("t", Stream.of(names).map(name -> Column.of(name, DataType.INT)).toList());
  }

  public static Object[] row(Object... values) {
    return values;
  }

  /** One single-column row for each value. */
  public static List<Object[]> values(Object... values) {
    return Arrays.stream(values).map(value -> new Object[] {value}).toList();
  }

  /** Single-column rows from {@code first} to {@code last}, inclusive. */
  public static List<Object[]> range(int first, int last) {
    return values(IntStream.rangeClosed(first, last).boxed().toArray());
  }

  /** Rows of whole numbers, written as {@code "1,null 3,30"}. */
  public static List<Object[]> numbers(String text) {
    return parse(text, Long::valueOf);
  }

  /** Adds sealed segments, written as {@code "1,a 2,null / 3,c"}. */
  public TestTable with(String text) {
    Stream.of(text.split(" / ")).forEach(segment -> sealed(parse(segment, value -> value)));
    return this;
  }

  public TestTable sealed(Object[]... rows) {
    return sealed(List.of(rows));
  }

  public TestTable sealed(int numRows, IntFunction<Object[]> rowAt) {
    return sealed(IntStream.range(0, numRows).mapToObj(rowAt).toList());
  }

  public TestTable sealed(List<Object[]> rows) {
    segments.add(new Segment(List.copyOf(rows), false, null));
    return this;
  }

  public TestTable consuming(List<Object[]> rows) {
    segments.add(new Segment(List.copyOf(rows), true, null));
    return this;
  }

  /** As an upsert does, leaves only these documents of the last segment for queries to see. */
  public TestTable keeping(int... docs) {
    assertTrue(loaded.size() < segments.size(), "The segment is already loaded");
    Segment last = segments.remove(segments.size() - 1);
    segments.add(new Segment(last.rows(), last.consuming(), docs));
    return this;
  }

  /**
   * Declares nulls in the schema, where the multi-stage planner looks, not in the configuration.
   */
  public TestTable withNullsByColumn() {
    nullsByColumn = true;
    config.setNullHandlingEnabled(false);
    fields().forEach(field -> field.setNullable(field.isSingleValueField()));
    return this;
  }

  /** The name without a type. */
  public String name() {
    return TableNameBuilder.extractRawTableName(name);
  }

  public String nameWithType() {
    return config.build().getTableName();
  }

  public List<Column> columns() {
    return columns;
  }

  public List<FieldSpec> fields() {
    return columns.stream().map(Column::field).toList();
  }

  /** A new schema, over the same fields each time. */
  public Schema schema() {
    Schema schema = new Schema();
    schema.setSchemaName(name());
    schema.setEnableColumnBasedNullHandling(nullsByColumn);
    fields().forEach(schema::addField);
    return schema;
  }

  /** A test may change it until the segments are written. */
  public TableConfigBuilder config() {
    return config;
  }

  /** The rows that a query sees, apart from any that {@link #ingest} has added. */
  public List<Object[]> rows() {
    return segments.stream().flatMap(Segment::visibleRows).toList();
  }

  public List<String> segmentNames() {
    return IntStream.range(0, segments.size()).mapToObj(this::segmentName).toList();
  }

  /** Writes the segments into {@code parent/name}, and returns that folder. */
  public Path write(Path parent) throws IOException {
    Path folder = parent.resolve(name());
    for (int i = 0; i < segments.size(); i++) {
      Segment segment = segments.get(i);
      assertFalse(segment.consuming() || segment.visibleDocs() != null, "Files cannot hold that");
      write(folder, i);
    }
    return folder;
  }

  /** The segments as a server holds them. Each is written and loaded on first use. */
  public synchronized List<SegmentContext> segments() {
    try {
      while (loaded.size() < segments.size()) {
        loaded.add(load(loaded.size()));
      }
    } catch (Exception e) {
      throw new IllegalStateException("Cannot load " + segmentName(loaded.size()), e);
    }
    return loaded;
  }

  /** Adds a row to the consuming segment at position {@code segment}. */
  public void ingest(int segment, Object... values) {
    MutableSegment consuming = (MutableSegment) segments().get(segment).getIndexSegment();
    ConsumingSegments.ingest(consuming, schema(), columnNames(), values);
  }

  @Override
  public synchronized void close() {
    loaded.forEach(segment -> segment.getIndexSegment().destroy());
    if (loadedFrom != null) {
      FileUtils.deleteQuietly(loadedFrom.toFile());
    }
  }

  private SegmentContext load(int position) throws Exception {
    if (loadedFrom == null) {
      loadedFrom = Files.createTempDirectory("sorted-table");
    }
    Segment segment = segments.get(position);
    SegmentContext context =
        new SegmentContext(
            segment.consuming()
                ? consume(position)
                : ImmutableSegmentLoader.load(
                    write(loadedFrom, position).toFile(),
                    new IndexLoadingConfig(config.build(), schema())));
    if (segment.visibleDocs() != null) {
      context.setQueryableDocIdsSnapshot(MutableRoaringBitmap.bitmapOf(segment.visibleDocs()));
    }
    return context;
  }

  private MutableSegment consume(int position) throws IOException, ClassNotFoundException {
    Schema schema = schema();
    List<String> names = columnNames();
    MutableSegment segment =
        ConsumingSegments.create(
            config.build(), schema, loadedFrom, segmentName(position), CONSUMING_CAPACITY, null);
    for (Object[] row : segments.get(position).rows()) {
      ConsumingSegments.ingest(segment, schema, names, row);
    }
    return segment;
  }

  private Path write(Path folder, int position) throws IOException {
    return new SegmentWriter(config.build(), schema(), columnNames())
        .write(folder, segmentName(position), segments.get(position).rows());
  }

  private String segmentName(int position) {
    return name + "_" + position;
  }

  private List<String> columnNames() {
    return columns.stream().map(Column::name).toList();
  }

  private List<String> storedAs(Storage storage) {
    return columns.stream().filter(c -> c.storage() == storage).map(Column::name).toList();
  }

  private static List<Object[]> parse(String text, Function<String, Object> value) {
    return Stream.of(text.split(" "))
        .filter(row -> !row.isEmpty())
        .map(row -> Stream.of(row.split(",")).map(v -> v.equals("null") ? null : value.apply(v)))
        .map(Stream::toArray)
        .toList();
  }
}
