package io.pinotsorted.bench.engine;

import io.pinotsorted.bench.data.DataCache;
import io.pinotsorted.bench.data.Dataset;
import io.pinotsorted.cli.embedded.EmbeddedCluster;
import io.pinotsorted.cli.embedded.ProcessToken;
import io.pinotsorted.cli.output.BatchWriter;
import io.pinotsorted.cli.output.Encoding;
import io.pinotsorted.cli.output.Format;
import io.pinotsorted.client.OrderedRows;
import io.pinotsorted.client.run.BatchedRows;
import io.pinotsorted.client.run.Session;
import io.pinotsorted.core.stream.Batch;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The path of {@code pinot-sorted query}: the ordered reader, over two embedded servers. */
public final class Reader implements AutoCloseable {
  private static final int SERVERS = 2;
  private static final int BLOCK_ROWS = 2048;
  private static final String PREFIX = "pinot.server.query.executor.";

  private final EmbeddedCluster cluster;
  private final Session session;

  /** {@code overrides} are keys of the servers' query executors. */
  Reader(List<Dataset> datasets, DataCache cache, Map<String, String> overrides)
      throws IOException {
    Map<String, Path> folders = new LinkedHashMap<>();
    for (Dataset dataset : datasets) {
      folders.put(dataset.tableName(), cache.segments(dataset));
    }
    // An embedded cluster takes its servers' keys from system properties.
    Map<String, @Nullable String> before = new HashMap<>();
    overrides.forEach(
        (key, value) -> before.put(PREFIX + key, System.setProperty(PREFIX + key, value)));
    try {
      cluster = EmbeddedCluster.start(folders, SERVERS, note -> {});
    } finally {
      before.forEach((key, value) -> System.getProperties().compute(key, (same, ours) -> value));
    }
    session = new Session(cluster.catalog(), ProcessToken.CREDENTIALS);
  }

  public Query prepare(String sql) {
    return sink -> {
      try (OrderedRows rows = session.query(sql)) {
        // The first row goes alone, so that its time is seen.
        for (int size = 1; rows.hasNext(); size = BLOCK_ROWS) {
          List<@Nullable Object[]> block = new ArrayList<>(size);
          while (block.size() < size && rows.hasNext()) {
            block.add(rows.next());
          }
          sink.accept(block);
        }
      }
    };
  }

  public void writeParquet(String sql, Path file) throws IOException {
    try (BatchedRows rows = session.query(sql);
        OutputStream out = Files.newOutputStream(file);
        BatchWriter writer = Encoding.of(Format.PARQUET).open(rows.schema(), rows.order(), out)) {
      for (Batch batch = rows.nextBatch(); batch != null; batch = rows.nextBatch()) {
        writer.write(batch);
      }
      writer.finish();
    }
  }

  @Override
  public void close() {
    session.close();
    cluster.close();
  }
}
