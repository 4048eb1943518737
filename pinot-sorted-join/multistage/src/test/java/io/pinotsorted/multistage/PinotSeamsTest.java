package io.pinotsorted.multistage;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import io.pinotsorted.multistage.operator.Factories;
import io.pinotsorted.multistage.protocol.CarrierNodes;
import io.pinotsorted.multistage.protocol.PrivateField;
import io.pinotsorted.planner.config.JoinHint;
import io.pinotsorted.testkit.oracle.Answers;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.calcite.rel.RelDistribution;
import org.apache.calcite.sql.SqlExplainFormat;
import org.apache.pinot.query.planner.PlanFragment;
import org.apache.pinot.query.planner.physical.DispatchablePlanContext;
import org.apache.pinot.query.planner.plannode.JoinNode;
import org.apache.pinot.query.planner.plannode.PlanNode;
import org.apache.pinot.query.routing.WorkerManager;
import org.apache.pinot.query.runtime.operator.BaseJoinOperator;
import org.apache.pinot.query.runtime.operator.MailboxSendOperator;
import org.apache.pinot.query.runtime.operator.exchange.BlockExchange;
import org.testng.annotations.Test;

/**
 * The facts about Pinot's internals that the plugin leans on. When one fails after an upgrade, the
 * description of the package io.pinotsorted.multistage says which class to revisit.
 */
public class PinotSeamsTest extends EngineTestBase {
  private static final String JOIN = "SELECT a.id FROM l a JOIN r b ON a.k = b.k";

  @Test
  public void thePlanMakerInstallsTheOperators() {
    assertTrue(engine.operatorsInstalledByPlanMaker instanceof Factories);
  }

  @Test
  public void thePrivateFieldsAreThere() {
    for (PrivateField field : PrivateField.values()) {
      assertTrue(field.isAvailable(), field.name());
    }
  }

  @Test
  public void aSendsInputHasNoPublicSetter() throws Exception {
    engine.explain(
        spy(
            context -> {
              List<PlanNode> inputs = context.getDispatchablePlanStageRootMap().get(1).getInputs();
              expectThrows(UnsupportedOperationException.class, () -> inputs.set(0, inputs.get(0)));
            }),
        JOIN);
  }

  /**
   * A mailbox refuses a second reader, so the merged join could not run if Pinot's had taken it.
   */
  @Test
  public void pinotsReceiveRefusesARangeBeforeItTakesTheMailboxes() throws Exception {
    assertFalse(
        MailboxSendOperator.SUPPORTED_EXCHANGE_TYPES.contains(
            RelDistribution.Type.RANGE_DISTRIBUTED));
    assertMerged(hinted(JOIN), JOIN);
  }

  @Test
  public void onlyAnExplainSetsAFormat() throws Exception {
    List<SqlExplainFormat> formats = new ArrayList<>();
    WorkerManager broker =
        spy(context -> formats.add(context.getPlannerContext().getSqlExplainFormat()));
    engine.query(broker, JOIN);
    engine.explain(broker, JOIN);
    assertEquals(formats, List.of(SqlExplainFormat.DOT, SqlExplainFormat.TEXT));
  }

  @Test
  public void thePlannerLosesTheHintOfAnAsofJoin() throws Exception {
    List<JoinHint> hints = new ArrayList<>();
    engine.explain(
        spy(context -> collectHints(context.getDispatchablePlanStageRootMap().get(1), hints)),
        hinted(
            "SELECT a.id FROM l a ASOF JOIN r b MATCH_CONDITION(a.t > b.t) ON a.k = b.k"
                + " WHERE a.v > b.v"));
    assertEquals(hints, List.of(JoinHint.NONE));
  }

  @Test
  public void aQueryCannotForgeAMark() throws Exception {
    String window = "SELECT /*+ SPILLING_SORT(x='y') */ id, RANK() OVER (ORDER BY id DESC) FROM l";
    Answers.assertSameInAnyOrder(engine.query(window).rows(), engine.oracle.query(window));
    String join = JOIN.replace("SELECT", "SELECT /*+ sortedMergeJoin(type='LEFT') */");
    Answers.assertSameInAnyOrder(engine.query(join).rows(), engine.oracle.query(JOIN));
  }

  @Test
  public void constantsThatThePluginRepeats() throws Exception {
    assertEquals(
        JoinHint.NONE.rowLimit(Map.of()).maxRows(),
        constant(BaseJoinOperator.class, "DEFAULT_MAX_ROWS_IN_JOIN"));
    // PacedSendOperator keeps its blocks below the size at which an exchange splits them.
    assertEquals(constant(BlockExchange.class, "MAX_MAILBOX_CONTENT_SIZE_BYTES"), 4 << 20);
  }

  private static int constant(Class<?> owner, String name) throws Exception {
    Field field = owner.getDeclaredField(name);
    field.setAccessible(true);
    return field.getInt(null);
  }

  private static void collectHints(PlanNode node, List<JoinHint> hints) {
    if (node instanceof JoinNode join) {
      hints.add(CarrierNodes.hintOf(join));
    }
    node.getInputs().forEach(input -> collectHints(input, hints));
  }

  /** A broker without the plugin, which shows its plan to {@code observer}. */
  private WorkerManager spy(Consumer<DispatchablePlanContext> observer) {
    WorkerManager stock = engine.stockBroker();
    return new WorkerManager(
        stock.getInstanceId(), stock.getHostName(), stock.getPort(), stock.getRoutingManager()) {
      @Override
      public void assignWorkers(PlanFragment root, DispatchablePlanContext context) {
        observer.accept(context);
        super.assignWorkers(root, context);
      }
    };
  }
}
