package io.pinotsorted.client.sql;

import io.pinotsorted.join.spec.JoinType;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.jspecify.annotations.Nullable;

/**
 * Decides where each term of {@code ON} and {@code WHERE} is evaluated. A term on one table goes to
 * that table's servers wherever that cannot change the answer.
 *
 * @param type the join's type, less any padding that {@code WHERE} would remove again
 * @param pushed each side's filter
 * @param on the terms that the join evaluates on pairs of rows
 * @param after the terms that filter joined rows
 */
record JoinTerms(JoinType type, List<List<SqlNode>> pushed, List<SqlNode> on, List<SqlNode> after) {
  private static final Set<SqlKind> NULL_IF_ANY_OPERAND =
      EnumSet.of(
          SqlKind.EQUALS,
          SqlKind.NOT_EQUALS,
          SqlKind.LESS_THAN,
          SqlKind.LESS_THAN_OR_EQUAL,
          SqlKind.GREATER_THAN,
          SqlKind.GREATER_THAN_OR_EQUAL,
          SqlKind.LIKE,
          SqlKind.NOT,
          SqlKind.PLUS,
          SqlKind.MINUS,
          SqlKind.TIMES,
          SqlKind.DIVIDE,
          SqlKind.MOD,
          SqlKind.CAST);
  private static final Pattern NULL_IF_FIRST_OPERAND =
      Pattern.compile(
          "(?i)(NOT )?(IN|BETWEEN.*)|abs|mod|floor|ceil|upper|lower|length|regexp_?like"
              + "|starts_?with|ends_?with");

  static JoinTerms place(JoinClause join, @Nullable SqlNode where, Scope scope) {
    // Whether a side's columns may be padded with nulls, which is when the other side is kept.
    boolean[] padded = {join.type().padsRightRows(), join.type().padsLeftRows()};
    for (SqlNode term : conjuncts(where)) {
      onlySide(term, scope)
          .filter(side -> rejectsNulls(term))
          .ifPresent(side -> padded[side] = false);
    }
    List<List<SqlNode>> pushed = List.of(new ArrayList<>(), new ArrayList<>());
    List<SqlNode> after = new ArrayList<>();
    for (SqlNode term : conjuncts(where)) {
      // To filter an ASOF join's right rows first would change which of them is nearest.
      onlySide(term, scope)
          .filter(side -> !padded[side] && (side == 0 || join.match() == null))
          .map(pushed::get)
          .orElse(after)
          .add(term);
    }
    List<SqlNode> on = new ArrayList<>();
    for (SqlNode term : conjuncts(join.condition())) {
      onlySide(term, scope).filter(side -> !padded[1 - side]).map(pushed::get).orElse(on).add(term);
    }
    JoinType keepingLeft = padded[0] ? JoinType.FULL : JoinType.LEFT;
    JoinType droppingLeft = padded[0] ? JoinType.RIGHT : JoinType.INNER;
    return new JoinTerms(padded[1] ? keepingLeft : droppingLeft, pushed, on, after);
  }

  private static List<SqlNode> conjuncts(@Nullable SqlNode node) {
    if (node instanceof SqlCall call && call.getKind() == SqlKind.AND) {
      return call.getOperandList().stream().flatMap(term -> conjuncts(term).stream()).toList();
    }
    boolean alwaysTrue =
        node instanceof SqlLiteral literal && Objects.equals(literal.getValue(), true);
    return node == null || alwaysTrue ? List.of() : List.of(node);
  }

  private static Optional<Integer> onlySide(SqlNode term, Scope scope) {
    List<Integer> sides =
        scope.columnsIn(term).stream().map(Scope.Column::side).distinct().toList();
    return sides.size() == 1 ? Optional.of(sides.get(0)) : Optional.empty();
  }

  /** Whether the term is sure not to hold when all of its columns are null. */
  private static boolean rejectsNulls(SqlNode term) {
    List<SqlNode> operands = term instanceof SqlCall call ? call.getOperandList() : List.of();
    return switch (term.getKind()) {
      case AND -> operands.stream().anyMatch(JoinTerms::rejectsNulls);
      case OR -> operands.stream().allMatch(JoinTerms::rejectsNulls);
      case IS_NOT_NULL -> yieldsNull(operands.get(0));
      default -> yieldsNull(term);
    };
  }

  private static boolean yieldsNull(@Nullable SqlNode node) {
    if (!(node instanceof SqlCall call)) {
      return node instanceof SqlIdentifier;
    }
    if (NULL_IF_ANY_OPERAND.contains(call.getKind())) {
      return call.getOperandList().stream().anyMatch(JoinTerms::yieldsNull);
    }
    return NULL_IF_FIRST_OPERAND.matcher(call.getOperator().getName()).matches()
        && call.operandCount() > 0
        && yieldsNull(call.operand(0));
  }
}
