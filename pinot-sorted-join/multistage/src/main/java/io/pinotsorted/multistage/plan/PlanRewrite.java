package io.pinotsorted.multistage.plan;

import io.pinotsorted.core.config.Exactness;
import io.pinotsorted.core.config.MergeMode;
import io.pinotsorted.core.config.SortedExecution;
import io.pinotsorted.core.control.QueryReport;
import io.pinotsorted.core.control.TableSizes;
import io.pinotsorted.core.error.Signature;
import io.pinotsorted.core.error.SortedError;
import io.pinotsorted.core.metrics.SortedMeter;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.RowRange;
import io.pinotsorted.join.plan.JoinOrders.Reading;
import io.pinotsorted.multistage.config.MultiStageSettings;
import io.pinotsorted.multistage.plan.Ordered.Need;
import io.pinotsorted.multistage.plan.Ordered.Origin;
import io.pinotsorted.multistage.protocol.Collations;
import io.pinotsorted.multistage.protocol.KeepAliveMark;
import io.pinotsorted.multistage.protocol.OrderByMark;
import io.pinotsorted.multistage.protocol.OrderMark;
import io.pinotsorted.multistage.protocol.OrderedReceiveNode;
import io.pinotsorted.multistage.protocol.PacedSendMark;
import io.pinotsorted.multistage.protocol.PrivateField;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.pinot.query.planner.physical.DispatchablePlanContext;
import org.apache.pinot.query.planner.plannode.AggregateNode;
import org.apache.pinot.query.planner.plannode.EnrichedJoinNode;
import org.apache.pinot.query.planner.plannode.JoinNode;
import org.apache.pinot.query.planner.plannode.MailboxReceiveNode;
import org.apache.pinot.query.planner.plannode.MailboxSendNode;
import org.apache.pinot.query.planner.plannode.PlanNode;
import org.apache.pinot.query.planner.plannode.ProjectNode;
import org.apache.pinot.query.planner.plannode.SetOpNode;
import org.apache.pinot.query.planner.plannode.SortNode;
import org.apache.pinot.query.planner.plannode.WindowNode;
import org.apache.pinot.spi.query.QueryThreadContext;
import org.apache.pinot.spi.utils.CommonConstants.Broker.Request.QueryOptionKey;

/**
 * Walks a plan from the root, and hands each order that a join or an {@code ORDER BY} wants down to
 * the lowest node that can give it: a table scan, a merge join, an aggregate, a window, a set
 * operation, or an earlier sort. Only where there is none are rows sorted.
 */
public final class PlanRewrite {
  /** Pinot's default of 100 lets a scan run a million rows past a reader that has had enough. */
  private static final String PENDING_LEAF_BLOCKS = "2";

  /**
   * Up to this many rows, pacing an exchange costs more than Pinot's sorting or hashing of them.
   */
  private static final int FEW_ROWS = 10_000;

  /** The same, for the rows that each server sends once it has applied a limit. */
  private static final int SMALL_LIMIT = 1_000;

  static final String TOO_FEW_ROWS = "it has too few rows to gain";

  private final Stages stages;
  private final Tables tables;
  private final JoinRequests joins;
  private final ReadColumns read;
  private final GroupRewrite groups;
  private final WindowRewrite windows;
  private final SetRewrite sets;
  private final JoinChoice choice;
  private final Decisions decisions;
  private final MergeMode orderByMode;
  private final boolean scansMerge;

  /** A scan with a limit loses segments to Pinot's pruner, where a server still has that. */
  private final boolean limitsScans;

  private final boolean exact;
  private final Set<Integer> visitedStages = new HashSet<>();

  /** Every operator tries several orders on its input, so without these the work would multiply. */
  private final IdentityHashMap<PlanNode, Map<Question, Optional<Ordered>>> answers =
      new IdentityHashMap<>();

  private final IdentityHashMap<PlanNode, PlanNode> takenApart = new IdentityHashMap<>();
  private boolean paced;

  private record Question(List<SortKey> order, boolean belowMergeJoin) {}

