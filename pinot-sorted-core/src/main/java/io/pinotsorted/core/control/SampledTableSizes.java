package io.pinotsorted.core.control;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.helix.AccessOption;
import org.apache.helix.store.HelixPropertyStore;
import org.apache.helix.zookeeper.datamodel.ZNRecord;
import org.apache.pinot.common.metadata.ZKMetadataProvider;
import org.apache.pinot.spi.utils.CommonConstants;
import org.jspecify.annotations.Nullable;

/**
 * Estimates from a few segments' records in ZooKeeper. Only a table's first query waits for them,
 * and briefly.
 */
public final class SampledTableSizes implements TableSizes {
  private static final int SAMPLE = 32;
  private static final Duration FRESH = Duration.ofMinutes(1);
  private static final long FIRST_WAIT_MS = 250;

  private final HelixPropertyStore<ZNRecord> store;
  private final Map<String, Estimate> estimates = new ConcurrentHashMap<>();

  /** {@code previous} stands in until {@code rows} is known. */
  private record Estimate(
      long askedNanos,
      CompletableFuture<OptionalLong> rows,
      CompletableFuture<OptionalLong> previous) {
    OptionalLong latest() {
      return rows.isDone() ? rows.join() : previous.join();
    }
  }

  public SampledTableSizes(HelixPropertyStore<ZNRecord> store) {
    this.store = store;
  }

  @Override
  public OptionalLong rows(String table) {
    return estimates.compute(table, this::refreshed).latest();
  }

  private Estimate refreshed(String table, @Nullable Estimate known) {
    long now = System.nanoTime();
    if (known != null && (!known.rows.isDone() || now - known.askedNanos < FRESH.toNanos())) {
      return known;
    }
    CompletableFuture<OptionalLong> rows =
        CompletableFuture.supplyAsync(() -> sample(table))
            .exceptionally(failure -> OptionalLong.empty());
    return new Estimate(
        now,
        rows,
        known != null
            ? known.rows
            : rows.copy()
                .completeOnTimeout(OptionalLong.empty(), FIRST_WAIT_MS, TimeUnit.MILLISECONDS));
  }

  /** A consuming segment has no count, and is taken to be like the others. */
  private OptionalLong sample(String table) {
    String folder = ZKMetadataProvider.constructPropertyStorePathForResource(table);
    List<String> segments =
        Objects.requireNonNullElse(store.getChildNames(folder, AccessOption.PERSISTENT), List.of());
    int size = Math.min(SAMPLE, segments.size());
    List<String> paths =
        IntStream.range(0, size)
            .mapToObj(i -> folder + "/" + segments.get((int) ((long) i * segments.size() / size)))
            .toList();
    return store.get(paths, null, AccessOption.PERSISTENT, false).stream()
        .filter(Objects::nonNull)
        .mapToLong(segment -> segment.getLongField(CommonConstants.Segment.TOTAL_DOCS, -1))
        .filter(docs -> docs >= 0)
        .average()
        .stream()
        .mapToLong(mean -> Math.round(mean * segments.size()))
        .findAny();
  }
}
