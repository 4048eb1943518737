package io.pinotsorted.it.suite;

import static io.pinotsorted.it.suite.PromiseTest.Engine.MULTI_STAGE;
import static io.pinotsorted.testkit.oracle.Answers.parse;
import static io.pinotsorted.testkit.oracle.Answers.row;
import static org.testng.Assert.assertEquals;

import io.pinotsorted.it.cluster.Answer;
import io.pinotsorted.it.cluster.Broker;
import io.pinotsorted.it.cluster.Rerun;
import io.pinotsorted.it.table.Table;
import io.pinotsorted.it.table.TableLoader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.Test;

/**
 * More groups than Pinot's default caps and trim sizes keep. Answers follow from the generators.
 */
public class ManyGroupsIT extends PromiseTest {
  private static final int KEYS = 300_000;
  private static final int TREE_IDS = 120_000;
  private static final String TOTALS =
      "SELECT COUNT(*), SUM(n) FROM (SELECT %s, COUNT(*) n FROM %s GROUP BY %1$s)";

  /**
   * In {@code many}, each {@code k} has two rows whose {@code v} add up to {@code KEYS}. Four keys
   * have a third row, and the three with the greatest sums are near the top in neither half. Column
   * {@code u} has the same values out of order. In {@code unfit}, each server has its own ids.
   */
  @BeforeClass
  public void loadTables() throws IOException {
    List<Table> tables = new ArrayList<>();
    for (int servers = 1; servers <= 2; servers++) {
      tables.add(
          LargeTables.keyAndValue("many" + servers)
              .column("u", DataType.INT)
              .segment(0, KEYS, k -> manyRow(k, k))
              .segment(servers - 1, KEYS, k -> manyRow(k, KEYS - k))
              .segment(0, 4, n -> manyRow(120_000 + 50_000 * n, 3 - n)));
      Table tree = new Table("unfit" + servers).column("id", DataType.INT);
      tree.column("v", DataType.INT).withStarTree(List.of("id"), "SUM__v", "COUNT__*");
      for (int server = 0; server < servers; server++) {
        int first = server * TREE_IDS;
        tree.segment(server, TREE_IDS, n -> new Object[] {first + scatter(n, TREE_IDS), 1});
      }
      tables.add(tree);
    }
    new TableLoader(cluster).load(tables);
  }

  @Test(dataProvider = "servers")
  public void unsortedGroupsAreAllCounted(int servers) throws IOException {
    assertExact(
        MULTI_STAGE, TOTALS.formatted("u", "many" + servers), List.of(row(KEYS, 2 * KEYS + 4)));
  }

  @Test(dataProvider = "enginesAndServers")
  public void theLastUnsortedGroupsAreWhole(Engine engine, int servers) throws IOException {
    assertExact(
        engine,
        "SELECT u, COUNT(*) FROM many%d GROUP BY u ORDER BY u DESC LIMIT 3".formatted(servers),
        parse("299999,2 299998,2 299997,2"));
  }

  /** Of the keys that are asked about, the subquery lacks only 0, which has two rows. */
  @Test(dataProvider = "servers")
  public void notInSeesEveryUnsortedValue(int servers) throws IOException {
    String sql =
        "SELECT COUNT(*) FROM many%d WHERE k < 1000 AND k NOT IN (SELECT u FROM many%1$d WHERE u > 0)";
    assertExact(MULTI_STAGE, sql.formatted(servers), parse("2"));
  }

  @Test(dataProvider = "enginesAndServers")
  public void theTopGroupsAreTheTopOfAllServers(Engine engine, int servers) throws IOException {
    assertExact(
        engine,
        "SELECT k, SUM(v) FROM many%d GROUP BY k ORDER BY SUM(v) DESC LIMIT 3".formatted(servers),
        parse("120000,300003 170000,300002 220000,300001"));
  }

