package io.pinotsorted.bench.engine;

import io.pinotsorted.bench.data.DataCache;
import io.pinotsorted.bench.data.Dataset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.pinot.segment.local.indexsegment.immutable.ImmutableSegmentLoader;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.utils.ReadMode;

/** A dataset's segments, memory-mapped as on a server. */
public record LoadedTable(Schema schema, List<IndexSegment> segments) implements AutoCloseable {
  static LoadedTable load(Dataset dataset, Path folder) throws Exception {
    List<IndexSegment> segments = new ArrayList<>();
    try (Stream<Path> children = Files.list(folder)) {
      for (Path child : children.sorted().toList()) {
        segments.add(ImmutableSegmentLoader.load(child.toFile(), ReadMode.mmap));
      }
    }
    // A broker lists segments in no particular order.
    Collections.shuffle(segments, new Random(0));
    return new LoadedTable(DataCache.schema(dataset), segments);
  }

  @Override
  public void close() {
    segments.forEach(IndexSegment::destroy);
  }
}
