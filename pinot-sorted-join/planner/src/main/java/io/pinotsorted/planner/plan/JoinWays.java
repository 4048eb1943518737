package io.pinotsorted.planner.plan;

import io.pinotsorted.core.config.Costs;
import io.pinotsorted.core.config.MergeMode;
import io.pinotsorted.join.spec.JoinType;
import io.pinotsorted.join.spec.MergeOn;
import io.pinotsorted.planner.config.JoinHint;
import io.pinotsorted.planner.config.JoinOptions;
import io.pinotsorted.planner.join.EqualColumns;
import io.pinotsorted.planner.join.JoinShape;
import io.pinotsorted.planner.join.Placement;
import io.pinotsorted.planner.join.Refusal;
import io.pinotsorted.planner.statistics.Estimate;
import io.pinotsorted.planner.statistics.Estimates;
import io.pinotsorted.planner.tree.Node;
import io.pinotsorted.planner.tree.Operator;
import io.pinotsorted.planner.tree.Selections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.commons.collections4.ListUtils;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.common.utils.config.QueryOptionsUtils;
import org.jspecify.annotations.Nullable;

/** A join: merged, by lookup, or Pinot's. Its hint may leave only one of those. */
final class JoinWays {
  private static final String NAME = "join";

  /** Pinot keeps a tree for each key, in units of {@link Costs#PINOT_ROW}. */
  private static final int PINOTS_ASOF = 3;

  private final PlanContext context;
  private final JoinRequests requests;
  private final EqualColumns equalColumns = new EqualColumns();
  private final Map<Node, Options> options = new LinkedHashMap<>();

  /** What the plugin can do with one join, and why it cannot merge it. */
  private record Options(
      @Nullable MergeJoinWays merges, @Nullable LookupJoinWays lookups, @Nullable Refusal refusal) {
    List<Way> ways(Requirement required) {
      return ListUtils.union(
          merges == null ? List.of() : merges.ways(required),
          lookups == null ? List.of() : lookups.ways(required));
    }

    String obstacle() {
      return refusal == null ? "" : refusal.reason();
    }

    boolean comparesBytesByIdentity() {
      return lookups != null && PinotFaults.comparesBytesByIdentity(lookups.shape());
    }
  }

  JoinWays(PlanContext context, JoinRequests requests) {
    this.context = context;
    this.requests = requests;
  }

  Offer offer(Node node, Requirement required) {
    Operator.Join join = (Operator.Join) node.operator();
    MergeMode mode = context.settings().mode();
    boolean asks = requests.asksToMerge(node);
    boolean inFilter = Selections.isFilterJoin(node);
    // The scan that a filter belongs to may be the plugin's all the same.
    List<Way> scan =
        inFilter && Selections.isSelection(node)
            ? ScanWays.own(node, required, context)
            : List.of();
    Way pinots =
        !scan.isEmpty()
            ? scan.get(0)
            : inFilter ? ScanWays.pinots(node, required, context) : pinots(node, required, asks);
    String objection = asks ? null : objection(join);
    if (objection != null || (mode == MergeMode.OFF && !asks)) {
      return Offer.declined(NAME, mode, pinots, Objects.requireNonNullElse(objection, ""));
    }
    Supplier<Options> own = () -> options.computeIfAbsent(node, this::optionsOf);
    MergeJoinWays asked = asks ? own.get().merges : null;
    if (asked != null) {
      return new Offer(NAME, MergeMode.ON, () -> asked.ways(required), null, () -> "");
    }
    double held =
        context.estimate(node.inputs().get(1)).rows()
            / (join.leftKeys().isEmpty() ? 1 : context.workers());
    boolean pastCap =
        !inFilter
            && !isByIndex(node)
            && held > join.hint().rowLimit(context.settings().options()).maxRows();
    boolean wrong =
        ArrayUtils.contains(node.input().schema().getColumnDataTypes(), ColumnDataType.BYTES)
            && own.get().comparesBytesByIdentity();
    return new Offer(
        NAME,
        Offer.onPastCap(mode, pastCap || wrong),
        () -> own.get().ways(required),
        pinots,
        () -> own.get().obstacle());
  }

