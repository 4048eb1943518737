package io.pinotsorted.multistage.plan;

import io.pinotsorted.core.config.Exactness;
import io.pinotsorted.core.config.MergeMode;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.RowRange;
import io.pinotsorted.core.window.WindowSpec;
import io.pinotsorted.multistage.plan.Ordered.Need;
import io.pinotsorted.multistage.plan.Ordered.Origin;
import io.pinotsorted.multistage.protocol.Collations;
import io.pinotsorted.multistage.protocol.OrderByMark;
import io.pinotsorted.multistage.protocol.WindowCalls;
import io.pinotsorted.multistage.protocol.WindowMark;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.pinot.calcite.rel.hint.PinotHintOptions;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.config.QueryOptionsUtils;
import org.apache.pinot.query.planner.physical.DispatchablePlanContext;
import org.apache.pinot.query.planner.plannode.MailboxReceiveNode;
import org.apache.pinot.query.planner.plannode.PlanNode;
import org.apache.pinot.query.planner.plannode.WindowNode;
import org.apache.pinot.spi.data.FieldSpec.DataType;

/** The part of {@link PlanRewrite} that streams windows. */
final class WindowRewrite {
  private static final int PINOTS_MAX_ROWS = 1 << 20;

  private final PlanRewrite plan;
  private final Stages stages;
  private final Tables tables;
  private final RankBounds ranks;
  private final Map<String, String> options;
  private final MergeMode switchMode;

  /** False if the query has a spool, which the blocks of a merge can make hang. */
  private final boolean mayStream;

  WindowRewrite(
      PlanRewrite plan,
      Stages stages,
      Tables tables,
      DispatchablePlanContext context,
      MergeMode mode) {
    this.tables = tables;
    this.plan = plan;
    this.stages = stages;
    this.ranks = new RankBounds(context.getDispatchablePlanStageRootMap().values());
    this.options = context.getPlannerContext().getOptions();
    this.switchMode = mode;
    this.mayStream = !Stages.hasSpool(context);
  }

  /** With no order wanted, it picks the one that costs least. */
  Optional<Ordered> ordered(WindowNode node, List<SortKey> wanted) {
    MailboxReceiveNode receive = Stages.asOwnExchange(node.getInputs().get(0)).orElse(null);
    MergeMode mode = mayStream && faultIn(node).isPresent() ? MergeMode.ON : switchMode;
    if (mode == MergeMode.OFF) {
      return Optional.empty();
    }
    if (receive == null) {
      return plan.declined(node, "it reads a spool");
    }
    if (mode == MergeMode.AUTO && plan.hasFewRows(receive, maxRows(node))) {
      return plan.declined(node, PlanRewrite.TOO_FEW_ROWS);
    }
    List<WindowSpec> readings =
        specOf(node).map(it -> it.readings(KeyOrder.withoutRepeats(wanted))).orElse(List.of());
    for (WindowSpec reading : readings) {
      List<SortKey> order = reading.workingOrder();
      if (!order.isEmpty() && plan.comesInOrder(Stages.sentTo(receive), order.get(0))) {
        return Optional.of(
            new Ordered(Origin.WINDOW_OR_SET, need -> build(node, receive, reading, need)));
      }
    }
    if (readings.isEmpty()) {
      return plan.declined(node, "it has a function or a key that cannot stream");
    }
    boolean pinotWouldFail = tables.leastRows(receive) > readings.get(0).maxRowsHeld();
    return mode != MergeMode.ON && !pinotWouldFail
        ? plan.declined(
            node, "neither a partition key nor its first ORDER BY key is stored in order")
        : Optional.of(
            new Ordered(
                wanted.isEmpty() ? Origin.WINDOW_OR_SET : Origin.SORTED_INPUT,
                need -> build(node, receive, readings.get(0), need)));
  }

