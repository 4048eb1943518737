package io.pinotsorted.client.sql;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import io.pinotsorted.client.catalog.Route;
import io.pinotsorted.client.catalog.Table;
import io.pinotsorted.client.error.ClientError;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.apache.pinot.common.datatable.DataTable;
import org.apache.pinot.common.datatable.DataTable.MetadataKey;
import org.apache.pinot.common.request.Expression;
import org.apache.pinot.common.request.PinotQuery;
import org.apache.pinot.common.request.context.ExpressionContext;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.core.operator.ColumnContext;
import org.apache.pinot.core.operator.transform.TransformResultMetadata;
import org.apache.pinot.core.operator.transform.function.TransformFunctionFactory;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.core.query.request.context.utils.QueryContextConverterUtils;
import org.apache.pinot.segment.local.segment.index.datasource.EmptyDataSource;

/**
 * Finds the types of a result that has no rows. A server that prunes all of its segments calls
 * every column text, or says nothing.
 *
 * @param query gives the table's name and the options
 * @param servers runs a query on a route, and gives its one block
 */
public record ExpressionTypes(
    Table table, PinotQuery query, BiFunction<Route, PinotQuery, DataTable> servers) {

  /** A server is asked if one has a segment, since some functions need its indexes or tables. */
  public List<ColumnDataType> of(List<Expression> expressions) {
    PinotQuery trial = new PinotQuery();
    trial.setDataSource(requireNonNull(query.getDataSource()).deepCopy());
    trial.setQueryOptions(query.getQueryOptions());
    trial.setSelectList(expressions);
    trial.setLimit(0);
    QueryContext context = QueryContextConverterUtils.getQueryContext(trial);
    List<ExpressionContext> selected = context.getSelectExpressions();
    if (!selected.stream().allMatch(it -> it.getType() == ExpressionContext.Type.IDENTIFIER)) {
      for (Route route : table.routes()) {
        // With no time filter, which could prune every segment too.
        Route whole = new Route(route.server(), route.tableWithType(), route.segments(), null);
        DataTable block = servers.apply(whole, trial.deepCopy());
        if (!block.getMetadata().getOrDefault(MetadataKey.TOTAL_DOCS.getName(), "0").equals("0")) {
          DataSchema sent = block.getDataSchema();
          List<ExpressionContext> distinct = selected.stream().distinct().toList();
          return selected.stream().map(it -> sent.getColumnDataType(distinct.indexOf(it))).toList();
        }
      }
    }
    return selected.stream().map(expression -> fromSchema(expression, context)).toList();
  }

  private ColumnDataType fromSchema(ExpressionContext expression, QueryContext context) {
    Map<String, ColumnContext> columns =
        Maps.transformValues(
            table.schema().getFieldSpecMap(),
            field -> ColumnContext.fromDataSource(new EmptyDataSource(field)));
    try {
      TransformResultMetadata result =
          TransformFunctionFactory.get(expression, columns, context).getResultMetadata();
      return ColumnDataType.fromDataType(result.getDataType(), result.isSingleValue());
    } catch (RuntimeException e) {
      throw ClientError.SORTED_INVALID_QUERY.exception(
          "%s has no rows, and its schema does not give %s a type: %s"
              .formatted(table.name(), expression, e.getMessage()),
          e);
    }
  }
}
