package io.pinotsorted.core.control;

import io.pinotsorted.core.error.SortedError;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlSelect;
import org.apache.pinot.spi.exception.QueryException;
import org.jspecify.annotations.Nullable;

/** The statements that a broker refuses before any engine sees them. */
final class Refusals {
  private Refusals() {}

  /** For a statement with a sorted hint. */
  static Optional<QueryException> ofChangelog(SqlNode statement) {
    return SortedHints.asksForChangelog(statement)
        ? Optional.of(
            SortedError.SORTED_EARLY_FIRE_UNSUPPORTED.exception(
                "a broker's results cannot retract a row. Use the reader or the command, or drop early_fire"))
        : Optional.empty();
  }

  /** SQL that Pinot accepts, and then runs as if a part of it were not there. */
  static Optional<QueryException> ofIgnoredClauses(SqlNode statement, boolean multiStage) {
    return SqlTree.findAll(statement, SqlCall.class).stream()
        .flatMap(call -> Stream.ofNullable(complaint(call, multiStage)))
        .findFirst()
        .map(SortedError.SORTED_UNSUPPORTED_SQL::exception);
  }

  private static @Nullable String complaint(SqlCall call, boolean multiStage) {
    if (call.isA(Set.of(SqlKind.ROLLUP, SqlKind.CUBE))
        || (call.getKind() == SqlKind.GROUPING_SETS && call.operandCount() > 1)) {
      return "Pinot gives only the finest groups of %s. Write a GROUP BY for each set, and join them with UNION ALL"
          .formatted(call.getOperator().getName());
    }
    return !multiStage
            && call instanceof SqlSelect select
            && select.getHaving() != null
            && select.getGroup() == null
        ? "the single-stage engine ignores a HAVING that has no GROUP BY. SET useMultistageEngine=true"
        : null;
  }
}
