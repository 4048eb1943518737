package io.pinotsorted.client.sql;

import static io.pinotsorted.client.error.ClientError.SORTED_BAD_SQL;

import java.math.BigDecimal;
import java.util.List;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;

/** One term of an {@code ORDER BY}. */
record OrderTerm(SqlNode expression, boolean ascending, boolean nullsLast) {
  /**
   * Replaces positions and aliases by what they stand for. As in Pinot, an alias hides a column.
   */
  static OrderTerm of(SqlNode term, List<Scope.Output> outputs) {
    SqlKind nulls = term.getKind();
    boolean stated = nulls == SqlKind.NULLS_FIRST || nulls == SqlKind.NULLS_LAST;
    SqlNode directed = stated ? ((SqlCall) term).operand(0) : term;
    boolean ascending = directed.getKind() != SqlKind.DESCENDING;
    SqlNode key = ascending ? directed : ((SqlCall) directed).operand(0);
    return new OrderTerm(
        resolve(key, outputs), ascending, stated ? nulls == SqlKind.NULLS_LAST : ascending);
  }

  SqlNode toSql(Scope scope) {
    SqlNode key = scope.forServer(expression);
    SqlNode directed =
        ascending ? key : SqlStdOperatorTable.DESC.createCall(SqlParserPos.ZERO, key);
    if (nullsLast == ascending) {
      return directed;
    }
    return (nullsLast ? SqlStdOperatorTable.NULLS_LAST : SqlStdOperatorTable.NULLS_FIRST)
        .createCall(SqlParserPos.ZERO, directed);
  }

  private static SqlNode resolve(SqlNode key, List<Scope.Output> outputs) {
    if (key instanceof SqlNumericLiteral number && number.isInteger()) {
      double position = number.getValueAs(BigDecimal.class).doubleValue();
      if (position < 1 || position > outputs.size()) {
        throw SORTED_BAD_SQL.exception(
            "ORDER BY %s is not a position from 1 to %d".formatted(number, outputs.size()));
      }
      return outputs.get((int) position - 1).expression();
    }
    return Scope.replaceNames(key, id -> aliased(id, outputs));
  }

  private static SqlNode aliased(SqlIdentifier id, List<Scope.Output> outputs) {
    List<Scope.Output> named =
        outputs.stream()
            .filter(output -> id.isSimple() && id.getSimple().equalsIgnoreCase(output.alias()))
            .toList();
    if (named.size() > 1) {
      throw SORTED_BAD_SQL.exception("ORDER BY " + id + " could mean more than one output column");
    }
    return named.isEmpty() ? id : named.get(0).expression();
  }
}
