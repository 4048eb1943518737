package io.pinotsorted.planner.plan;

import io.pinotsorted.core.config.Costs;
import io.pinotsorted.core.config.MergeMode;
import io.pinotsorted.planner.config.PlanSettings;
import io.pinotsorted.planner.statistics.Estimate;
import io.pinotsorted.planner.tree.Node;
import io.pinotsorted.planner.tree.Operator;
import io.pinotsorted.planner.tree.Selections;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Chooses how each operator of a plan runs. It is a pure, memoised function:
 *
 * <pre>
 *   plan(node, need) ─► the cheapest of ┬ the plugin's ways to run the node
 *                                       ├ Pinot's way
 *                                       └ a sort above the node, if an order is needed
 * </pre>
 *
 * <p>A {@link Way} only says what it needs of its inputs, and this class plans those. Pinot's order
 * of joins is kept.
 */
public final class Planner {
  static final String COSTS_LESS = "estimated to cost less there";

  private final PlanContext context;
  private final JoinWays joins;
  private final Runnable checkpoint;
  private final Map<Way.Request, Plan> plans = new HashMap<>();

  private Planner(PlanContext context, JoinWays joins, Runnable checkpoint) {
    this.context = context;
    this.joins = joins;
    this.checkpoint = checkpoint;
  }

  /**
   * Throws if the query asks for what it cannot have, or if Pinot's answer would be wrong.
   *
   * @param checkpoint throws once the query's time is up
   */
  public static Plan plan(Node planned, PlanSettings settings, Runnable checkpoint) {
    Node root = settings.exact() ? ExactAggregates.in(planned, settings.options()) : planned;
    JoinRequests requests = new JoinRequests(root, settings);
    if (settings.exact()) {
      PinotFaults.refuseLostSubqueries(root);
      MisleadingHints.check(root, requests, settings.options());
    }
    PlanContext context = PlanContext.of(root, settings, requests);
    JoinWays joins = new JoinWays(context, requests);
    Requirement result = settings.streams() ? Requirement.STREAMED : Requirement.ROWS;
    Plan plan = new Planner(context, joins, checkpoint).plan(new Way.Request(root, result));
    requests.checkHonoured(plan.node(), joins.refusalOfHint());
    return plan;
  }

  // This and the next recurse through the whole plan, so they use plain loops and few frames.
  private Plan plan(Way.Request request) {
    Plan best = plans.get(request);
    if (best != null) {
      return best;
    }
    checkpoint.run();
    Offer offer = offer(request.node(), request.required());
    Supplier<List<Way>> own = offer.own();
    if (own != null
        && offer.pinots() != null
        && offer.mode() != MergeMode.ON
        && request.required().equals(Requirement.ROWS)) {
      // Any other way sets up an exchange, so a small query is spared the search.
      Plan pinots =
          cheaper(null, request, offer.pinots(), decision(request, offer, false, COSTS_LESS));
      if (pinots != null && pinots.cost() < Costs.EXCHANGE) {
        plans.put(request, pinots);
        return pinots;
      }
    }
    for (Way way : own == null ? List.<Way>of() : own.get()) {
      best = cheaper(best, request, way, decision(request, offer, true, way.how()));
    }
    if (offer.pinots() != null && (best == null || offer.mode() != MergeMode.ON)) {
      String reason = best == null ? offer.obstacle().get() : COSTS_LESS;
      best =
          cheaper(
              best,
              request,
              offer.pinots(),
              reason.isEmpty() ? null : decision(request, offer, false, reason));
    }
    boolean onlyOwn = best != null && offer.mode() == MergeMode.ON;
    for (Way sort : SortWays.above(request.node(), request.required(), context)) {
      if (!onlyOwn || plan(sort.inputs().get(0)).node().givesBatches()) {
        best = cheaper(best, request, sort, null);
      }
    }
    plans.put(request, Objects.requireNonNull(best));
    return best;
  }

  private @Nullable Plan cheaper(
      @Nullable Plan best, Way.Request request, Way way, Plan.@Nullable Decision decision) {
    double cost = way.cost();
    boolean partitioned = true;
    List<Plan> inputs = new ArrayList<>();
    for (Way.Request asked : way.inputs()) {
      if (best != null && cost >= best.cost()) {
        return best;
      }
      Plan input = plan(asked);
      inputs.add(input);
      cost += input.cost();
      partitioned &= input.partitioned();
    }
    Node node = way.build().apply(inputs);
    if (node == null) {
      return best;
    }
    Estimate rows = context.estimate(request.node());
    cost += conversion(request, way, node, rows);
    return best != null && cost >= best.cost()
        ? best
        : new Plan(
            node,
            request.required().keyOrder(),
            request.required().readsToEnd(),
            way.partitioning() == Way.Partitioning.KEPT
                ? partitioned
                : way.partitioning() == Way.Partitioning.RESTORED,
            rows.rows(),
            cost,
            decision,
            inputs);
  }

  private Offer offer(Node node, Requirement required) {
    Operator operator = node.operator();
    if (required.form() == Requirement.Form.FOLDED) {
      return Selections.isFilterJoin(node)
          ? joins.inFilter(node)
          : Offer.unnamed(null, PinotWays.folded(node, 0));
    }
    if (operator instanceof Operator.Join) {
      return joins.offer(node, required);
    }
    if (Selections.isSelection(node)) {
      return ScanWays.offer(node, required, context);
    }
    if (node.isRowByRow()) {
      return Offer.unnamed(null, PinotWays.rowByRow(node, required, context));
    }
    if (operator instanceof Operator.GroupBy) {
      return GroupWays.offer(node, required, context);
    }
    if (operator instanceof Operator.Window) {
      return WindowWays.offer(node, required, context);
    }
    if (operator instanceof Operator.SetOp) {
      return SetWays.offer(node, required, context);
    }
    if (operator instanceof Operator.Sort) {
      return SortWays.offer(node, required, context);
    }
    return operator instanceof Operator.Exchange
        ? Exchanges.offer(node, required, context)
        : Offer.unnamed(List::of, PinotWays.of(node, required, 0));
  }

  /** What it costs to make rows of batches, or the reverse. A row-by-row node's input has paid. */
  private static double conversion(Way.Request request, Way way, Node built, Estimate rows) {
    Requirement required = request.required();
    boolean paid =
        request.node().isRowByRow() && way.inputs().get(0).required().form() == required.form();
    return paid
            || required.form() == Requirement.Form.FOLDED
            || built.givesBatches() == (required.form() == Requirement.Form.BATCHES)
        ? 0
        : rows.values() * required.share() * Costs.PINOT_VALUE;
  }

  private static Plan.@Nullable Decision decision(
      Way.Request request, Offer offer, boolean merged, String reason) {
    return offer.name() == null || offer.mode() == MergeMode.OFF
        ? null
        : new Plan.Decision(offer.name(), request.node(), merged, reason);
  }
}
