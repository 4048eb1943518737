package io.pinotsorted.it.suite;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.it.cluster.Answer;
import io.pinotsorted.it.cluster.Broker;
import io.pinotsorted.it.cluster.Jvm;
import io.pinotsorted.it.cluster.LocalCluster;
import io.pinotsorted.it.cluster.NodeSetup;
import io.pinotsorted.it.cluster.Probes;
import io.pinotsorted.it.cluster.Rerun;
import io.pinotsorted.it.table.Table;
import io.pinotsorted.it.table.TableLoader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.pinot.spi.data.DimensionFieldSpec;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.testng.annotations.AfterClass;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Listeners;
import org.testng.annotations.Test;

/**
 * Small inputs whose results or aggregation states take gigabytes, on nodes with 512 MB. Each query
 * is answered or refused by name. In every table {@code k} is sorted, and {@code u} is not.
 */
@Listeners(Progress.class)
public class OutagesIT {
  private static final String PATIENT = "SET timeoutMs = 60000; ";
  private static final String OFF = "SET sortedExecution = 'OFF'; ";
  private static final String FEW_GROUPS = "SET numGroupsLimit = 2; ";
  private static final int TEXTS = 40_000;
  private static final int LONG_TEXT = 200_000;
  private static final int HOT_ROWS = 400_000;
  private static final int COLD_KEYS = 200_000;
  private static final int GROUPS = 5000;

  private LocalCluster cluster;

  /** An engine, a mode, and the sorted key or the unsorted one. */
  private record Route(boolean multiStage, String mode, String key) {}

  private static final List<Route> ROUTES =
      List.of(
          new Route(false, ClusterTest.AUTO, "k"),
          new Route(false, ClusterTest.ON, "u"),
          new Route(true, ClusterTest.AUTO, "k"),
          new Route(true, ClusterTest.ON, "u"));
  private static final List<Route> UNSORTED_UNDER_AUTO =
      List.of(new Route(false, ClusterTest.AUTO, "u"), new Route(true, ClusterTest.AUTO, "u"));

  @BeforeClass
  public void start() throws IOException {
    cluster =
        LocalCluster.start(
            Jvm.withFlags("-Xmx512m", "-XX:+UseG1GC", "-XX:TieredStopAtLevel=1"), NodeSetup.PLUGIN);
    new TableLoader(cluster).load(texts(), hot(), fours("fours", 1), fours("pairs", 2), few());
  }

  @AfterClass(alwaysRun = true)
  public void stop() {
    if (cluster != null) {
      cluster.close();
    }
  }

  @DataProvider
  public Object[] routes() {
    return ROUTES.toArray();
  }

  /** AUTO also streams groups whose states are heavy. */
  @DataProvider
  public Object[] routesOfHeavyStates() {
    return Stream.concat(ROUTES.stream(), UNSORTED_UNDER_AUTO.stream()).toArray();
  }

  @DataProvider
  public Object[][] sharedValues() {
    String window = "SELECT COUNT(*), MIN(LENGTH(w)) FROM (SELECT %s w FROM texts)";
    return Stream.of(
            window.formatted("FIRST_VALUE(txt) OVER (ORDER BY %1$s)"),
            window.formatted(
                "MAX(txt) OVER (ORDER BY %1$s ROWS BETWEEN 50000 PRECEDING AND 50000 FOLLOWING)"),
            window.formatted("FIRST_VALUE(txt) OVER (PARTITION BY MOD(k, 1) ORDER BY %1$s)"),
            // The filter makes a copy for each row.
            "SELECT COUNT(*), MIN(LENGTH(w)) FROM (SELECT txt, FIRST_VALUE(txt) OVER (ORDER BY %1$s) w FROM texts) WHERE CONCAT(w, 'z') >= txt",
            "SELECT "
                + ClusterTest.SORTED
                + " COUNT(*), MIN(LENGTH(b.txt)) FROM texts a JOIN (SELECT txt, k FROM texts WHERE k = 0) b ON a.k * 0 = b.k")
        .flatMap(
            sql ->
                ROUTES.stream().filter(Route::multiStage).map(route -> new Object[] {route, sql}))
        .toArray(Object[][]::new);
  }

