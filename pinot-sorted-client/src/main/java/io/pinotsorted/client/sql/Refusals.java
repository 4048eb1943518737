package io.pinotsorted.client.sql;

import static io.pinotsorted.core.error.SortedError.SORTED_UNSUPPORTED_SQL;

import java.util.Locale;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlDynamicParam;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlOrderBy;
import org.apache.calcite.sql.SqlSelect;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.segment.spi.AggregationFunctionType;
import org.apache.pinot.spi.exception.QueryException;
import org.jspecify.annotations.Nullable;

/** Names what the client does not run, so that no clause is ever passed over. */
final class Refusals {
  private Refusals() {}

  static QueryException unsupported(String what) {
    return SORTED_UNSUPPORTED_SQL.exception(
        what + " needs Pinot's multi-stage engine, which only a cluster has");
  }

  static void checkSelect(SqlNode node, boolean allowsAggregate) {
    if (!(node instanceof SqlSelect select)) {
      throw unsupported(node instanceof SqlOrderBy ? "a subquery" : nameOf(node));
    }
    boolean aggregates = allowsAggregate && AggregatePlan.isAggregate(select);
    if (aggregates) {
      checkExpression(select.getGroup());
      checkExpression(select.getHaving(), true);
    } else {
      refuseIf(select.isDistinct(), "DISTINCT");
      refuseIf(select.getGroup() != null, "GROUP BY");
      refuseIf(select.getHaving() != null, "HAVING");
    }
    refuseIf(select.getQualify() != null, "QUALIFY");
    refuseIf(!select.getWindowList().isEmpty(), "WINDOW");
    refuseIf(select.getFrom() == null, "SELECT without FROM");
    checkExpression(select.getSelectList(), aggregates);
    checkExpression(select.getWhere());
  }

  static void checkExpression(@Nullable SqlNode node) {
    checkExpression(node, false);
  }

  static void checkExpression(@Nullable SqlNode node, boolean allowsAggregate) {
    if (node instanceof SqlNodeList list) {
      list.forEach(item -> checkExpression(item, allowsAggregate));
    } else if (node instanceof SqlCall call) {
      String name = call.getOperator().getName();
      refuseIf(call.isA(SqlKind.QUERY), "a subquery");
      refuseIf(call.getKind() == SqlKind.OVER, "a window function (OVER)");
      refuseIf(call.getKind() == SqlKind.ROW, "a row of values, as in (a, b) > (7, 3),");
      refuseIf(
          !allowsAggregate && AggregationFunctionType.isAggregationFunction(name),
          "the aggregate " + name.toUpperCase(Locale.ROOT));
      // These two run a query of their own, on other segments than the ones that it was meant for.
      refuseIf(name.matches("(?i)in_?(partitioned_?)?subquery"), "a subquery");
      call.getOperandList().forEach(operand -> checkExpression(operand, allowsAggregate));
    } else {
      refuseIf(node instanceof SqlDynamicParam, "a ? parameter");
    }
  }

  static void refuseIf(boolean condition, String what) {
    if (condition) {
      throw unsupported(what);
    }
  }

  static String nameOf(SqlNode node) {
    return node.getKind() == SqlKind.OTHER_DDL || node.getKind() == SqlKind.OTHER
        ? "a statement other than SELECT"
        : node.getKind().sql.replace('_', ' ');
  }

  /** An expression as a user would write it, for a message. */
  static String text(SqlNode node) {
    return StringUtils.normalizeSpace(node.toString().replace("`", "")).replace(" ASYMMETRIC", "");
  }
}
