package io.pinotsorted.planner.reduce;

import java.util.List;
import java.util.Objects;
import org.apache.commons.lang3.EnumUtils;
import org.apache.pinot.common.request.Expression;
import org.apache.pinot.common.request.Function;
import org.apache.pinot.common.request.PinotQuery;
import org.apache.pinot.common.utils.config.QueryOptionsUtils;
import org.apache.pinot.common.utils.request.RequestUtils;
import org.apache.pinot.sql.FilterKind;

/**
 * Pinot's {@code HAVING} takes a test of a null for false, so that its {@code NOT} comes out true.
 */
final class HavingNulls {
  private HavingNulls() {}

  static void mend(PinotQuery query) {
    Expression having = query.getHavingExpression();
    if (having != null && QueryOptionsUtils.isNullHandlingEnabled(QueryEdits.optionsOf(query))) {
      query.setHavingExpression(mended(having, false));
    }
  }

  /** Under an odd number of {@code NOT}s, a test of a null is made true, which keeps no group. */
  private static Expression mended(Expression test, boolean negated) {
    Function call = test.getFunctionCall();
    FilterKind kind = call == null ? null : EnumUtils.getEnum(FilterKind.class, call.getOperator());
    if (call == null
        || kind == null
        || kind == FilterKind.IS_NULL
        || kind == FilterKind.IS_NOT_NULL) {
      return test;
    }
    List<Expression> operands = Objects.requireNonNull(call.getOperands());
    if (kind == FilterKind.AND || kind == FilterKind.OR || kind == FilterKind.NOT) {
      return RequestUtils.getFunctionExpression(
          kind.name(),
          operands.stream().map(it -> mended(it, negated ^ (kind == FilterKind.NOT))).toList());
    }
    return negated
        ? RequestUtils.getFunctionExpression(
            FilterKind.OR.name(),
            test,
            RequestUtils.getFunctionExpression(FilterKind.IS_NULL.name(), operands.get(0)))
        : test;
  }
}
