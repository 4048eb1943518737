package io.pinotsorted.bench;

import io.pinotsorted.bench.cases.AutoSweep;
import io.pinotsorted.bench.cases.BenchCase;
import io.pinotsorted.bench.cases.Catalogue;
import io.pinotsorted.bench.cases.ClusterCatalogue;
import io.pinotsorted.bench.cases.CostCases;
import io.pinotsorted.bench.cases.DashboardCases;
import io.pinotsorted.bench.cases.EverydayCases;
import io.pinotsorted.bench.data.Scale;
import io.pinotsorted.bench.engine.BaselinePlanMaker;
import io.pinotsorted.bench.engine.Contestant;
import io.pinotsorted.bench.engine.Engines;
import io.pinotsorted.bench.loops.Loops;
import io.pinotsorted.bench.measure.HeapSearch;
import io.pinotsorted.bench.measure.Pace;
import io.pinotsorted.bench.report.Results;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The command's flags, and what they come to once the defaults are filled in. */
final class BenchOptions {
  private static final int STOCK_HEAP_MB = 512;
  private static final Path HOME =
      Path.of(System.getProperty("java.io.tmpdir"), "pinot-sorted-bench");

  @Option(
      names = "--cluster",
      description = "Run the cases of a local cluster instead. Needs the multi-stage build.")
  boolean cluster;

  @Option(names = "--quick", description = "A sample of the cases on a tenth of the rows.")
  boolean quick;

  @Option(
      names = "--cases",
      paramLabel = "REGEX",
      description = "Run only the cases in whose name this is found.")
  @Nullable Pattern cases;

  @Option(
      names = "--only",
      paramLabel = "REGEX",
      description = "Run only the cases whose whole name matches, with or without its last part.")
  @Nullable Pattern only;

  @Option(
      names = "--contestants",
      split = ",",
      paramLabel = "NAME",
      description = "Run only these: ${COMPLETION-CANDIDATES}.")
  List<Contestant> contestants = new ArrayList<>();

  @Option(
      names = "--baseline",
      split = ",",
      paramLabel = "JAR",
      description = "Also run each selection on another release's plan maker, from these jars.")
  List<Path> baselineJars = new ArrayList<>();

  @Option(names = "--no-stock", description = "Leave out Pinot's own plan.")
  boolean noStock;

  @Option(names = "--list", description = "Show the cases and their SQL, and run nothing.")
  boolean list;

  @Option(names = "--prepare", description = "Write the cases' data, and run nothing.")
  boolean prepare;

  @Option(names = "--scale", description = "Multiplies the rows of each segment. Default: 1.")
  @Nullable Double scale;

  @Option(
      names = "--set",
      paramLabel = "NAME=VALUE",
      description =
          "A further query option for ON, AUTO and the baseline; with --cluster, for stock and ON.")
  List<String> pluginOptions = new ArrayList<>();

  @Option(
      names = "--rounds",
      description =
          "Turns for each contestant. Default: 7 in layout/, scale/ and threads/, 5 with --cluster, elsewhere 3.")
  @Nullable Integer rounds;

  @Option(
      names = "--turn-ms",
      paramLabel = "MS",
      description = "A turn repeats the query for this long. Default: 100; with --cluster, 500.")
  @Nullable Integer turnMillis;

  @Option(
      names = "--max-seconds",
      paramLabel = "S",
      description =
          "A contestant takes no more turns once they took this long. Default: 3 or 1;"
              + " with --cluster, no limit.")
  @Nullable Double maxSeconds;

  @Option(
      names = "--warm-up",
      paramLabel = "S",
      description =
          "The longest wait for the JIT compilers, for each contestant. Default: 10;"
              + " with --quick, 0.5; with --cluster, 20, 5 or 0.5.")
  @Nullable Double warmUpSeconds;

  @Option(
      names = "--heap",
      paramLabel = "REGEX",
      description =
          "Search for the least heap of these cases. Default: all rows interleaved, unless --cases is given.")
  @Nullable Pattern heapCases;

  @Option(
      names = "--xmx",
      paramLabel = "MB",
      description = "Only try whether each case completes in this heap, in place of the search.")
  @Nullable Integer xmx;

  @Option(
      names = "--profile",
      paramLabel = "DIR",
      description = "With --cluster: after timing a case, record the servers running ON with JFR.")
  @Nullable Path profiles;

  @Option(
      names = "--data",
      paramLabel = "DIR",
      description = "Where generated tables are kept. Default: ${DEFAULT-VALUE}.")
  Path data = HOME.resolve("data");

  @Option(
      names = "--out",
      paramLabel = "DIR",
      description =
          "Where the results go. Default: report or cluster-report, beside the default --data.")
  private @Nullable Path out;

  @Option(names = "--merge", description = "Keep the results of other cases that --out holds.")
  boolean merge;

