package io.pinotsorted.planner.join;

import io.pinotsorted.join.spec.JoinType;
import io.pinotsorted.join.spec.MergeOn;
import io.pinotsorted.join.spec.Side;
import io.pinotsorted.planner.config.PlanError;
import io.pinotsorted.planner.statistics.Estimates;
import io.pinotsorted.planner.tree.Expr;
import io.pinotsorted.planner.tree.Expressions;
import io.pinotsorted.planner.tree.Node;
import io.pinotsorted.planner.tree.Operator;
import io.pinotsorted.planner.tree.Orders;
import io.pinotsorted.planner.tree.Selections;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.commons.collections4.ListUtils;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/**
 * What a join's condition and exchanges allow. Working that out changes nothing in Pinot's plan.
 *
 * @param keys over the columns of the sides, which may have gained some
 * @param conditions all terms besides the keys, over the columns that Pinot planned
 * @param placement where both sides meet if neither is broadcast for a lookup
 */
public record JoinShape(
    JoinType type,
    JoinSide left,
    JoinSide right,
    List<JoinOrders.KeyPair> keys,
    List<Expr> conditions,
    TimeCondition time,
    Placement placement) {

  /** Unless the query is {@code pinned}, rows may be sent in other ways than Pinot planned. */
  public static JoinShape of(Node node, boolean pinned, Estimates estimates) throws Refusal {
    Operator.Join join = (Operator.Join) node.operator();
    JoinType type = join.type();
    if (type == null) {
      throw new Refusal(
          PlanError.SORTED_JOIN_UNSUPPORTED_PLAN, "A join of this type cannot be merged");
    }
    Node rightInput = node.inputs().get(1);
    // A scan that leaves the join's stage gets an exchange of its own.
    Node leftInput =
        Selections.isFilterJoin(node) ? node.input().then(rightInput.operator()) : node.input();
    JoinSide left = JoinSide.of(leftInput);
    JoinSide right = JoinSide.of(rightInput);
    List<JoinOrders.KeyPair> keys = new ArrayList<>();
    for (int i = 0; i < join.leftKeys().size(); i++) {
      keys.add(keyPair(leftInput, join.leftKeys().get(i), rightInput, join.rightKeys().get(i)));
    }
    List<Expr> terms = Expressions.conjuncts(join.conditions());
    TimeCondition time =
        join.match() != null
            ? TimeCondition.asof(join.match(), left, right)
            : TimeCondition.of(terms, left, right, estimates);
    List<Expr> conditions = new ArrayList<>(terms);
    Equalities equalities = new Equalities(left, right);
    for (Expr term : rightInput.operator() instanceof Operator.Exchange ? terms : List.<Expr>of()) {
      Optional<JoinOrders.KeyPair> key = equalities.of(term, !time.isOnTime());
      key.ifPresent(keys::add);
      key.ifPresent(it -> conditions.remove(term));
      Equalities.impliedBy(term)
          .forEach(implied -> equalities.of(implied, !time.isOnTime()).ifPresent(keys::add));
    }
    if (keys.isEmpty() && terms.stream().anyMatch(Expressions::isNeverTrue)) {
      // The planner has folded an empty window away. Two keys that differ say the same.
      keys.add(
          new JoinOrders.KeyPair(
              constant(left, 0), DataType.INT, constant(right, 1), DataType.INT));
    }
    Placement placement;
    if (!(rightInput.operator() instanceof Operator.Exchange route)) {
      Operator.Exchange planned = (Operator.Exchange) leftInput.operator();
      placement = new Placement(planned, planned, false, false);
    } else if (Selections.isFilterJoin(node)
        || (join.leftKeys().isEmpty()
            && !keys.isEmpty()
            && !pinned
            && left.exchange() != null
            && right.exchange() != null)) {
      placement =
          Placement.byHash(
              route,
              keys.stream().map(JoinOrders.KeyPair::left).toList(),
              keys.stream().map(JoinOrders.KeyPair::right).toList());
    } else {
      placement = Placement.asPlanned(type, leftInput, rightInput);
    }
    TimeCondition rest =
        new TimeCondition(
            time.interval(), time.asofMatch(), ListUtils.retainAll(time.residual(), conditions));
    return new JoinShape(
        type, left, right, keys.stream().distinct().toList(), conditions, rest, placement);
  }

  public JoinSide side(Side side) {
    return side == Side.LEFT ? left : right;
  }

  /** A side's columns of the keys. */
  public List<Integer> keyColumns(Side side) {
    return keys.stream().map(pair -> side == Side.LEFT ? pair.left() : pair.right()).toList();
  }

  /** The orders in which it can be merged. {@code hinted} is the user's choice, if any. */
  public JoinOrders orders(@Nullable MergeOn hinted, Estimates estimates) throws Refusal {
    if (keys.isEmpty() && !time.isOnTime()) {
      throw new Refusal(
          PlanError.SORTED_JOIN_NO_KEY,
          "The join has no equality between its sides, and does not bound a numeric or TIMESTAMP"
              + " column of one side above and below by one of the other. Add such a condition");
    }
    return new JoinOrders(
        type,
        keys,
        time.interval(),
        time.asofMatch(),
        hinted,
        StoredColumns.of(left, right, estimates));
  }

  public static Refusal insideAScan() {
    return new Refusal(
        PlanError.SORTED_JOIN_UNSUPPORTED_PLAN, "Pinot has planned the join inside a table scan");
  }

  private static JoinOrders.KeyPair keyPair(Node left, int leftColumn, Node right, int rightColumn)
      throws Refusal {
    ColumnDataType leftType = left.schema().getColumnDataType(leftColumn);
    ColumnDataType rightType = right.schema().getColumnDataType(rightColumn);
    Optional<DataType> common = Orders.comparableType(leftType);
    if (common.isEmpty() || !common.equals(Orders.comparableType(rightType))) {
      throw new Refusal(
          PlanError.SORTED_JOIN_NO_KEY,
          "Keys of types %s and %s have no common order. Cast them to one single-value type"
              .formatted(leftType, rightType));
    }
    return new JoinOrders.KeyPair(leftColumn, common.get(), rightColumn, common.get());
  }

  private static int constant(JoinSide side, int value) {
    return side.columns().require(new Expr.Literal(ColumnDataType.INT, value));
  }
}