  @Test
  public void pagesKeepToTheLimitOnResponses() throws IOException {
    assertExact(
        Engine.SINGLE_STAGE,
        "SET maxServerResponseSizeBytes = 200000; SELECT k FROM many2 GROUP BY k ORDER BY SUM(v) DESC LIMIT 1",
        parse("120000"));
  }

  @Test(dataProvider = "enginesAndServers")
  public void havingSeesEveryGroup(Engine engine, int servers) throws IOException {
    assertExact(
        engine,
        "SELECT k, COUNT(*) FROM many%d GROUP BY k HAVING COUNT(*) > 2 ORDER BY k LIMIT 3"
            .formatted(servers),
        parse("120000,3 170000,3 220000,3"));
  }

  @Test(dataProvider = "enginesAndServers")
  public void aStarTreeThatDoesNotFitLosesNoGroup(Engine engine, int servers) throws IOException {
    assertExact(
        engine,
        "SELECT id, MAX(v) FROM unfit%d GROUP BY id ORDER BY id DESC LIMIT 2".formatted(servers),
        List.of(row(servers * TREE_IDS - 1, 1), row(servers * TREE_IDS - 2, 1)));
  }

  @Test(dataProvider = "enginesAndServers")
  public void aStarTreeThatFitsLosesNoGroup(Engine engine, int servers) throws IOException {
    assertExact(
        engine,
        "SELECT id, SUM(v) FROM unfit%d GROUP BY id ORDER BY id DESC LIMIT 1".formatted(servers),
        List.of(row(servers * TREE_IDS - 1, 1)));
  }

  @Test(dataProvider = "servers")
  public void aHintedNotExistsOverAStarTreeFindsEveryRow(int servers) throws IOException {
    String sql =
        "SELECT %s COUNT(*) FROM unfit%d a WHERE NOT EXISTS (SELECT 1 FROM unfit%2$d b WHERE b.id = a.id)";
    Answer answer = assertExact(MULTI_STAGE, sql.formatted(SORTED, servers), parse("0"));
    assertContains(answer.report(), "merged join");
  }

  @Test(dataProvider = "servers")
  public void aTableThatGrewWhileIdleGivesAllItsGroups(int servers) throws IOException {
    Table table = LargeTables.keyAndValue("grown" + servers);
    load(table.segment(0, 10, n -> new Object[] {n, 0}));
    String sql = TOTALS.formatted("k", table.name());
    assertEquals(rows(AUTO + sql), parse("10,10"));
    TableLoader loader = new TableLoader(cluster);
    loader.addSegment(table, 0, 105_000, n -> new Object[] {2 * n, 0});
    loader.addSegment(table, servers - 1, 105_000, n -> new Object[] {2 * n + 1, 0});
    assertExact(MULTI_STAGE, sql, parse("210000,210010"));
  }

  /** Neither plan can give these whole: ours lacks the disk, and Pinot's drops groups. */
  @Test(dataProvider = "servers")
  public void aSpentBudgetIsNotHiddenBehindCutGroups(int servers) throws IOException {
    Broker either = broker.allowing(Rerun.values());
    String starved = AUTO + "SET sortedMemoryBytes = '1M'; SET sortedSpillBytes = '1K'; ";
    String oursFirst =
        "SELECT COUNT(*), SUM(s) FROM (SELECT k, SUM(v) s FROM many%d GROUP BY k ORDER BY s, k LIMIT 250000)";
    for (String sql :
        List.of(oursFirst.formatted(servers), TOTALS.formatted("u", "many" + servers))) {
      assertRefused(either.query(starved + sql), "SORTED_SPILL_LIMIT");
    }
  }

  private static Object[] manyRow(int k, int v) {
    return new Object[] {k, v, scatter(k, KEYS)};
  }

  /** Gives each number below {@code count} once for every {@code count} consecutive inputs. */
  private static int scatter(int n, int count) {
    return (int) (n * 7919L % count);
  }
}
