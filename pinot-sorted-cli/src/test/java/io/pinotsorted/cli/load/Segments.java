package io.pinotsorted.cli.load;

import io.pinotsorted.segments.SegmentWriter;
import io.pinotsorted.testkit.table.ConsumingSegments;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.apache.pinot.segment.local.indexsegment.immutable.ImmutableSegmentLoader;
import org.apache.pinot.segment.local.upsert.ConcurrentMapPartitionUpsertMetadataManager;
import org.apache.pinot.segment.local.upsert.PartitionUpsertMetadataManager;
import org.apache.pinot.segment.local.upsert.UpsertContext;
import org.apache.pinot.segment.spi.ImmutableSegment;
import org.apache.pinot.segment.spi.MutableSegment;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.config.table.TableType;
import org.apache.pinot.spi.utils.ReadMode;
import org.apache.pinot.spi.utils.builder.TableConfigBuilder;
import org.jspecify.annotations.Nullable;

/** Makes real segments of {@link Row}s. A slot is a segment name, which editions take turns at. */
final class Segments {
  static final int SEALED_ROWS = 2000;
  static final int CONSUMING_ROWS = 3000;

  private static final TableConfig CONFIG =
      new TableConfigBuilder(TableType.OFFLINE)
          .setTableName("load")
          .setNullHandlingEnabled(true)
          // Readers of compressed raw columns hold direct buffers.
          .setNoDictionaryColumns(List.of("id", "note"))
          .build();

  private final Path folder;

  /** A segment on disk, which can be loaded any number of times. */
  record Sealed(Path path, List<Row> rows) {
    ImmutableSegment load() throws Exception {
      return ImmutableSegmentLoader.load(path.toFile(), ReadMode.mmap);
    }
  }

  Segments(Path folder) {
    this.folder = folder;
  }

  static String name(int slot) {
    return "segment_" + slot;
  }

  /** Of every three, one is sorted, one is sorted with null keys, and one is unsorted. */
  Sealed write(SplittableRandom random, int slot, int edition) throws IOException {
    int kind = (slot + edition) % 3;
    long start = random.nextLong(Row.TIME_RANGE / 2);
    long[] times = random.longs(SEALED_ROWS, start, start + Row.TIME_RANGE / 2).sorted().toArray();
    List<Row> rows = new ArrayList<>();
    for (int doc = 0; doc < SEALED_ROWS; doc++) {
      long time = times[kind == 2 ? random.nextInt(SEALED_ROWS) : doc];
      rows.add(Row.random(random, kind == 1 && doc < 20 ? null : time, slot, edition, doc));
    }
    Path path =
        new SegmentWriter(CONFIG, Row.SCHEMA, Row.COLUMNS)
            .write(newFolder(), name(slot), rows.stream().map(Row::values).toList());
    return new Sealed(path, rows);
  }

  MutableSegment consuming(int slot, @Nullable PartitionUpsertMetadataManager upserts)
      throws Exception {
    return ConsumingSegments.create(
        CONFIG, Row.SCHEMA, newFolder(), name(slot), CONSUMING_ROWS, upserts);
  }

  /** Pinot's own record of which row holds each primary key. */
  PartitionUpsertMetadataManager upsertManager() throws IOException {
    UpsertContext context =
        new UpsertContext.Builder()
            .setTableConfig(CONFIG)
            .setSchema(Row.SCHEMA)
            .setPrimaryKeyColumns(List.of("pk"))
            .setComparisonColumns(List.of("id"))
            .setTableIndexDir(newFolder().toFile())
            .build();
    return new ConcurrentMapPartitionUpsertMetadataManager("load_REALTIME", 0, context);
  }

  private Path newFolder() throws IOException {
    return Files.createTempDirectory(folder, "");
  }
}