  private PlanRewrite(
      DispatchablePlanContext context,
      JoinRequests joins,
      MultiStageSettings settings,
      TableSizes sizes,
      QueryReport report) {
    Map<String, String> options = context.getPlannerContext().getOptions();
    this.stages = new Stages(context);
    this.tables = new Tables(context, sizes);
    this.decisions = new Decisions(report);
    this.choice = new JoinChoice(this, tables, joins, options, settings.execution());
    this.scansMerge = !MergeMode.OPTION.read(options).equals(Optional.of(MergeMode.OFF));
    this.exact = Exactness.isRequired(options);
    this.limitsScans = !Exactness.isOnExactPath(options);
    this.joins = joins;
    this.read = new ReadColumns(context.getDispatchablePlanStageRootMap().values());
    this.groups = new GroupRewrite(this, tables, options, settings.execution());
    this.windows = new WindowRewrite(this, stages, tables, context, settings.execution());
    this.sets = new SetRewrite(this, stages, settings.execution());
    this.orderByMode = settings.orderBy();
  }

  /**
   * Edits the stages below {@code root}, and the query's options, in place. Returns whether any
   * stage now merges.
   */
  public static boolean apply(PlanNode root, DispatchablePlanContext context, PlanInputs inputs) {
    Map<String, String> options = context.getPlannerContext().getOptions();
    QueryReport report = inputs.reports().apply(options);
    // A broker also plans outside any query, as when it validates one.
    QueryThreadContext thread = QueryThreadContext.getIfAvailable();
    if (thread != null) {
      report.setDeadline(thread.getExecutionContext().getActiveDeadlineMs());
    }
    try {
      return DeepPlans.withStackFor(
          context.getDispatchablePlanStageRootMap().size(),
          () -> apply(root, context, inputs, report));
    } catch (RuntimeException e) {
      throw Signature.on(e, options);
    }
  }

  private static boolean apply(
      PlanNode root, DispatchablePlanContext context, PlanInputs inputs, QueryReport report) {
    Map<String, String> options = context.getPlannerContext().getOptions();
    boolean exact = Exactness.isRequired(options);
    if (exact) {
      ExactAggregates.apply(context);
    }
    MultiStageSettings settings = inputs.defaults().withQueryOptions(options);
    if (settings.execution() != MergeMode.OFF && Stages.hasSpool(context)) {
      report.declined("the query", "it has a spool");
      SortedExecution.set(options, MergeMode.OFF);
      settings = inputs.defaults().withQueryOptions(options);
    }
    if (settings.execution() != MergeMode.OFF && SortedExecution.OPTION.read(options).isEmpty()) {
      options.put(SortedExecution.OPTION.name(), settings.execution().name());
    }
    JoinRequests joins = new JoinRequests(context);
    boolean paced = false;
    if (!PrivateField.PLAN_NODE_INPUTS.isAvailable()) {
      settings = MultiStageSettings.OFF;
    }
    if (!settings.equals(MultiStageSettings.OFF) || joins.anyAsks() || exact) {
      Stages.shuffleScatteredKeys(context);
      PlanRewrite rewrite = new PlanRewrite(context, joins, settings, inputs.sizes(), report);
      rewrite.rewrite(root);
      options.put(SortedMeter.TABLES_OPTION, String.join(",", context.getTableNames()));
      paced = rewrite.paced;
    }
    if (paced) {
      options.putIfAbsent(QueryOptionKey.MAX_STREAMING_PENDING_BLOCKS, PENDING_LEAF_BLOCKS);
      // Pinot's own leaf would sort all of its rows first, and can skip some if keys are null.
      if (MergeMode.OPTION.read(options).isEmpty()) {
        options.put(MergeMode.OPTION.name(), MergeMode.ON.name());
      }
    }
    joins.checkHonoured();
    return paced || joins.anyMerged();
  }

  /** Has every server that runs a stage keep the query's mailboxes from expiring. */
  public static void keepMailboxes(DispatchablePlanContext context) {
    Stages stages = new Stages(context);
    for (MailboxSendNode send : Stages.sends(context)) {
      stages.setInput(send, KeepAliveMark.above(inputOf(send)));
    }
  }