  @Test(dataProvider = "sharedValues")
  public void aSharedValueIsNotCopied(Route route, String sql) throws IOException {
    assertEquals(merged(route, sql).rows(), List.of(List.of((long) TEXTS, (long) LONG_TEXT)));
  }

  @Test(dataProvider = "routesOfHeavyStates")
  public void aHotKeySaysNothingOfTheKeysAfterIt(Route route) throws IOException {
    for (String column : List.of("v", "r")) {
      String sql =
          "SELECT %1$s, DISTINCTCOUNTHLL("
              + column
              + ", 18) FROM hot GROUP BY 1 ORDER BY 1 LIMIT 10";
      assertEquals(
          merged(route, sql).rows(),
          LongStream.range(0, 10).mapToObj(key -> List.of(key, key == 0 ? 7L : 1L)).toList());
    }
  }

  @Test(dataProvider = "routesOfHeavyStates")
  public void aSketchIsLargerThanItsBytes(Route route) throws IOException {
    String sql = "SELECT %1$s, PERCENTILETDIGEST(%1$s, 50, 1000) p FROM fours GROUP BY 1 ORDER BY ";
    assertEquals(
        merged(route, sql + "1 LIMIT 2").rows(), List.of(List.of(0L, 0d), List.of(1L, 1d)));
    assertEquals(
        merged(route, sql + "p DESC LIMIT 1").rows(), List.of(List.of(GROUPS - 1L, GROUPS - 1d)));
  }

  /** Each of its groups has a row on both servers, so only the broker could finish them. */
  @Test
  public void aBrokerHoldsOnlyTheStatesThatFit() throws IOException {
    Broker broker = cluster.broker().allowing(Rerun.EXACT);
    String sql =
        PATIENT
            + ClusterTest.AUTO
            + "SELECT u, PERCENTILETDIGEST(u, 50, 1000) p FROM pairs GROUP BY u ORDER BY p DESC LIMIT ";

    assertEquals(
        broker.querySingleStage(sql + 1).rows(), List.of(List.of(GROUPS - 1L, GROUPS - 1d)));
    assertRefused(broker.querySingleStage(sql + GROUPS));
  }

  /** Pinot's plan would run these, as no stored order helps them. */
  @Test(dataProvider = "largestCalls")
  public void everyFunctionWithNoOrderToUse(LargestCall call) throws IOException {
    for (String sql :
        List.of("SELECT %s FROM few WHERE k = 1", "SELECT u, %s FROM few GROUP BY u ORDER BY u")) {
      for (Route route :
          call.multiStage() ? UNSORTED_UNDER_AUTO : UNSORTED_UNDER_AUTO.subList(0, 1)) {
        Answer answer = run(route, route.mode(), sql.formatted(call.sql()));
        if (call.fits()) {
          assertEquals(answer.errors(), "", answer.sql());
        } else {
          assertRefused(answer);
        }
      }
    }
  }

  @DataProvider
  public Object[] largestCalls() {
    return LargestCall.all().toArray();
  }

  @Test(dataProvider = "largestCalls")
  public void everyFunctionAtItsLargestParameters(LargestCall call) throws IOException {
    String sql = ofFew(call.sql());
    for (Route route : ROUTES) {
      if (route.multiStage() && !call.multiStage()) {
        continue;
      }
      if (call.function().startsWith("PERCENTILERAWEST")) {
        // Its bytes hold the second in which it was made.
        assertEquals(merged(route, sql).rows().size(), 2, sql);
      } else if (call.fits()) {
        assertEquals(
            merged(route, sql).rows(), run(route, OFF, sql.replace(FEW_GROUPS, "")).rows(), sql);
      } else {
        assertRefused(run(route, route.mode(), sql));
      }
    }
  }

