package io.pinotsorted.it.suite;

import static io.pinotsorted.testkit.Seeds.oneOf;
import static io.pinotsorted.testkit.Seeds.pick;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.it.suite.RandomJoin.Input;
import io.pinotsorted.it.suite.RandomJoin.Select;
import io.pinotsorted.testkit.Seeds;
import io.pinotsorted.testkit.oracle.Answers;
import io.pinotsorted.testkit.oracle.Oracle;
import io.pinotsorted.testkit.oracle.Page;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.SplittableRandom;
import org.testng.annotations.AfterClass;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** The plugin's joins, Pinot's own and H2 give one answer to seeded random joins. */
public class RandomJoinIT extends ClusterTest {
  private static final int UNDER_THE_SWITCH = 108;

  private Oracle oracle;
  private int switched;
  private int byLookup;

  @BeforeClass
  public void loadTables() throws IOException, SQLException {
    oracle = KeyTables.load();
  }

  @AfterMethod
  public void dropDerivedTables() throws SQLException {
    oracle.dropDerived();
  }

  @DataProvider
  public Object[][] many() {
    return Seeds.clusterCases(UNDER_THE_SWITCH);
  }

  @DataProvider
  public Object[][] some() {
    return Seeds.clusterCases(36);
  }

  @Test(dataProvider = "many")
  public void shuffled(int number) throws IOException, SQLException {
    SplittableRandom random = Seeds.clusterRandom("shuffled", number);
    RandomJoin joins = new RandomJoin(random, oracle, keyColumn(number));
    Select join = joins.join(joins.type(), joins.input(true), joins.input(true), true);
    check(number, random, join, SORTED);
  }

  @Test(dataProvider = "some")
  public void broadcast(int number) throws IOException, SQLException {
    SplittableRandom random = Seeds.clusterRandom("broadcast", number);
    RandomJoin joins = new RandomJoin(random, oracle, keyColumn(number));
    String type = joins.type();
    Select join = joins.join(type, joins.input(false), joins.input(false), true);
    // Copies of a right row cannot agree that it has no match, so its left side must be movable.
    boolean padsRight = type.equals("RIGHT") || type.equals("FULL");
    String distribution =
        "left_distribution_type='%s', right_distribution_type='broadcast'"
            .formatted(oneOf(random, padsRight ? "random" : "local", "random", "hash"));
    // Pinot's own RIGHT and FULL joins give extra rows over a broadcast, so it gets no such hint.
    check(number, random, join, sortedWith(distribution));
  }

  @Test(dataProvider = "some")
  public void colocated(int number) throws IOException, SQLException {
    SplittableRandom random = Seeds.clusterRandom("colocated", number);
    RandomJoin joins = new RandomJoin(random, oracle, "k_int");
    String partitions = " /*+ tableOptions(" + KeyTables.PARTITION_HINT + "%s) */";
    String tableHint =
        oneOf(
            random,
            "",
            partitions.formatted(""),
            partitions.formatted(", partition_parallelism='2'"));
    Input left = joins.scan(pick(random, KeyTables.PARTITIONED), tableHint);
    Input right = joins.scan(pick(random, KeyTables.PARTITIONED), tableHint);
    Select join = joins.join(joins.type(), left, right, false);
    check(number, random, join, sortedWith("is_colocated_by_join_keys='true'"));
  }

  /** With no hint the planner chooses, and on tables so small it mostly holds one side. */
  @Test(dataProvider = "many")
  public void underTheSwitch(int number) throws IOException, SQLException {
    SplittableRandom random = Seeds.clusterRandom("switched", number);
    RandomJoin joins = new RandomJoin(random, oracle, keyColumn(number)).withNullSafeKeys();
    String type = joins.type();
    Select join = joins.join(type, joins.input(true), joins.input(true), true);

    String options =
        ON + NULLS + harmlessOptions(random) + oneOf(random, "", "", "SET maxRowsInJoin = 2; ");
    String sql = options + join.pinot("");
    switched++;
    byLookup += implementationPlan(sql).contains("SORTED_LOOKUP_JOIN") ? 1 : 0;
    // An IN may stay a filter of its scan.
    Run run = isSemi(join) ? tail -> rows(sql + tail) : tail -> mergedJoin(sql + tail);
    assertRight(number, random, join, List.of(run), sql);
  }

  /** A replay of a few cases says nothing about the share. */
  @AfterClass
  public void lookupsHadAFairShare() {
    assertTrue(
        switched < UNDER_THE_SWITCH || byLookup >= switched / 3,
        byLookup + " of " + switched + " were by lookup");
  }

  /** One plan of a join, with an {@code ORDER BY} and a limit added. */
  private interface Run {
    List<List<Object>> rows(String tail) throws IOException;
  }

  private static String keyColumn(int number) {
    return KeyTables.KEY_COLUMNS.get(number % KeyTables.KEY_COLUMNS.size());
  }

  private void check(int number, SplittableRandom random, Select join, String hint)
      throws IOException, SQLException {
    String options =
        harmlessOptions(random)
            + oneOf(random, "", "", "SET streamingSortedMailboxReceive = true; ");
    String hinted = NULLS + options + join.pinot(hint);
    // Left to itself, Pinot turns a semi join into a filter that crashes on a null key.
    String unhinted =
        NULLS + join.pinot(isSemi(join) ? "/*+ joinOptions(join_strategy='hash') */" : "");
    assertRight(
        number,
        random,
        join,
        List.of(tail -> mergedJoin(hinted + tail), tail -> rows(unhinted + tail)),
        hinted);
  }

  private void assertRight(
      int number, SplittableRandom random, Select join, List<Run> runs, String sql)
      throws IOException, SQLException {
    String replay = Seeds.clusterReplay(number) + sql;
    if (random.nextInt(3) > 0) {
      List<List<Object>> expected = oracle.query(join.h2());
      for (Run run : runs) {
        Answers.assertSameInAnyOrder(
            run.rows(""), expected, "run " + runs.indexOf(run) + " of " + replay);
      }
      return;
    }
    boolean onRightKey = !isSemi(join) && random.nextBoolean();
    String order =
        (onRightKey ? " ORDER BY b_k" : " ORDER BY a_k")
            + oneOf(random, "", "", " DESC", " NULLS FIRST", " DESC NULLS LAST");
    Page page =
        new Page(
            onRightKey ? 4 : 1, 1, random.nextInt(2) * random.nextInt(20), random.nextInt(1, 60));
    List<List<Object>> all = oracle.query("SELECT * FROM " + oracle.derive(join.h2()) + order);
    String tail = order + page.sql();
    for (Run run : runs) {
      Answers.assertPage(
          run.rows(tail), all, page, "run " + runs.indexOf(run) + " of " + replay + tail);
    }
  }

  private static boolean isSemi(Select join) {
    return !join.afterHint().contains("AS b_k");
  }
}
