package io.pinotsorted.multistage.protocol;

import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.join.set.SetOperation;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.query.planner.plannode.PlanNode;
import org.apache.pinot.query.planner.plannode.PlanNode.NodeHint;
import org.apache.pinot.query.planner.plannode.SetOpNode;
import org.apache.pinot.query.planner.plannode.WindowNode;

/**
 * A set operation that merges. Pinot has no factory for its own node, so the mark stands above
 * that, and its operator reads the receives of that node in its place.
 */
public final class SetMark {
  private static final String NAME = "sortedSetOperation";

  private SetMark() {}

  public static OperatorNode above(
      SetOpNode planned, List<PlanNode> receives, List<SortKey> order) {
    DataSchema schema = planned.getDataSchema();
    SetOpNode inputs =
        new SetOpNode(
            planned.getStageId(),
            schema,
            NodeHint.EMPTY,
            receives,
            planned.getSetOpType(),
            planned.isAll()) {
          @Override
          public String explain() {
            return "INPUTS";
          }
        };
    String description =
        "SORTED_%s%s %s"
            .formatted(
                kindOf(planned),
                planned.isAll() ? "(ALL)" : "",
                Collations.describe(order, schema));
    return new OperatorNode(inputs, NAME, Map.of(), Collations.of(order), description);
  }

  public static Optional<SetOperation> of(WindowNode node) {
    return Protocol.read(node, NAME)
        .map(mark -> (SetOpNode) node.getInputs().get(0))
        .map(inputs -> new SetOperation(kindOf(inputs), inputs.isAll(), OrderMark.orderOf(node)));
  }

  private static SetOperation.Kind kindOf(SetOpNode node) {
    return switch (node.getSetOpType()) {
      case UNION -> SetOperation.Kind.UNION;
      case INTERSECT -> SetOperation.Kind.INTERSECT;
      case MINUS -> SetOperation.Kind.EXCEPT;
    };
  }
}
