package io.pinotsorted.bench.report;

import org.jspecify.annotations.Nullable;

/**
 * How one contestant did on one case.
 *
 * @param figures absent if the query failed
 * @param fault why the answer was wrong, or missing
 */
public record Outcome(@Nullable Figures figures, @Nullable String fault, @Nullable Heap heap) {
  /** The largest heap that was too small and the least that was enough, of those tried. */
  public record Heap(@Nullable Integer failsAtMb, @Nullable Integer completesAtMb) {}

  public Outcome withHeap(Heap found) {
    return new Outcome(figures, fault, found);
  }
}
