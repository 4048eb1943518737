package io.pinotsorted.planner.join;

import io.pinotsorted.planner.tree.Expr;
import io.pinotsorted.planner.tree.Expressions;
import io.pinotsorted.planner.tree.Orders;
import io.pinotsorted.planner.tree.Schemas;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.commons.collections4.CollectionUtils;
import org.apache.commons.collections4.ListUtils;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.spi.data.FieldSpec.DataType;

/**
 * Finds the keys that Pinot leaves among a join's other conditions: {@code IS NOT DISTINCT FROM},
 * and an equality that every branch of an {@code OR} has.
 */
final class Equalities {
  private final JoinSide left;
  private final JoinSide right;

  /** The sides gain a column for each key that they lack. */
  Equalities(JoinSide left, JoinSide right) {
    this.left = left;
    this.right = right;
  }

  /** The terms that every branch of an {@code OR} has, and that therefore hold if it does. */
  static List<Expr> impliedBy(Expr term) {
    return term.operandsOf("OR").stream()
        .map(branch -> Expressions.conjuncts(List.of(branch)))
        .reduce(ListUtils::retainAll)
        .orElse(List.of());
  }

  /** The key that says the same as {@code term}, if there is one. */
  Optional<JoinOrders.KeyPair> of(Expr term, boolean mayBeNullSafe) {
    List<Expr> nullSafe = mayBeNullSafe ? nullSafeOperands(term) : List.of();
    List<Expr> operands = nullSafe.isEmpty() ? term.operandsOf("EQUALS") : nullSafe;
    if (operands.size() != 2) {
      return Optional.empty();
    }
    DataSchema pair = Schemas.pair(planned(left), planned(right));
    int first = columnOf(operands.get(0), pair);
    int second = columnOf(operands.get(1), pair);
    Optional<DataType> type = Orders.comparableType(operands.get(0).typeIn(pair));
    // As a condition the decimals 1.0 and 1.00 are equal, and as keys they are not.
    if (Math.min(first, second) < 0
        || (first < left.width()) == (second < left.width())
        || type.filter(it -> it != DataType.BIG_DECIMAL).isEmpty()
        || !type.equals(Orders.comparableType(operands.get(1).typeIn(pair)))) {
      return Optional.empty();
    }
    Expr ofLeft = operands.get(first < second ? 0 : 1).substitute(left.columns()::column);
    Expr ofRight =
        operands
            .get(first < second ? 1 : 0)
            .substitute(column -> right.columns().column(column - left.width()));
    return Optional.of(
        new JoinOrders.KeyPair(
            left.columns().require(ofLeft),
            type.get(),
            right.columns().require(ofRight),
            type.get(),
            !nullSafe.isEmpty()));
  }

  /** It may be spelled out: {@code (a IS NULL AND b IS NULL) OR a = b}. */
  private static List<Expr> nullSafeOperands(Expr term) {
    List<Expr> branches = term.operandsOf("OR");
    for (int i = 0; i < 2 && branches.size() == 2; i++) {
      Expr equal = branches.get(i);
      List<Expr> operands =
          equal.operandsOf("IS_TRUE").stream().findAny().orElse(equal).operandsOf("EQUALS");
      List<List<Expr>> tested =
          branches.get(1 - i).operandsOf("AND").stream()
              .map(it -> it.operandsOf("IS_NULL"))
              .toList();
      if (operands.size() == 2
          && CollectionUtils.isEqualCollection(tested, operands.stream().map(List::of).toList())) {
        return operands;
      }
    }
    return term.operandsOf("IS_NOT_DISTINCT_FROM");
  }

  private static int columnOf(Expr operand, DataSchema pair) {
    return Expressions.withoutExactCasts(operand, pair) instanceof Expr.Column column
        ? column.index()
        : -1;
  }

  private static DataSchema planned(JoinSide side) {
    return side.columns().toNode(IntStream.range(0, side.width()).toArray()).schema();
  }
}
