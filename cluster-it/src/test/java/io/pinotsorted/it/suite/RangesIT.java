package io.pinotsorted.it.suite;

import static org.testng.Assert.assertFalse;

import io.pinotsorted.it.table.Table;
import io.pinotsorted.testkit.Seeds;
import io.pinotsorted.testkit.oracle.Answers;
import io.pinotsorted.testkit.oracle.Oracle;
import it.unimi.dsi.fastutil.HashCommon;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.testng.annotations.AfterClass;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/**
 * Every operator that works in ranges, through real mailboxes, on tables so large that ranges are
 * gathered and run at once. Each table has keys of one shape. H2 gives the answers.
 */
public class RangesIT extends ClusterTest {
  private static final int SEGMENTS = 4;
  private static final int ROWS_A_SEGMENT = 30_000;
  private static final int KEYS = 60_000;

  /** The answers are totals, in which a row that is lost, repeated or misplaced shows. */
  private static final List<String> QUERIES =
      List.of(
          "SELECT COUNT(*), SUM(a.v * b.v) FROM %1$s a JOIN %2$s b ON a.k = b.k",
          "SELECT a.tag, COUNT(*), COUNT(b.v), MAX(b.v) FROM %1$s a LEFT JOIN %2$s b ON a.k = b.k GROUP BY a.tag",
          "SELECT COUNT(*), SUM(a.v), SUM(b.v) FROM %2$s a RIGHT JOIN %1$s b ON a.k = b.k AND a.v < b.v",
          "SELECT COUNT(*), SUM(n * n), SUM(s) FROM (SELECT k, COUNT(*) n, MAX(v) s FROM %1$s GROUP BY k) g",
          "SELECT COUNT(*), SUM(v) FROM (SELECT k, v FROM %1$s EXCEPT SELECT k, v FROM %2$s) e",
          "SELECT COUNT(*), SUM(id) FROM (SELECT id, ROW_NUMBER() OVER (PARTITION BY k ORDER BY id DESC) r FROM %1$s) w WHERE r = 1",
          "SELECT COUNT(p), SUM(v * p) FROM (SELECT v, LAG(v) OVER (PARTITION BY k ORDER BY id) p FROM %1$s) w");

  private Oracle oracle;

  @BeforeClass
  public void loadTables() throws IOException, SQLException {
    oracle = new Oracle();
    load("dense_keys", DataType.LONG, n -> (long) n);
    load("sparse_keys", DataType.LONG, n -> HashCommon.mix((long) n));
    load("clustered_keys", DataType.LONG, n -> ((long) (n % 30) << 40) + n / 30);
    load("text_keys", DataType.STRING, n -> "customer number " + n);
    load("hot_keys", DataType.LONG, n -> n % 5 > 0 ? KEYS / 2L : n);
  }

  @AfterClass(alwaysRun = true)
  public void closeOracle() throws SQLException {
    oracle.close();
  }

  @DataProvider
  public Object[][] pairs() {
    return new Object[][] {
      {"dense_keys", "dense_keys", ""},
      {"dense_keys", "dense_keys", "SET stageParallelism = 5; SET sortedMemoryBytes = '1M'; "},
      {"sparse_keys", "sparse_keys", ""},
      {"clustered_keys", "clustered_keys", "SET stageParallelism = 2; "},
      {"text_keys", "text_keys", ""},
      {"hot_keys", "dense_keys", ""},
      {"hot_keys", "dense_keys", "SET sortedMemoryBytes = '1M'; "}
    };
  }

  @Test(dataProvider = "pairs")
  public void answersAreH2s(String table, String other, String options)
      throws IOException, SQLException {
    for (String query : QUERIES) {
      String sql = query.formatted(table, "(SELECT * FROM %s WHERE v < 70)".formatted(other));
      String pinot = ON + NULLS + options + sql;

      Answers.assertSameInAnyOrder(
          Answers.byValue(rows(pinot)), Answers.byValue(oracle.query(sql)), pinot);
      assertContains(implementationPlan(pinot), " in ranges");
    }
    assertNothingLeft();
  }

  @Test
  public void whatNeedsEveryRowInOrderIsMerged() throws IOException {
    for (String sql :
        List.of(
            "SELECT a.k FROM dense_keys a JOIN dense_keys b ON a.k = b.k ORDER BY a.k LIMIT 5",
            "SELECT k, COUNT(*) FROM dense_keys GROUP BY k ORDER BY k LIMIT 5")) {
      String plan = implementationPlan(ON + sql);

      assertContains(plan, "SORTED_MERGE_RECEIVE");
      assertFalse(plan.contains(" in ranges"), plan);
    }
  }

  private <K extends Comparable<K>> void load(String name, DataType type, IntFunction<K> key)
      throws IOException, SQLException {
    Table table =
        new Table(name)
            .column("k", type)
            .column("id", DataType.LONG)
            .column("v", DataType.LONG)
            .column("tag", DataType.STRING)
            .sortedOn("k");
    SplittableRandom random = Seeds.clusterRandom(name, 0);

    for (int segment = 0; segment < SEGMENTS; segment++) {
      List<Object[]> rows = new ArrayList<>();
      for (K value : random.ints(ROWS_A_SEGMENT, 0, KEYS).mapToObj(key).sorted().toList()) {
        // Out of order, so that only the key is worth reading by.
        long id =
            ((long) segment * ROWS_A_SEGMENT + rows.size()) * 7919 % (SEGMENTS * ROWS_A_SEGMENT);
        rows.add(new Object[] {value, id, random.nextLong(100), "tag " + random.nextInt(7)});
      }
      table.segment(segment % 2, rows);
    }
    load(table);
    KeyTables.copy(table, oracle);
    oracle.execute("CREATE INDEX ON %s (k)".formatted(name));
  }
}
