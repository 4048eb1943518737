package io.pinotsorted.it.suite;

import static io.pinotsorted.it.suite.FeatureTables.DAY;
import static io.pinotsorted.it.suite.PromiseTest.Engine.MULTI_STAGE;
import static io.pinotsorted.it.suite.PromiseTest.Engine.SINGLE_STAGE;
import static io.pinotsorted.testkit.oracle.Answers.parse;
import static org.testng.Assert.assertEquals;

import io.pinotsorted.it.cluster.Answer;
import io.pinotsorted.it.cluster.Rerun;
import io.pinotsorted.it.table.Table;
import io.pinotsorted.it.table.TableLoader;
import io.pinotsorted.testkit.oracle.Answers;
import io.pinotsorted.testkit.oracle.Oracle;
import io.pinotsorted.testkit.table.TestTable;
import java.io.IOException;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Small inputs on which Pinot's own plan, or a careless merge, gives a wrong answer. */
public class ExactAnswersIT extends PromiseTest {
  private static final long DAY_MILLIS = Duration.ofDays(1).toMillis();

  private Oracle oracle;

  /** Each table's name ends in the number of servers that hold it. */
  @BeforeClass
  public void loadTables() throws IOException, SQLException {
    oracle = new Oracle();
    List<Table> tables = new ArrayList<>();
    for (int servers = 1; servers <= 2; servers++) {
      int last = servers - 1;
      String rows = "null,5 1,1 1,2 2,3 / 2,4 3,6";
      Table sorted = ints("tiny" + servers, "k, v", rows, 0, last).sortedOn("k");
      Table unsorted = ints("jumbled" + servers, "k, v", "2,3 1,1 null,5 1,2 / 3,6 2,4", 0, last);
      KeyTables.copy(sorted, oracle);
      KeyTables.copy(unsorted, oracle);
      tables.addAll(List.of(sorted, unsorted, stamped(servers), tagged(servers)));
      tables.addAll(upserted(servers));
    }
    new TableLoader(cluster).load(tables);
  }

  @DataProvider
  public Object[][] groupQueries() {
    return onOneServerAndTwo(
        // An offset.
        "SELECT DISTINCT k FROM %s ORDER BY k LIMIT 1 OFFSET 1",
        "SELECT k FROM %s GROUP BY k ORDER BY k LIMIT 1 OFFSET 1",
        "SELECT k, COUNT(*) FROM %s GROUP BY k ORDER BY k LIMIT 1 OFFSET 1",
        "SELECT k, SUM(v) FROM %s GROUP BY k ORDER BY SUM(v) DESC LIMIT 2 OFFSET 1",
        "SELECT k, COUNT(*) FROM %s GROUP BY k ORDER BY k LIMIT 5 OFFSET 4",
        // A HAVING with no aggregate selected.
        "SELECT k FROM %s GROUP BY k HAVING COUNT(*) > 1 ORDER BY k",
        "SELECT k FROM %s GROUP BY k HAVING k > 1 ORDER BY k",
        "SELECT k, COUNT(*) FROM %s GROUP BY k HAVING NOT k > 1 ORDER BY k",
        "SELECT k FROM %s GROUP BY k HAVING NOT (k BETWEEN 2 AND 3 OR NOT MAX(k) IN (1, 2)) ORDER BY k",
        "SELECT k FROM %s GROUP BY k HAVING NOT (k > 1 AND COUNT(*) > 1) ORDER BY k",
        // Expressions of keys, with no aggregate.
        "SELECT k + 1, CAST(k AS VARCHAR), COALESCE(k, 0), k IN (1, 2) FROM %s WHERE k > 0 GROUP BY k ORDER BY k",
        "SELECT UPPER(CAST(k AS VARCHAR)), CASE WHEN k > 1 THEN 'a' ELSE 'b' END, 7 FROM %s GROUP BY k, v ORDER BY v * 2",
        // A HAVING with no GROUP BY.
        "SELECT SUM(v) FROM %s HAVING COUNT(1) > 0",
        "SELECT SUM(v) total FROM %s HAVING total > 100 OR MIN(v) BETWEEN 2 AND 3",
        "SELECT COUNT(*) FROM %s WHERE k > 100 HAVING COUNT(*) > 0",
        "SELECT COUNT(*) FROM %s WHERE 1 = 0 HAVING COUNT(*) = 0",
        "SELECT COUNT(*) FROM %s WHERE k > 100 HAVING NOT MAX(v) > 0",
        "SELECT COUNT(*) FROM %s HAVING 1 = 1 LIMIT 5",
        // A null key.
        "SELECT k, COUNT(*) FROM %s GROUP BY k ORDER BY k",
        "SELECT k, MAX(k) FROM %s GROUP BY k ORDER BY k DESC LIMIT 1");
  }

  @Test(dataProvider = "groupQueries")
  public void singleStageGroupsAreSqls(String query, int servers) throws IOException, SQLException {
    for (String table : List.of("tiny", "jumbled")) {
      String sql = query.formatted(table + servers);
      assertExact(SINGLE_STAGE, NULLS + sql, oracle.query(sql));
    }
  }

