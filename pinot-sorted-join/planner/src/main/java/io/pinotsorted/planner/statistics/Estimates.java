package io.pinotsorted.planner.statistics;

import io.pinotsorted.core.group.ColumnSource;
import io.pinotsorted.core.order.Monotone;
import io.pinotsorted.join.set.SetOperation;
import io.pinotsorted.join.spec.JoinType;
import io.pinotsorted.planner.config.JoinOptions;
import io.pinotsorted.planner.tree.Expr;
import io.pinotsorted.planner.tree.Expressions;
import io.pinotsorted.planner.tree.Node;
import io.pinotsorted.planner.tree.Operator;
import io.pinotsorted.planner.tree.Schemas;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.commons.collections4.ListUtils;
import org.apache.commons.lang3.math.IEEE754rUtils;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.pinot.common.request.context.ExpressionContext;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.common.utils.request.RequestUtils;

/** Works out each node's {@link Estimate} once. The nodes are all Pinot's. */
public final class Estimates {
  private static final int ELEMENTS_IN_AN_ARRAY = 4;

  private final Map<Node, Estimate> known = new HashMap<>();

  public Estimate of(Node node) {
    Estimate estimate = known.get(node);
    if (estimate == null) {
      List<Estimate> inputs = new ArrayList<>();
      for (Node input : node.inputs()) {
        inputs.add(of(input));
      }
      estimate = padded(of(node, inputs), node.width());
      known.put(node, estimate);
    }
    return estimate;
  }

  /** How many pairs of rows have equal keys. */
  public static double pairs(
      Estimate left, List<Integer> leftKeys, Estimate right, List<Integer> rightKeys) {
    double widest = 1;
    double all = 1;
    for (int key = 0; key < leftKeys.size(); key++) {
      double domain =
          Math.max(
              left.column(leftKeys.get(key)).distinct(),
              right.column(rightKeys.get(key)).distinct());
      widest = Math.max(widest, domain);
      all *= domain;
    }
    // Keys of several columns are seldom independent, and one side mostly has each once.
    return left.rows()
        * right.rows()
        / Math.max(widest, Math.min(all, Math.min(left.rows(), right.rows())));
  }

  /** The share of one side's rows whose value in a column is also in a column of the other side. */
  public static double matching(Estimate rows, int column, Estimate other, int otherColumn) {
    double domain = Math.max(rows.column(column).distinct(), other.column(otherColumn).distinct());
    return Math.min(1, other.groups(List.of(otherColumn)) / domain);
  }

  private static Estimate of(Node node, List<Estimate> inputs) {
    Operator operator = node.operator();
    if (operator instanceof Operator.Scan scan) {
      return new Estimate(
          scan.table().rows(), scan.columns().stream().map(scan.table()::column).toList());
    }
    if (operator instanceof Operator.Values values) {
      return new Estimate(values.rows(), List.of());
    }
    Estimate input = inputs.get(0);
    if (operator instanceof Operator.Filter filter) {
      return Selectivity.filter(input, List.of(filter.condition()), node.input().schema());
    }
    if (operator instanceof Operator.Project project) {
      return new Estimate(
          input.rows(), project.columns().stream().map(it -> of(it, input)).toList());
    }
    if (operator instanceof Operator.Join join) {
      return of(node, join, input, inputs.get(1));
    }
    if (operator instanceof Operator.GroupBy groups) {
      List<Integer> keys = groups.keys();
      return new Estimate(input.groups(keys), keys.stream().map(input::column).toList());
    }
    if (operator instanceof Operator.SetOp set) {
      double all = inputs.stream().mapToDouble(Estimate::rows).sum();
      return set.kind() == SetOperation.Kind.UNION ? input.withRows(all) : input;
    }
    if (operator instanceof Operator.Sort sort) {
      return input.withRows(
          Math.min(input.rows(), (double) sort.range().end() - sort.range().start()));
    }
    return operator instanceof Operator.Unnest
        ? input.withRows(input.rows() * ELEMENTS_IN_AN_ARRAY)
        : input;
  }

  private static Estimate of(Node node, Operator.Join join, Estimate left, Estimate right) {
    Estimate pairs =
        Selectivity.filter(
            new Estimate(
                pairs(left, join.leftKeys(), right, join.rightKeys()),
                ListUtils.union(left.columnsToRepeat(), right.columnsToRepeat())),
            join.conditions(),
            Schemas.pair(node.inputs()));
    if (join.type() == JoinType.SEMI && !join.leftKeys().isEmpty()) {
      return left.withRows(
          left.rows() * matching(left, join.leftKeys().get(0), right, join.rightKeys().get(0)));
    }
    if (join.type() == null || join.type() == JoinType.SEMI || join.match() != null) {
      return pairs.withRows(left.rows());
    }
    return pairs.withRows(
        NumberUtils.max(
            pairs.rows(),
            join.type().padsLeftRows() ? left.rows() : 0,
            join.type().padsRightRows() ? right.rows() : 0));
  }

  /** A function of one column has no more values than it. One that never falls keeps its order. */
  private static ColumnStatistics of(Expr expression, Estimate input) {
    if (!(expression instanceof Expr.Call call)) {
      return expression instanceof Expr.Column column
          ? input.column(column.index())
          : ColumnStatistics.UNKNOWN.withDistinct(1);
    }
    List<Integer> sources = Expressions.columnsIn(List.of(call)).stream().boxed().toList();
    ColumnStatistics values =
        ColumnStatistics.UNKNOWN.withDistinct(
            call.type() == ColumnDataType.BOOLEAN ? 2 : input.groups(sources));
    ExpressionContext function = Expressions.toContext(call, ColumnSource::argument);
    if (sources.size() != 1 || Monotone.of(function).isEmpty()) {
      return values;
    }
    ColumnStatistics source = input.column(sources.get(0));
    return values
        .withDistinct(
            IEEE754rUtils.min(
                values.distinct(), 1 + (source.max() - source.min()) / bucketOf(call)))
        .laidOut(source.sorted(), source.spread());
  }

  /** How wide a range of its column one value of a time bucket stands for; or NaN. */
  private static double bucketOf(Expr.Call call) {
    Expr first = call.operands().get(0);
    if (call.name().equals(Expressions.CAST) && first instanceof Expr.Call inner) {
      return bucketOf(inner);
    }
    return RequestUtils.canonicalizeFunctionName(call.name()).equals("datetrunc")
            && first instanceof Expr.Literal unit
        ? Objects.requireNonNullElse(
            JoinOptions.millisIn(String.valueOf(unit.value())), JoinOptions.millisIn("WEEK"))
        : Double.NaN;
  }

  /** Columns that nothing is known of have a value for each row. */
  private static Estimate padded(Estimate estimate, int width) {
    List<ColumnStatistics> columns = estimate.columns();
    return columns.size() == width
        ? estimate
        : new Estimate(
            estimate.rows(),
            IntStream.range(0, width)
                .mapToObj(
                    it ->
                        it < columns.size()
                            ? columns.get(it)
                            : ColumnStatistics.UNKNOWN.withDistinct(estimate.rows()))
                .toList());
  }
}
