package io.pinotsorted.planner.plan;

import io.pinotsorted.core.config.Costs;
import io.pinotsorted.core.config.MergeMode;
import io.pinotsorted.core.error.SortedError;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.RowRange;
import io.pinotsorted.core.window.WindowCall;
import io.pinotsorted.core.window.WindowSpec;
import io.pinotsorted.planner.statistics.Estimate;
import io.pinotsorted.planner.step.Step;
import io.pinotsorted.planner.step.WindowCalls;
import io.pinotsorted.planner.tree.Expr;
import io.pinotsorted.planner.tree.Node;
import io.pinotsorted.planner.tree.Nodes;
import io.pinotsorted.planner.tree.Operator;
import io.pinotsorted.planner.tree.Orders;
import io.pinotsorted.planner.tree.Selections;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.commons.collections4.ListUtils;
import org.apache.pinot.spi.data.FieldSpec.DataType;

/** A window, read a partition at a time or in the order of its {@code ORDER BY}. */
final class WindowWays {
  /** Pinot hashes, sorts and copies each row, in units of {@link Costs#PINOT_ROW}. */
  private static final int PINOTS_WINDOW = 3;

  private final Node node;
  private final Operator.Window window;
  private final Requirement required;
  private final PlanContext context;
  private final Node exchange;

  private WindowWays(Node node, Requirement required, PlanContext context) {
    this.node = node;
    this.window = (Operator.Window) node.operator();
    this.required = required;
    this.context = context;
    this.exchange = node.input();
  }

  static Offer offer(Node node, Requirement required, PlanContext context) {
    return new WindowWays(node, required, context).offer();
  }

  private Offer offer() {
    double rows = context.estimate(exchange).rows();
    Optional<String> fault =
        context.settings().exact() ? PinotFaults.in(window, exchange.schema()) : Optional.empty();
    boolean pastCap =
        rows / (window.partition().isEmpty() ? 1 : context.workers()) > window.maxRows();
    MergeMode mode =
        fault.isPresent() && !context.hasSpool()
            ? MergeMode.ON
            : Offer.onPastCap(context.settings().mode(), pastCap);
    Supplier<List<Way>> own =
        () ->
            mode == MergeMode.OFF || !Nodes.canBePaced(exchange)
                ? List.of()
                : specOf(fault.isPresent()).stream()
                    .flatMap(spec -> spec.accessPaths(required.order()).stream())
                    .flatMap(path -> ways(path).stream())
                    .toList();
    if (fault.isPresent() && required.order().isEmpty() && own.get().isEmpty()) {
      throw SortedError.SORTED_INCOMPLETE_RESULT.exception(
          fault.get()
              + ". The plugin cannot run this window in its place. Cast the argument to DOUBLE, or give that function a window of its own");
    }
    return new Offer(
        "window",
        mode,
        own,
        PinotWays.of(node, required, rows * PINOTS_WINDOW * Costs.PINOT_ROW),
        () -> "it has a function or a key that cannot stream");
  }

  /**
   * Its input may have all of the working order, or only the first key, whose runs are then sorted.
   */
  private List<Way> ways(WindowSpec spec) {
    List<SortKey> order = spec.workingOrder();
    RowRange range = new RowRange(0, spec.rowsNeededFor(required.rows().end()));
    if (order.size() <= 1 || !range.equals(RowRange.ALL)) {
      return List.of(way(spec, order, range));
    }
    Way byFirstKey = way(spec, order.subList(0, 1), range);
    // A scan merges on one key much faster than on several.
    return Selections.isSelection(exchange.input())
        ? List.of(byFirstKey)
        : List.of(way(spec, order, range), byFirstKey);
  }

  private Way way(WindowSpec spec, List<SortKey> order, RowRange range) {
    boolean ranged = !spec.partition().isEmpty() && !spec.interleaved();
    Estimate rows = context.estimate(exchange);
    double runs = rows.groups(order.stream().map(SortKey::column).toList());
    Requirement ofRows =
        Requirement.inOrder(order, ranged)
            .withRows(range)
            .withShare(Math.max(required.share(), 1 / runs));
    // Pinot may plan more workers, of which all but one would get no row and so hold up a merge.
    Operator.Exchange route =
        spec.partition().isEmpty() ? Exchanges.of(exchange).onOneWorker() : Exchanges.of(exchange);
    double sorting = order.size() < spec.workingOrder().size() ? Costs.SORT / 2 : 0;
    double finding =
        spec.interleaved()
            ? Costs.ofLookup(rows.groups(spec.partition().stream().map(SortKey::column).toList()))
            : 0;
    return Way.over(
        exchange.input(),
        ofRows,
        ofRows.share() * rows.rows() * (Costs.MERGE + sorting + finding)
            + Exchanges.cost(route, rows, ofRows, context),
        Way.Partitioning.RESTORED,
        input -> {
          Plan sent = withoutLateRanks(spec, input, ofRows);
          Node received = Exchanges.received(exchange, route, sent, range);
          boolean onlyFirst = spec.calls().size() == 1 && lastRank(spec, 0) == 1;
          return received.then(
              step(
                  spec,
                  window.calls(),
                  sent.order().keys(),
                  required.ranged(),
                  onlyFirst ? 1 : RankBounds.ANY,
                  true),
              node.schema());
        });
  }

  /** A filter on a rank lets each sender drop the rows that are past it among its own. */
  private Plan withoutLateRanks(WindowSpec spec, Plan input, Requirement ofRows) {
    KeyOrder order = input.order();
    for (int call = 0; call < spec.calls().size() && !order.isNone(); call++) {
      long lastRank = lastRank(spec, call);
      if (lastRank != RankBounds.ANY) {
        return input.then(
            input
                .node()
                .then(
                    step(
                        spec.only(call),
                        List.of(window.calls().get(call)),
                        order.keys(),
                        order.isRanged(),
                        lastRank,
                        false)),
            order.isRanged() ? order : new KeyOrder(spec.workingOrder()),
            ofRows);
      }
    }
    return input;
  }

  private long lastRank(WindowSpec spec, int call) {
    return spec.canDropRowsPast(call)
        ? RankBounds.of(
            context.readers().of(node).conditions(), spec.inputWidth() + call, node.schema())
        : RankBounds.ANY;
  }

  private Operator step(
      WindowSpec spec,
      List<Expr.Call> calls,
      List<SortKey> inputOrder,
      boolean ranged,
      long lastRank,
      boolean addsResults) {
    return new Operator.Own(
        new Step.Window(
            spec.withCalls(List.of()),
            window.frame(),
            !window.order().equals(spec.order()),
            inputOrder,
            ranged,
            lastRank,
            addsResults),
        calls);
  }

  private Optional<WindowSpec> specOf(boolean pinotIsWrong) {
    // To Pinot the decimals 1.0 and 1.00 are two partitions, which no order keeps apart.
    if (!Orders.areComparable(ListUtils.union(window.partition(), window.order()))
        || (!pinotIsWrong
            && window.partition().stream()
                .anyMatch(key -> key.storedType() == DataType.BIG_DECIMAL))) {
      return Optional.empty();
    }
    try {
      List<WindowCall> calls = WindowCalls.of(window.calls(), window.frame(), exchange.schema());
      return Optional.of(
          new WindowSpec(
              exchange.width(),
              window.partition(),
              window.order(),
              calls,
              false,
              List.of(),
              window.maxRows()));
    } catch (IllegalArgumentException e) {
      // Pinot's own operator runs it, or says what is wrong with it.
      return Optional.empty();
    }
  }
}
