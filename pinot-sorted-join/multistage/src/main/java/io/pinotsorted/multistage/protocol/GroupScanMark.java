package io.pinotsorted.multistage.protocol;

import io.pinotsorted.core.group.GroupRequest;
import io.pinotsorted.core.stream.RowRange;
import java.util.Map;
import java.util.Optional;
import org.apache.pinot.query.planner.plannode.PlanNode;
import org.apache.pinot.query.planner.plannode.WindowNode;

/** Reads a leaf whose query has groups, and tells the plan maker in which order to give them. */
public final class GroupScanMark {
  private static final String NAME = "sortedGroupScan";

  private GroupScanMark() {}

  public static PlanNode above(PlanNode leaf, GroupRequest request) {
    return new OperatorNode(
            leaf,
            NAME,
            Map.of(
                "limit",
                Long.toString(request.limit()),
                "tiedKeys",
                Integer.toString(request.tiedKeys())),
            Collations.of(request.order()),
            "SORTED_AGGREGATE(SCAN) "
                + Collations.describe(request.order(), leaf.getDataSchema())
                + Protocol.describe(new RowRange(0, request.limit())))
        .inRanges(request.ranged());
  }

  public static Optional<GroupRequest> of(WindowNode node) {
    return Protocol.read(node, NAME)
        .map(
            mark ->
                new GroupRequest(
                    OrderMark.orderOf(node),
                    Long.parseLong(mark.get("limit")),
                    Integer.parseInt(mark.get("tiedKeys")),
                    Protocol.isRanged(node)));
  }
}
