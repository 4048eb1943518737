package io.pinotsorted.client.sql;

import static io.pinotsorted.client.error.ClientError.SORTED_BAD_SQL;

import com.google.common.base.Throwables;
import io.pinotsorted.planner.config.JoinOptions;
import java.math.BigDecimal;
import org.apache.calcite.runtime.CalciteException;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlIntervalLiteral;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.pinot.spi.exception.QueryException;
import org.jspecify.annotations.Nullable;

/** Reads a {@link Value}, and adds the column in it to the join's layout. */
final class OperandReader {

  private final Scope scope;
  private final JoinLayout layout;

  OperandReader(Scope scope, JoinLayout layout) {
    this.scope = scope;
    this.layout = layout;
  }

  static QueryException unsupported(SqlNode node) {
    return Refusals.unsupported(
        "'" + Refusals.text(node) + "' in a condition that the join evaluates");
  }

  Value read(SqlNode node) {
    if (node instanceof SqlIdentifier id) {
      Scope.Column column = scope.column(id);
      return new Value(column, layout.position(column), null);
    }
    if (node instanceof SqlLiteral literal) {
      return Value.of(constant(literal));
    }
    if (!(node instanceof SqlCall call)) {
      throw unsupported(node);
    }
    if (call.getOperator().getName().equalsIgnoreCase("timestampadd") && call.operandCount() == 3) {
      Long unit = JoinOptions.millisIn(Refusals.text(call.operand(0)).replace("'", ""));
      if (unit == null) {
        throw unsupported(call);
      }
      return shift(call, read(call.operand(2)), Value.multiply(number(call, 1), unit));
    }
    return switch (call.getKind()) {
      case PLUS ->
          read(call.operand(0)).column() == null
              ? shift(call, read(call.operand(1)), number(call, 0))
              : shift(call, read(call.operand(0)), number(call, 1));
      case MINUS -> shift(call, read(call.operand(0)), Value.multiply(number(call, 1), -1L));
      case MINUS_PREFIX -> Value.of(Value.multiply(number(call, 0), -1L));
      case TIMES -> Value.of(Value.multiply(number(call, 0), number(call, 1)));
      default -> throw unsupported(call);
    };
  }

  /** Two floating-point offsets would round differently from their sum. */
  private static Value shift(SqlCall call, Value base, Number offset) {
    if (!base.isNumber() || !(base.column() == null || base.isPlainColumn() || base.isInteger())) {
      throw unsupported(call);
    }
    return base.plus(offset);
  }

  private Number number(SqlCall call, int operand) {
    Value value = read(call.operand(operand));
    if (value.column() == null && value.constant() instanceof Number number) {
      return number;
    }
    throw unsupported(call);
  }

  private static @Nullable Object constant(SqlLiteral literal) {
    if (literal instanceof SqlNumericLiteral number) {
      BigDecimal value = number.getValueAs(BigDecimal.class);
      return number.isExact() ? value : (Object) value.doubleValue();
    }
    if (literal instanceof SqlIntervalLiteral
        && literal.getValue() instanceof SqlIntervalLiteral.IntervalValue interval
        && !interval.getIntervalQualifier().isYearMonth()) {
      try {
        return literal.getValueAs(Long.class);
      } catch (CalciteException e) {
        throw SORTED_BAD_SQL.exception(Throwables.getRootCause(e).getMessage() + "", e);
      }
    }
    return switch (literal.getTypeName()) {
      case NULL -> null;
      case BOOLEAN -> literal.getValue();
      // UNKNOWN is TIMESTAMP '...', whose text the column then converts.
      case CHAR, UNKNOWN -> literal.toValue();
      default -> throw unsupported(literal);
    };
  }
}
