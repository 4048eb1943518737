package io.pinotsorted.it.suite;

import static io.pinotsorted.it.suite.PromiseTest.Engine.MULTI_STAGE;
import static io.pinotsorted.testkit.oracle.Answers.parse;
import static io.pinotsorted.testkit.oracle.Answers.row;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertNotEquals;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.it.cluster.Answer;
import io.pinotsorted.it.cluster.Cluster;
import io.pinotsorted.it.cluster.Node;
import io.pinotsorted.it.cluster.NodeSetup;
import io.pinotsorted.it.table.Table;
import java.io.IOException;
import java.util.List;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.testng.annotations.AfterClass;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Settings in servers' config files, which a broker cannot know when it plans. */
public class ServerSettingsIT extends PromiseTest {
  private static final int ROWS = 4 * LowCapsCluster.MAX_ROWS;

  private Node pruning;

  @Override
  Cluster chooseCluster() throws IOException {
    return LowCapsCluster.get();
  }

  @BeforeClass
  public void loadTables() throws IOException {
    pruning =
        cluster.startServer(NodeSetup.PLUGIN.without("pinot.server.query.executor.pruner.class"));
    int third = cluster.servers().indexOf(pruning);
    // A null is stored as the least value, so the first segment seems to fill any small limit.
    String nulls = "null null null 1 / 5 6 7 / null 20";
    load(
        unsorted("on_throwing", 0, 0),
        unsorted("on_breaking", 1, 1),
        unsorted("on_both", 0, 1),
        ints("pruned1", "k", nulls, third).sortedOn("k"),
        ints("pruned2", "k", nulls, third, third, 0).sortedOn("k"));
  }

  @AfterClass(alwaysRun = true)
  public void stopThirdServer() {
    if (pruning != null) {
      pruning.kill();
    }
  }

  @DataProvider
  public Object[][] cappedTables() {
    return new Object[][] {{"on_throwing"}, {"on_breaking"}, {"on_both"}};
  }

  @Test(dataProvider = "cappedTables")
  public void aWindowPassesTheServersCap(String table) throws IOException {
    assertPassesTheCap(
        "SELECT COUNT(*), MAX(n) FROM (SELECT RANK() OVER (ORDER BY u) n FROM %s)"
            .formatted(table));
  }

  @Test(dataProvider = "cappedTables")
  public void aJoinPassesTheServersCap(String table) throws IOException {
    assertPassesTheCap(
        "SELECT COUNT(*), MAX(b.u) FROM %s a JOIN %1$s b ON a.u = b.u".formatted(table));
  }

  @DataProvider
  public Object[][] breakModes() {
    String join = " COUNT(*) FROM on_throwing a JOIN on_throwing b ON a.u = b.u";
    String window = "SELECT MAX(n) FROM (SELECT RANK() OVER (ORDER BY u) n FROM on_throwing)";
    return new Object[][] {
      {"SET joinOverflowMode = 'BREAK'; SELECT" + join, "maxRowsInJoinReached"},
      {"SELECT /*+ joinOptions(join_overflow_mode='BREAK') */" + join, "maxRowsInJoinReached"},
      {"SET windowOverflowMode = 'BREAK'; " + window, "maxRowsInWindowReached"},
    };
  }

  @Test(dataProvider = "breakModes")
  public void aQueryThatStatesBreakItselfIsLeftCut(String sql, String flag) throws IOException {
    Answer answer = broker.query(AUTO + sql);
    assertEquals(answer.rows().size(), 1);
    assertTrue(answer.cuts().contains(flag), answer.cuts() + " from " + describe(answer));
  }

  @Test(dataProvider = "enginesAndServers")
  public void pinotsLimitPrunerLosesNoRowBehindNulls(Engine engine, int servers)
      throws IOException {
    String sql = NULLS + "SELECT k FROM pruned" + servers + " ORDER BY k";
    assertNotEquals(engine.ask(broker, sql + " LIMIT 3").rows(), parse("1 5 6"), "No pruner ran");
    assertExact(engine, sql + " LIMIT 3", parse("1 5 6"));
    assertExact(engine, sql + " DESC LIMIT 2", parse("null null"));
  }

  private void assertPassesTheCap(String sql) throws IOException {
    Answer pinots = broker.query(sql);
    assertTrue(pinots.failed() || !pinots.cuts().isEmpty(), "No cap was met by " + sql);
    assertExact(MULTI_STAGE, sql, List.of(row(ROWS, ROWS)));
    // With no switch, a failed query keeps what its finished senders have sent.
    assertNothingLeft(pinots::owns);
  }

  /** Each {@code u} from 1 to {@code ROWS}, in descending order. */
  private static Table unsorted(String name, int firstServer, int secondServer) {
    return new Table(name)
        .column("u", DataType.INT)
        .segment(firstServer, ROWS / 2, n -> new Object[] {ROWS - 2 * n})
        .segment(secondServer, ROWS / 2, n -> new Object[] {ROWS - 2 * n - 1});
  }
}