  /**
   * As Pinot runs a semi join within a scan: each server gets all keys, and each segment looks them
   * up.
   */
  Offer inFilter(Node node) {
    double keys = context.estimate(node.inputs().get(1)).rows();
    double segments = Selections.tableOf(node).segments();
    Way way =
        PinotWays.folded(
            node, keys * (context.workers() * Costs.PINOT_GROUP + segments * Costs.MERGE));
    if (context.settings().exact()
        && context.settings().mayReshapeLeaves()
        && QueryOptionsUtils.isNullHandlingEnabled(context.settings().options())) {
      way = way.then(PinotFaults::withoutNullKeys);
    }
    if (requests.asksToMerge(node)) {
      options.putIfAbsent(node, new Options(null, null, JoinShape.insideAScan()));
    }
    return Offer.declined(
        NAME,
        context.settings().mode(),
        way,
        context.canLeaveItsScan(node) ? Planner.COSTS_LESS : JoinShape.insideAScan().reason());
  }

  /** Why the first join that asks to be merged, and cannot be, cannot. */
  Optional<Refusal> refusalOfHint() {
    return options.entrySet().stream()
        .filter(entry -> requests.asksToMerge(entry.getKey()))
        .map(entry -> entry.getValue().refusal)
        .filter(Objects::nonNull)
        .findFirst();
  }

  private @Nullable String objection(Operator.Join join) {
    String strategy = join.hint().strategy();
    if (strategy != null && !join.hint().isLookup()) {
      return "its hint asks for '%s'".formatted(strategy);
    }
    return join.match() != null
            && JoinOptions.ASOF_JOIN.read(context.settings().options()).isPresent()
        ? JoinOptions.ASOF_JOIN.name() + " is false"
        : null;
  }

  private Options optionsOf(Node node) {
    JoinHint hint = requests.hintOf((Operator.Join) node.operator());
    MergeOn mergeOn = JoinOptions.MERGE_ORDER.read(hint.options()).orElse(null);
    LookupJoinWays lookups = null;
    try {
      if (Selections.isFilterJoin(node)
          ? !context.canLeaveItsScan(node)
          : isByIndex(node) && !context.settings().mayReshapeLeaves()) {
        throw JoinShape.insideAScan();
      }
      JoinShape shape = JoinShape.of(node, context.pinned(), context.estimates());
      lookups =
          shape.time().asofMatch() == null ? new LookupJoinWays(node, shape, hint, context) : null;
      if (isByIndex(node)) {
        throw JoinShape.insideAScan();
      }
      return new Options(
          new MergeJoinWays(
              node, shape, shape.orders(mergeOn, context.estimates()), equalColumns, context),
          lookups,
          null);
    } catch (Refusal refusal) {
      return new Options(null, lookups, refusal);
    }
  }

  /**
   * Under Pinot's {@code lookup} hint, the right side is a dimension table in the join's own stage.
   */
  static boolean isByIndex(Node join) {
    return !(join.inputs().get(1).operator() instanceof Operator.Exchange);
  }

  private @Nullable Way pinots(Node node, Requirement required, boolean asks) {
    if (!required.order().isEmpty()) {
      return null;
    }
    Operator.Join join = (Operator.Join) node.operator();
    Estimate left = context.estimate(node.input());
    Estimate right = context.estimate(node.inputs().get(1));
    double held =
        isByIndex(node) ? 0 : right.rows() * (join.leftKeys().isEmpty() ? context.workers() : 1);
    double pairs =
        join.match() != null
            ? left.rows()
            : Estimates.pairs(left, join.leftKeys(), right, join.rightKeys());
    double cost =
        (left.rows() + held) * Costs.PINOT_ROW * (join.match() != null ? PINOTS_ASOF : 1)
            + (join.type() == JoinType.SEMI && join.conditions().isEmpty()
                ? 0
                : pairs * node.width() * Costs.PINOT_VALUE);
    Node declined =
        asks
            ? node.replacedBy(
                join.with(requests.hintOf(join).declined()), node.schema(), node.inputs())
            : node;
    Way way =
        PinotWays.reading(
            declined,
            input ->
                input.operator() instanceof Operator.Exchange
                    ? Requirement.ROWS
                    : Requirement.FOLDED,
            cost);
    boolean oneWorker = context.settings().exact() && PinotFaults.padsOnEveryWorker(node);
    return new Way(
        way.inputs(),
        cost,
        PinotFaults.scattersNullKeys(node) ? Way.Partitioning.LOST : Way.Partitioning.KEPT,
        (oneWorker ? way.then(JoinColumns::onOneWorker) : way).build());
  }

  /** Where a join of the plugin's leaves its rows. */
  static Way.Partitioning partitioning(Node join, Placement placement) {
    if (placement.moved() || PinotFaults.scattersNullKeys(join)) {
      return Way.Partitioning.LOST;
    }
    return placement.left().distribution() == Operator.Exchange.Distribution.LOCAL
        ? Way.Partitioning.KEPT
        : Way.Partitioning.RESTORED;
  }
}
