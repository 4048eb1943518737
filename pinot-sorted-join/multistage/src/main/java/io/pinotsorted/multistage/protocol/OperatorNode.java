package io.pinotsorted.multistage.protocol;

import io.pinotsorted.core.stream.KeyOrder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.query.planner.logical.RexExpression;
import org.apache.pinot.query.planner.logical.RexExpression.FunctionCall;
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
    this(
        input,
        input.getDataSchema(),
        Protocol.mark(mark, attributes),
        collations,
        List.of(),
        description);
  }

  /**
   * For an operator that gives other columns than it takes. {@code mark} is from {@link
   * Protocol#mark}.
   */
  OperatorNode(
      PlanNode input,
      DataSchema schema,
      Map<String, String> mark,
      List<RelFieldCollation> collations,
      List<FunctionCall> calls,
      String description) {
    super(
        input.getStageId(),
        schema,
        new NodeHint(Map.of(Protocol.HINT, mark)),
        List.of(input),
        List.of(),
        collations,
        Stream.concat(Stream.of(MissingPluginGuard.CALL), calls.stream()).toList(),
        WindowFrameType.ROWS,
        0,
        0,
        List.of());
    this.description = description;
  }

  /** The same operator, which need keep its order only in ranges if {@code ranged}. */
  public OperatorNode inRanges(boolean ranged) {
    if (!ranged || getCollations().isEmpty()) {
      return this;
    }
    Map<String, String> mark = new HashMap<>(_nodeHint.getHintOptions().get(Protocol.HINT));
    mark.put(Protocol.RANGED, "true");
    return new OperatorNode(
        _inputs.get(0),
        _dataSchema,
        mark,
        getCollations(),
        callsOf(this),
        description + Protocol.IN_RANGES);
  }

  /** The order of an operator's rows. */
  public static KeyOrder orderOf(WindowNode node) {
    return new KeyOrder(OrderMark.orderOf(node), Protocol.isRanged(node));
  }

  static List<FunctionCall> callsOf(WindowNode node) {
    return node.getAggCalls().subList(1, node.getAggCalls().size());
  }

  /**
   * The same step for an explain, which cannot render the guard once servers have echoed it: a
   * project of the same width, under this step's name.
   */
  public PlanNode forExplain() {
    int last = _inputs.get(0).getDataSchema().size() - 1;
    List<RexExpression> columns =
        IntStream.range(0, _dataSchema.size())
            .<RexExpression>mapToObj(column -> new RexExpression.InputRef(Math.min(column, last)))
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