  /** Why it may not be left to Pinot. */
  Optional<String> faultIn(WindowNode node) {
    return Exactness.isRequired(options) ? PinotFaults.in(node, maxRows(node)) : Optional.empty();
  }

  private PlanNode build(WindowNode node, MailboxReceiveNode receive, WindowSpec spec, Need need) {
    plan.onMerged(node);
    if (spec.partition().isEmpty()) {
      // Pinot may plan more, of which all but one would get no row and so hold up a merge.
      stages.gatherOnOneWorker(List.of(receive));
    }
    PlanNode rows = Stages.sentTo(receive);
    RowRange range = new RowRange(0, spec.rowsNeededFor(need.rows().end()));
    List<SortKey> order = spec.workingOrder();
    if (range.equals(RowRange.ALL) && !givesAllOf(rows, order)) {
      order = order.subList(0, Math.min(1, order.size()));
    }
    boolean ranged = !spec.partition().isEmpty() && !spec.interleaved();
    Need ofInput = new Need(range, ranged);
    PlanNode sent = plan.inOrder(rows, order, ofInput);
    for (int call = 0; call < spec.calls().size(); call++) {
      OptionalLong lastRank = ranks.of(node, spec.inputWidth() + call);
      if (lastRank.isPresent() && spec.canDropRowsPast(call) && !order.isEmpty()) {
        sent =
            new WindowMark(spec.only(call), order, lastRank, /* addsResults= */ false)
                .above(sent, node)
                .inRanges(ranged);
        order = ranged ? order : spec.workingOrder();
        break;
      }
    }
    PlanNode received =
        new OrderByMark(range, false).above(plan.pacedExchange(receive, sent, order, ofInput));
    OptionalLong first = OptionalLong.of(1);
    boolean onlyFirst =
        spec.calls().size() == 1
            && spec.canDropRowsPast(0)
            && ranks.of(node, spec.inputWidth()).equals(first);
    return new WindowMark(
            spec, order, onlyFirst ? first : OptionalLong.empty(), /* addsResults= */ true)
        .above(received, node)
        .inRanges(need.ranged());
  }

  /** A scan merges on one key much faster than on several, and its runs are then sorted once. */
  private boolean givesAllOf(PlanNode rows, List<SortKey> order) {
    return !LeafSort.isSelection(rows) && plan.ordered(rows, order).isPresent();
  }

  private Optional<WindowSpec> specOf(WindowNode node) {
    DataSchema schema = node.getDataSchema();
    List<SortKey> partition =
        Collations.toKeys(node.getKeys().stream().map(RelFieldCollation::new).toList(), schema);
    List<SortKey> order = Collations.toKeys(node.getCollations(), schema);
    // To Pinot the decimals 1.0 and 1.00 are two partitions, which no order keeps apart.
    if (partition.size() + order.size() < node.getKeys().size() + node.getCollations().size()
        || (faultIn(node).isEmpty()
            && partition.stream().anyMatch(key -> key.storedType() == DataType.BIG_DECIMAL))) {
      return Optional.empty();
    }
    try {
      int width = node.getInputs().get(0).getDataSchema().size();
      return Optional.of(
          new WindowSpec(
              width, partition, order, WindowCalls.of(node), false, List.of(), maxRows(node)));
    } catch (IllegalArgumentException e) {
      // Pinot's own operator runs it, or says what is wrong with it.
      return Optional.empty();
    }
  }

  private int maxRows(WindowNode node) {
    String hinted =
        node.getNodeHint()
            .getHintOptions()
            .getOrDefault(PinotHintOptions.WINDOW_HINT_OPTIONS, Map.of())
            .get(PinotHintOptions.WindowHintOptions.MAX_ROWS_IN_WINDOW);
    return hinted != null
        ? Integer.parseInt(hinted)
        : Objects.requireNonNullElse(
            QueryOptionsUtils.getMaxRowsInWindow(options), PINOTS_MAX_ROWS);
  }
}
