package io.pinotsorted.planner.config;

import java.util.Set;
import org.apache.calcite.sql.SqlAsofJoin;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlHint;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlWith;
import org.jspecify.annotations.Nullable;

/** Reads join hints from the statement itself, as Pinot's planner loses some on the way. */
public final class StatementHints {
  private static final Set<SqlKind> SUBQUERY_TESTS =
      Set.of(SqlKind.IN, SqlKind.NOT_IN, SqlKind.EXISTS);

  private JoinHint sorted = JoinHint.NONE;
  private JoinHint sortedAsof = JoinHint.NONE;
  private boolean mayJoin;

  /** With no statement, there are none. */
  public StatementHints(@Nullable SqlNode statement) {
    read(statement, JoinHint.NONE);
  }

  /** Whether the statement has a join, or a subquery that may have been meant as one. */
  public boolean mayJoin() {
    return mayJoin;
  }

  /** The statement's first sorted hint, or none. */
  public JoinHint sorted() {
    return sorted;
  }

  /** The first sorted hint that is the nearest one around some ASOF join, or none. */
  public JoinHint sortedAsof() {
    return sortedAsof;
  }

  private void read(@Nullable SqlNode node, JoinHint enclosing) {
    if (node instanceof SqlHint hint && !sorted.isSorted() && joinHint(hint).isSorted()) {
      sorted = joinHint(hint);
    } else if (node instanceof SqlNodeList list) {
      list.forEach(element -> read(element, enclosing));
    } else if (node instanceof SqlCall call) {
      mayJoin |=
          call instanceof SqlJoin
              || (call.isA(SUBQUERY_TESTS)
                  && call.getOperandList().stream()
                      .anyMatch(operand -> operand.isA(SqlKind.QUERY)));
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
    return hint.getName().equalsIgnoreCase(JoinHint.NAME)
        ? new JoinHint(hint.getOptionKVPairs())
        : JoinHint.NONE;
  }
}
