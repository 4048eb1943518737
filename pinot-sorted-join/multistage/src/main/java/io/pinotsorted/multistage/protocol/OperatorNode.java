package io.pinotsorted.multistage.protocol;

import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.pinot.query.planner.logical.RexExpression;
import org.apache.pinot.query.planner.plannode.PlanNode;
import org.apache.pinot.query.planner.plannode.PlanNode.NodeHint;
import org.apache.pinot.query.planner.plannode.ProjectNode;
import org.apache.pinot.query.planner.plannode.WindowNode;

/**
 * Puts an operator of the plugin's above one input. It travels as a window: of the nodes that reach
 * a factory, that is the one which Pinot does not fold into a leaf's query.
 */
public final class OperatorNode extends WindowNode {
  private final String description;

  OperatorNode(
      PlanNode input,
      String mark,
      Map<String, String> attributes,
      List<RelFieldCollation> collations,
      String description) {
    super(
        input.getStageId(),
        input.getDataSchema(),
        new NodeHint(Map.of(Protocol.HINT, Protocol.mark(mark, attributes))),
        List.of(input),
        List.of(),
        collations,
        List.of(MissingPluginGuard.CALL),
        WindowFrameType.ROWS,
        0,
        0,
        List.of());
    this.description = description;
  }

  /**
   * The same step for an explain, which cannot render the tripwire once servers have echoed it: a
   * project that changes nothing, under this step's name.
   */
  public PlanNode forExplain() {
    List<RexExpression> columns =
        IntStream.range(0, _dataSchema.size())
            .<RexExpression>mapToObj(RexExpression.InputRef::new)
            .toList();
    return new ProjectNode(_stageId, _dataSchema, NodeHint.EMPTY, _inputs, columns) {
      @Override
      public String explain() {
        return description;
      }
    };
  }

  @Override
  public String explain() {
    return description;
  }
}
