package io.pinotsorted.it.bench;

import io.pinotsorted.it.cluster.Answer;
import io.pinotsorted.it.cluster.Cluster;
import io.pinotsorted.it.cluster.Probes;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Future;
import java.util.stream.Collectors;

/**
 * Measures what servers hold while a join takes its input far more slowly than the leaves can send
 * it: each trade meets ten thousand quotes, on one worker.
 */
final class SlowReceiver {
  static final String NAME = "slow-receiver";
  static final List<BenchTable> TABLES = List.of(BenchTable.TRADES, BenchTable.QUOTES);

  private static final Duration UNTIL_SAMPLE = Duration.ofSeconds(8);
  private static final String SQL =
      "SET timeoutMs = 60000; SET clientQueryId = 'slow'; SELECT %s SUM(a.amount - b.amount)"
          + " FROM trades a JOIN quotes b"
          + " ON b.ts BETWEEN a.ts - 10000 AND a.ts + 10000";

  private SlowReceiver() {}

  /** How much both servers' live heap and direct memory have grown, some seconds into the query. */
  static String measure(Cluster cluster, boolean sorted) throws IOException, InterruptedException {
    String sql =
        sorted ? SQL.formatted(BenchCases.HINT) : BenchCases.RAISED_CAP + SQL.formatted("");
    Probes probes = new Probes(cluster.servers());
    Map<String, Long> before = probes.liveMemory();
    Future<Answer> answer = cluster.broker().inBackground(sql);
    Thread.sleep(UNTIL_SAMPLE.toMillis());
    Map<String, Long> grown = new TreeMap<>(probes.liveMemory());
    if (answer.isDone()) {
      throw new IllegalStateException("The query ended before memory was sampled: " + sql);
    }
    cluster.broker().cancel("slow");
    probes.awaitIdle(Duration.ofMinutes(1));
    before.forEach((kind, bytes) -> grown.merge(kind, -bytes, Long::sum));
    return grown.entrySet().stream()
        .map(kind -> (kind.getValue() >> 20) + " MB " + kind.getKey().replace("Bytes", ""))
        .collect(Collectors.joining(", "));
  }
}
