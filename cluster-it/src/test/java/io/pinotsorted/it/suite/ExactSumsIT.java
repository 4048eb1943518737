package io.pinotsorted.it.suite;

import static io.pinotsorted.it.suite.PromiseTest.Engine.MULTI_STAGE;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.it.cluster.Answer;
import io.pinotsorted.it.cluster.Rerun;
import io.pinotsorted.it.table.Table;
import io.pinotsorted.it.table.TableLoader;
import io.pinotsorted.testkit.oracle.Oracle;
import java.io.IOException;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** A sum whose declared type is LONG or decimal has every digit, which a double cannot hold. */
public class ExactSumsIT extends PromiseTest {
  private static final long PAST_DOUBLES = (1L << 53) + 1;
  private static final int SEGMENT_ROWS = 30;

  /** By {@code k}: a sum that a double rounds, a small one of large terms, and a small one. */
  private static final long[][] FIRST_VALUES = {
    {PAST_DOUBLES, PAST_DOUBLES, 1}, {2, 1 - PAST_DOUBLES, 2}
  };

  private Oracle oracle;

  @BeforeClass
  public void loadTables() throws IOException, SQLException {
    oracle = new Oracle();
    List<Table> tables = new ArrayList<>();
    for (int servers = 1; servers <= 2; servers++) {
      tables.add(sums("sums" + servers, servers).sortedOn("k"));
      // The planner pairs the sum of a nullable column with a count.
      Table summed = sums("summed" + servers, servers);
      tables.add(summed.withStarTree(List.of("k"), "SUM__x", "SUM__id", "COUNT__*"));
    }
    new TableLoader(cluster).load(tables);
    for (Table table : tables) {
      KeyTables.copy(table, oracle);
    }
  }

  /** The first {@code %s} is the column that is summed, and the second is the table. */
  @DataProvider
  public Object[][] sums() {
    return onOneServerAndTwo(
        "SELECT SUM(%s) FROM %s",
        "SELECT SUM(%s) FROM %s WHERE k = 1",
        "SELECT SUM(%s) FILTER (WHERE k = 0), COUNT(*) FROM %s",
        "SELECT k, SUM(%s) FROM %s GROUP BY k ORDER BY k",
        "SELECT u, SUM(%s) FROM %s GROUP BY u ORDER BY u",
        "SELECT k FROM %2$s GROUP BY k HAVING SUM(%1$s) >= 1 AND SUM(%1$s) < 2 ORDER BY k",
        "SELECT a.k, SUM(b.%s) FROM %s a JOIN %2$s b ON a.id = b.id GROUP BY a.k ORDER BY a.k",
        "SELECT id, SUM(%s) OVER () FROM %s ORDER BY id LIMIT 2",
        "SELECT id, SUM(%s) OVER (PARTITION BY k) FROM %s ORDER BY id LIMIT 30",
        "SELECT id, SUM(%s) OVER (PARTITION BY u ORDER BY id) FROM %s ORDER BY id",
        "SELECT id, SUM(%s) OVER (ORDER BY k, id ROWS 2 PRECEDING) FROM %s ORDER BY id");
  }

  @Test(dataProvider = "sums")
  public void aLongSumHasEveryDigit(String query, int servers) throws IOException, SQLException {
    check(query.formatted("x", "sums" + servers));
  }

  @Test(dataProvider = "sums")
  public void aDecimalSumHasEveryDigit(String query, int servers) throws IOException, SQLException {
    check(query.formatted("amount", "sums" + servers));
  }

  /** Pinot has no such sum of decimals. */
  @Test(dataProvider = "servers")
  public void aSumOfDistinctLongsHasEveryDigit(int servers) throws IOException, SQLException {
    check("SELECT SUM(x) FROM (SELECT DISTINCT x FROM sums%d WHERE k = 0)".formatted(servers));
  }

  @DataProvider
  public Object[][] treeSums() {
    return onOneServerAndTwo(
        "SELECT SUM(%s) FROM %s",
        "SELECT SUM(%s) FROM %s WHERE k = 1", "SELECT k, SUM(%s) FROM %s GROUP BY k ORDER BY k");
  }

  @Test(dataProvider = "treeSums")
  public void aStarTreesRoundedSumsAreNotUsed(String query, int servers)
      throws IOException, SQLException {
    check(query.formatted("x", "summed" + servers));
  }

  @Test(dataProvider = "treeSums")
  public void aStarTreesExactSumsAreUsed(String query, int servers)
      throws IOException, SQLException {
    Answer answer = check(query.formatted("id", "summed" + servers));
    assertFalse(answer.ranAgain(Rerun.EXACT), describe(answer));
    // Each of the two trees has one record for each of the three keys.
    long read = answer.json().required("numDocsScanned").asLong();
    assertTrue(read <= 6, read + " rows were read by " + describe(answer));
  }

  @DataProvider
  public Object[][] overflows() {
    return onOneServerAndTwo(
        "SELECT SUM(huge) FROM sums%d",
        "SELECT k, SUM(huge) FROM sums%d GROUP BY k",
        "SELECT u, SUM(huge) FROM sums%d GROUP BY u",
        "SELECT id, SUM(huge) OVER (PARTITION BY k) FROM sums%d",
        "SELECT id, SUM(huge) OVER (ORDER BY u, id) FROM sums%d");
  }

  @Test(dataProvider = "overflows")
  public void aLongSumThatOverflowsFailsByName(String query, int servers) throws IOException {
    Answer answer = broker.allowing(Rerun.EXACT).query(AUTO + query.formatted(servers));
    assertRefused(answer, "SORTED_SUM_OVERFLOW");
  }

  private Answer check(String sql) throws IOException, SQLException {
    return assertExact(MULTI_STAGE, NULLS + sql, oracle.query(sql));
  }

  /** Ten rows for each {@code k} in each of two segments; {@code u} is {@code k} out of order. */
  private static Table sums(String name, int servers) {
    Table table = new Table(name).column("k", DataType.INT).column("u", DataType.INT);
    table.column("id", DataType.LONG).column("x", DataType.LONG).column("huge", DataType.LONG);
    table.column("amount", DataType.BIG_DECIMAL);
    for (int i = 0; i < 2; i++) {
      int half = i;
      table.segment(
          half % servers,
          SEGMENT_ROWS,
          n -> {
            int k = n / 10;
            long x = n % 10 == 0 ? FIRST_VALUES[half][k] : 0;
            // One segment's share of a group fits a long, and the whole group does not.
            long huge = Long.MAX_VALUE / 15;
            BigDecimal amount = BigDecimal.valueOf(x).add(new BigDecimal("0.01"));
            return new Object[] {k, 2 - k, (long) half * SEGMENT_ROWS + n, x, huge, amount};
          });
    }
    return table;
  }
}
