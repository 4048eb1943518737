package io.pinotsorted.it.bench;

import io.pinotsorted.it.cluster.Answer;
import io.pinotsorted.it.cluster.BuildOutput;
import io.pinotsorted.it.cluster.Cluster;
import io.pinotsorted.it.cluster.Jvm;
import io.pinotsorted.it.cluster.LocalCluster;
import io.pinotsorted.it.cluster.NodeSetup;
import io.pinotsorted.it.cluster.Probes;
import io.pinotsorted.it.table.TableLoader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Loads the tables that the chosen cases need, and races each case's two plans. */
@Command(
    name = "pinot-sorted bench --cluster",
    showDefaultValues = true,
    description = "Times joins and ORDER BY against Pinot's own plan on a local cluster.")
public final class BenchCommand implements Callable<Integer> {
  private static final Duration TURN = Duration.ofMillis(500);
  private static final Duration PROFILE = Duration.ofSeconds(8);

  @Option(names = "--quick", description = "Tables of 300,000 rows in place of 3,000,000.")
  private boolean quick;

  @Option(
      names = "--only",
      paramLabel = "REGEX",
      description = "Cases whose NAME or NAME/ROWS matches.")
  private Pattern only = Pattern.compile(".*");

  @Option(names = "--rounds", paramLabel = "N", description = "Turns that each plan gets.")
  private int rounds = 3;

  @Option(names = "--warm-up", paramLabel = "SECONDS", description = "For each plan of each case.")
  private int warmUpSeconds = 5;

  @Option(names = "--no-stock", description = "Leave out Pinot's own plan.")
  private boolean noStock;

  @Option(
      names = "--set",
      paramLabel = "OPTION=VALUE",
      description = "A query option for both plans of the timed cases.")
  private Map<String, String> options = new LinkedHashMap<>();

  @Option(
      names = "--profile",
      paramLabel = "DIR",
      description = "After timing a case, record the servers running the plugin's plan with JFR.")
  private @Nullable Path profiles;

  @Option(names = "--data", paramLabel = "DIR", description = "Where generated segments are kept.")
  private Path data = BuildOutput.inTarget("bench-data");

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  private final Jvm jvm = Jvm.withFlags("-XX:+UseG1GC", "-Xms2g", "-Xmx2g");
  private final Report report = new Report(System.out);

  @Override
  public Integer call() throws IOException, InterruptedException {
    int rows = quick ? 300_000 : 3_000_000;
    List<BenchCase> all = new BenchCases(rows).all();
    List<BenchCase> cases =
        all.stream()
            .filter(each -> chosen(each.name()) || chosen(each.name() + "/" + each.rows()))
            .toList();
    // A small table fits in any buffer, so it shows nothing about a slow receiver.
    boolean slowReceiver = !quick && chosen(SlowReceiver.NAME);
    if (cases.isEmpty() && !slowReceiver) {
      throw new IllegalArgumentException(
          "--only matches none of %s, nor %s, which --quick leaves out"
              .formatted(all.stream().map(BenchCase::name).distinct().toList(), SlowReceiver.NAME));
    }
    if (rounds < 1) {
      throw new IllegalArgumentException("--rounds must be at least 1, but is " + rounds);
    }
    Set<BenchTable> tables = EnumSet.noneOf(BenchTable.class);
    cases.forEach(each -> tables.addAll(each.tables()));
    tables.addAll(slowReceiver ? SlowReceiver.TABLES : List.of());

    System.err.println("Starting a cluster, and loading " + tables + "...");
    try (LocalCluster cluster = LocalCluster.start(jvm, NodeSetup.PLUGIN)) {
      new TableLoader(cluster, data.resolve("rows-" + rows))
          .load(tables.stream().map(table -> table.table(rows)).toList());
      if (slowReceiver) {
        // First, and the plugin before Pinot, because direct memory is never given back.
        report.remark("slow-receiver, sorted: " + SlowReceiver.measure(cluster, true));
        if (!noStock) {
          report.remark("slow-receiver, Pinot: " + SlowReceiver.measure(cluster, false));
        }
      }
      for (BenchCase each : cases) {
        race(cluster, each);
      }
    } finally {
      report.finish();
    }
    return 0;
  }

  private boolean chosen(String name) {
    return only.matcher(name).matches();
  }

  private void race(Cluster cluster, BenchCase benchCase) throws IOException {
    Predicate<List<List<@Nullable Object>>> isRight = benchCase.answer().get();
    String stockSql = noStock ? null : benchCase.stockSql();
    Runner sorted = new Runner(cluster, settings() + benchCase.sortedSql(), isRight);
    Runner stock = stockSql == null ? null : new Runner(cluster, settings() + stockSql, isRight);
    List<Runner> runners = stock == null ? List.of(sorted) : List.of(stock, sorted);

    if (stockSql != null && benchCase.name().equals("join-limit")) {
      Answer capped = cluster.broker().query(stockSql.replace(BenchCases.RAISED_CAP, ""));
      report.remark(
          "join-limit under Pinot's default maxRowsInJoin: "
              + (capped.failed() ? StringUtils.abbreviate(capped.errors(), 160) : "succeeds"));
    }
    long mergesBefore = merges(cluster);
    for (Runner runner : runners) {
      runner.warmUp(Duration.ofSeconds(warmUpSeconds));
    }
    if (merges(cluster) == mergesBefore) {
      throw new IllegalStateException("No server merged anything for: " + benchCase.sortedSql());
    }
    for (int round = 0; round < rounds; round++) {
      for (Runner runner : runners) {
        runner.run(TURN);
      }
    }
    report.add(benchCase, stock == null ? null : stock.timing(), sorted.timing());

    if (profiles != null) {
      Path prefix =
          Files.createDirectories(profiles).resolve(benchCase.name() + "-" + benchCase.rows());
      try (FlightRecording ignored = new FlightRecording(jvm, cluster.servers(), prefix)) {
        sorted.run(PROFILE);
      }
    }
  }

  private static long merges(Cluster cluster) throws IOException {
    Probes probes = new Probes(cluster.servers());
    return probes.meter("sortedJoinsMerged") + probes.meter("sortedReceivesMerged");
  }

  private String settings() {
    StringBuilder sql = new StringBuilder();
    options.forEach(
        (key, value) ->
            sql.append(
                "SET \"%s\" = '%s'; "
                    .formatted(key.replace("\"", "\"\""), value.replace("'", "''"))));
    return sql.toString();
  }
}
