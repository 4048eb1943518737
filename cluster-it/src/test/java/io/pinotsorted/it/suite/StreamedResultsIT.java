package io.pinotsorted.it.suite;

import static io.pinotsorted.testkit.Seeds.oneOf;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import com.google.common.collect.Iterators;
import io.grpc.StatusRuntimeException;
import io.pinotsorted.client.OrderedReader;
import io.pinotsorted.client.OrderedRows;
import io.pinotsorted.it.cluster.LocalCluster;
import io.pinotsorted.it.table.Table;
import io.pinotsorted.it.table.TableLoader;
import io.pinotsorted.testkit.Seeds;
import io.pinotsorted.testkit.oracle.Answers;
import io.pinotsorted.testkit.oracle.Oracle;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import org.apache.commons.collections4.ListUtils;
import org.apache.pinot.spi.exception.QueryException;
import org.testng.annotations.AfterClass;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** A broker streams any query's rows, to Pinot's gRPC client and to the reader. */
public class StreamedResultsIT extends ClusterTest {
  private static final String SMALL_BLOCKS = "blockRowSize";

  private Oracle oracle;
  private GrpcBroker grpc;
  private OrderedReader reader;

  @BeforeClass
  public void loadTables() throws IOException, SQLException {
    if (!(cluster instanceof LocalCluster local)) {
      throw Skips.because("brokers in containers cannot be reached by the names they publish");
    }
    oracle = KeyTables.load();
    LargeTables.load();
    Table oneServer = LargeTables.keyAndValue("one_server");
    oneServer.segment(0, LargeTables.ROWS_A_SERVER, n -> new Object[] {2 * n, 2 * n});
    new TableLoader(cluster).load(oneServer);
    grpc = new GrpcBroker(cluster, local.nodes().get(0));
    reader = OrderedReader.builder().controller(cluster.controller().url()).build();
  }

  @AfterClass(alwaysRun = true)
  public void disconnect() {
    if (reader != null) {
      grpc.close();
      reader.close();
    }
  }

  @DataProvider
  public Object[][] formats() {
    return new Object[][] {{"JSON", "ZSTD"}, {"JSON", "LZ4"}, {"ARROW", "PASS_THROUGH"}};
  }

  @Test(dataProvider = "formats")
  public void theBlocksAreThoseThatPinotSends(String encoding, String compression)
      throws IOException {
    String[] asked = {SMALL_BLOCKS, "3", "encoding", encoding, "compression", compression};
    for (String sql :
        List.of(
            "SELECT * FROM sorted ORDER BY id",
            "SELECT k_time AS t, v, v FROM hybrid ORDER BY id DESC",
            "SELECT id, ARRAY_AGG(j, 'INT'), LISTAGG(k_string, '') FROM raw WHERE j >= 0 AND k_int IS NOT NULL GROUP BY id ORDER BY id")) {
      GrpcBroker.Reply pinots = grpc.query(NULLS + sql, asked);
      GrpcBroker.Reply streamed = grpc.query(AUTO + NULLS + sql, asked);
      assertFalse(pinots.isStreamed(), sql);
      assertTrue(streamed.isStreamed(), sql + streamed.response);
      assertEquals(streamed.schema, pinots.schema, sql);
      assertEquals(streamed.restAsSent(), pinots.restAsSent(), sql);
    }
  }

  @Test
  public void aResultThatFillsNoBlockKeepsItsStatistics() throws Exception {
    GrpcBroker.Reply few = grpc.query(AUTO + "SELECT MOD(v, 3), COUNT(*) FROM parity GROUP BY 1");
    assertEquals(few.response.path("numDocsScanned").asLong(), LargeTables.ROWS);
    assertContains(few.response.toString(), "for a stream");
    assertEquals(few.countRest(), 3);

    GrpcBroker.Reply page =
        grpc.query(AUTO + "SELECT k FROM parity ORDER BY k LIMIT 50", SMALL_BLOCKS, "7");
    assertFalse(page.response.toString().contains("for a stream"), "a page lost its cheapest plan");
    assertEquals(page.countRest(), 50);
  }

  @DataProvider
  public Object[][] poisoned() {
    String fails = "CAST(REPLACE(CAST(%s AS VARCHAR), '%d', 'poison') AS INT)";
    return new Object[][] {
      {
        "SELECT a.k, %s FROM parity a JOIN parity b ON a.k = b.k ORDER BY a.k"
            .formatted(fails.formatted("a.v + b.v", 600_000))
      },
      // In a scan. Of two servers, one could reach the bad row before the other had begun.
      {"SELECT k, %s FROM one_server ORDER BY k".formatted(fails.formatted("v", 300_000))}
    };
  }