  /** Rewrites a node whose reader needs no order. */
  PlanNode rewrite(PlanNode planned) {
    PlanNode node = unfused(planned);
    if (node instanceof MailboxReceiveNode receive) {
      MailboxSendNode send = receive.getSender();
      if (visitedStages.add(send.getStageId())) {
        Supplier<PlanNode> sent = () -> rewrite(inputOf(send));
        stages.setInput(
            send, Outputs.to(send, send.isMultiSend() ? groups.belowSpool(sent) : sent.get()));
      }
      return node;
    }
    if (node instanceof JoinNode join) {
      Optional<MergeableJoin> plan = choice.planInAnyOrder(join);
      if (plan.isPresent()) {
        return mergeJoin(plan.get(), plan.get().natural(), true);
      }
      decisions.leftToPinot(join);
      choice.refusalOf(join).ifPresent(joins::onRefused);
      if (exact && PinotFaults.padsOnEveryWorker(join)) {
        stages.gatherOnOneWorker(
            join.getInputs().stream().map(MailboxReceiveNode.class::cast).toList());
      }
      return rewriteInputs(joins.asksToMerge(join) ? joins.hintOf(join).decline(join) : join);
    }
    if (node instanceof SortNode sort && inputOf(sort) instanceof MailboxReceiveNode receive) {
      return finalSort(sort, receive);
    }
    if (node instanceof AggregateNode || node instanceof WindowNode || node instanceof SetOpNode) {
      return ordered(node, List.of())
          .map(it -> it.build().apply(Need.RANGES))
          .orElseGet(() -> leftToPinot(node));
    }
    if (exact && PinotFaults.dropsSubquery(node)) {
      throw SortedError.SORTED_UNSUPPORTED_SQL.exception(
          "Pinot's plan for a correlated subquery in stage %d ignores the subquery. Write it as a join"
              .formatted(node.getStageId()));
    }
    return rewriteInputs(node);
  }

  private PlanNode leftToPinot(PlanNode node) {
    Optional<String> fault =
        node instanceof WindowNode window ? windows.faultIn(window) : Optional.empty();
    if (fault.isPresent()) {
      throw SortedError.SORTED_INCOMPLETE_RESULT.exception(
          fault.get()
              + ". The plugin cannot run this window in its place. Cast the argument to DOUBLE, or give that function a window of its own");
    }
    decisions.leftToPinot(node);
    return rewriteInputs(node);
  }

  /**
   * For a part of the rewrite that cannot give an order. The reason is reported if no other way is
   * found.
   */
  <T> Optional<T> declined(PlanNode node, String reason) {
    decisions.note(node, reason);
    return Optional.empty();
  }

  void onMerged(PlanNode node) {
    decisions.merged(node);
  }

  private PlanNode rewriteInputs(PlanNode node) {
    List<PlanNode> inputs = node.getInputs().stream().map(this::rewrite).toList();
    return groups
        .inColumns(node, inputs)
        .orElseGet(
            () ->
                Stages.withInputs(
                    node, inputs.stream().map(input -> Outputs.to(node, input)).toList()));
  }

