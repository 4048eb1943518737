package io.pinotsorted.planner.step;

import io.pinotsorted.core.group.Aggregate;
import io.pinotsorted.core.group.ColumnSource;
import io.pinotsorted.core.group.Grouping;
import io.pinotsorted.core.group.PartialGroups;
import io.pinotsorted.core.group.WholeGroups;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.range.RangeSort;
import io.pinotsorted.core.sort.Demand;
import io.pinotsorted.core.sort.SortStream;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.core.window.WindowSpec;
import io.pinotsorted.core.window.Windows;
import io.pinotsorted.planner.config.PlanSettings;
import io.pinotsorted.planner.tree.Expr;
import io.pinotsorted.planner.tree.Expressions;
import java.util.List;
import java.util.Map;
import org.apache.pinot.common.utils.DataSchema;

/** The streams of the steps that read one input, and need nothing of the engine. */
public final class Streams {
  private final List<Expr.Call> calls;
  private final DataSchema input;
  private final Map<String, String> options;
  private final Workspace workspace;

  /** {@code calls} are the step's functions, and {@code options} the query's. */
  public Streams(
      List<Expr.Call> calls, DataSchema input, Map<String, String> options, Workspace workspace) {
    this.calls = calls;
    this.input = input;
    this.options = options;
    this.workspace = workspace;
  }

  /** The order in which the plan says that a step's rows come. */
  public static KeyOrder inputOrderOf(Step step) {
    if (step instanceof Step.Groups groups) {
      return groups.inputOrder();
    }
    if (step instanceof Step.Sort sort) {
      return sort.order().sorted().first(sort.presorted());
    }
    return step instanceof Step.Window window ? new KeyOrder(window.inputOrder()) : KeyOrder.NONE;
  }

  /** A final aggregate's results have the types that its functions give, and not yet the plan's. */
  public OrderedStream of(Step step, OrderedStream rows) {
    if (step instanceof Step.Groups groups) {
      return of(groups, rows);
    }
    if (step instanceof Step.Window window) {
      return of(window, rows);
    }
    if (step instanceof Step.Sort sort) {
      return sort.presorted() > 0
          ? RangeSort.ensure(rows, sort.order(), workspace)
          : new SortStream(
              rows,
              sort.order(),
              Demand.firstRows(sort.range().end(), workspace.settings().blockSize()),
              workspace);
    }
    return rows;
  }

  private OrderedStream of(Step.Groups step, OrderedStream rows) {
    List<Aggregate> aggregates = calls.stream().map(Expressions::toAggregate).toList();
    if (step.half() == Step.Groups.Half.FINAL) {
      return step.order().isNone()
          ? WholeGroups.unordered(rows, step.keys(), aggregates, workspace)
          : WholeGroups.of(rows, step.order(), aggregates, true, workspace);
    }
    ColumnSource source = new ColumnSource(input, step.keyColumns(), step.filters());
    // Pinot's cap on groups is where a table is emptied.
    Grouping grouping =
        new Grouping(
            new KeyOrder(step.keys(), step.order().isRanged()),
            aggregates,
            PlanSettings.groupsLimit(options));
    return step.order().isNone()
        ? PartialGroups.unordered(rows, source, grouping, workspace)
        : PartialGroups.of(
            rows, source, grouping, Demand.allRows(workspace.settings().blockSize()), workspace);
  }

  private OrderedStream of(Step.Window step, OrderedStream rows) {
    WindowSpec spec = step.spec(calls, input);
    boolean ranged = step.order().isRanged();
    if (!step.addsResults()) {
      return Windows.upToRank(rows, spec, step.lastRank(), ranged, workspace);
    }
    return step.lastRank() == 1
        ? Windows.firstRank(rows, spec, ranged, workspace)
        : Windows.over(rows, spec, ranged, workspace);
  }
}
