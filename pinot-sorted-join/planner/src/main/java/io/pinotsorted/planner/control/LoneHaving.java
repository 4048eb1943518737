package io.pinotsorted.planner.control;

import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlOrderBy;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.util.SqlShuttle;
import org.apache.pinot.common.response.broker.ResultTable;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.segment.spi.AggregationFunctionType;
import org.jspecify.annotations.Nullable;

/**
 * The single-stage engine ignores a {@code HAVING} that has no {@code GROUP BY}. So the condition
 * is asked for as a last column, which then keeps or drops the one row.
 */
final class LoneHaving {
  private LoneHaving() {}

  /** The statement's own {@code SELECT}, if it is one of these and gives a row of aggregates. */
  static Optional<SqlSelect> in(SqlNode statement) {
    SqlNode query = statement instanceof SqlOrderBy page ? page.query : statement;
    return query instanceof SqlSelect select
            && select.getHaving() != null
            && select.getGroup() == null
            && !select.isDistinct()
            && aggregates(select)
        ? Optional.of(select)
        : Optional.empty();
  }

  static void makeColumn(SqlSelect select) {
    Map<String, SqlNode> aliased = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (SqlNode column : select.getSelectList()) {
      if (column instanceof SqlCall as && as.getKind() == SqlKind.AS) {
        aliased.put(as.operand(1).toString(), as.operand(0));
      }
    }
    SqlShuttle withoutAliases =
        new SqlShuttle() {
          @Override
          public SqlNode visit(SqlIdentifier name) {
            return aliased.getOrDefault(name.toString(), name);
          }

          /** Inside an aggregate, a name is a column's. */
          @Override
          public @Nullable SqlNode visit(SqlCall call) {
            return call.getKind() == SqlKind.FILTER || isAggregate(call) ? call : super.visit(call);
          }
        };
    SqlNodeList columns = select.getSelectList().clone(SqlParserPos.ZERO);
    SqlNode test =
        Objects.requireNonNull(Objects.requireNonNull(select.getHaving()).accept(withoutAliases));
    // Pinot wants an aggregate in every column.
    columns.add(
        aggregates(test)
            ? test
            : SqlStdOperatorTable.AND.createCall(
                SqlParserPos.ZERO,
                test,
                SqlStdOperatorTable.IS_NOT_NULL.createCall(
                    SqlParserPos.ZERO,
                    SqlStdOperatorTable.COUNT.createCall(SqlParserPos.ZERO, SqlIdentifier.STAR))));
    select.setSelectList(columns);
    select.setHaving(null);
  }

  private static boolean aggregates(SqlNode node) {
    return SqlTree.findAll(node, SqlCall.class).stream().anyMatch(LoneHaving::isAggregate);
  }

  private static boolean isAggregate(SqlCall call) {
    return AggregationFunctionType.isAggregationFunction(call.getOperator().getName());
  }

  static ResultTable applyTo(ResultTable result) {
    DataSchema schema = result.getDataSchema();
    int last = schema.size() - 1;
    return new ResultTable(
        new DataSchema(
            Arrays.copyOf(schema.getColumnNames(), last),
            Arrays.copyOf(schema.getColumnDataTypes(), last)),
        result.getRows().stream()
            .filter(row -> Boolean.TRUE.equals(row[last]))
            .map(row -> Arrays.copyOf(row, last))
            .toList());
  }
}