  /** Pinot's final sort, over an exchange, over a copy of that sort if the limit is small. */
  private PlanNode finalSort(SortNode sort, MailboxReceiveNode receive) {
    MailboxSendNode send = receive.getSender();
    List<SortKey> order = Collations.toKeys(sort.getCollations(), sort.getDataSchema());
    if (send.isMultiSend() || order.size() < sort.getCollations().size() || sort.getFetch() == 0) {
      return rewriteInputs(sort);
    }
    PlanNode sent = unfused(inputOf(send));
    boolean copied = sent instanceof SortNode && !(inputOf(sent) instanceof MailboxReceiveNode);
    PlanNode rows = copied ? inputOf(sent) : sent;
    RowRange range =
        RowRange.of(
            Math.max(sort.getOffset(), 0), sort.getFetch() < 0 ? Long.MAX_VALUE : sort.getFetch());
    Optional<Ordered> source = ordered(rows, order);
    String objection =
        source.isEmpty() || order.isEmpty() || !tables.isSortedColumn(rows, order.get(0).column())
            ? "its first key is not stored in order"
            : hasFewRows(rows, FEW_ROWS)
                ? TOO_FEW_ROWS
                : copied && range.end() <= SMALL_LIMIT && LeafSort.isSelection(rows)
                    ? "under so small a limit, only the servers merge"
                    : null;
    boolean merges =
        !order.isEmpty()
            && (orderByMode == MergeMode.ON
                || (orderByMode == MergeMode.AUTO && objection == null));
    Optional<Ordered> unordered = source.isPresent() ? Optional.empty() : ordered(rows, List.of());
    PlanNode input;
    if (source.filter(it -> merges || it.streamsAnyway()).isPresent()) {
      input = source.orElseThrow().build().apply(Need.sorted(range.fromFirstRow()));
    } else if (unordered
        // With no small limit, Pinot's sort would hold all of a join's rows.
        .filter(
            it ->
                it.origin() == Origin.MERGE_JOIN
                    ? exact && !copied && !order.isEmpty()
                    : it.streamsAnyway())
        .isPresent()) {
      input =
          OrderMark.topAbove(
              unordered.orElseThrow().build().apply(Need.RANGES), order, range.fromFirstRow());
    } else if (merges && !stages.isLeaf(send)) {
      input =
          copied ? rewrite(sent) : OrderMark.topAbove(rewrite(rows), order, range.fromFirstRow());
    } else {
      if (!order.isEmpty() && orderByMode != MergeMode.OFF && objection != null) {
        decisions.note(sort, objection);
      }
      return leftToPinot(sort);
    }
    if (!order.isEmpty()) {
      onMerged(sort);
    }
    return new OrderByMark(range, stages.isLeaf(send) && !stages.receives(rows))
        .above(pacedExchange(receive, input, order, Need.sorted(range.fromFirstRow())));
  }

  /** With no order wanted, it asks whether the node streams its rows. */
  Optional<Ordered> ordered(PlanNode planned, List<SortKey> order) {
    QueryThreadContext.checkTermination(() -> "Planning which operators merge");
    PlanNode node = unfused(planned);
    Map<Question, Optional<Ordered>> known = answers.computeIfAbsent(node, it -> new HashMap<>());
    Question question = new Question(order, groups.isBelowMergeJoin());
    if (!known.containsKey(question)) {
      known.put(question, findOrdered(node, order));
    }
    return Objects.requireNonNull(known.get(question));
  }

  private Optional<Ordered> findOrdered(PlanNode node, List<SortKey> order) {
    if (LeafSort.isSelection(node)) {
      return Optional.of(
          new Ordered(
              Origin.SCAN_OR_SORT,
              need ->
                  LeafSort.apply(
                      rewrite(node), order, limitsScans ? need : Need.all(need.ranged()), tables)));
    }
    if (node instanceof JoinNode join) {
      return choice
          .planOf(join)
          .flatMap(
              plan ->
                  plan.yielding(order)
                      .filter(reading -> choice.allows(plan, reading))
                      .map(
                          reading ->
                              new Ordered(
                                  Origin.MERGE_JOIN,
                                  need ->
                                      mergeJoin(
                                          plan,
                                          reading,
                                          order.isEmpty()
                                              || (need.ranged()
                                                  && !reading.outputOrder().isEmpty())))));
    }
    if (node instanceof AggregateNode aggregate) {
      return groups.ordered(aggregate, order);
    }
    if (node instanceof WindowNode window) {
      return windows.ordered(window, order);
    }
    if (node instanceof SetOpNode set) {
      return sets.ordered(set, order);
    }
    if (node instanceof SortNode sort) {
      List<SortKey> kept = Collations.toKeys(sort.getCollations(), sort.getDataSchema());
      return KeyOrder.satisfies(kept, order)
          ? Optional.of(new Ordered(Origin.SCAN_OR_SORT, need -> rewrite(sort)))
          : Optional.empty();
    }
    List<SortKey> below = Orders.below(node, order);
    if (!Outputs.isStep(node) || below.size() < order.size()) {
      return Optional.empty();
    }
    return ordered(inputOf(node), below)
        .map(
            input ->
                new Ordered(
                    input.origin(),
                    need ->
                        node.withInputs(
                            List.of(
                                input
                                    .build()
                                    .apply(
                                        new Need(
                                            node instanceof ProjectNode
                                                ? need.rows()
                                                : RowRange.ALL,
                                            need.ranged()
                                                && Orders.haveSameBounds(below, order)))))));
  }

