package io.pinotsorted.bench.measure;

import io.pinotsorted.bench.cases.AnswerCheck;
import io.pinotsorted.bench.engine.Query;
import io.pinotsorted.bench.report.Figures;
import io.pinotsorted.bench.report.Spread;
import it.unimi.dsi.fastutil.doubles.DoubleArrayList;
import it.unimi.dsi.fastutil.doubles.DoubleList;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.function.Supplier;

/** Runs in this process. With several clients, a run lasts until all have finished. */
final class LocalLane extends Lane {
  private final List<Query> clients;
  private final ExecutorService clientThreads;
  private final Supplier<AnswerCheck> checks;
  private final DoubleList firstRowMillis = new DoubleArrayList();
  private final DoubleList cpuMillis = new DoubleArrayList();
  private final DoubleList allocatedMegabytes = new DoubleArrayList();
  private double checkMillis;
  private long rows;

  LocalLane(List<Query> clients, ExecutorService clientThreads, Supplier<AnswerCheck> checks) {
    this.clients = clients;
    this.clientThreads = clientThreads;
    this.checks = checks;
  }

  @Override
  void check() throws Exception {
    long start = System.nanoTime();
    run(clients, clientThreads, checks).forEach(this::judge);
    checkMillis = millisSince(start);
  }

  /** A query that outlasts the warm-up was warmed by its check. */
  @Override
  void warmUp(Pace pace) throws Exception {
    repeatWhileCompiling(pace, checkMillis);
    firstRowMillis.clear();
  }

  @Override
  long compileMillis() {
    return ManagementFactory.getCompilationMXBean().getTotalCompilationTime();
  }

  @Override
  Meter startMeter() {
    Usage usage = new Usage();
    return runs -> {
      cpuMillis.add(usage.cpuMillis() / runs);
      allocatedMegabytes.add(usage.allocatedMegabytes() / runs);
    };
  }

  @Override
  Figures figures() {
    return new Figures(
        wallMillis.size(),
        rows,
        Spread.of(wallMillis.toDoubleArray()),
        Spread.of(firstRowMillis.toDoubleArray()),
        Spread.of(cpuMillis.toDoubleArray()),
        Spread.of(allocatedMegabytes.toDoubleArray()));
  }

  @Override
  double timeOneRun() throws Exception {
    long start = System.nanoTime();
    List<TimedSink> sinks = run(clients, clientThreads, TimedSink::new);
    long end = System.nanoTime();
    long slowestFirstRow = 0;
    for (TimedSink sink : sinks) {
      slowestFirstRow = Math.max(slowestFirstRow, sink.firstRowAt(end) - start);
      rows = sink.rows();
    }
    firstRowMillis.add(slowestFirstRow / 1e6);
    return (end - start) / 1e6;
  }

  static <S extends Query.Sink> List<S> run(
      List<Query> clients, ExecutorService clientThreads, Supplier<S> sinks) throws Exception {
    if (clients.size() == 1) {
      return List.of(drain(clients.get(0), sinks.get()));
    }
    List<Callable<S>> tasks = new ArrayList<>();
    clients.forEach(client -> tasks.add(() -> drain(client, sinks.get())));
    List<S> filled = new ArrayList<>();
    for (Future<S> task : clientThreads.invokeAll(tasks)) {
      filled.add(task.get());
    }
    return filled;
  }

  private static <S extends Query.Sink> S drain(Query query, S sink) throws Exception {
    query.run(sink);
    return sink;
  }
}
