package io.pinotsorted.multistage.protocol;

import io.pinotsorted.core.stream.RowRange;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.pinot.query.planner.plannode.PlanNode;
import org.apache.pinot.query.planner.plannode.WindowNode;

/**
 * Stands in for a final sort or limit: read the receive below, and pass on a range of its rows.
 *
 * @param independentSenders whether no sender can hold another up, so that no backlog is needed
 */
public record OrderByMark(RowRange range, boolean independentSenders) {
  private static final String NAME = "sortedOrderBy";
  private static final String INDEPENDENT = "independentSenders";

  public static Optional<OrderByMark> of(WindowNode node) {
    return Protocol.read(node, NAME)
        .map(
            found ->
                new OrderByMark(
                    Protocol.decodeRange(found), Boolean.parseBoolean(found.get(INDEPENDENT))));
  }

  public PlanNode above(OrderedReceiveNode receive) {
    Map<String, String> attributes = new HashMap<>(Protocol.encode(range));
    attributes.put(INDEPENDENT, Boolean.toString(independentSenders));
    return new OperatorNode(receive, NAME, attributes, List.of(), "STREAMING" + describeRange());
  }

  private String describeRange() {
    return range.equals(RowRange.ALL) ? " ALL ROWS" : Protocol.describe(range);
  }
}
