package io.pinotsorted.multistage.protocol;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.pinot.query.planner.plannode.AggregateNode;
import org.apache.pinot.query.planner.plannode.PlanNode;

/** The first half of an aggregate of Pinot's, for the plugin to work out over its own batches. */
public final class ColumnarAggregateNode extends AggregateNode {
  private static final String NAME = "sortedColumnarAggregate";

  /** Replaces {@code stock}, all of whose functions are folds. */
  public ColumnarAggregateNode(AggregateNode stock, PlanNode input) {
    super(
        stock.getStageId(),
        stock.getDataSchema(),
        stock.getNodeHint().with(Protocol.HINT, Protocol.mark(NAME, Map.of())),
        List.of(input),
        stock.getAggCalls(),
        stock.getFilterArgs(),
        stock.getGroupKeys(),
        stock.getAggType(),
        /* leafReturnFinalResult= */ false,
        List.of(),
        /* limit= */ 0);
  }

  public static Optional<AggregateMark> markOf(AggregateNode node) {
    List<RelFieldCollation> keys =
        IntStream.range(0, node.getGroupKeys().size()).mapToObj(RelFieldCollation::new).toList();
    return Protocol.read(node, NAME)
        .map(mark -> AggregateMark.partial(node, Collations.toKeys(keys, node.getDataSchema()), 0));
  }

  @Override
  public String explain() {
    return "COLUMNAR_AGGREGATE";
  }
}
