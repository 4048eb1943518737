package io.pinotsorted.bench.measure;

import io.pinotsorted.bench.cases.BenchCase;
import io.pinotsorted.bench.cases.Catalogue;
import io.pinotsorted.bench.data.DataCache;
import io.pinotsorted.bench.data.Scale;
import io.pinotsorted.bench.engine.Contestant;
import io.pinotsorted.bench.engine.Engines;
import io.pinotsorted.bench.engine.Query;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** The child JVM of {@link HeapSearch}: it loads the segments, runs one case once, and exits. */
public final class HeapProbe {
  private HeapProbe() {}

  /** Takes the data folder, scale, case, contestant, expected rows, and any query options. */
  public static void main(String[] args) throws Exception {
    Scale scale = new Scale(Double.parseDouble(args[1]));
    BenchCase benchCase =
        Catalogue.all(scale, List.of(args).subList(5, args.length)).stream()
            .filter(candidate -> candidate.name().equals(args[2]))
            .findFirst()
            .orElseThrow();
    ExecutorService clientThreads = Executors.newFixedThreadPool(benchCase.clients());
    DataCache cache = new DataCache(Path.of(args[0]), System.err::println);
    try (Engines engines = new Engines(cache)) {
      engines.use(benchCase.datasets());
      List<Query> clients = new ArrayList<>();
      for (int i = 0; i < benchCase.clients(); i++) {
        clients.add(benchCase.prepare(Contestant.valueOf(args[3]), engines));
      }
      for (TimedSink sink : LocalLane.run(clients, clientThreads, TimedSink::new)) {
        if (sink.rows() < Long.parseLong(args[4])) {
          throw new IllegalStateException(sink.rows() + " rows, not " + args[4]);
        }
      }
    } finally {
      clientThreads.shutdownNow();
    }
  }
}
