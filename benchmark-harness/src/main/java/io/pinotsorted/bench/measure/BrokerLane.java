package io.pinotsorted.bench.measure;

import io.pinotsorted.bench.cases.AnswerCheck;
import io.pinotsorted.bench.engine.BrokerQuery;
import io.pinotsorted.bench.report.Figures;
import io.pinotsorted.bench.report.Spread;
import io.pinotsorted.it.cluster.Answer;
import io.pinotsorted.it.cluster.Probes;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs on a cluster: the time is the HTTP client's, and the CPU that of the servers. */
final class BrokerLane extends Lane {

  private static final Duration PATIENCE = Duration.ofMinutes(1);

  private final BrokerQuery query;
  private final boolean mustMerge;
  private final Supplier<AnswerCheck> checks;
  private int clients = 1;
  private boolean readsCpu = true;
  private @Nullable ExecutorService threads;
  private long cpuMillis;
  private long rows;

  BrokerLane(BrokerQuery query, boolean mustMerge, Supplier<AnswerCheck> checks) {
    this.query = query;
    this.mustMerge = mustMerge;
    this.checks = checks;
  }

  /** A run is then one query from each client, all at once, until the last answer. */
  BrokerLane withClients(int count, ExecutorService pool) {
    clients = count;
    threads = count > 1 ? pool : null;
    return this;
  }

  /** For turns of one query, which the probes between them would disturb. */
  BrokerLane withoutCpu() {
    readsCpu = false;
    return this;
  }

  /** Needs no run of its own, since every answer is checked. */
  @Override
  void check() {}

  @Override
  void warmUp(Pace pace) throws Exception {
    long mergesBefore = merges();
    timeOneRun();
    repeatWhileCompiling(pace, 0);

    if (mustMerge && merges() == mergesBefore) {
      throw new IllegalStateException("No server merged anything");
    }
  }

  @Override
  long compileMillis() throws IOException {
    return query.nodes().compileMillis();
  }

  private long merges() throws IOException {
    Probes servers = query.servers();
    return servers.meter("sortedJoinsMerged")
        + servers.meter("sortedReceivesMerged")
        + servers.meter("sortedGroupsStreamed");
  }

  /** Work that goes on after the last answer counts towards the CPU time. */
  @Override
  Meter startMeter() throws IOException {
    if (!readsCpu) {
      return runs -> {};
    }
    long before = query.servers().cpuMillis();
    return runs -> {
      query.servers().awaitIdle(PATIENCE);
      cpuMillis += query.servers().cpuMillis() - before;
    };
  }

  @Override
  double timeOneRun() throws Exception {
    long start = System.nanoTime();
    List<Answer> answers = new ArrayList<>();
    if (threads == null) {
      answers.add(query.send());
    } else {
      for (Future<Answer> answer :
          threads.invokeAll(Collections.<Callable<Answer>>nCopies(clients, query::send))) {
        answers.add(answer.get());
      }
    }
    double millis = millisSince(start);
    for (Answer answer : answers) {
      AnswerCheck check = checks.get();
      rows = BrokerQuery.deliver(answer, check);
      judge(check);
    }
    return millis;
  }

  /** The first row comes with the last. CPU is the mean of all runs. */
  @Override
  Figures figures() {
    Spread wall = Spread.of(wallMillis.toDoubleArray());
    double cpu = (double) cpuMillis / wallMillis.size();
    return new Figures(wallMillis.size(), rows, wall, wall, new Spread(cpu, cpu, cpu), null);
  }
}
