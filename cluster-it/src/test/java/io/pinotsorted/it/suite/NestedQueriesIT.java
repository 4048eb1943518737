package io.pinotsorted.it.suite;

import static io.pinotsorted.testkit.Seeds.oneOf;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.client.OrderedReader;
import io.pinotsorted.client.OrderedRows;
import io.pinotsorted.it.cluster.Answer;
import io.pinotsorted.it.cluster.LocalCluster;
import io.pinotsorted.it.table.Table;
import io.pinotsorted.testkit.Seeds;
import java.io.IOException;
import java.util.SplittableRandom;
import java.util.regex.Pattern;
import org.apache.pinot.spi.exception.QueryException;
import org.testng.annotations.AfterClass;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/**
 * Operators nested at random, some merged and some Pinot's, against Pinot's own plan. The tables
 * fill more blocks than a mailbox holds, so that a plan that can hang does.
 */
public class NestedQueriesIT extends ClusterTest {
  private static final int CASES = 80;
  private static final int ROWS_A_SERVER = 10_000;

  /** Each gives the columns {@code k} and {@code v}, from one or two inputs that do. */
  private static final String[] OPERATORS = {
    "SELECT a.k, a.v + b.v v FROM (%s) a JOIN (%s) b ON a.k = b.k",
    "SELECT a.k, a.v + COALESCE(b.v, 0) v FROM (%s) a LEFT JOIN (%s) b ON a.k = b.k",
    "SELECT b.k, COALESCE(a.v, 0) v FROM (%s) a RIGHT JOIN (%s) b ON a.k = b.k",
    "SELECT COALESCE(a.k, b.k) k, COALESCE(a.v, b.v) v FROM (%s) a FULL JOIN (%s) b ON a.k = b.k",
    "SELECT k, v FROM (%s) a WHERE k IN (SELECT k FROM (%s) b WHERE MOD(v, 7) = 1)",
    "SELECT k, v FROM (%s) a WHERE NOT EXISTS (SELECT 1 FROM (%s) b WHERE a.k = b.k AND b.v < 9)",
    "SELECT k, v FROM (%s) WHERE v > (SELECT MIN(v) FROM (%s))",
    "SELECT a.k, a.v + b.k v FROM (%s) a JOIN few b ON a.v = b.v",
    "SELECT a.k, COALESCE(b.k, a.v) v FROM few b RIGHT JOIN (%s) a ON a.v = b.v",
    "SELECT b.k, COALESCE(a.v, 0) v FROM few b LEFT JOIN (%s) a ON a.k = b.k",
    "SELECT a.k, a.v FROM (%s) a JOIN few b ON NULLIF(a.v, 1) IS NOT DISTINCT FROM NULLIF(b.v, 2)",
    "SELECT k, COUNT(*) v FROM (%s) GROUP BY k",
    "SELECT CAST(MOD(k * 7 + v, 9973) AS INT) k, COUNT(*) v FROM (%s) GROUP BY 1",
    "SELECT k, COUNT(DISTINCT v) v FROM (%s) GROUP BY k",
    "SELECT k, RANK() OVER (PARTITION BY k ORDER BY v) v FROM (%s)",
    "SELECT k, COUNT(*) OVER (ORDER BY k) v FROM (%s)",
    "SELECT k, v FROM (SELECT k, v, ROW_NUMBER() OVER (PARTITION BY k ORDER BY v) n FROM (%s)) WHERE n = 1",
    "SELECT k, v FROM ((%s) UNION ALL (%s))",
    "SELECT k, v FROM ((%s) UNION (%s))",
    "SELECT k, v FROM ((%s) EXCEPT (%s))",
    "SELECT k, v FROM ((%s) INTERSECT (%s))",
    "SELECT k, v FROM (SELECT k, v FROM (%s) ORDER BY k DESC, v LIMIT 15000)",
  };

  /** Operators that {@code ON} always merges, and that no rule of Pinot's plans away. */
  private static final Pattern MERGEABLE =
      Pattern.compile("GROUP BY|ORDER BY k DESC|EXCEPT|INTERSECT|NOT EXISTS|FULL JOIN|ROW_NUMBER");

  private int compared;
  private int mergedUnderAuto;
  private int byLookup;

  @BeforeClass
  public void loadTables() throws IOException {
    Table dense = LargeTables.keyAndValue("dense");
    Table sparse = LargeTables.keyAndValue("sparse");
    for (int i = 0; i < 2; i++) {
      int server = i;
      dense.segment(server, ROWS_A_SERVER, n -> new Object[] {2 * n + server, n % 100});
      sparse.segment(server, ROWS_A_SERVER, n -> new Object[] {3 * n + server, n % 30});
    }
    load(
        dense,
        sparse,
        LargeTables.keyAndValue("few").segment(1, 60, n -> new Object[] {101 * n, n * 7 % 60}));
  }

  @DataProvider
  public Object[][] cases() {
    return Seeds.clusterCases(CASES);
  }

