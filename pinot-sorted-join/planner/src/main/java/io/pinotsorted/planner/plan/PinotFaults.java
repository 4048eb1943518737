package io.pinotsorted.planner.plan;

import io.pinotsorted.core.error.SortedError;
import io.pinotsorted.join.spec.JoinType;
import io.pinotsorted.planner.join.JoinShape;
import io.pinotsorted.planner.tree.Expr;
import io.pinotsorted.planner.tree.Node;
import io.pinotsorted.planner.tree.Nodes;
import io.pinotsorted.planner.tree.Operator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.spi.data.FieldSpec.DataType;

/** The operators that Pinot gets wrong with no sign of it, and so may not be left as they are. */
final class PinotFaults {
  private static final Set<String> IN_DOUBLES = Set.of("SUM", "SUM0", "MIN", "MAX");

  /** A double holds the sum of this many INTs. */
  private static final int EXACT_INTS = 1 << 22;

  private PinotFaults() {}

  /** Why Pinot's answer could be wrong for a window. */
  static Optional<String> in(Operator.Window window, DataSchema input) {
    for (Expr.Call call : window.calls()) {
      String name = call.name();
      if (IN_DOUBLES.contains(name)) {
        ColumnDataType type = call.operands().get(0).typeIn(input);
        if (type == ColumnDataType.LONG
            || type == ColumnDataType.BIG_DECIMAL
            || (type == ColumnDataType.INT
                && name.contains("SUM")
                && window.maxRows() > EXACT_INTS)) {
          return Optional.of("Pinot's window works out %s in doubles".formatted(name));
        }
      }
      if (name.equals("COUNT") && (window.first() > 0 || window.last() < 0)) {
        return Optional.of("Pinot's window miscounts an empty frame");
      }
    }
    return Optional.empty();
  }

  /** Each worker pads the broadcast rows that its own share of the left side does not match. */
  static boolean padsOnEveryWorker(Node join) {
    return scattersNullKeys(join)
        && join.inputs().get(1).operator() instanceof Operator.Exchange right
        && right.distribution() == Operator.Exchange.Distribution.BROADCAST;
  }

  /**
   * Pinot takes a join's rows to be partitioned as its left side is, and skips a shuffle that they
   * need: every worker pads rows with null in those keys.
   */
  static boolean scattersNullKeys(Node join) {
    JoinType type = ((Operator.Join) join.operator()).type();
    return type != null && type.padsRightRows();
  }

  /** So its {@code IS NOT DISTINCT FROM} finds no two equal. */
  static boolean comparesBytesByIdentity(JoinShape join) {
    return join.keys().stream().anyMatch(key -> key.nullSafe() && key.leftType() == DataType.BYTES);
  }

  /** A semi join within a scan fails on a null key, which can match nothing. */
  static Node withoutNullKeys(Node join) {
    Node exchange = join.inputs().get(1);
    Expr key = new Expr.Column(((Operator.Join) join.operator()).rightKeys().get(0));
    Node keys =
        exchange
            .input()
            .then(
                new Operator.Filter(
                    new Expr.Call(ColumnDataType.BOOLEAN, "IS_NOT_NULL", List.of(key))));
    return join.withInputs(List.of(join.input(), exchange.withInputs(List.of(keys))));
  }

  /** Pinot plans some correlated subqueries as an {@code UNNEST} of a value that is no array. */
  static void refuseLostSubqueries(Node root) {
    for (Node node : Nodes.all(root)) {
      if (node.operator() instanceof Operator.Unnest unnest && !unnest.ofArrays()) {
        throw SortedError.SORTED_UNSUPPORTED_SQL.exception(
            "Pinot's plan for a correlated subquery in stage %d ignores the subquery. Write it as a join"
                .formatted(node.stage()));
      }
    }
  }
}
