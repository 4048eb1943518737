package io.pinotsorted.planner.statistics;

import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.pinot.common.config.provider.TableCache;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.config.table.TableType;
import org.apache.pinot.spi.data.LogicalTableConfig;
import org.apache.pinot.spi.utils.builder.TableNameBuilder;
import org.jspecify.annotations.Nullable;

/**
 * A broker's beliefs about its tables. It asks their servers again once a minute, in the
 * background. Only the first queries of a table wait for that, and briefly. Thread-safe.
 */
public final class Catalog {
  private static final Duration FRESH = Duration.ofMinutes(1);
  private static final Duration FIRST_WAIT = Duration.ofMillis(500);

  /** A table that nobody has asked about for so long may have been deleted. */
  private static final Duration FORGOTTEN = Duration.ofDays(1);

  private final TableCache configs;
  private final Function<String, CompletableFuture<Optional<Table>>> sampler;
  private final LongSupplier nanoClock;
  private final Map<String, Sample> samples = new ConcurrentHashMap<>();

  /** {@code previous} stands in until {@code latest} is known. Neither fails. */
  private record Sample(
      long askedNanos,
      CompletableFuture<Optional<Table>> latest,
      CompletableFuture<Optional<Table>> previous) {
    Optional<Table> get() {
      return latest.isDone() ? latest.join() : previous.join();
    }
  }

  /** {@code sampler} takes a table's name with its type, and does not wait. */
  public Catalog(
      TableCache configs,
      Function<String, CompletableFuture<Optional<Table>>> sampler,
      LongSupplier nanoClock) {
    this.configs = configs;
    this.sampler = sampler;
    this.nanoClock = nanoClock;
  }

  /** All are asked about at once, so that a query waits only once. */
  public Map<String, Table> tables(Collection<String> names) {
    Map<String, List<TableConfig>> parts =
        names.stream().distinct().collect(Collectors.toMap(name -> name, this::partsOf));
    parts.values().forEach(own -> own.forEach(this::sampleOf));
    Map<String, Table> tables = new HashMap<>();
    parts.forEach(
        (name, own) ->
            tables.put(
                name,
                Table.union(
                    own.stream()
                        .map(part -> sampleOf(part).get().orElseGet(() -> Table.assumed(part)))
                        .toList(),
                    own,
                    own.size() == 1 ? dimensionOf(own.get(0)) : Dimension.NONE)));
    return tables;
  }

  private Dimension dimensionOf(TableConfig table) {
    return table.isDimTable()
        ? Dimension.of(
            table, configs.getSchema(TableNameBuilder.extractRawTableName(table.getTableName())))
        : Dimension.NONE;
  }

  private Sample sampleOf(TableConfig table) {
    long now = nanoClock.getAsLong();
    if (!samples.containsKey(table.getTableName())) {
      samples.values().removeIf(sample -> now - sample.askedNanos > FORGOTTEN.toNanos());
    }
    return samples.compute(table.getTableName(), (name, known) -> refreshed(name, known, now));
  }

  private Sample refreshed(String table, @Nullable Sample known, long now) {
    if (known != null && (!known.latest.isDone() || now - known.askedNanos < FRESH.toNanos())) {
      return known;
    }
    Optional<Table> before = known == null ? Optional.empty() : known.latest.join();
    CompletableFuture<Optional<Table>> latest =
        sampler
            .apply(table)
            .exceptionally(failure -> Optional.empty())
            .thenApply(answer -> answer.or(() -> before));
    return new Sample(
        now,
        latest,
        known != null
            ? known.latest
            : latest
                .copy()
                .completeOnTimeout(Optional.empty(), FIRST_WAIT.toMillis(), TimeUnit.MILLISECONDS));
  }

  private List<TableConfig> partsOf(String table) {
    LogicalTableConfig logical =
        configs.getActualTableName(table) == null ? configs.getLogicalTableConfig(table) : null;
    Stream<String> names =
        logical != null
            ? logical.getPhysicalTableConfigMap().keySet().stream()
            : TableNameBuilder.getTableTypeFromTableName(table) != null
                ? Stream.of(table)
                : Stream.of(TableType.values())
                    .map(type -> TableNameBuilder.forType(type).tableNameWithType(table));
    return names.map(configs::getTableConfig).filter(Objects::nonNull).toList();
  }
}
