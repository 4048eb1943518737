package io.pinotsorted.multistage.plan;

import io.pinotsorted.core.config.MergeMode;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.RowRange;
import io.pinotsorted.multistage.plan.Ordered.Need;
import io.pinotsorted.multistage.plan.Ordered.Origin;
import io.pinotsorted.multistage.protocol.Collations;
import io.pinotsorted.multistage.protocol.SetMark;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.commons.collections4.ListUtils;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.query.planner.plannode.MailboxReceiveNode;
import org.apache.pinot.query.planner.plannode.PlanNode;
import org.apache.pinot.query.planner.plannode.SetOpNode;

/** The part of {@link PlanRewrite} that merges set operations. */
final class SetRewrite {
  private final PlanRewrite plan;
  private final Stages stages;
  private final MergeMode mode;

  SetRewrite(PlanRewrite plan, Stages stages, MergeMode mode) {
    this.plan = plan;
    this.stages = stages;
    this.mode = mode;
  }

  /**
   * With no order wanted, it picks the one that costs least. A {@code UNION ALL} then needs none.
   */
  Optional<Ordered> ordered(SetOpNode node, List<SortKey> wanted) {
    DataSchema schema = node.getDataSchema();
    List<MailboxReceiveNode> receives =
        node.getInputs().stream()
            .filter(
                it ->
                    Arrays.equals(
                        it.getDataSchema().getStoredColumnDataTypes(),
                        schema.getStoredColumnDataTypes()))
            .flatMap(it -> Stages.asOwnExchange(it).stream())
            .toList();
    if (mode == MergeMode.OFF || (isUnionAll(node) && wanted.isEmpty())) {
      return Optional.empty();
    }
    if (receives.size() < node.getInputs().size()) {
      return plan.declined(node, "a branch is a spool, or has other types");
    }
    if (mode == MergeMode.AUTO && plan.hasFewRows(node, Integer.MAX_VALUE)) {
      return plan.declined(node, PlanRewrite.TOO_FEW_ROWS);
    }
    List<List<SortKey>> orders = orders(node, KeyOrder.withoutRepeats(wanted));
    for (List<SortKey> order : orders) {
      if (receives.stream().allMatch(it -> plan.comesInOrder(Stages.sentTo(it), order.get(0)))) {
        return Optional.of(
            new Ordered(Origin.WINDOW_OR_SET, need -> build(node, receives, order, need)));
      }
    }
    return mode != MergeMode.ON || orders.isEmpty()
        ? plan.declined(node, "its branches are not stored in one order")
        : Optional.of(
            new Ordered(
                wanted.isEmpty() ? Origin.WINDOW_OR_SET : Origin.SORTED_INPUT,
                need -> build(node, receives, orders.get(0), need)));
  }

  private static List<List<SortKey>> orders(SetOpNode node, List<SortKey> wanted) {
    if (isUnionAll(node)) {
      return List.of(wanted);
    }
    DataSchema schema = node.getDataSchema();
    List<SortKey> columns =
        Collations.toKeys(
            IntStream.range(0, schema.size()).mapToObj(RelFieldCollation::new).toList(), schema);
    if (columns.isEmpty()) {
      return List.of();
    }
    return (wanted.isEmpty() ? columns.stream().map(List::of) : Stream.of(wanted))
        .map(leading -> KeyOrder.withoutRepeats(ListUtils.union(leading, columns)))
        .toList();
  }

  private PlanNode build(
      SetOpNode node, List<MailboxReceiveNode> receives, List<SortKey> order, Need need) {
    plan.onMerged(node);
    // Any other operation may drop rows, so that a limit says nothing of its inputs.
    RowRange range = isUnionAll(node) ? need.rows() : RowRange.ALL;
    boolean limited = !range.equals(RowRange.ALL);
    if (limited) {
      stages.gatherOnOneWorker(receives);
    }
    List<SortKey> ofInputs = limited ? order : order.subList(0, 1);
    Need ofEach = new Need(range, need.ranged() || !isUnionAll(node));
    List<PlanNode> inputs = new ArrayList<>();
    for (MailboxReceiveNode receive : receives) {
      PlanNode sent = plan.inOrder(Stages.sentTo(receive), ofInputs, ofEach);
      inputs.add(plan.pacedExchange(receive, sent, ofInputs, ofEach));
    }
    return SetMark.above(node, inputs, order).inRanges(need.ranged());
  }

  private static boolean isUnionAll(SetOpNode node) {
    return node.getSetOpType() == SetOpNode.SetOpType.UNION && node.isAll();
  }
}
