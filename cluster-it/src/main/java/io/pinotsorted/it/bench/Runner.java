package io.pinotsorted.it.bench;

import io.pinotsorted.it.cluster.Answer;
import io.pinotsorted.it.cluster.Broker;
import io.pinotsorted.it.cluster.Cluster;
import io.pinotsorted.it.cluster.Probes;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;
import org.apache.commons.math3.stat.descriptive.DescriptiveStatistics;
import org.jspecify.annotations.Nullable;

/** Runs one query again and again, checks each answer, and keeps the times. */
final class Runner {
  /** Milliseconds a query: at the HTTP client, and of both servers' CPU. */
  record Timing(double median, double min, double max, double serverCpu, long runs) {}

  private static final int RUNS_TO_WARM = 600;
  private static final int SHORT_QUERY_MILLIS = 200;
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  private final Broker broker;
  private final Probes probes;
  private final String sql;
  private final Predicate<List<List<@Nullable Object>>> isRight;
  private final DescriptiveStatistics millis = new DescriptiveStatistics();
  private long cpuMillis;

  Runner(Cluster cluster, String sql, Predicate<List<List<@Nullable Object>>> isRight) {
    this.broker = cluster.broker();
    this.probes = new Probes(cluster.servers());
    this.sql = "SET timeoutMs = 300000; " + sql;
    this.isRight = isRight;
  }

  void warmUp(Duration atLeast) throws IOException {
    run(atLeast);
    // Planning and set-up run once a query, so they are compiled by the count, not by the clock.
    while (millis.getN() < RUNS_TO_WARM && millis.getMin() < SHORT_QUERY_MILLIS) {
      run(Duration.ofSeconds(3));
    }
    millis.clear();
    cpuMillis = 0;
  }

  /** Runs once or more. Work that goes on after the last answer counts towards the CPU time. */
  void run(Duration atLeast) throws IOException {
    long cpuBefore = probes.cpuMillis();
    long end = System.nanoTime() + atLeast.toNanos();
    do {
      long start = System.nanoTime();
      Answer answer = broker.query(sql);
      millis.addValue((System.nanoTime() - start) / 1e6);
      if (!isRight.test(answer.rows())) {
        throw new IllegalStateException("Wrong answer " + answer.rows() + " from: " + sql);
      }
    } while (System.nanoTime() - end < 0);
    probes.awaitIdle(PATIENCE);
    cpuMillis += probes.cpuMillis() - cpuBefore;
  }

  Timing timing() {
    return new Timing(
        millis.getPercentile(50),
        millis.getMin(),
        millis.getMax(),
        (double) cpuMillis / millis.getN(),
        millis.getN());
  }
}