  @Option(
      names = "--publish",
      paramLabel = "PAGE",
      description =
          "Fill this page's tables and charts from the results in --out, and run nothing.")
  @Nullable Path publish;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  /** Refuses what cannot run, before any data is written or a cluster starts. */
  void check() {
    if (cluster && (heapCases != null || xmx != null || !baselineJars.isEmpty())) {
      throw new IllegalArgumentException("--heap, --xmx and --baseline do not go with --cluster");
    }
    if (!baselineJars.isEmpty()) {
      BaselinePlanMaker.load(baselineJars);
    } else if (contestants.contains(Contestant.BASELINE)) {
      throw new IllegalArgumentException("The contestant 'baseline' needs --baseline JAR");
    }
    if (!cluster && profiles != null) {
      throw new IllegalArgumentException("--profile needs --cluster");
    }
    if (selectedCases().isEmpty() && selectedLoops().isEmpty()) {
      throw new IllegalArgumentException(
          "No case matches '%s' for these contestants; --list shows them all"
              .formatted(only != null ? only : Objects.toString(cases, "")));
    }
    pace("");
  }

  Path out() {
    return out != null ? out : HOME.resolve(cluster ? "cluster-report" : "report");
  }

  List<BenchCase> selectedCases() {
    List<BenchCase> all =
        cluster
            ? new ClusterCatalogue(scale(), pluginOptions).all()
            : Catalogue.all(scale(), pluginOptions);
    return all.stream().filter(it -> isWanted(it.name()) && !contestantsOf(it).isEmpty()).toList();
  }

  /** Loops have no contestants, so naming some leaves the loops out. */
  List<Loops.Loop> selectedLoops() {
    return cluster || !contestants.isEmpty()
        ? List.of()
        : Loops.all().stream().filter(it -> isWanted(it.name())).toList();
  }

  private boolean isWanted(String name) {
    String sample = cluster ? ClusterCatalogue.QUICK : Catalogue.QUICK;
    return (cases != null ? cases : Pattern.compile(quick ? sample : "")).matcher(name).find()
        && (only == null
            || only.matcher(name).matches()
            || only.matcher(StringUtils.substringBeforeLast(name, "/")).matches());
  }

  Set<Contestant> contestantsOf(BenchCase benchCase) {
    Set<Contestant> chosen = EnumSet.copyOf(benchCase.contestants());
    if (!contestants.isEmpty()) {
      chosen.retainAll(contestants);
    }
    if (noStock) {
      chosen.remove(Contestant.STOCK);
    }
    if (baselineJars.isEmpty()) {
      chosen.remove(Contestant.BASELINE);
    }
    return chosen;
  }

  /** The cases that targets name get longer. */
  Pace pace(String caseName) {
    boolean thorough = !quick && caseName.matches("(layout|scale|threads)/.*");
    // While the compiler works it takes a core, and a contestant with two threads has only one.
    double warmUp = quick ? 0.5 : 10;
    // These come last, and share a warm-up.
    boolean warm =
        StringUtils.startsWithAny(
            caseName,
            CostCases.PREFIX,
            EverydayCases.OTHERS,
            EverydayCases.TPCH,
            DashboardCases.PREFIX);
    Pace onCluster =
        caseName.startsWith(AutoSweep.PREFIX)
            ? new Pace(300, 0, 2.5, 0.5, true)
            : new Pace(5, 500, Double.POSITIVE_INFINITY, warm ? 5 : 20, false);
    if (caseName.startsWith("plan-")) {
      // Pinot's planner takes half a minute, which no warm-up changes.
      return withFlags(new Pace(1, 0, Double.POSITIVE_INFINITY, 0, false));
    }
    if (!quick && caseName.startsWith("export/")) {
      // One run takes seconds.
      return withFlags(new Pace(5, 100, Double.POSITIVE_INFINITY, 10, true));
    }
    Pace usual =
        cluster ? onCluster : new Pace(thorough ? 7 : 3, 100, thorough ? 3 : 1, warmUp, true);
    return withFlags(usual);
  }

  private Pace withFlags(Pace usual) {
    return new Pace(
        rounds != null ? rounds : usual.rounds(),
        turnMillis != null ? turnMillis : usual.turnMillis(),
        maxSeconds != null ? maxSeconds : usual.maxSeconds(),
        warmUpSeconds != null ? warmUpSeconds : usual.warmUpSeconds(),
        usual.reversing());
  }

  /** DuckDB's memory is not on the heap, and the probe's JVM has no baseline. */
  boolean wantsHeap(BenchCase benchCase, Contestant contestant) {
    if (contestant.isDuckDb() || contestant == Contestant.BASELINE) {
      return false;
    }
    if (heapCases != null) {
      return heapCases.matcher(benchCase.name()).find();
    }
    if (xmx != null) {
      return true;
    }
    return cases == null
        && only == null
        && benchCase.name().matches(Catalogue.HEAP)
        && (contestant == Contestant.ON || (contestant == Contestant.STOCK && !quick));
  }

  HeapSearch heapSearch(Contestant contestant) {
    List<Integer> steps = HeapSearch.STEPS;
    if (xmx != null) {
      steps = List.of(xmx);
    } else if (heapCases == null && contestant == Contestant.STOCK) {
      // A whole search would take stock Pinot minutes.
      steps = List.of(STOCK_HEAP_MB);
    }
    return new HeapSearch(data, scale().factor(), pluginOptions, steps);
  }

  Results.Setup setup() {
    return new Results.Setup(
        System.getProperty("os.name") + " " + System.getProperty("os.arch"),
        Engines.CORES,
        Runtime.version().toString(),
        Runtime.getRuntime().maxMemory() >> 20,
        scale().factor(),
        pluginOptions,
        cluster);
  }

  private Scale scale() {
    return new Scale(scale != null ? scale : quick ? 0.1 : 1);
  }
}
