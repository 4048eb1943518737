package io.pinotsorted.bench.cases;

import io.pinotsorted.bench.engine.BrokerQuery;
import io.pinotsorted.bench.engine.Contestant;
import io.pinotsorted.bench.engine.Engines;
import io.pinotsorted.it.cluster.Answer;
import io.pinotsorted.it.cluster.Probes;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Future;
import java.util.stream.Collectors;

/**
 * Measures what servers hold while a join takes its input far more slowly than the leaves can send
 * it: each trade meets ten thousand quotes, on one worker.
 */
record SlowReceiver(BenchCase join) implements ClusterCase.Observer {
  static final String NAME = "slow-receiver";
  static final String SETTINGS = "SET timeoutMs = 60000; SET clientQueryId = 'slow'; ";
  static final String SQL =
      "SELECT SUM(a.amount - b.amount) FROM trades a JOIN quotes b"
          + " ON b.ts BETWEEN a.ts - 10000 AND a.ts + 10000";

  private static final Duration UNTIL_SAMPLE = Duration.ofSeconds(8);

  @Override
  public List<String> observe(Set<Contestant> chosen, Engines engines) throws Exception {
    List<String> lines = new ArrayList<>();
    // The plugin goes first, because direct memory is never given back.
    for (Contestant who : List.of(Contestant.ON, Contestant.STOCK)) {
      if (chosen.contains(who)) {
        lines.add(who.label() + " holds " + growth(engines.onCluster(join.sql(who))));
      }
    }
    return lines;
  }

  /** How much both servers' live heap and direct memory have grown, some seconds into the query. */
  private static String growth(BrokerQuery query) throws IOException, InterruptedException {
    Probes probes = query.servers();
    Map<String, Long> before = probes.liveMemory();
    Future<Answer> answer = query.broker().inBackground(query.sql());
    Thread.sleep(UNTIL_SAMPLE.toMillis());
    Map<String, Long> grown = new TreeMap<>(probes.liveMemory());
    if (answer.isDone()) {
      throw new IllegalStateException("The query ended before memory was sampled: " + query.sql());
    }
    query.broker().cancel("slow");
    probes.awaitIdle(Duration.ofMinutes(1));
    before.forEach((kind, bytes) -> grown.merge(kind, -bytes, Long::sum));
    return grown.entrySet().stream()
        .map(kind -> (kind.getValue() >> 20) + " MB " + kind.getKey().replace("Bytes", ""))
        .collect(Collectors.joining(", "));
  }
}
