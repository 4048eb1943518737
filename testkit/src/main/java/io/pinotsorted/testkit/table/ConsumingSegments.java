package io.pinotsorted.testkit.table;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.pinot.common.metadata.segment.SegmentZKMetadata;
import org.apache.pinot.segment.local.indexsegment.mutable.MutableSegmentImpl;
import org.apache.pinot.segment.local.io.writer.impl.DirectMemoryManager;
import org.apache.pinot.segment.local.realtime.impl.RealtimeSegmentConfig;
import org.apache.pinot.segment.local.realtime.impl.RealtimeSegmentStatsHistory;
import org.apache.pinot.segment.local.upsert.PartitionUpsertMetadataManager;
import org.apache.pinot.segment.spi.MutableSegment;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.data.readers.GenericRow;

/** Real consuming segments, fed by the test instead of a stream. */
public final class ConsumingSegments {
  private ConsumingSegments() {}

  /** An empty segment. {@code upserts} may be null. */
  public static MutableSegment create(
      TableConfig table,
      Schema schema,
      Path folder,
      String name,
      int capacity,
      PartitionUpsertMetadataManager upserts)
      throws IOException, ClassNotFoundException {
    RealtimeSegmentConfig config =
        new RealtimeSegmentConfig.Builder(table, schema)
            .setTableNameWithType(schema.getSchemaName() + "_REALTIME")
            .setSegmentName(name)
            .setStreamName("stream")
            .setSchema(schema)
            .setCapacity(capacity)
            .setAvgNumMultiValues(2)
            .setSegmentZKMetadata(new SegmentZKMetadata(name))
            .setMemoryManager(new DirectMemoryManager(name))
            .setStatsHistory(
                RealtimeSegmentStatsHistory.deserializeFrom(folder.resolve("stats").toFile()))
            .setDefaultNullHandlingEnabled(true)
            .setPartitionUpsertMetadataManager(upserts)
            .setConsumerDir(folder.resolve(name).toString())
            .build();
    return new MutableSegmentImpl(config, null);
  }

  public static void ingest(
      MutableSegment segment, Schema schema, List<String> columns, Object[] values) {
    GenericRow row = new GenericRow();
    for (int i = 0; i < values.length; i++) {
      FieldSpec field = schema.getFieldSpecFor(columns.get(i));
      if (values[i] == null) {
        Object placeholder = field.getDefaultNullValue();
        row.putDefaultNullValue(
            field.getName(), field.isSingleValueField() ? placeholder : new Object[] {placeholder});
      } else {
        row.putValue(field.getName(), values[i]);
      }
    }
    try {
      segment.index(row, null);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
