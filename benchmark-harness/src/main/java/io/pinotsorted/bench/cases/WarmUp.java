package io.pinotsorted.bench.cases;

import io.pinotsorted.bench.data.Dataset;
import io.pinotsorted.bench.engine.Contestant;
import io.pinotsorted.bench.engine.Engines;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/** A case in which others take turns untimed, as each alone is too short for the compilers. */
final class WarmUp {
  private static final int PASSES = 3;
  private static final Duration TURN = Duration.ofMillis(600);

  private WarmUp() {}

  static ClusterCase of(ClusterCatalogue catalogue, String name, List<ClusterCase> cases) {
    List<Dataset> tables = cases.stream().flatMap(it -> it.datasets().stream()).distinct().toList();
    return catalogue
        .query(name, tables, "the queries of the cases that follow")
        .without(Contestant.DUCKDB)
        .untimed()
        .observing((chosen, engines) -> run(cases, engines));
  }

  private static List<String> run(List<ClusterCase> cases, Engines engines) throws IOException {
    for (int pass = 0; pass < PASSES; pass++) {
      for (ClusterCase each : cases) {
        for (long start = System.nanoTime(); System.nanoTime() - start < TURN.toNanos(); ) {
          engines.onCluster(each.sql(Contestant.STOCK)).send();
          engines.onCluster(each.sql(Contestant.ON)).send();
        }
      }
    }
    return List.of();
  }
}
