package io.pinotsorted.cli.workload;

import static io.pinotsorted.client.error.ClientError.SORTED_CLUSTER_UNAVAILABLE;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.util.concurrent.Uninterruptibles;
import io.pinotsorted.client.catalog.RestClient;
import io.pinotsorted.core.config.MergeMode;
import io.pinotsorted.core.config.SortedExecution;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.pinot.spi.exception.QueryErrorCode;
import org.apache.pinot.spi.exception.QueryException;
import org.apache.pinot.spi.utils.JsonUtils;
import org.jspecify.annotations.Nullable;

/** Runs queries under {@code OFF} and {@code AUTO} by turns, one at a time, until a deadline. */
public final class Replay {
  private static final int ROUNDS = 8;

  /** Pinot's default. Where the budget is short, one query may still take only half of it. */
  private static final long USUAL_TIMEOUT_MS = 10_000;

  private final RestClient rest;
  private final Function<SavedQuery, URI> brokers;
  private final Consumer<String> progress;
  private final Duration budget;
  private final long deadlineNanos;

  /** The {@code budget} runs from now. */
  public Replay(
      RestClient rest,
      Function<SavedQuery, URI> brokers,
      Duration budget,
      Consumer<String> progress) {
    this.rest = rest;
    this.brokers = brokers;
    this.progress = progress;
    this.budget = budget;
    this.deadlineNanos = System.nanoTime() + budget.toNanos();
  }

  /** Every query has its first round before any has its second. */
  public List<Comparison> compare(Workload workload) {
    List<Comparison> all = new ArrayList<>();
    workload.queries().forEach(it -> all.add(new Comparison(it, workload.timesOf(it))));
    progress.accept(
        "Running %d distinct %s under OFF and AUTO, for at most %d s."
            .formatted(all.size(), all.size() == 1 ? "query" : "queries", budget.toSeconds()));
    long shareMs =
        Math.max(
            Math.min(USUAL_TIMEOUT_MS, budget.toMillis() / 4),
            budget.toMillis() / (2L * all.size()));
    long toldAtMs = Long.MAX_VALUE;
    for (int round = 0; round < ROUNDS; round++) {
      for (int i = 0; i < all.size() && millisLeft() > 0; i++) {
        if (i == 0 || toldAtMs - millisLeft() >= TimeUnit.SECONDS.toMillis(1)) {
          toldAtMs = millisLeft();
          progress.accept(
              "Round %d of %d, query %d of %d, %d s left."
                  .formatted(
                      round + 1,
                      ROUNDS,
                      i + 1,
                      all.size(),
                      TimeUnit.MILLISECONDS.toSeconds(toldAtMs)));
        }
        Comparison comparison = all.get(i);
        SavedQuery query = comparison.query();
        long timeoutMs = query.timeoutMs().orElse(shareMs);
        if (comparison.needsMoreRuns()) {
          runRound(comparison, round % 2 == 0, timeoutMs);
        }
        if (round == 0
            && comparison.wasRefused()
            && !query.multiStage()
            && !query.engineIsKnown()) {
          Comparison inStages = new Comparison(query.inMultiStageEngine(), workload.timesOf(query));
          runRound(inStages, true, timeoutMs);
          all.set(i, inStages.hasRun() && !inStages.wasRefused() ? inStages : comparison);
        }
      }
    }
    return all;
  }

  private void runRound(Comparison comparison, boolean offFirst, long timeoutMs) {
    Reply first = run(comparison.query(), offFirst ? MergeMode.OFF : MergeMode.AUTO, timeoutMs);
    Reply second =
        first == null
            ? null
            : run(comparison.query(), offFirst ? MergeMode.AUTO : MergeMode.OFF, timeoutMs);
    if (first != null && second != null) {
      comparison.add(offFirst ? first : second, offFirst ? second : first);
    }
  }

  /** Null if the budget or a quota ended the run, which says nothing of the query. */
  private @Nullable Reply run(SavedQuery query, MergeMode mode, long timeoutMs) {
    long allowedMs = Math.min(timeoutMs, millisLeft());
    if (allowedMs <= 0) {
      return null;
    }
    ObjectNode request =
        JsonUtils.newObjectNode()
            .put("sql", query.sql())
            .put(
                "queryOptions",
                "%s=%s;timeoutMs=%s;useMultistageEngine=%s"
                    .formatted(SortedExecution.OPTION.name(), mode, allowedMs, query.multiStage()));
    long start = System.nanoTime();
    Reply reply;
    try {
      JsonNode json = rest.query(brokers.apply(query), request, Duration.ofMillis(allowedMs));
      reply = new Reply(json, System.nanoTime() - start);
    } catch (QueryException e) {
      reply = Reply.of(e, System.nanoTime() - start);
    }
    if (reply.error().isEmpty() && reply.report().isEmpty()) {
      throw SORTED_CLUSTER_UNAVAILABLE.exception(
          "the broker %s gives no report, so it lacks the plugin. Install the all-in-one jar first, or leave out --queries"
              .formatted(brokers.apply(query)));
    }
    if (reply.failedWith(QueryErrorCode.TOO_MANY_REQUESTS)) {
      progress.accept("A quota of queries is spent, so this waits for a second.");
      Uninterruptibles.sleepUninterruptibly(
          Duration.ofMillis(Math.min(millisLeft(), TimeUnit.SECONDS.toMillis(1))));
      return null;
    }
    return allowedMs < timeoutMs && reply.timedOut() ? null : reply;
  }

  private long millisLeft() {
    return TimeUnit.NANOSECONDS.toMillis(deadlineNanos - System.nanoTime());
  }
}