  /**
   * Whether {@code AUTO} should leave a node's rows to an operator of Pinot's that takes at most
   * {@code cap}.
   */
  boolean hasFewRows(PlanNode rows, int cap) {
    return tables.mostRows(rows) <= Math.min(FEW_ROWS, cap) && !groups.isBelowMergeJoin();
  }

  /** Whether a node's rows can be had in order of a key with little or no sorting. */
  boolean comesInOrder(PlanNode rows, SortKey key) {
    return ordered(rows, List.of(key))
        .filter(
            it ->
                it.streamsAnyway()
                    || (it.origin() == Origin.SCAN_OR_SORT
                        && scansMerge
                        && tables.isSortedOrCutBy(rows, key.column())))
        .isPresent();
  }

  /**
   * Rewrites a node to give a range of its rows in an order, by a sort if there is no other way.
   */
  PlanNode inOrder(PlanNode rows, List<SortKey> order, Need need) {
    if (order.isEmpty()) {
      return rewrite(rows);
    }
    return ordered(rows, order)
        .map(it -> it.build().apply(need))
        .orElseGet(() -> OrderMark.topAbove(rewrite(rows), order, need.rows()));
  }

  private PlanNode mergeJoin(MergeableJoin plan, Reading reading, boolean ranged) {
    joins.onMerged();
    onMerged(plan.join);
    if (plan.needsOneWorker) {
      stages.gatherOnOneWorker(List.of(plan.left.receive(), plan.right.receive()));
    }
    return plan.toNode(reading, read.of(plan.join), ranged, this::joinInput);
  }

  private PlanNode joinInput(
      JoinSide side, int[] kept, List<SortKey> order, boolean ranged, boolean awaitsKeys) {
    PlanNode rows = side.columns().toNode(kept);
    PlanNode sorted =
        groups.belowMergeJoin(
            () -> inOrder(rows, order, Need.all(ranged && !side.send().isMultiSend())));
    // A spool's other readers want other orders, so its rows are sorted after they arrive.
    return side.send().isMultiSend()
        ? sorted
        : pacedExchange(
            side.receive(),
            sorted,
            PacedSendMark.under(
                side.send(),
                column -> Arrays.binarySearch(kept, column),
                order,
                RowRange.ALL,
                awaitsKeys),
            ranged);
  }

  OrderedReceiveNode pacedExchange(
      MailboxReceiveNode receive, PlanNode input, List<SortKey> order, Need need) {
    return pacedExchange(
        receive,
        input,
        PacedSendMark.under(receive.getSender(), column -> column, order, need.rows(), false),
        need.ranged());
  }

  private OrderedReceiveNode pacedExchange(
      MailboxReceiveNode receive, PlanNode input, PacedSendMark mark, boolean ranged) {
    paced = true;
    stages.setInput(receive.getSender(), mark.above(input).inRanges(ranged));
    return new OrderedReceiveNode(receive, mark, ranged);
  }

  private PlanNode unfused(PlanNode node) {
    return node instanceof EnrichedJoinNode fused
            && (joins.asksToMerge(fused) || choice.planOf(EnrichedJoins.joinOf(fused)).isPresent())
        ? takenApart.computeIfAbsent(fused, it -> EnrichedJoins.takeApart(fused))
        : node;
  }

  private static PlanNode inputOf(PlanNode node) {
    return node.getInputs().get(0);
  }
}
