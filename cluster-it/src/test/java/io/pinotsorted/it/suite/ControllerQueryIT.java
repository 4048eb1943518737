package io.pinotsorted.it.suite;

import static io.pinotsorted.testkit.Seeds.oneOf;
import static io.pinotsorted.testkit.Seeds.pick;
import static io.pinotsorted.testkit.oracle.Answers.parse;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.it.cluster.LocalCluster;
import io.pinotsorted.it.table.Table;
import io.pinotsorted.testkit.Seeds;
import io.pinotsorted.testkit.oracle.Answers;
import io.pinotsorted.testkit.oracle.Oracle;
import io.pinotsorted.testkit.table.TestTable;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** {@code query --controller} reads what a broker would route to, straight from the servers. */
public class ControllerQueryIT extends ClusterTest {
  private static final List<String> TABLES =
      KeyTables.ALL.stream().filter(name -> !name.startsWith("logical")).toList();

  private Oracle oracle;

  @BeforeClass
  public void loadTables() throws IOException, SQLException {
    if (!(cluster instanceof LocalCluster)) {
      throw Skips.because("servers in containers cannot be reached by the names they publish");
    }
    oracle = KeyTables.load();
  }

  @DataProvider
  public Object[][] cases() {
    return Seeds.clusterCases(21);
  }

  @Test(dataProvider = "cases")
  public void orderBy(int number) throws IOException, SQLException {
    SplittableRandom random = Seeds.clusterRandom("controller order", number);
    String sql =
        "SELECT id, v FROM %s%s ORDER BY %s%s, id%s"
            .formatted(
                TABLES.get(number % TABLES.size()),
                oneOf(random, "", " WHERE v < 7 OR j = 1"),
                pick(random, KeyTables.KEY_COLUMNS),
                oneOf(random, "", " DESC", " NULLS FIRST"),
                oneOf(random, "", " LIMIT 9 OFFSET 3"));
    assertEquals(run(sql).rows(), oracle.query(sql), Seeds.clusterReplay(number) + sql);
  }

  @Test(dataProvider = "cases")
  public void join(int number) throws IOException, SQLException {
    SplittableRandom random = Seeds.clusterRandom("controller join", number);
    String join =
        " a.id AS a_id, b.id AS b_id FROM %s a %s JOIN %s b ON a.%s = b.%4$s%s"
            .formatted(
                TABLES.get(number % TABLES.size()),
                oneOf(random, "INNER", "LEFT", "RIGHT"),
                pick(random, TABLES),
                pick(random, KeyTables.KEY_COLUMNS),
                oneOf(random, "", " AND a.v < b.v"));
    Answers.assertSameInAnyOrder(
        run("SELECT " + SORTED + join).rows(),
        oracle.query("SELECT" + join),
        Seeds.clusterReplay(number) + join);
  }

  @Test
  public void theTimeBoundaryHidesRowsThatATypeSuffixShows() throws IOException {
    String select = "SELECT id FROM %s ORDER BY id LIMIT 1000";
    int halves = 0;
    for (String table : List.of("hybrid_OFFLINE", "hybrid_REALTIME")) {
      List<List<Object>> rows = run(select.formatted(table)).rows();
      assertEquals(rows, broker.querySingleStage(select.formatted(table)).rows());
      halves += rows.size();
    }
    List<List<Object>> whole = run(select.formatted("hybrid")).rows();
    assertEquals(whole, broker.querySingleStage(select.formatted("hybrid")).rows());
    assertTrue(whole.size() < halves, "the halves do not overlap, so the boundary is untested");
  }

  @Test
  public void aReplicatedSegmentIsReadOnce() throws IOException {
    Table table = LargeTables.keyAndValue("replicated").onBothServers();
    table.segment(0, TestTable.numbers("1,0 3,0")).segment(0, TestTable.numbers("2,0 4,0"));
    load(table);
    for (int attempt = 0; attempt < 4; attempt++) {
      assertEquals(run("SELECT k FROM replicated ORDER BY k").rows(), parse("1 2 3 4"));
    }
    String join = " COUNT(*) FROM replicated a JOIN replicated b ON a.k = b.k";
    assertEquals(mergedJoin("SELECT " + SORTED + join), parse("4"));
  }

  @Test
  public void aLargeExportIsWholeAndALimitStopsTheServers() throws IOException {
    LargeTables.load();
    assertTrue(
        run("SELECT k FROM parity ORDER BY k")
            .rows()
            .equals(LongStream.range(0, LargeTables.ROWS).mapToObj(Answers::row).toList()));
    String join = " a.k, b.v FROM parity a JOIN parity b ON a.k = b.k LIMIT 2";
    assertEquals(run("SELECT " + SORTED + join).rows(), parse("0,0 1,1"));
    assertNothingLeft();
  }

  @Test
  public void whatItCannotReadIsNamed() {
    run("SELECT id FROM absent ORDER BY id").assertFailsWithNoRows("SORTED_UNKNOWN_TABLE");
    run("SELECT id FROM sorted ORDER BY absent").assertFailsWithNoRows("SORTED_UNKNOWN_COLUMN");
  }

  private CommandRun run(String sql) {
    return CommandRun.query(
        null, sql, List.of("--controller", cluster.controller().url().toString()));
  }
}
