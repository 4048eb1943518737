package io.pinotsorted.client.sql;

import static io.pinotsorted.client.error.ClientError.SORTED_BAD_SQL;
import static java.util.Objects.requireNonNull;

import io.pinotsorted.join.spec.Comparison.Operator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.fun.SqlBetweenOperator;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.spi.utils.ByteArray;

/**
 * Reads the conditions that a join evaluates itself: comparisons of columns and constants, under
 * AND, OR and NOT. It refuses the rest, such as functions, which only a server evaluates.
 */
final class ConditionReader {
  private static final Map<SqlKind, Operator> OPERATORS =
      Map.of(
          SqlKind.LESS_THAN, Operator.LESS,
          SqlKind.LESS_THAN_OR_EQUAL, Operator.LESS_OR_EQUAL,
          SqlKind.EQUALS, Operator.EQUAL,
          SqlKind.GREATER_THAN_OR_EQUAL, Operator.GREATER_OR_EQUAL,
          SqlKind.GREATER_THAN, Operator.GREATER);

  private final Scope scope;
  private final OperandReader values;

  ConditionReader(Scope scope, JoinLayout layout) {
    this.scope = scope;
    this.values = new OperandReader(scope, layout);
  }

  Condition.All all(List<SqlNode> terms) {
    return conjunction(terms.stream().map(term -> TimestampLiterals.inUtc(term, scope)).toList());
  }

  private Condition.All conjunction(List<SqlNode> terms) {
    return new Condition.All(terms.stream().map(this::read).toList());
  }

  Condition read(SqlNode node) {
    if (!(node instanceof SqlCall call)) {
      return compare(node, Operator.EQUAL, SqlLiteral.createBoolean(true, SqlParserPos.ZERO));
    }
    Operator operator = OPERATORS.get(call.getKind());
    if (operator != null) {
      return compare(call.operand(0), operator, call.operand(1));
    }
    return switch (call.getKind()) {
      case AND -> conjunction(call.getOperandList());
      case OR -> Condition.All.anyOf(conjunction(call.getOperandList()).terms());
      case NOT -> new Condition.Not(read(call.operand(0)));
      case NOT_EQUALS ->
          new Condition.Not(compare(call.operand(0), Operator.EQUAL, call.operand(1)));
      case IS_NULL -> new Condition.IsNull(values.read(call.operand(0)));
      case IS_NOT_NULL -> new Condition.Not(new Condition.IsNull(values.read(call.operand(0))));
      case IN -> in(call);
      case NOT_IN -> new Condition.Not(in(call));
      case BETWEEN -> between(call, (SqlBetweenOperator) call.getOperator());
      default -> throw OperandReader.unsupported(call);
    };
  }

  private Condition in(SqlCall call) {
    return Condition.All.anyOf(
        call.<SqlNodeList>operand(1).stream()
            .map(choice -> compare(call.operand(0), Operator.EQUAL, choice))
            .toList());
  }

  private Condition between(SqlCall call, SqlBetweenOperator operator) {
    Refusals.refuseIf(operator.flag == SqlBetweenOperator.Flag.SYMMETRIC, "BETWEEN SYMMETRIC");
    Condition within =
        new Condition.All(
            List.of(
                compare(call.operand(0), Operator.GREATER_OR_EQUAL, call.operand(1)),
                compare(call.operand(0), Operator.LESS_OR_EQUAL, call.operand(2))));
    return operator.isNegated() ? new Condition.Not(within) : within;
  }

  private Condition compare(SqlNode first, Operator operator, SqlNode second) {
    return difference(first, operator, second)
        .or(() -> difference(second, operator.mirrored(), first))
        .orElseGet(() -> plain(first, operator, second));
  }

  /** Reads {@code x - y < c} as {@code x < y + c}, and {@code ABS(x - y) < c} as two such. */
  private Optional<Condition> difference(SqlNode node, Operator operator, SqlNode bound) {
    boolean absolute =
        node instanceof SqlCall call
            && call.getOperator().getName().equalsIgnoreCase("abs")
            && call.operandCount() == 1
            && !operator.boundsBelow();
    SqlNode inner = absolute ? ((SqlCall) node).operand(0) : node;
    if (!(inner instanceof SqlCall minus) || minus.getKind() != SqlKind.MINUS) {
      return Optional.empty();
    }
    Value x = values.read(minus.operand(0));
    Value y = values.read(minus.operand(1));
    if (x.column() == null || y.column() == null) {
      return Optional.empty();
    }
    Value limit = values.read(bound);
    if (!x.isInteger()
        || !y.isInteger()
        || limit.column() != null
        || !(limit.constant() instanceof Number c)) {
      throw OperandReader.unsupported(node);
    }
    Condition forward = new Condition.Compare(x, operator, y.plus(c));
    Condition backward = new Condition.Compare(y, operator, x.plus(c));
    return Optional.of(absolute ? new Condition.All(List.of(forward, backward)) : forward);
  }

  private Condition plain(SqlNode first, Operator operator, SqlNode second) {
    Value a = values.read(first);
    Value b = values.read(second);
    String kindOfA = kind(asTypeOf(b, a));
    String kindOfB = kind(asTypeOf(a, b));
    if (!kindOfA.equals(kindOfB) && !kindOfA.equals("null") && !kindOfB.equals("null")) {
      throw Refusals.unsupported(
          "comparing %s (%s) with %s (%s)"
              .formatted(Refusals.text(first), kindOfA, Refusals.text(second), kindOfB));
    }
    return new Condition.Compare(stored(asTypeOf(b, a)), operator, stored(asTypeOf(a, b)));
  }

  /**
   * A literal takes the type of the column that it is compared with, and an exact number that of a
   * FLOAT.
   */
  private static Value asTypeOf(Value other, Value value) {
    if (other.isFloat() && value.isNumber()) {
      return value.isDouble() ? value : value.asFloat();
    }
    if (other.column() == null || value.column() != null) {
      return value;
    }
    ColumnDataType type = other.column().type();
    if (!(value.constant() instanceof String text)) {
      return value;
    }
    try {
      Object converted = type.toDataType().convertInternal(text);
      return Value.of(type == ColumnDataType.BOOLEAN ? converted.equals(1) : converted);
    } catch (IllegalArgumentException e) {
      throw SORTED_BAD_SQL.exception("'" + text + "' is not a value of type " + type, e);
    }
  }

  private static Value stored(Value value) {
    return value.constant() instanceof Boolean flag ? Value.of(flag ? 1L : 0L) : value;
  }

  private static String kind(Value value) {
    if (value.isNumber()) {
      return "number";
    }
    if (value.column() == null && value.constant() == null) {
      return "null";
    }
    ColumnDataType type = value.column() == null ? null : value.column().type();
    if (type != null) {
      Scan.checkKey(requireNonNull(value.column()).name(), type);
    }
    if (type == ColumnDataType.BOOLEAN || value.constant() instanceof Boolean) {
      return "boolean";
    }
    return type == ColumnDataType.BYTES || value.constant() instanceof ByteArray ? "bytes" : "text";
  }
}
