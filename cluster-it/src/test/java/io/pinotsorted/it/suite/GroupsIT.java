package io.pinotsorted.it.suite;

import static io.pinotsorted.testkit.Seeds.oneOf;
import static io.pinotsorted.testkit.Seeds.pick;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertNotEquals;

import io.pinotsorted.it.cluster.Answer;
import io.pinotsorted.it.table.Table;
import io.pinotsorted.it.table.TableLoader;
import io.pinotsorted.testkit.Seeds;
import io.pinotsorted.testkit.oracle.Answers;
import io.pinotsorted.testkit.oracle.Oracle;
import io.pinotsorted.testkit.oracle.Page;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.SplittableRandom;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Groups across JVMs and in both engines, against H2. */
public class GroupsIT extends ClusterTest {
  private static final String FEW_GROUPS = "SET numGroupsLimit = 2; ";

  private Oracle oracle;

  /** What it is ordered by is selected first. */
  private record Groups(String select, Page page) {}

  @BeforeClass
  public void loadTables() throws IOException, SQLException {
    oracle = KeyTables.load();
    LargeTables.load();
  }

  @DataProvider
  public Object[][] cases() {
    return Seeds.clusterCases(72);
  }

  @Test(dataProvider = "cases")
  public void multiStage(int number) throws IOException, SQLException {
    SplittableRandom random = Seeds.clusterRandom("groups", number);
    Groups groups = groups(random, number);
    String sql = options(random) + groups.select() + groups.page().sql();
    check(streamedGroups(sql), groups, Seeds.clusterReplay(number) + sql);
  }

  @Test(dataProvider = "cases")
  public void singleStage(int number) throws IOException, SQLException {
    SplittableRandom random = Seeds.clusterRandom("single-stage groups", number);
    Groups groups = groups(random, number);
    String sql = options(random) + groups.select() + groups.page().sql();
    Answer answer = broker.querySingleStage(sql);
    check(answer.rows(), groups, Seeds.clusterReplay(number) + sql);
    assertEquals(answer.cuts(), List.of(), Seeds.clusterReplay(number) + sql);
  }

  @Test
  public void sketchesCrossBetweenServers() throws IOException {
    String sql =
        "SELECT k_int, DISTINCTCOUNTHLL(id), DISTINCTCOUNTTHETASKETCH(id), DISTINCTCOUNTBITMAP(v),"
            + " PERCENTILE(id, 50), AVG(id), MINMAXRANGE(id) FROM hybrid GROUP BY k_int ORDER BY k_int";
    String ours = AUTO + FEW_GROUPS + blockSize(2) + sql;
    assertEquals(streamedGroups(ours), rows(sql));
    // AUTO leaves a server's consuming segment to Pinot, which would not test our sketches.
    Answer single = broker.querySingleStage(ours.replace(AUTO, ON));
    assertEquals(single.rows(), broker.querySingleStage(sql).rows());
    assertContains(single.report(), "merged groups");
    assertFalse(single.report().contains("left to Pinot"), single.report());
  }

  @Test
  public void serversLeaveFewGroupsToPinotAndStillSendThemInOrder() throws IOException {
    Table lots = LargeTables.keyAndValue("few_lots");
    for (int server = 0; server < 2; server++) {
      lots.segment(server, 12_000, n -> new Object[] {n / 4000, n % 5});
    }
    new TableLoader(SharedCluster.get()).load(lots);
    // Below a hinted join the broker asks for groups in order, whatever they cost.
    String sql =
        "SELECT %s g.k, g.d, g.n FROM (SELECT k, COUNT(DISTINCT v) d, COUNT(*) n FROM few_lots GROUP BY k) g"
                .formatted(SORTED)
            + " JOIN few_lots r ON g.k = r.v WHERE r.k = 0 GROUP BY 1, 2, 3 ORDER BY 1 DESC";
    long declined = meter("sortedQueriesDeclined");
    assertEquals(streamedGroups(AUTO + sql), Answers.parse("2,5,8000 1,5,8000 0,5,8000"));
    assertEquals(meter("sortedQueriesDeclined"), declined + 2);
  }

  @Test
  public void theLastKeysSurvivePinotsCap() throws IOException {
    String sql = "SELECT k, COUNT(*) FROM parity GROUP BY k ORDER BY k DESC LIMIT 2";
    List<List<Long>> last =
        List.of(List.of(LargeTables.ROWS - 1, 1L), List.of(LargeTables.ROWS - 2, 1L));
    assertEquals(streamedGroups(AUTO + sql), last);
    assertEquals(broker.querySingleStage(AUTO + sql).rows(), last);
    assertNotEquals(broker.querySingleStage(sql).rows(), last);
    assertNothingLeft();
  }

  @DataProvider
  public Object[][] subqueries() {
    String others = "(SELECT b.k FROM parity b WHERE b.v >= 7%s)";
    long matched = LargeTables.ROWS - 7;
    return new Object[][] {
      {"NOT EXISTS " + others.formatted(" AND b.k = a.k"), 7L},
      {"EXISTS " + others.formatted(" AND b.k = a.k"), matched},
      {"a.k NOT IN " + others.formatted(""), 7L},
      {"a.k IN " + others.formatted(""), matched},
      {"NOT EXISTS (SELECT 1 FROM flat b WHERE b.v >= 7 AND b.v = a.k)", 7L},
    };
  }

  @Test(dataProvider = "subqueries")
  public void aHintedSubqueryIsExactPastPinotsCap(String condition, long count) throws IOException {
    assertEquals(
        mergedJoin("SELECT " + SORTED + " COUNT(*) FROM parity a WHERE " + condition),
        List.of(List.of(count)));
  }

  private void check(List<List<Object>> actual, Groups groups, String context) throws SQLException {
    Answers.assertPage(actual, oracle.query(groups.select()), groups.page(), context);
  }

  private static String options(SplittableRandom random) {
    return ON + NULLS + harmlessOptions(random) + oneOf(random, "", FEW_GROUPS);
  }

  private static Groups groups(SplittableRandom random, int number) {
    int offset = random.nextInt(2) * random.nextInt(4);
    String first = KeyTables.KEY_COLUMNS.get(number % KeyTables.KEY_COLUMNS.size());
    String keys = oneOf(random, first, first, first + ", j", "j, " + first, first + ", v, d");
    String from = " FROM " + pick(random, KeyTables.ALL) + oneOf(random, "", "", " WHERE v < 7");
    String direction = oneOf(random, "", " DESC", " NULLS FIRST", " DESC NULLS LAST");
    Page page = new Page(0, 1, offset, oneOf(random, 1, 3, 17, 20_000));
    String byKey = " ORDER BY " + keys.split(",")[0] + direction;
    if (random.nextInt(5) == 0) {
      return new Groups("SELECT DISTINCT " + keys + from + byKey, page);
    }
    String others =
        oneOf(random, "COUNT(v)", "COUNT(DISTINCT id)", "COUNT(*) FILTER (WHERE id > 40)");
    String grouped = from + " GROUP BY " + keys + oneOf(random, "", "", " HAVING COUNT(*) > 1");
    return new Groups(
        random.nextInt(4) == 0
            ? "SELECT COUNT(*), " + keys + ", " + others + grouped + " ORDER BY COUNT(*) DESC"
            : "SELECT " + keys + ", COUNT(*), " + others + grouped + byKey,
        page);
  }
}
