package io.pinotsorted.client.sql;

import io.pinotsorted.client.catalog.Catalog;
import io.pinotsorted.client.catalog.Databases;
import io.pinotsorted.client.catalog.Names;
import io.pinotsorted.client.catalog.Table;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlSelectKeyword;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.pinot.common.request.PinotQuery;
import org.apache.pinot.segment.spi.AggregationFunctionType;
import org.jspecify.annotations.Nullable;

/**
 * An aggregate of one table, as the query that goes whole to its servers. Only its names are
 * resolved here, so that they match in any letter case.
 *
 * @param aliases for each output column, its alias or null. The query may select one column more
 */
public record AggregatePlan(Table table, PinotQuery query, List<@Nullable String> aliases) {

  static boolean isAggregate(SqlSelect select) {
    return !(select.getFrom() instanceof SqlJoin)
        && (select.isDistinct() || select.getGroup() != null || aggregates(select.getSelectList()));
  }

  public static AggregatePlan of(Statement statement, Catalog catalog) {
    SqlSelect given = statement.select();
    Scope scope =
        new Scope(
            List.of(statement.from()),
            name -> catalog.table(Databases.fullName(name, statement.options())));
    List<Scope.Output> outputs = scope.outputs(given.getSelectList());
    Function<SqlNode, OrderTerm> terms = node -> term(node, outputs, scope.table(0));
    Function<SqlNode, SqlNode> resolved = node -> scope.forServer(terms.apply(node).expression());
    List<SqlNode> orderBy =
        statement.orderBy().stream()
            .map(terms)
            .filter(term -> !(term.expression() instanceof SqlLiteral))
            .map(term -> term.toSql(scope))
            .toList();
    Refusals.refuseIf(
        given.getHaving() != null && given.getGroup() == null, "HAVING without GROUP BY");
    // Pinot takes a GROUP BY that selects no aggregate for a DISTINCT, and then loses its HAVING.
    Stream<SqlNode> unseen =
        given.getGroup() == null || given.isDistinct() || aggregates(given.getSelectList())
            ? Stream.empty()
            : Stream.of(
                SqlStdOperatorTable.COUNT.createCall(SqlParserPos.ZERO, SqlIdentifier.STAR));
    SqlSelect select =
        new SqlSelect(
            SqlParserPos.ZERO,
            given.isDistinct()
                ? SqlNodeList.of(SqlSelectKeyword.DISTINCT.symbol(SqlParserPos.ZERO))
                : null,
            listOf(
                Stream.concat(
                    outputs.stream().map(output -> scope.forServer(output.expression())), unseen)),
            Scope.identifier(scope.table(0).name()),
            given.getWhere() == null ? null : scope.forServer(given.getWhere()),
            given.getGroup() == null ? null : listOf(given.getGroup().stream().map(resolved)),
            given.getHaving() == null ? null : resolved.apply(given.getHaving()),
            null,
            null,
            orderBy.isEmpty() ? null : listOf(orderBy.stream()),
            null,
            null,
            null);
    return new AggregatePlan(
        scope.table(0),
        Scan.compile(scope.table(0), select, statement.options()),
        outputs.stream().<@Nullable String>map(Scope.Output::alias).toList());
  }

  private static boolean aggregates(@Nullable SqlNode node) {
    if (node instanceof SqlCall call) {
      return call.getKind() != SqlKind.OVER
          && (AggregationFunctionType.isAggregationFunction(call.getOperator().getName())
              || call.getOperandList().stream().anyMatch(AggregatePlan::aggregates));
    }
    return node instanceof SqlNodeList list && list.stream().anyMatch(AggregatePlan::aggregates);
  }

  /** An alias hides a column only where it stands alone, so {@code SUM(v) AS v} may be repeated. */
  private static OrderTerm term(SqlNode node, List<Scope.Output> outputs, Table table) {
    List<Scope.Output> hidingNothing =
        outputs.stream()
            .map(
                output ->
                    output.alias() == null
                            || Names.find(output.alias(), table.schema().getColumnNames()).isEmpty()
                        ? output
                        : new Scope.Output(output.expression(), null))
            .toList();
    OrderTerm term = OrderTerm.of(node, hidingNothing);
    return term.expression() instanceof SqlIdentifier ? OrderTerm.of(node, outputs) : term;
  }

  private static SqlNodeList listOf(Stream<SqlNode> nodes) {
    return SqlNodeList.of(SqlParserPos.ZERO, nodes.toList());
  }
}
