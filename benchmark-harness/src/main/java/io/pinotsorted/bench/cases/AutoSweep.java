package io.pinotsorted.bench.cases;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pinotsorted.bench.data.Dataset;
import io.pinotsorted.bench.data.SweepTable;
import io.pinotsorted.bench.engine.BrokerQuery;
import io.pinotsorted.bench.engine.Contestant;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;

/** {@code AUTO} against {@code OFF}, over every operator, alone and with many clients. */
public record AutoSweep(ClusterCatalogue catalogue, int rows) {
  /** Starts the name of each case. */
  public static final String PREFIX = "sweep";

  private static final int MANY_CLIENTS = 32;

  private static final String OFF =
      "SET sortedExecution = 'OFF'; SET numGroupsLimit = 2000000000; ";

  Stream<BenchCase> all() {
    List<Dataset> tables = SweepTable.all(rows);
    List<ClusterCase> alone = cases(PREFIX + "-", tables).toList();
    ClusterCase warmUp = WarmUp.of(catalogue, PREFIX + "-warm-up/" + rows, alone);
    return Stream.of(
            Stream.of(warmUp),
            alone.stream(),
            cases(PREFIX + MANY_CLIENTS + "-", tables).map(it -> it.withClients(MANY_CLIENTS)))
        .flatMap(Function.identity());
  }

  private Stream<ClusterCase> cases(String prefix, List<Dataset> tables) {
    return lines()
        .map(line -> line.split(" +", 2))
        .map(parts -> toCase(prefix, parts[0], parts[1], tables));
  }

  private ClusterCase toCase(String prefix, String name, String sql, List<Dataset> tables) {
    String engine = name.startsWith("single") ? BrokerQuery.SINGLE_STAGE : "";
    return catalogue
        .query(prefix + name + "/" + rows, tables, sql)
        .rewriting(Contestant.STOCK, (engine + OFF)::concat)
        .rewriting(Contestant.ON, (engine + ClusterCatalogue.AUTO)::concat)
        .rewriting(
            Contestant.DUCKDB, it -> ClusterCatalogue.forDuckDb(it.replaceFirst("^SET .*; ", "")))
        .onlyCheckedByDuckDb();
  }

  private static Stream<String> lines() {
    return resource("sweep.txt").lines().filter(line -> !line.isBlank() && !line.startsWith("#"));
  }

  static String resource(String name) {
    try {
      return IOUtils.toString(AutoSweep.class.getResource(name), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
