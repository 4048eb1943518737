package io.pinotsorted.planner.control;

import io.pinotsorted.core.error.SortedError;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.sql.SqlOrderBy;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlSelectKeyword;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.pinot.spi.exception.QueryException;
import org.jspecify.annotations.Nullable;

/** The statements that a broker refuses before any engine sees them. */
final class Refusals {
  private static final Set<String> HEED_DISTINCT = Set.of("COUNT", "LISTAGG");
  private static final Pattern SAME_WITHOUT_DISTINCT =
      Pattern.compile("(MIN|MAX|BOOL|DISTINCT|ANY).*");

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
        .flatMap(
            call ->
                Stream.of(
                    inEitherEngine(call),
                    multiStage ? inMultiStage(call) : inSingleStage(call, statement)))
        .filter(Objects::nonNull)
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

  private static @Nullable String inEitherEngine(SqlCall call) {
    if (call.isA(Set.of(SqlKind.ROLLUP, SqlKind.CUBE))
        || (call.getKind() == SqlKind.GROUPING_SETS && call.operandCount() > 1)) {
      return "Pinot gives only the finest groups of %s. Write a GROUP BY for each set, and join them with UNION ALL"
          .formatted(call.getOperator().getName());
    }
    return null;
  }

  private static @Nullable String inSingleStage(SqlCall call, SqlNode statement) {
    if (!(call instanceof SqlSelect select) || statement.getKind() == SqlKind.EXPLAIN) {
      return null;
    }
    if (select.getQualify() != null) {
      return "the single-stage engine ignores QUALIFY. SET useMultistageEngine=true";
    }
    return select.getHaving() != null
            && select.getGroup() == null
            && LoneHaving.in(statement).filter(select::equals).isEmpty()
        ? "the single-stage engine ignores this HAVING, which has no GROUP BY. SET useMultistageEngine=true"
        : null;
  }

  private static @Nullable String inMultiStage(SqlCall call) {
    if (call.getKind() == SqlKind.OVER) {
      return SqlTree.findAll(call.operand(0), SqlCall.class).stream()
              .anyMatch(Refusals::needsDistinct)
          ? "Pinot ignores DISTINCT in a window. Take the distinct rows in a subquery, or join to a GROUP BY"
          : null;
    }
    if (needsDistinct(call) && !HEED_DISTINCT.contains(nameOf(call))) {
      return "the multi-stage engine ignores DISTINCT in %s. Take the distinct values in a subquery, or use DISTINCTSUM or DISTINCTAVG"
          .formatted(nameOf(call));
    }
    return call instanceof SqlOrderBy page
            && isZero(page.fetch)
            && page.offset != null
            && !isZero(page.offset)
        ? "the multi-stage engine ignores LIMIT 0 after an OFFSET. Leave out the OFFSET"
        : null;
  }

  private static boolean needsDistinct(SqlCall call) {
    SqlLiteral quantifier = call.getFunctionQuantifier();
    return quantifier != null
        && quantifier.getValue() == SqlSelectKeyword.DISTINCT
        && !SAME_WITHOUT_DISTINCT.matcher(nameOf(call)).matches();
  }

  private static String nameOf(SqlCall call) {
    return call.getOperator().getName().toUpperCase(Locale.ROOT);
  }

  private static boolean isZero(@Nullable SqlNode number) {
    return number instanceof SqlNumericLiteral literal && literal.longValue(false) == 0;
  }
}