  /** States of 4 to 32 MB, of which a server has room for only a few copies. */
  @Test(dataProvider = "routes")
  public void aStateNearTheLimitIsAnsweredOrRefused(Route route) throws IOException {
    for (int p = 22; p <= 25; p++) {
      Answer answer = run(route, route.mode(), ofFew("DISTINCTCOUNTULL(v, " + p + ")"));
      if (p > 22 && answer.failed()) {
        assertRefused(answer);
      } else {
        assertMerged(answer);
        assertEquals(answer.rows(), List.of(List.of(0L, 1L), List.of(1L, 1L)));
      }
    }
  }

  @Test(priority = 1)
  public void theNodesAreWellAfterwards() throws IOException {
    new Probes(cluster.servers()).awaitIdle(Duration.ofSeconds(30));
    try (Stream<Path> logs = Files.list(cluster.logs())) {
      for (Path log : logs.toList()) {
        assertFalse(Files.readString(log).contains("OutOfMemoryError"), log.toString());
      }
    }
    for (Route route : ROUTES) {
      assertEquals(
          merged(route, ofFew("COUNT(*)")).rows(), List.of(List.of(0L, 4L), List.of(1L, 4L)));
    }
  }

  /** AUTO leaves so few rows to Pinot, unless they are more than Pinot would keep groups. */
  private static String ofFew(String call) {
    return FEW_GROUPS + "SELECT %1$s, " + call + " FROM few GROUP BY 1 ORDER BY 1 LIMIT 2";
  }

  private Answer merged(Route route, String sql) throws IOException {
    Answer answer = run(route, route.mode(), sql);
    assertMerged(answer);
    return answer;
  }

  private static void assertMerged(Answer answer) {
    assertEquals(answer.errors(), "", answer.sql());
    assertTrue(
        answer.report().matches("(?s).*merged [^;]*(groups|window|join).*"), answer.report());
    assertFalse(answer.report().contains("run again"), answer.report());
  }

  private static void assertRefused(Answer answer) {
    ClusterTest.assertFails(answer, "SORTED_MEMORY_LIMIT");
    assertFalse(answer.report().contains("run again"), answer.report());
  }

  private Answer run(Route route, String mode, String sql) throws IOException {
    String query = PATIENT + mode + sql.formatted(route.key());
    return route.multiStage()
        ? cluster.broker().query(query)
        : cluster.broker().querySingleStage(query);
  }

  private static Table keyed(String name) {
    return new Table(name).column("k", DataType.INT).column("u", DataType.INT).sortedOn("k");
  }

  /** Keeps 0 first, and turns the other keys about. */
  private static int unsorted(int key, int numKeys) {
    return (numKeys - key) % numKeys;
  }

  private static Table texts() {
    FieldSpec text = new DimensionFieldSpec("txt", DataType.STRING, true);
    text.setMaxLength(LONG_TEXT);
    return keyed("texts")
        .column(text)
        .raw("txt")
        .segment(
            0,
            TEXTS,
            k -> new Object[] {k, unsorted(k, TEXTS), k == 0 ? "z".repeat(LONG_TEXT) : "t" + k});
  }

  private static Table hot() {
    return keyed("hot")
        .column("v", DataType.INT)
        .column("r", DataType.INT)
        .raw("r")
        .segment(
            0,
            HOT_ROWS + COLD_KEYS,
            row -> {
              int k = Math.max(0, row - HOT_ROWS + 1);
              return new Object[] {k, unsorted(k, COLD_KEYS + 1), row % 7, row % 7};
            });
  }

  /** Each group has a row in each of four segments. */
  private static Table fours(String name, int servers) {
    Table table = keyed(name);
    for (int segment = 0; segment < 4; segment++) {
      table.segment(segment % servers, GROUPS, k -> new Object[] {k, unsorted(k, GROUPS)});
    }
    return table;
  }

  /** Three groups, each with a row in each of two segments of both servers. */
  private static Table few() {
    Table table = keyed("few");
    LargestCall.COLUMNS.forEach(table::column);
    for (int segment = 0; segment < 4; segment++) {
      int number = segment;
      table.segment(segment % 2, 3, k -> LargestCall.row(k, unsorted(k, 3), number));
    }
    return table;
  }
}