  @Test(dataProvider = "cases")
  public void theSwitchChangesNoAnswerThatPinotGives(int number) throws IOException {
    SplittableRandom random = Seeds.clusterRandom("nested", number);
    String options =
        NULLS
            + oneOf(
                random,
                "",
                "",
                "SET useSpools = true; ",
                "SET stageParallelism = 2; ",
                "SET usePlannerRules = 'JoinToEnrichedJoin'; ",
                "SET usePhysicalOptimizer = true; ");
    String select =
        oneOf(
                random,
                "SELECT COUNT(*), SUM(k), SUM(v) FROM (%s)",
                "SELECT k, v FROM (%s) ORDER BY k DESC, v LIMIT 7")
            .formatted(relation(random, oneOf(random, 2, 2, 3)));
    String sql = options + select;
    Answer pinots = broker.query(sql);
    if (pinots.failed()) {
      throw Skips.because("Pinot's own plan fails: " + pinots.errors());
    }
    String replay = Seeds.clusterReplay(number);
    Answer auto = broker.query(AUTO + sql);
    if (auto.errors().contains("SORTED_UNSUPPORTED_SQL")) {
      // Pinot cannot run a subquery that it has left correlated, so its rows are no answer.
      assertContains(broker.query(options + "EXPLAIN PLAN FOR " + select).plan(), "Correlate");
      return;
    }
    assertEquals(auto.rows(), pinots.rows(), replay + auto.sql());
    compared++;
    mergedUnderAuto += merged(auto) ? 1 : 0;
    byLookup += auto.report().contains("(by lookup)") ? 1 : 0;

    Answer on = broker.query(ON + sql);
    assertEquals(on.rows(), pinots.rows(), replay + on.sql());
    boolean rewritten =
        !sql.contains("usePhysicalOptimizer") && !on.report().contains("it has a spool");
    if (rewritten && MERGEABLE.matcher(sql).find()) {
      assertTrue(merged(on), on.report() + "\n" + replay + on.sql());
    }
  }

  @Test(dataProvider = "cases")
  public void aStreamHasTheRowsThatPinotAddsUp(int number) throws IOException {
    if (!(cluster instanceof LocalCluster)) {
      throw Skips.because("brokers in containers cannot be reached by the names they publish");
    }
    SplittableRandom random = Seeds.clusterRandom("nested stream", number);
    String options = oneOf(random, "", "SET stageParallelism = 2; ", blockSize(100));
    String relation = relation(random, oneOf(random, 1, 2, 2));
    Answer pinots =
        broker.query(
            NULLS + "SELECT COUNT(*), SUM(CAST(k AS BIGINT)), SUM(v) FROM (" + relation + ")");
    String sql =
        options
            + "SELECT k, v FROM ("
            + relation
            + ")"
            + oneOf(random, "", " ORDER BY k", " LIMIT 9999999");
    if (pinots.failed()) {
      throw Skips.because("Pinot's own plan fails: " + pinots.errors());
    }
    long[] totals = new long[3];
    try (OrderedReader reader =
            OrderedReader.builder().controller(cluster.controller().url()).build();
        OrderedRows rows = reader.query(sql)) {
      rows.forEachRemaining(
          row -> {
            totals[0]++;
            totals[1] += whole(row[0]);
            totals[2] += whole(row[1]);
          });
    } catch (QueryException e) {
      assertContains(e.getMessage(), "SORTED_UNSUPPORTED_SQL");
      assertContains(broker.query("EXPLAIN PLAN FOR " + relation).plan(), "Correlate");
      return;
    }
    assertEquals(
        totals,
        pinots.rows().get(0).stream().mapToLong(NestedQueriesIT::whole).toArray(),
        Seeds.clusterReplay(number) + sql);
  }

  private static long whole(Object value) {
    return value == null ? 0 : ((Number) value).longValue();
  }

  /** A replay of a few cases says nothing about the share. */
  @AfterClass
  public void autoMergedAFairShare() {
    System.out.println("AUTO merged " + mergedUnderAuto + " of " + compared + " nested queries");
    assertTrue(compared < CASES / 2 || mergedUnderAuto >= compared / 2, "AUTO merged too few");
    assertTrue(
        compared < CASES / 2 || byLookup >= compared / 10,
        "only " + byLookup + " had a lookup join");
  }

  private static boolean merged(Answer answer) {
    return answer.report().startsWith("merged ");
  }

  private static String relation(SplittableRandom random, int depth) {
    if (depth == 0) {
      return "SELECT k, CAST(v AS BIGINT) v FROM "
          + oneOf(random, "dense", "sparse")
          + oneOf(random, "", "", " WHERE v < 1", " WHERE v < 20", " WHERE k > 15000");
    }
    String first = relation(random, depth - 1);
    return oneOf(random, OPERATORS)
        .formatted(first, random.nextInt(4) == 0 ? first : relation(random, random.nextInt(depth)));
  }
}
