package io.pinotsorted.multistage.plan;

import io.pinotsorted.multistage.marks.JoinHint;
import io.pinotsorted.multistage.marks.PrivateField;
import org.apache.calcite.sql.SqlAsofJoin;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlHint;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlWith;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorImpl;
import org.apache.pinot.calcite.rel.hint.PinotHintOptions;
import org.jspecify.annotations.Nullable;

/** Reads join hints from the statement itself, as Pinot's planner loses some on the way. */
final class StatementHints {
  private JoinHint sorted = JoinHint.NONE;
  private JoinHint sortedAsof = JoinHint.NONE;

  StatementHints(SqlValidator validator) {
    if (validator instanceof SqlValidatorImpl
        && PrivateField.VALIDATED_STATEMENT.get(validator) instanceof SqlNode statement) {
      read(statement, JoinHint.NONE);
    }
  }

  /** The statement's first sorted hint, or none. */
  JoinHint sorted() {
    return sorted;
  }

  /** The first sorted hint that is the nearest one around some ASOF join, or none. */
  JoinHint sortedAsof() {
    return sortedAsof;
  }

  private void read(@Nullable SqlNode node, JoinHint enclosing) {
    if (node instanceof SqlHint hint && !sorted.isSorted() && joinHint(hint).isSorted()) {
      sorted = joinHint(hint);
    } else if (node instanceof SqlNodeList list) {
      list.forEach(element -> read(element, enclosing));
    } else if (node instanceof SqlCall call) {
      if (call instanceof SqlAsofJoin && enclosing.isSorted() && !sortedAsof.isSorted()) {
        sortedAsof = enclosing;
      }
      JoinHint inner = hintWithin(call instanceof SqlWith with ? with.body : call, enclosing);
      call.getOperandList().forEach(operand -> read(operand, inner));
    }
  }

  private static JoinHint hintWithin(SqlNode node, JoinHint enclosing) {
    if (node instanceof SqlSelect select && select.getHints() != null) {
      for (SqlNode element : select.getHints()) {
        if (element instanceof SqlHint hint && joinHint(hint).strategy() != null) {
          return joinHint(hint);
        }
      }
    }
    return enclosing;
  }

  private static JoinHint joinHint(SqlHint hint) {
    return hint.getName().equalsIgnoreCase(PinotHintOptions.JOIN_HINT_OPTIONS)
        ? new JoinHint(hint.getOptionKVPairs())
        : JoinHint.NONE;
  }
}
