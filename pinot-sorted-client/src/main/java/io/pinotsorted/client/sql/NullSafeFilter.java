package io.pinotsorted.client.sql;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import org.apache.pinot.common.request.Expression;
import org.apache.pinot.common.request.context.RequestContextUtils;
import org.apache.pinot.common.utils.request.RequestUtils;
import org.apache.pinot.core.query.optimizer.filter.IdenticalPredicateFilterOptimizer;
import org.apache.pinot.core.query.optimizer.filter.NumericalFilterOptimizer;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.sql.FilterKind;

/**
 * Keeps rows with nulls out of a filter where Pinot would let them in. Pinot turns a predicate that
 * no stored value can pass into false rather than unknown, so {@code NOT (v = 7)} matches the nulls
 * of a segment with no 7; and its optimiser turns {@code v <> 1.5} into true for an INT column.
 */
final class NullSafeFilter {
  private NullSafeFilter() {}

  /** Moves each NOT down to a predicate, where unknown may safely be treated as false. */
  static Expression of(Expression filter, Schema schema) {
    return rewrite(filter, false, schema);
  }

  private static Expression rewrite(Expression filter, boolean negated, Schema schema) {
    var function = filter.getFunctionCall();
    if (function == null) {
      boolean holds = RequestContextUtils.getFilter(filter).isConstantTrue();
      return RequestUtils.getLiteralExpression(holds != negated);
    }
    List<Expression> operands = requireNonNull(function.getOperands());
    FilterKind kind = FilterKind.valueOf(requireNonNull(function.getOperator()));
    return switch (kind) {
      case NOT -> rewrite(operands.get(0), !negated, schema);
      case AND, OR ->
          call(
              (kind == FilterKind.AND) != negated ? FilterKind.AND : FilterKind.OR,
              operands.stream().map(term -> rewrite(term, negated, schema)).toList());
      case IS_NULL, IS_NOT_NULL ->
          call(
              (kind == FilterKind.IS_NULL) != negated ? FilterKind.IS_NULL : FilterKind.IS_NOT_NULL,
              operands);
      default -> {
        if (!negated && !optimisesToTrue(filter, schema)) {
          yield filter;
        }
        Expression known = call(FilterKind.IS_NOT_NULL, List.of(operands.get(0).deepCopy()));
        yield call(
            FilterKind.AND,
            List.of(negated ? call(FilterKind.NOT, List.of(filter)) : filter, known));
      }
    };
  }

  private static boolean optimisesToTrue(Expression predicate, Schema schema) {
    Expression optimised =
        new IdenticalPredicateFilterOptimizer().optimize(predicate.deepCopy(), schema);
    optimised = new NumericalFilterOptimizer().optimize(optimised, schema);
    return optimised.equals(RequestUtils.getLiteralExpression(true));
  }

  private static Expression call(FilterKind kind, List<Expression> operands) {
    return RequestUtils.getFunctionExpression(kind.name(), new ArrayList<>(operands));
  }
}
