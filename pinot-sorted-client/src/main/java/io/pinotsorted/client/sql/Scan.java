package io.pinotsorted.client.sql;

import static io.pinotsorted.client.error.ClientError.SORTED_BAD_SQL;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.collect.Lists;
import io.pinotsorted.client.catalog.Route;
import io.pinotsorted.client.catalog.Table;
import io.pinotsorted.core.error.SortedError;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.KeyOrder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.pinot.common.datatable.DataTable;
import org.apache.pinot.common.request.Expression;
import org.apache.pinot.common.request.PinotQuery;
import org.apache.pinot.common.request.context.ExpressionContext;
import org.apache.pinot.common.request.context.OrderByExpressionContext;
import org.apache.pinot.common.request.context.RequestContextUtils;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.common.utils.config.QueryOptionsUtils;
import org.apache.pinot.core.query.optimizer.QueryOptimizer;
import org.apache.pinot.core.query.optimizer.filter.NumericalFilterOptimizer;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.core.query.request.context.utils.QueryContextConverterUtils;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.sql.parsers.CalciteSqlParser;

/**
 * The ordered selection that each of a table's servers is sent.
 *
 * @param columns what a row holds: the selected expressions, then any other sort keys
 * @param sent what a server's block holds: the sort keys first, and nothing twice
 */
public record Scan(
    Table table,
    PinotQuery query,
    List<OrderByExpressionContext> orderBy,
    List<ExpressionContext> columns,
    List<ExpressionContext> sent) {

  static Scan of(
      Scope scope,
      int side,
      List<SqlNode> selected,
      List<SqlNode> filters,
      List<OrderTerm> order,
      Map<String, String> options) {
    Table table = scope.table(side);
    SqlSelect select =
        new SqlSelect(
            SqlParserPos.ZERO,
            null,
            SqlNodeList.of(SqlParserPos.ZERO, selected.stream().map(scope::forServer).toList()),
            Scope.identifier(table.name()),
            filters.stream().map(scope::forServer).reduce(Scan::and).orElse(null),
            null,
            null,
            null,
            null,
            SqlNodeList.of(
                SqlParserPos.ZERO, order.stream().map(term -> term.toSql(scope)).toList()),
            null,
            null,
            null);
    PinotQuery query = compile(table, select, options);
    QueryContext context = QueryContextConverterUtils.getQueryContext(query);
    List<OrderByExpressionContext> orderBy = requireNonNull(context.getOrderByExpressions());
    List<ExpressionContext> keys =
        Lists.transform(orderBy, OrderByExpressionContext::getExpression);
    List<ExpressionContext> columns = new ArrayList<>(context.getSelectExpressions());
    keys.stream().filter(key -> !columns.contains(key)).forEachOrdered(columns::add);
    List<ExpressionContext> sent =
        Stream.concat(keys.stream(), columns.stream()).distinct().toList();
    return new Scan(table, query, orderBy, columns, sent);
  }

  /** Compiles and optimises a query as a broker would, and holds it to the ban on scripts. */
  static PinotQuery compile(Table table, SqlSelect select, Map<String, String> options) {
    PinotQuery query = optimised(table, select, options);
    List<String> scripts = GroovyScripts.in(query);
    if (!scripts.isEmpty()) {
      table.scriptPolicy().check(scripts);
    }
    return query;
  }

  private static PinotQuery optimised(Table table, SqlSelect select, Map<String, String> options) {
    try {
      PinotQuery query = CalciteSqlParser.compileSqlNodeToPinotQuery(select);
      query.setQueryOptions(new HashMap<>(options));
      Expression filter = query.getFilterExpression();
      if (filter != null) {
        boolean nulls = QueryOptionsUtils.isNullHandlingEnabled(options);
        filter = nulls ? NullSafeFilter.of(filter, table.schema()) : filter;
        // First, or Pinot merges "v = 1.5 OR v = 2" into an IN list that an INT column rejects.
        query.setFilterExpression(new NumericalFilterOptimizer().optimize(filter, table.schema()));
      }
      new QueryOptimizer().optimize(query, table.schema());
      // A server that fails at this step logs the whole request, token included.
      QueryContextConverterUtils.getQueryContext(query);
      return query;
    } catch (RuntimeException e) {
      Throwable cause = Throwables.getRootCause(e);
      String what = cause instanceof NumberFormatException ? "a value is not a number. " : "";
      throw SORTED_BAD_SQL.exception(what + cause.getMessage(), e);
    }
  }

  /** None if the filter is always false. */
  public List<Route> routes() {
    Expression filter = query.getFilterExpression();
    boolean never = filter != null && RequestContextUtils.getFilter(filter).isConstantFalse();
    return never ? List.of() : table.routes();
  }

  /** The types that the table's schema gives. Only a server knows an expression's. */
  public DataSchema declaredSchema() {
    return new DataSchema(
        columns.stream().map(ExpressionContext::toString).toArray(String[]::new),
        columns.stream()
            .map(ExpressionContext::getIdentifier)
            .map(name -> name == null ? ColumnDataType.UNKNOWN : table.typeOf(name))
            .toArray(ColumnDataType[]::new));
  }

  /** The types that rows would have had, for when no server has sent any. */
  public DataSchema schemaWithoutRows(BiFunction<Route, PinotQuery, DataTable> servers) {
    List<Expression> expressions = new ArrayList<>(query.getSelectList());
    requireNonNull(query.getOrderByList()).stream()
        .map(CalciteSqlParser::removeOrderByFunctions)
        .forEach(expressions::add);
    List<ColumnDataType> types = new ExpressionTypes(table, query, servers).of(expressions);
    List<ExpressionContext> typed =
        Lists.transform(expressions, RequestContextUtils::getExpression);
    return new DataSchema(
        declaredSchema().getColumnNames(),
        columns.stream().map(typed::indexOf).map(types::get).toArray(ColumnDataType[]::new));
  }

  /** {@code schema} describes {@link #columns}. */
  public KeyOrder order(DataSchema schema) {
    List<SortKey> keys = new ArrayList<>();
    for (OrderByExpressionContext key : orderBy) {
      int column = columns.indexOf(key.getExpression());
      ColumnDataType type = schema.getColumnDataType(column);
      checkKey(key.getExpression().toString(), type);
      keys.add(new SortKey(column, storedType(type), key.isAsc(), key.isNullsLast()));
    }
    return new KeyOrder(keys);
  }

  /** Pinot's limit is an int, so a server may send fewer than {@code rows}. */
  public PinotQuery limitedTo(long rows) {
    PinotQuery limited = query.deepCopy();
    limited.setLimit((int) Math.min(rows, Integer.MAX_VALUE));
    return limited;
  }

  static DataType storedType(ColumnDataType type) {
    return type.getStoredType().toDataType();
  }

  public static boolean hasOrder(ColumnDataType type) {
    return !type.isArray() && type != ColumnDataType.MAP;
  }

  public static void checkKey(String name, ColumnDataType type) {
    if (!hasOrder(type)) {
      throw SortedError.SORTED_BAD_KEY.exception(
          "'%s' is a %s column, so its values have no order"
              .formatted(name, type.isArray() ? "multi-value" : "MAP"));
    }
  }

  private static SqlNode and(SqlNode a, SqlNode b) {
    return SqlStdOperatorTable.AND.createCall(SqlParserPos.ZERO, a, b);
  }
}