  @Test(dataProvider = "poisoned")
  public void anErrorPartWayIsAnErrorAtEitherClient(String sql) throws Exception {
    GrpcBroker.Reply reply = grpc.query(AUTO + sql);
    assertEquals(reply.nextBlock().size(), 10_000);
    assertContains(
        expectThrows(StatusRuntimeException.class, reply::countRest).getMessage(), "poison");
    try (OrderedRows rows = reader.query(sql)) {
      assertEquals(rows.next()[0], 0);
      assertContains(
          expectThrows(QueryException.class, () -> rows.forEachRemaining(row -> {})).getMessage(),
          "poison");
    }
    assertNothingLeft();
  }

  @DataProvider
  public Object[][] cases() {
    return Seeds.clusterCases(40);
  }

  @Test(dataProvider = "cases")
  public void theCommandTakesAnyQuery(int number) throws IOException, SQLException {
    SplittableRandom random = Seeds.clusterRandom("streamed", number);
    String select =
        oneOf(
                random,
                "SELECT j, COUNT(*) AS n, MAX(id) AS m FROM %1$s GROUP BY j",
                "SELECT DISTINCT j, v FROM %1$s",
                "SELECT id, RANK() OVER (PARTITION BY j ORDER BY %3$s NULLS LAST) AS n FROM %1$s",
                "SELECT a.id, b.v AS n FROM %1$s a LEFT JOIN %2$s b ON a.%3$s = b.%3$s",
                "SELECT a.id, b.id AS n FROM %1$s a, %2$s b WHERE a.v > b.v + 6",
                "SELECT id, v FROM %1$s UNION ALL SELECT j, id FROM %2$s",
                "SELECT j, v FROM %1$s EXCEPT SELECT j, v FROM %2$s",
                "WITH few AS (SELECT id, v FROM %1$s WHERE j = 1) SELECT id, v FROM few",
                "SELECT id, v FROM %1$s WHERE v IN (SELECT j FROM %2$s)",
                "SELECT id, v FROM %1$s")
            .formatted(
                Seeds.pick(random, KeyTables.ALL),
                Seeds.pick(random, KeyTables.ALL),
                oneOf(random, "k_int", "k_long", "k_string", "k_time"));
    String options = harmlessOptions(random);
    String replay = Seeds.clusterReplay(number) + options;
    Answers.assertSameInAnyOrder(
        run(options + select).rows(), oracle.query(select), replay + select);
    String ordered =
        select
            + " ORDER BY 2 DESC NULLS LAST, 1 NULLS FIRST"
            + oneOf(random, "", " LIMIT 5 OFFSET 2");
    assertEquals(run(options + ordered).rows(), oracle.query(ordered), replay + ordered);
  }

  @Test
  public void theReaderGivesItsOwnTypesAndTheServersCounts() {
    String columns = String.join(", ", KeyTables.KEY_COLUMNS);
    try (OrderedRows direct = reader.query("SELECT " + columns + " FROM raw ORDER BY id");
        OrderedRows streamed =
            reader.query(
                "WITH t AS (SELECT * FROM raw) SELECT " + columns + " FROM t ORDER BY id")) {
      assertEquals(streamed.schema(), direct.schema());
      Object[][] expected = Iterators.toArray(direct, Object[].class);
      assertEquals(
          Arrays.deepToString(Iterators.toArray(streamed, Object[].class)),
          Arrays.deepToString(expected));
      assertEquals(streamed.statistics().get("numDocsScanned").longValue(), expected.length);
    }
  }

  @Test
  public void noOptionMakesTheResultShort() throws IOException {
    String groups = "SELECT k, COUNT(*) AS n FROM parity WHERE k < 25 GROUP BY k";
    for (String option :
        List.of(
            "useMultistageEngine = false",
            "USEMULTISTAGEENGINE = false",
            "sortedExecution = 'OFF'",
            "dropResults = true",
            "getCursor = true",
            "numGroupsLimit = 2",
            "usePhysicalOptimizer = true",
            "useSpools = true")) {
      assertEquals(run("\uFEFFSET " + option + ";\r\n" + groups + ";").rows().size(), 25, option);
    }
    assertEquals(run(groups + " LIMIT 20 OFFSET 10").rows().size(), 15);
    assertEquals(run(groups + " LIMIT 0").rows(), List.of());
    assertEquals(run(groups + " HAVING COUNT(*) > 1").rows(), List.of());
    assertEquals(run("SELECT 7").rows(), Answers.parse("7"));
  }