  @Test(dataProvider = "servers")
  public void aLimitThatStandsForNoneMayHaveAnOffset(int servers) throws IOException {
    String sql = "SELECT v FROM tiny%d ORDER BY v LIMIT 2147483647 OFFSET 4".formatted(servers);
    assertEquals(broker.querySingleStage(AUTO + sql).rows(), parse("5 6"));
  }

  @Test(dataProvider = "enginesAndServers")
  public void aDeletedKeyIsNotDistinct(Engine engine, int servers) throws IOException {
    for (String table : List.of("deleted_sealed", "deleted_consuming")) {
      for (String keys : List.of("SELECT DISTINCT k FROM %s%d", "SELECT k FROM %s%d GROUP BY k")) {
        String sql = keys.formatted(table, servers) + " ORDER BY k";
        assertExact(engine, sql, parse("10 11 31"));
      }
    }
  }

  @DataProvider
  public Object[][] dayQueries() {
    return onOneServerAndTwo(
        "SELECT %s, COUNT(*) FROM stamped%d GROUP BY %1$s ORDER BY %1$s DESC LIMIT 2",
        "SELECT %s, COUNT(*) FROM stamped%d GROUP BY %1$s HAVING %1$s > "
            + DAY_MILLIS
            + " ORDER BY %1$s DESC",
        "SELECT %s, v FROM stamped%d WHERE v = 4 ORDER BY ts DESC LIMIT 2",
        "SELECT %s, v FROM stamped%d WHERE v = 4 ORDER BY %1$s DESC LIMIT 2");
  }

  @Test(dataProvider = "dayQueries")
  public void aTimestampIndexKeepsItsType(String query, int servers) throws IOException {
    List<List<Object>> lastDays =
        List.of(
            Answers.row(new Timestamp(3 * DAY_MILLIS), 4),
            Answers.row(new Timestamp(2 * DAY_MILLIS), 4));
    assertExact(SINGLE_STAGE, query.formatted(DAY, servers), lastDays);
  }

  @DataProvider
  public Object[][] groupingSets() {
    return onOneServerAndTwo("ROLLUP(k)", "CUBE(k)", "GROUPING SETS ((k), ())", "k, ROLLUP(v)");
  }

  @Test(dataProvider = "groupingSets")
  public void severalGroupingSetsAreRefused(String sets, int servers) throws IOException {
    for (String mode : List.of(AUTO, ON)) {
      String sql = "SELECT k, COUNT(*) FROM tiny%d GROUP BY %s".formatted(servers, sets);
      assertRefused(broker.query(mode + NULLS + sql), "SORTED_UNSUPPORTED_SQL");
    }
  }

  @Test(dataProvider = "servers")
  public void oneGroupingSetIsAPlainGroupBy(int servers) throws IOException {
    String sql = "SELECT k, COUNT(*) FROM tiny%d GROUP BY GROUPING SETS ((k)) ORDER BY k";
    assertExact(MULTI_STAGE, NULLS + sql.formatted(servers), parse("1,2 2,2 3,1 null,1"));
  }

  @DataProvider
  public Object[][] defaultsOfLag() {
    return onOneServerAndTwo(
        "SELECT COUNT(p), COUNT(*) FROM (SELECT LAG(k, 1, 0) OVER (ORDER BY v) p FROM %s) q",
        "SELECT v FROM (SELECT v, lead(k, 2, 7) OVER (ORDER BY v) p FROM %s) q WHERE p IS NULL",
        "SELECT v, COALESCE(LAG(k, 1, 0) OVER (ORDER BY v), 9) FROM %s ORDER BY v",
        "SELECT v, LEAD(k + 1, 1, -1) OVER w IS NOT NULL FROM %s WINDOW w AS (ORDER BY v) ORDER BY v",
        "SELECT LAG(MAX(k), 1, 0) OVER (ORDER BY v) IS NULL FROM %s GROUP BY v ORDER BY v");
  }

  @Test(dataProvider = "defaultsOfLag")
  public void aLagWithADefaultCanBeNull(String query, int servers)
      throws IOException, SQLException {
    String sql = query.formatted("tiny" + servers);
    assertExact(MULTI_STAGE, NULLS + sql, oracle.query(sql));
  }

  @DataProvider
  public Object[][] broadcastJoins() {
    return onOneServerAndTwo(
        "RIGHT JOIN %s b ON a.v > b.v + 3",
        "FULL JOIN %s b ON a.v > b.v + 3",
        "RIGHT JOIN %s b ON a.v = b.k + 4",
        "FULL JOIN %s b ON a.v = b.k + 4");
  }

  /** Each worker that has the whole right side would pad the rows that only it did not match. */
  @Test(dataProvider = "broadcastJoins")
  public void aBroadcastRightSideIsPaddedOnce(String join, int servers)
      throws IOException, SQLException {
    String from =
        " a.v, b.v FROM jumbled%d a %s".formatted(servers, join.formatted("tiny" + servers));
    // H2 has no FULL JOIN.
    String forOracle = "SELECT" + from.replace("FULL", "RIGHT");
    if (join.startsWith("FULL")) {
      forOracle += " UNION ALL SELECT" + from.replace("FULL", "LEFT") + " WHERE b.v IS NULL";
    }
    String hint =
        join.contains(" = ")
            ? " /*+ joinOptions(left_distribution_type='random', right_distribution_type='broadcast') */"
            : "";
    Answer answer = uncut(MULTI_STAGE, NULLS + "SET stageParallelism = 2; SELECT" + hint + from);
    Answers.assertSameInAnyOrder(answer.rows(), oracle.query(forOracle), describe(answer));
  }

