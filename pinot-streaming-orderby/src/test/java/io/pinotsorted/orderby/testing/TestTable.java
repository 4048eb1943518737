package io.pinotsorted.orderby.testing;

import io.pinotsorted.orderby.testing.Column.Storage;
import io.pinotsorted.segments.SegmentWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.apache.pinot.common.metadata.segment.SegmentZKMetadata;
import org.apache.pinot.segment.local.indexsegment.immutable.ImmutableSegmentLoader;
import org.apache.pinot.segment.local.indexsegment.mutable.MutableSegmentImpl;
import org.apache.pinot.segment.local.io.writer.impl.DirectMemoryManager;
import org.apache.pinot.segment.local.realtime.impl.RealtimeSegmentConfig;
import org.apache.pinot.segment.local.realtime.impl.RealtimeSegmentStatsHistory;
import org.apache.pinot.segment.local.segment.index.loader.IndexLoadingConfig;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.MutableSegment;
import org.apache.pinot.segment.spi.SegmentContext;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.config.table.TableType;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.apache.pinot.spi.utils.builder.TableConfigBuilder;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/** Table {@code t}, made of real segments in a temporary folder. */
public final class TestTable implements AutoCloseable {
  private static final int CONSUMING_CAPACITY = 30_000;

  private final List<Column> columns;
  private final Schema schema = new Schema();
  private final TableConfig config;
  private final Path folder;
  private final List<SegmentContext> segments = new ArrayList<>();

  public TestTable(Column... columns) {
    this.columns = List.of(columns);
    schema.setSchemaName("t");
    this.columns.forEach(column -> schema.addField(column.field()));
    config =
        new TableConfigBuilder(TableType.OFFLINE)
            .setTableName("t")
            .setNullHandlingEnabled(true)
            .setNoDictionaryColumns(storedAs(Storage.RAW))
            .setInvertedIndexColumns(storedAs(Storage.INVERTED))
            .setRangeIndexColumns(storedAs(Storage.RANGE))
            .build();
    try {
      folder = Files.createTempDirectory("sorted-table");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static TestTable ofInts(String... names) {
    return new TestTable(
        Arrays.stream(names).map(name -> Column.of(name, DataType.INT)).toArray(Column[]::new));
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

  public List<Column> columns() {
    return columns;
  }

  public Schema schema() {
    return schema;
  }

  public List<SegmentContext> segments() {
    return segments;
  }

  public TestTable sealed(Object[]... rows) {
    return sealed(List.of(rows));
  }

  public TestTable sealed(List<Object[]> rows) {
    List<String> names = columns.stream().map(Column::name).toList();
    try {
      Path written = new SegmentWriter(config, schema, names).write(folder, nextName(), rows);
      add(ImmutableSegmentLoader.load(written.toFile(), new IndexLoadingConfig(config, schema)));
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
    return this;
  }

  public TestTable consuming(List<Object[]> rows) {
    String name = nextName();
    try {
      add(
          new MutableSegmentImpl(
              new RealtimeSegmentConfig.Builder(config, schema)
                  .setTableNameWithType("t_REALTIME")
                  .setSegmentName(name)
                  .setStreamName("stream")
                  .setSchema(schema)
                  .setCapacity(CONSUMING_CAPACITY)
                  .setAvgNumMultiValues(2)
                  .setSegmentZKMetadata(new SegmentZKMetadata(name))
                  .setMemoryManager(new DirectMemoryManager(name))
                  .setStatsHistory(
                      RealtimeSegmentStatsHistory.deserializeFrom(folder.resolve("stats").toFile()))
                  .setDefaultNullHandlingEnabled(true)
                  .setConsumerDir(folder.resolve(name).toString())
                  .build(),
              null));
    } catch (IOException | ClassNotFoundException e) {
      throw new IllegalStateException(e);
    }
    rows.forEach(row -> ingest(segments.size() - 1, row));
    return this;
  }

  /** Adds a row to the consuming segment at position {@code segment}. */
  public void ingest(int segment, Object... values) {
    GenericRow row = new GenericRow();
    for (int i = 0; i < values.length; i++) {
      FieldSpec field = columns.get(i).field();
      if (values[i] == null) {
        Object placeholder = field.getDefaultNullValue();
        row.putDefaultNullValue(
            field.getName(), field.isSingleValueField() ? placeholder : row(placeholder));
      } else {
        row.putValue(field.getName(), values[i]);
      }
    }
    try {
      ((MutableSegment) segments.get(segment).getIndexSegment()).index(row, null);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** As an upsert does, leaves only these documents of the last segment for queries to see. */
  public TestTable keeping(int... docs) {
    segments
        .get(segments.size() - 1)
        .setQueryableDocIdsSnapshot(MutableRoaringBitmap.bitmapOf(docs));
    return this;
  }

  @Override
  public void close() {
    segments.forEach(segment -> segment.getIndexSegment().destroy());
    FileUtils.deleteQuietly(folder.toFile());
  }

  private void add(IndexSegment segment) {
    segments.add(new SegmentContext(segment));
  }

  private String nextName() {
    return "t_" + segments.size();
  }

  private List<String> storedAs(Storage storage) {
    return columns.stream().filter(c -> c.storage() == storage).map(Column::name).toList();
  }
}
