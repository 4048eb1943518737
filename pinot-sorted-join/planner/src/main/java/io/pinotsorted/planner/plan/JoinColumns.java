package io.pinotsorted.planner.plan;

import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.RowRange;
import io.pinotsorted.join.spec.JoinType;
import io.pinotsorted.join.spec.Side;
import io.pinotsorted.planner.join.JoinShape;
import io.pinotsorted.planner.join.JoinSide;
import io.pinotsorted.planner.join.Placement;
import io.pinotsorted.planner.step.Step;
import io.pinotsorted.planner.tree.Expr;
import io.pinotsorted.planner.tree.Expressions;
import io.pinotsorted.planner.tree.Node;
import io.pinotsorted.planner.tree.Operator;
import io.pinotsorted.planner.tree.Projection;
import io.pinotsorted.planner.tree.Schemas;
import java.util.Arrays;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.apache.pinot.common.utils.DataSchema;

/**
 * The columns that a join's sides send: those that are read above it, or that it needs itself. The
 * join's output has the columns that Pinot planned, and those that were not sent come out null.
 */
final class JoinColumns {
  private final Node join;
  private final JoinShape shape;
  private final List<Expr> residual;
  private final Map<Side, int[]> kept = new EnumMap<>(Side.class);
  private final Map<Side, Node> rows = new EnumMap<>(Side.class);

  /** {@code needed} gives the columns of a side that the join reads, besides its keys. */
  JoinColumns(
      Node join,
      JoinShape shape,
      List<Expr> residual,
      Function<Side, List<SortKey>> needed,
      PlanContext context) {
    this.join = join;
    this.shape = shape;
    this.residual = residual;
    BitSet read = Expressions.columnsIn(residual);
    read.or(context.readers().of(join).columns());
    for (Side side : Side.values()) {
      JoinSide own = shape.side(side);
      int offset = side == Side.LEFT ? 0 : shape.left().width();
      BitSet used = read.get(offset, offset + own.width());
      shape.keyColumns(side).forEach(used::set);
      needed.apply(side).forEach(key -> used.set(key.column()));
      // A spool sends all, for its other readers. A row needs some column.
      used.set(0, own.exchange() == null ? own.columns().size() : used.isEmpty() ? 1 : 0);
      kept.put(side, used.stream().toArray());
      rows.put(side, own.columns().toNode(used.stream().toArray()));
    }
  }

  /** A side's rows, before any exchange. */
  Node rows(Side side) {
    return Objects.requireNonNull(rows.get(side));
  }

  /** Where a side's columns are, once it has only those that it sends. Negative for any other. */
  IntUnaryOperator moved(Side side) {
    int[] own = Objects.requireNonNull(kept.get(side));
    return column -> Arrays.binarySearch(own, column);
  }

  /** A side as the join reads it. */
  Node input(Side side, Placement placement, Plan plan, RowRange range, int filterColumn) {
    Node exchange = shape.side(side).exchange();
    if (exchange != null) {
      return Exchanges.paced(
          exchange, placement.route(side).onColumns(moved(side)), plan, range, filterColumn);
    }
    return placement.oneWorker() ? onOneWorker(plan.node()) : plan.node();
  }

  /** The plugin's join of two such inputs, with Pinot's columns. */
  Node join(Step step, List<Node> inputs) {
    DataSchema schema =
        shape.type() == JoinType.SEMI ? inputs.get(0).schema() : Schemas.pair(inputs);
    Node joined =
        join.replacedBy(
            new Operator.Own(
                step, residual.stream().map(term -> term.substitute(this::joined)).toList()),
            schema,
            inputs);
    return Projection.of(
        joined, IntStream.range(0, join.width()).mapToObj(this::joined).toList(), join.schema());
  }

  /** The same rows, in a stage that has one worker. */
  static Node onOneWorker(Node node) {
    return node.operator() instanceof Operator.Exchange exchange
        ? node.replacedBy(exchange.onOneWorker(), node.schema(), node.inputs())
        : node.withInputs(node.inputs().stream().map(JoinColumns::onOneWorker).toList());
  }

  private Expr joined(int column) {
    boolean isLeft = column < shape.left().width();
    int place =
        isLeft
            ? moved(Side.LEFT).applyAsInt(column)
            : moved(Side.RIGHT).applyAsInt(column - shape.left().width());
    return place < 0
        ? new Expr.Literal(join.schema().getColumnDataType(column), null)
        : new Expr.Column(isLeft ? place : rows(Side.LEFT).width() + place);
  }
}
