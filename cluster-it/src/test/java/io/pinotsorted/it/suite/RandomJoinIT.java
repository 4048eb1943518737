package io.pinotsorted.it.suite;

import static io.pinotsorted.testkit.Seeds.oneOf;
import static io.pinotsorted.testkit.Seeds.pick;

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
import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** The merged join, Pinot's own join and H2 give one answer to seeded random joins. */
public class RandomJoinIT extends ClusterTest {
  private Oracle oracle;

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
    return Seeds.clusterCases(108);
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
    boolean semi = !join.afterHint().contains("AS b_k");
    String unhinted = NULLS + join.pinot(semi ? "/*+ joinOptions(join_strategy='hash') */" : "");
    String replay = Seeds.clusterReplay(number);
    if (random.nextInt(3) > 0) {
      List<List<Object>> expected = oracle.query(join.h2());
      Answers.assertSameInAnyOrder(mergedJoin(hinted), expected, replay + hinted);
      Answers.assertSameInAnyOrder(rows(unhinted), expected, replay + unhinted);
    } else {
      boolean onRightKey = !semi && random.nextBoolean();
      String order =
          (onRightKey ? " ORDER BY b_k" : " ORDER BY a_k")
              + oneOf(random, "", "", " DESC", " NULLS FIRST", " DESC NULLS LAST");
      Page page =
          new Page(
              onRightKey ? 4 : 1, 1, random.nextInt(2) * random.nextInt(20), random.nextInt(1, 60));
      List<List<Object>> all = oracle.query("SELECT * FROM " + oracle.derive(join.h2()) + order);
      String tail = order + page.sql();
      Answers.assertPage(mergedJoin(hinted + tail), all, page, replay + hinted + tail);
      Answers.assertPage(rows(unhinted + tail), all, page, replay + unhinted + tail);
    }
  }
}
