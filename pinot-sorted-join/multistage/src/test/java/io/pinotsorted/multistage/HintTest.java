package io.pinotsorted.multistage;

import static org.testng.Assert.assertEquals;

import io.pinotsorted.testkit.oracle.Answers;
import java.util.List;
import org.apache.pinot.query.runtime.operator.factory.DefaultQueryOperatorFactoryProvider;
import org.apache.pinot.spi.exception.QueryErrorCode;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** A hint is honoured, or gets a named error, from which the fallback is the way out. */
public class HintTest extends EngineTestBase {
  private static final String FALLBACK = "SET sortedJoinFallback=true; ";
  private static final String JOIN = "SELECT a.id, b.id FROM l a JOIN r b ON a.k = b.k";

  @DataProvider
  static Object[][] refusals() {
    String pairs = "SELECT COUNT(*) FROM l a JOIN r b ON ";
    String distribution = "left_distribution_type='%s', right_distribution_type='%s'";
    return new Object[][] {
      {hinted(pairs + "a.k < b.k"), "SORTED_JOIN_NO_KEY"},
      {hinted(pairs + "a.k = b.k OR a.v = b.v"), "SORTED_JOIN_NO_KEY"},
      {hinted(pairs + "b.t > a.t - 1 AND b.t < a.t + a.v"), "SORTED_JOIN_NO_KEY"},
      {hinted(pairs + "b.s >= a.s AND b.s <= CONCAT(a.s, 'z')"), "SORTED_JOIN_NO_KEY"},
      {hinted("SELECT COUNT(*) FROM l a CROSS JOIN r b"), "SORTED_JOIN_NO_KEY"},
      {hinted(JOIN, distribution.formatted("broadcast", "broadcast")), "SORTED_JOIN_HINT_CONFLICT"},
      {
        hinted(JOIN.replace("JOIN", "LEFT JOIN"), distribution.formatted("broadcast", "local")),
        "SORTED_JOIN_HINT_CONFLICT"
      },
      {
        hinted("SELECT COUNT(*) FROM (" + hinted(JOIN).replace("sorted", "hash") + ")")
            .replace(", b.id", ""),
        "SORTED_JOIN_HINT_CONFLICT"
      },
      {hinted("SELECT COUNT(*) FROM l"), "SORTED_JOIN_UNSUPPORTED_PLAN"}
    };
  }

  @Test(dataProvider = "refusals")
  public void theBrokerNamesWhyNothingWasMerged(String sql, String code) throws Exception {
    assertEquals(
        assertFails(() -> engine.query(sql), code + ": ", "SET sortedJoinFallback=true")
            .getErrorCode(),
        QueryErrorCode.QUERY_PLANNING);
    Answers.assertSameInAnyOrder(
        engine.query(FALLBACK + sql).rows(),
        engine.query(sql.replace("'sorted'", "'hash'")).rows());
  }

  @Test
  public void aRandomSideNeedsABroadcastOne() {
    assertFails(
        () -> engine.query(hinted(JOIN, "right_distribution_type='random'")),
        "SORTED_JOIN_HINT_CONFLICT");
  }

  @Test
  public void aNestedJoinThatCannotMergeRunsAsPinots() throws Exception {
    String sql = JOIN + " WHERE a.v > (SELECT AVG(v) FROM rt)";
    assertMerged(hinted(sql), sql);
    assertPlan(hinted(sql), "SORTED_MERGE_JOIN", "] JOIN\n");
  }

  @Test
  public void aJoinThatThePlannerFoldsAwayIsNoError() throws Exception {
    assertEquals(engine.query(hinted(JOIN + " WHERE 1 = 0")).rows(), List.of());
  }

  @Test
  public void thePhysicalOptimizerIsNamed() throws Exception {
    String sql = "SET usePhysicalOptimizer=true; " + hinted(JOIN);
    assertFails(() -> engine.query(sql), "SORTED_JOIN_PHYSICAL_OPTIMIZER: ");
    Answers.assertSameInAnyOrder(engine.query(FALLBACK + sql).rows(), engine.oracle.query(JOIN));
  }

  @Test
  public void aBrokerWithoutThePluginIsNamed() throws Exception {
    assertFails(
        () -> engine.query(engine.stockBroker(), hinted(JOIN)),
        "SORTED_JOIN_BROKER_PLUGIN_MISSING: ",
        SortedBrokerStarter.class.getName());
    Answers.assertSameInAnyOrder(
        engine.query(engine.stockBroker(), FALLBACK + hinted(JOIN)).rows(),
        engine.oracle.query(JOIN));
  }

  @Test
  public void aServerWithoutThePluginIsNamed() {
    engine.setOperators(DefaultQueryOperatorFactoryProvider.INSTANCE);
    for (String sql : List.of(hinted(JOIN), OrderByTest.MERGE + "SELECT k FROM l ORDER BY k")) {
      assertFails(() -> engine.query(sql), "SORTED_SERVER_PLUGIN_MISSING");
    }
  }

  @Test
  public void optionsMatchInAnyCaseAndBadValuesAreNamed() throws Exception {
    assertPlan(hinted(JOIN).replace("'sorted'", "'SORTED'"), "SORTED_MERGE_JOIN");
    assertPlan("SET SORTEDJOINFALLBACK='TRUE'; " + hinted("SELECT k FROM l"), "TABLE SCAN");
    for (String option :
        List.of("sortedJoinFallback", "sortedAsofJoin", "streamingSortedMailboxReceive")) {
      assertFails(
          () -> engine.query("SET " + option + "='maybe'; " + JOIN), option + " is 'maybe'");
    }
  }
}