  @Test
  public void whatOnlyTheMultiStageEngineCanWorkOutGoesThere() throws IOException {
    assertEquals(
        run("SELECT k FROM parity WHERE k < 3 AND (k = 1) IS NOT TRUE ORDER BY k").rows(),
        Answers.parse("0 2"));
    assertContains(
        run("EXPLAIN PLAN FOR SELECT COUNT(*) FROM parity").output(), "{\"plan\":\"Execution Plan");
  }

  @Test
  public void aBrokersRefusalsAreNamed() {
    run("SELECT COUNT(*) FROM absent").assertFailsWithNoRows("SORTED_UNKNOWN_TABLE");
    run("SELECT MAX(absent) FROM parity").assertFailsWithNoRows("SORTED_UNKNOWN_COLUMN");
    run("SELECT k, COUNT(*) FROM parity").assertFailsWithNoRows("SORTED_INVALID_QUERY");
    run("SELECT COUNT(*) FROM parity GROUP BY ROLLUP(k)")
        .assertFailsWithNoRows("SORTED_UNSUPPORTED_SQL");
    run("DELETE FROM parity").assertFailsWithNoRows("SORTED_UNSUPPORTED_SQL");
  }

  @DataProvider
  public Object[] resumable() {
    return new Object[] {
      "SELECT MOD(v, 5000) AS g, COUNT(*) AS n FROM parity GROUP BY 1 ORDER BY g DESC",
      "SELECT k / 10 AS t, COUNT(*) OVER (PARTITION BY k / 10) AS n FROM parity WHERE k < 4000 ORDER BY t",
      "SELECT a.v FROM parity a JOIN parity b ON a.k = b.v ORDER BY b.k LIMIT 3000 OFFSET 77",
      "SELECT CONCAT('s', CAST(k AS VARCHAR)) AS s FROM parity WHERE k < 2500 UNION SELECT 'x' ORDER BY s",
    };
  }

  @Test(dataProvider = "resumable")
  public void anExportGoesOnAfterItsLastPart(String sql) throws IOException {
    Path folder = Files.createTempDirectory(cluster.sharedFolder(), "export");
    List<String> flags = List.of("--output=" + folder, "--rows-per-file=700", "--resume");
    run(sql, flags).output();
    Map<String, String> clean = contentsOf(folder);
    assertTrue(clean.size() > 5, clean.keySet().toString());

    keepTwoParts(folder);
    assertContains(run(sql, flags).err(), "Going on after 1,400 rows");
    assertEquals(contentsOf(folder), clean);
  }

  /**
   * The stored query is edited, to stand for one that numbers or picks its rows anew in each run.
   */
  @Test
  public void anExportIsNotResumedWithOtherFirstRows() throws IOException {
    String first =
        "SELECT k, ROW_NUMBER() OVER (ORDER BY k) AS n FROM parity WHERE k < 3000 ORDER BY n";
    String second = first.replace("ORDER BY k", "ORDER BY k DESC");
    Path folder = Files.createTempDirectory(cluster.sharedFolder(), "export");
    List<String> flags = List.of("--output=" + folder, "--rows-per-file=700", "--resume");
    run(first, flags).output();
    keepTwoParts(folder);
    Path checkpoint = folder.resolve("_checkpoint");
    Files.writeString(checkpoint, Files.readString(checkpoint).replace(first, second));
    Map<String, String> before = contentsOf(folder);

    run(second, flags).assertFailsWithNoRows("SORTED_CANNOT_RESUME: the query's first rows");
    assertEquals(contentsOf(folder), before);
  }

  private static void keepTwoParts(Path folder) throws IOException {
    Path checkpoint = folder.resolve("_checkpoint");
    Files.write(checkpoint, Files.readAllLines(checkpoint).subList(0, 3));
    for (String name : folder.toFile().list()) {
      if (!name.matches("_checkpoint|part-0000[01].*")) {
        Files.delete(folder.resolve(name));
      }
    }
  }

  private static Map<String, String> contentsOf(Path folder) throws IOException {
    Map<String, String> contents = new TreeMap<>();
    for (String name : folder.toFile().list()) {
      contents.put(name, Files.readString(folder.resolve(name)));
    }
    return contents;
  }

  private CommandRun run(String sql) {
    return run(sql, List.of());
  }

  private CommandRun run(String sql, List<String> flags) {
    return CommandRun.query(
        null, sql, ListUtils.union(flags, List.of("--controller=" + cluster.controller().url())));
  }
}
