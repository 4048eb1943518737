package io.pinotsorted.client.sql;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.DateTimeParseException;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.Locale;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlDataTypeSpec;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.util.SqlShuttle;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.jspecify.annotations.Nullable;

/**
 * Reads a time with no zone as UTC, as the multi-stage engine does. Pinot's other code takes the
 * zone of whichever JVM reads the text, so each such time becomes the text of its epoch millis.
 */
final class TimestampLiterals extends SqlShuttle {
  private static final DateTimeFormatter NO_ZONE =
      new DateTimeFormatterBuilder()
          .appendPattern("uuuu-M-d[[' ']['T']H:m[:s]]")
          .optionalStart()
          .appendFraction(ChronoField.NANO_OF_SECOND, 1, 9, true)
          .optionalEnd()
          .parseDefaulting(ChronoField.HOUR_OF_DAY, 0)
          .toFormatter(Locale.ROOT)
          .withResolverStyle(ResolverStyle.STRICT)
          .withZone(ZoneOffset.UTC);

  private final Scope scope;

  private TimestampLiterals(Scope scope) {
    this.scope = scope;
  }

  static SqlNode inUtc(SqlNode expression, Scope scope) {
    return requireNonNull(expression.accept(new TimestampLiterals(scope)));
  }

  @Override
  public SqlNode visit(SqlLiteral literal) {
    // UNKNOWN is TIMESTAMP '...'.
    return literal.getTypeName() == SqlTypeName.UNKNOWN ? asMillis(literal) : literal;
  }

  @Override
  public @Nullable SqlNode visit(SqlCall call) {
    List<SqlNode> operands = call.getOperandList();
    boolean compares = call.isA(SqlKind.COMPARISON) || call.getKind() == SqlKind.BETWEEN;
    if (!isCastToTimestamp(call) && !(compares && operands.stream().anyMatch(this::isTimestamp))) {
      return super.visit(call);
    }
    return call.getOperator()
        .createCall(call.getParserPosition(), operands.stream().map(this::operand).toList());
  }

  private SqlNode operand(SqlNode node) {
    if (node instanceof SqlNodeList choices) {
      return SqlNodeList.of(node.getParserPosition(), choices.stream().map(this::operand).toList());
    }
    SqlNode bare = isCastToTimestamp(node) ? ((SqlCall) node).operand(0) : node;
    return bare instanceof SqlLiteral literal && literal.getTypeName() == SqlTypeName.CHAR
        ? asMillis(literal)
        : requireNonNull(node.accept(this));
  }

  /** A TIMESTAMP column, a cast to one, or either moved by some time. */
  private boolean isTimestamp(@Nullable SqlNode node) {
    if (node instanceof SqlIdentifier id) {
      return scope.column(id).type() == ColumnDataType.TIMESTAMP;
    }
    if (!(node instanceof SqlCall call)) {
      return false;
    }
    if (isCastToTimestamp(call)) {
      return !(call.operand(0) instanceof SqlLiteral);
    }
    return call.getOperator().getName().matches("(?i)[-+]|(timestamp|date)_?add")
        && call.getOperandList().stream().anyMatch(this::isTimestamp);
  }

  private static boolean isCastToTimestamp(SqlNode node) {
    return node.getKind() == SqlKind.CAST
        && ((SqlCall) node).operand(1) instanceof SqlDataTypeSpec type
        && type.getTypeName().getSimple().equalsIgnoreCase("TIMESTAMP");
  }

  private static SqlNode asMillis(SqlLiteral literal) {
    try {
      Instant time = NO_ZONE.parse(String.valueOf(literal.toValue()).strip(), Instant::from);
      return SqlLiteral.createCharString(
          Long.toString(time.toEpochMilli()), literal.getParserPosition());
    } catch (DateTimeParseException e) {
      // It has a zone, is in millis already, or is for Pinot to refuse.
      return literal;
    }
  }
}
