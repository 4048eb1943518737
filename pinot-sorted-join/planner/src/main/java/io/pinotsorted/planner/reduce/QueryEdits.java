package io.pinotsorted.planner.reduce;

import static java.util.Objects.requireNonNull;

import io.pinotsorted.core.order.SortKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.commons.collections4.ListUtils;
import org.apache.pinot.common.function.FunctionInfo;
import org.apache.pinot.common.function.FunctionRegistry;
import org.apache.pinot.common.request.BrokerRequest;
import org.apache.pinot.common.request.Expression;
import org.apache.pinot.common.request.Function;
import org.apache.pinot.common.request.PinotQuery;
import org.apache.pinot.common.utils.request.RequestUtils;
import org.apache.pinot.core.query.request.context.utils.QueryContextConverterUtils;
import org.apache.pinot.spi.utils.CommonConstants.Broker.Request.QueryOptionKey;
import org.apache.pinot.sql.FilterKind;
import org.apache.pinot.sql.parsers.CalciteSqlParser;

/**
 * Changes to a compiled single-stage query. Servers and the reducer must be given the same columns.
 */
final class QueryEdits {
  private QueryEdits() {}

  static PinotQuery queryOf(BrokerRequest request) {
    return requireNonNull(request.getPinotQuery());
  }

  /** A broker gives every query a map. */
  static Map<String, String> optionsOf(PinotQuery query) {
    return requireNonNull(query.getQueryOptions());
  }

  static BrokerRequest copy(BrokerRequest request, Consumer<PinotQuery> edit) {
    BrokerRequest copy = request.deepCopy();
    edit.accept(queryOf(copy));
    return copy;
  }

  /**
   * Pinot takes a {@code GROUP BY} that selects no aggregate for a {@code DISTINCT}, which has no
   * {@code HAVING}; and if it selects only some of its keys, for a plain selection.
   */
  static void restoreGroups(PinotQuery query) {
    Function first = requireNonNull(query.getSelectList()).get(0).getFunctionCall();
    if (query.isSetHavingExpression() && first != null && "distinct".equals(first.getOperator())) {
      query.setSelectList(first.getOperands());
      query.setGroupByList(
          requireNonNull(first.getOperands()).stream().map(QueryEdits::withoutAlias).toList());
    }
    if (query.getGroupByListSize() > 0
        && QueryContextConverterUtils.getQueryContext(query).getAggregationFunctions() == null) {
      // Pinot's reducer has fewer functions than its servers, and gives other types.
      Stream.concat(
              query.getSelectList().stream().map(QueryEdits::withoutAlias),
              ListUtils.emptyIfNull(query.getOrderByList()).stream()
                  .map(CalciteSqlParser::removeOrderByFunctions))
          .filter(
              it ->
                  it.isSetFunctionCall()
                      && hasOneValue(it)
                      && !requireNonNull(query.getGroupByList()).contains(it))
          .distinct()
          .toList()
          .forEach(query::addToGroupByList);
      having(
          query,
          RequestUtils.getFunctionExpression("count", RequestUtils.getIdentifierExpression("*")));
    }
  }

  /** Pinot's reducer applies an offset to ordered selections alone, so the caller must. */
  static void fromFirstRow(PinotQuery query) {
    query.setLimit((int) Math.min(Integer.MAX_VALUE, (long) query.getLimit() + query.getOffset()));
    query.setOffset(0);
  }

  static void orderByKeys(PinotQuery query, List<SortKey> order) {
    List<Expression> terms = new ArrayList<>();
    for (SortKey key : order) {
      Expression directed =
          RequestUtils.getFunctionExpression(
              key.ascending() ? CalciteSqlParser.ASC : CalciteSqlParser.DESC,
              requireNonNull(query.getGroupByList()).get(key.column()));
      terms.add(
          RequestUtils.getFunctionExpression(
              key.nullsLast() ? CalciteSqlParser.NULLS_LAST : CalciteSqlParser.NULLS_FIRST,
              directed));
    }
    query.setOrderByList(terms);
  }

  /**
   * For servers, which work out the aggregates of a {@code HAVING} but never apply it. With no
   * {@code ORDER BY} they stop taking new groups at their trim size.
   */
  static void inAnyOrder(PinotQuery query) {
    ListUtils.emptyIfNull(query.getOrderByList())
        .forEach(term -> having(query, CalciteSqlParser.removeOrderByFunctions(term)));
    query.unsetOrderByList();
    query.unsetOffset();
  }

  /**
   * Servers then keep this many groups, whatever their config, or five times the limit if that is
   * more.
   */
  static void keepGroups(PinotQuery query, int count) {
    query.putToQueryOptions(QueryOptionKey.MIN_SEGMENT_GROUP_TRIM_SIZE, "0");
    query.putToQueryOptions(QueryOptionKey.MIN_SERVER_GROUP_TRIM_SIZE, Integer.toString(count));
  }

  static void withPartialResults(PinotQuery query) {
    optionsOf(query).remove(QueryOptionKey.SERVER_RETURN_FINAL_RESULT);
    optionsOf(query).remove(QueryOptionKey.SERVER_RETURN_FINAL_RESULT_KEY_UNPARTITIONED);
  }

  /** Pinot's limit pruner leaves alone any selection that has a filter. */
  static void keepEverySegment(PinotQuery query) {
    if (query.getOrderByListSize() > 0 && !query.isSetFilterExpression()) {
      Expression key =
          CalciteSqlParser.removeOrderByFunctions(requireNonNull(query.getOrderByList()).get(0));
      query.setFilterExpression(key.isSetIdentifier() ? alwaysTrueOf(key) : null);
    }
  }

  /** Names {@code value} in the {@code HAVING}, which keeps its meaning. */
  private static void having(PinotQuery query, Expression value) {
    query.setHavingExpression(
        query.isSetHavingExpression()
            ? RequestUtils.getFunctionExpression(
                FilterKind.AND.name(), query.getHavingExpression(), alwaysTrueOf(value))
            : alwaysTrueOf(value));
  }

  private static Expression alwaysTrueOf(Expression value) {
    return RequestUtils.getFunctionExpression(
        FilterKind.OR.name(),
        RequestUtils.getFunctionExpression(FilterKind.IS_NULL.name(), value),
        RequestUtils.getFunctionExpression(FilterKind.IS_NOT_NULL.name(), value));
  }

  /** For the same arguments, so that it splits no group if it is made a key. */
  private static boolean hasOneValue(Expression value) {
    Function call = value.getFunctionCall();
    if (call == null) {
      return true;
    }
    List<Expression> arguments = ListUtils.emptyIfNull(call.getOperands());
    FunctionInfo scalar =
        FunctionRegistry.lookupFunctionInfo(requireNonNull(call.getOperator()), arguments.size());
    return (scalar == null
            || (scalar.isDeterministic() && !scalar.getMethod().getReturnType().isArray()))
        && arguments.stream().allMatch(QueryEdits::hasOneValue);
  }

  private static Expression withoutAlias(Expression column) {
    return CalciteSqlParser.isAsFunction(column)
        ? requireNonNull(requireNonNull(column.getFunctionCall()).getOperands()).get(0)
        : column;
  }
}