  @DataProvider
  public Object[][] readersOfAPaddedKey() {
    return onOneServerAndTwo(
        "SELECT a.v, COUNT(*) FROM %s GROUP BY a.v",
        "SELECT DISTINCT a.v FROM %s",
        "SELECT a.v, COUNT(*) OVER (PARTITION BY a.v) FROM %s",
        "SELECT a.v, b.v, RANK() OVER (PARTITION BY a.v ORDER BY b.v) FROM %s",
        "SELECT a.v FROM %s UNION SELECT k FROM tiny1",
        "SELECT a.v FROM %s EXCEPT SELECT k FROM tiny1",
        "SELECT k FROM tiny1 INTERSECT SELECT a.v FROM %s",
        "SELECT a.v, COUNT(*) FROM %s LEFT JOIN tiny1 c ON a.v = c.v GROUP BY a.v",
        "SELECT b.v, c.v FROM %s JOIN tiny1 c ON a.v IS NOT DISTINCT FROM c.k");
  }

  /** Pinot skips the exchange after a join, though each worker has padded rows with a null key. */
  @Test(dataProvider = "readersOfAPaddedKey")
  public void paddedRowsMeetOnOneWorker(String query, int servers)
      throws IOException, SQLException {
    String join = "(SELECT v FROM jumbled%d WHERE v < 3) a RIGHT JOIN tiny%1$d b ON a.v = b.v";
    String right = query.formatted(join.formatted(servers));
    // Every left row has a match, so the full join's rows are the same.
    for (String sql : List.of(right, right.replace("RIGHT", "FULL"))) {
      for (String mode : List.of(AUTO, ON)) {
        Answer answer = broker.query(mode + NULLS + "SET stageParallelism = 2; " + sql);
        Answers.assertSameInAnyOrder(
            Answers.byValue(answer.rows()), Answers.byValue(oracle.query(right)), describe(answer));
      }
    }
  }

  @Test(dataProvider = "enginesAndServers")
  public void aMultiValueKeyIsExactOrFailsByName(Engine engine, int servers) throws IOException {
    String sql =
        "SELECT %s, COUNT(*) FROM tagged%d GROUP BY %1$s ORDER BY %1$s"
            .formatted(engine == MULTI_STAGE ? "ARRAY_TO_MV(tags)" : "tags", servers);
    assertExact(engine, sql, parse("0,2 1,4 2,4 3,4 4,2"));
    assertRefused(
        engine.ask(broker.allowing(Rerun.EXACT), AUTO + "SET numGroupsLimit = 2; " + sql),
        "SORTED_INCOMPLETE_RESULT");
  }

  /** Four rows on each of four days. The second server's are unsorted, so it declines to merge. */
  private static Table stamped(int servers) {
    Table table = new Table("stamped" + servers).column("ts", DataType.TIMESTAMP);
    table.column("v", DataType.INT).sortedOn("ts").withTimestampIndex("ts");
    for (int half = 0; half < 2; half++) {
      int server = half % servers;
      int firstValue = 1 + 2 * half;
      table.segment(
          server,
          8,
          n -> {
            int place = server == 0 ? n : 7 - n;
            return new Object[] {place / 2 * DAY_MILLIS + place, firstValue + place % 2};
          });
    }
    return table;
  }

  private static Table tagged(int servers) {
    Table table = new Table("tagged" + servers).multiValueColumn("tags", DataType.INT);
    for (int half = 0; half < 2; half++) {
      table.segment(half % servers, 4, n -> new Object[] {new Object[] {n, n + 1}});
    }
    return table;
  }

  /** The row with key 25 is deleted, and the one with key 30 is changed to 31. */
  private static List<Table> upserted(int servers) {
    Table sealed = upserts("deleted_sealed" + servers).partitionedByModulo("id", 2);
    Table consuming = upserts("deleted_consuming" + servers);
    List<Object[]> even = TestTable.numbers("0,10,20001,0 2,25,20002,0 2,25,20003,1");
    List<Object[]> odd = TestTable.numbers("1,11,20001,0 3,30,20002,0 3,31,20003,0");
    sealed.segment(0, even).segment(servers - 1, odd);
    if (servers == 1) {
      List<Object[]> all = new ArrayList<>(even);
      all.addAll(odd);
      consuming.consuming(all);
    } else {
      consuming.consuming(even).consuming(odd);
    }
    return List.of(sealed, consuming);
  }

  private static Table upserts(String name) {
    Table table = new Table(name).column("id", DataType.INT).column("k", DataType.INT);
    table.dayColumn("d").column("gone", DataType.INT);
    return table.sortedOn("k").withUpserts("id", "d", "gone");
  }
}
