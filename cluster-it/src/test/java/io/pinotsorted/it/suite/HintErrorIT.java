package io.pinotsorted.it.suite;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;

import io.pinotsorted.testkit.oracle.Answers;
import io.pinotsorted.testkit.oracle.Oracle;
import java.io.IOException;
import java.sql.SQLException;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** A hint is honoured or refused by name, and the fallback turns a refusal into Pinot's join. */
public class HintErrorIT extends ClusterTest {
  static final String FALLBACK = "SET sortedJoinFallback = true; ";

  private static final String JOIN = " a.id, b.id FROM sorted a JOIN raw b ON a.k_int = b.k_int";

  private Oracle oracle;

  @BeforeClass
  public void loadTables() throws IOException, SQLException {
    oracle = KeyTables.load();
  }

  @DataProvider
  public Object[][] refusals() {
    return new Object[][] {
      {"SORTED_JOIN_NO_KEY", "", SORTED, " a.id, b.id FROM sorted a CROSS JOIN lone b"},
      {"SORTED_JOIN_NO_KEY", "", SORTED, " a.id, b.id FROM sorted a JOIN lone b ON a.v <> b.v"},
      {"SORTED_JOIN_NO_KEY", "", SORTED, " a.id, b.id FROM sorted a JOIN lone b ON a.v < b.v"},
      {
        "SORTED_JOIN_NO_KEY",
        "",
        SORTED,
        " a.id, b.id FROM sorted a JOIN lone b ON a.v = b.v OR a.j = b.j"
      },
      {"SORTED_JOIN_UNSUPPORTED_PLAN", "", SORTED, " id FROM sorted"},
      {"SORTED_JOIN_PHYSICAL_OPTIMIZER", "SET usePhysicalOptimizer = true; ", SORTED, JOIN},
    };
  }

  @Test(dataProvider = "refusals")
  public void isRefusedByNameWithTheWayOut(String code, String options, String hint, String rest)
      throws IOException {
    assertFails(
        broker.query(NULLS + options + "SELECT " + hint + rest), code, "sortedJoinFallback");
  }

  @Test(dataProvider = "refusals")
  public void fallsBackToPinot(String code, String options, String hint, String rest)
      throws IOException, SQLException {
    String sql = NULLS + FALLBACK + options + "SELECT " + hint + rest;
    Answers.assertSameInAnyOrder(rows(sql), oracle.query("SELECT" + rest), code + ": " + sql);
  }

  @Test
  public void aDistributionThatPartsEqualKeysIsAConflict() throws IOException {
    String hint = sortedWith("left_distribution_type='random', right_distribution_type='hash'");
    assertFails(broker.query("SELECT " + hint + JOIN), "SORTED_JOIN_HINT_CONFLICT");
  }

  @Test
  public void aFullJoinOfLocalRowsWithABroadcastIsAConflict() throws IOException {
    String hint = sortedWith("left_distribution_type='local', right_distribution_type='broadcast'");
    assertFails(
        broker.query("SELECT " + hint + JOIN.replace("JOIN", "FULL JOIN")),
        "SORTED_JOIN_HINT_CONFLICT");
  }

  @Test
  public void theFallbackStillMergesWhatCanBeMerged() throws IOException, SQLException {
    String sql = NULLS + FALLBACK + "SELECT " + SORTED + JOIN;
    Answers.assertSameInAnyOrder(mergedJoin(sql), oracle.query("SELECT" + JOIN), sql);
  }

  @Test
  public void aJoinThatThePlannerAddsRunsAsPinotsBesideTheMergedOne()
      throws IOException, SQLException {
    String rest = JOIN + " WHERE a.id + b.id > (SELECT COUNT(*) FROM lone)";
    String sql = NULLS + "SELECT " + SORTED + rest;
    Answers.assertSameInAnyOrder(mergedJoin(sql), oracle.query("SELECT" + rest), sql);
  }

  @DataProvider
  public Object[][] badOptions() {
    return new Object[][] {
      {"sortedSelectionMergeMode", "sometimes"},
      {"sortedSelectionMergeBlockSize", "0"},
      {"streamingSortedMailboxReceive", "perhaps"},
      {"streamingSortedMailboxReceiveBlockSize", "-1"},
      {"sortedJoinFallback", "2"},
    };
  }

  @Test(dataProvider = "badOptions")
  public void aBadOptionIsNamedWithItsValue(String option, String value) throws IOException {
    assertFails(
        broker.query("SET %s = '%s'; SELECT %s%s".formatted(option, value, SORTED, JOIN)),
        "SORTED_BAD_OPTION",
        option,
        value);
  }

  @Test
  public void withNoHintAndNoOptionNothingIsMerged() throws IOException {
    String sql = "SELECT" + JOIN + " ORDER BY a.k_int LIMIT 5";
    assertFalse(implementationPlan(sql).contains("SORTED_MERGE"));
    long before = meter(JOINS_MERGED) + meter(RECEIVES_MERGED) + meter("sortedQueriesMerged");
    rows(sql);
    rows("SELECT id FROM sorted ORDER BY k_int LIMIT 5");
    assertEquals(
        meter(JOINS_MERGED) + meter(RECEIVES_MERGED) + meter("sortedQueriesMerged"), before);
  }

  @Test
  public void explainNamesTheJoinTheReceiveAndTheLeaf() throws IOException {
    assertContains(implementationPlan("SELECT " + SORTED + JOIN), "SORTED_MERGE_JOIN");
    assertContains(
        implementationPlan(STREAMING + "SELECT id FROM sorted ORDER BY k_int LIMIT 5"),
        "SORTED_MERGE_RECEIVE");
    String asked = "SET explainAskingServers = true; EXPLAIN PLAN FOR SELECT " + SORTED + JOIN;
    assertContains(broker.query(asked).plan(), "CombineSelectOrderbyStreaming");
  }
}
