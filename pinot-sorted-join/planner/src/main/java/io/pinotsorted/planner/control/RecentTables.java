package io.pinotsorted.planner.control;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;

/** Tables of which something was learnt a short while ago. Thread-safe. */
final class RecentTables {
  private final Map<String, Long> addedAtNanos = new ConcurrentHashMap<>();
  private final Duration lifetime;
  private final LongSupplier nanoClock;

  RecentTables(Duration lifetime, LongSupplier nanoClock) {
    this.lifetime = lifetime;
    this.nanoClock = nanoClock;
  }

  void addAll(List<String> tables) {
    tables.forEach(table -> addedAtNanos.put(table, nanoClock.getAsLong()));
  }

  boolean containsAny(List<String> tables) {
    addedAtNanos.values().removeIf(since -> nanoClock.getAsLong() - since > lifetime.toNanos());
    return tables.stream().anyMatch(addedAtNanos::containsKey);
  }
}
