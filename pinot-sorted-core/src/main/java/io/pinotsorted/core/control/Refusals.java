package io.pinotsorted.core.control;

import io.pinotsorted.core.error.SortedError;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlSelect;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;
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

  /**
   * Pinot makes a histogram's edges as it parses the call, on every node and several times over.
   */
  static Optional<QueryException> ofHugeHistograms(SqlNode statement) {
    return SqlTree.findAll(statement, SqlCall.class).stream()
        .filter(call -> call.getOperator().isName("HISTOGRAM", false) && call.operandCount() == 4)
        .map(call -> NumberUtils.toDouble(StringUtils.strip(call.operand(3).toString(), "'")))
        .filter(bins -> bins * Double.BYTES > Runtime.getRuntime().maxMemory() / 16.0)
        .findFirst()
        .map(
            bins ->
                SortedError.SORTED_MEMORY_LIMIT.exception(
                    "The %.0f bins of a HISTOGRAM would take too much of the broker's heap. Ask for fewer"
                        .formatted(bins)));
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
