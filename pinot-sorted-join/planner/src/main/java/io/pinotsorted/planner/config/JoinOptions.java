package io.pinotsorted.planner.config;

import io.pinotsorted.core.config.QueryOption;
import io.pinotsorted.core.config.Syntax;
import io.pinotsorted.join.spec.MergeOn;
import io.pinotsorted.planner.control.SortedHints;
import java.math.BigDecimal;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What users write to ask for a merge join, and the time units that its bounds may have. */
public final class JoinOptions {
  public static final QueryOption<Boolean> ASOF_JOIN =
      new QueryOption<>("sortedAsofJoin", Syntax.flag());

  /** In the hint. */
  public static final QueryOption<MergeOn> MERGE_ORDER =
      new QueryOption<>("merge_order", Syntax.oneOf(MergeOn.values()));

  /**
   * In the hint: asks for a changelog, in which a row that is unmatched for this long is padded.
   */
  public static final QueryOption<BigDecimal> EARLY_FIRE =
      new QueryOption<>(SortedHints.EARLY_FIRE, Syntax.amount());

  /** Pinot adds these in UTC, where they never vary. Months and years have no fixed length. */
  private static final Map<String, Long> MILLIS_PER_UNIT =
      Map.of(
          "MILLISECOND",
          1L,
          "SECOND",
          1_000L,
          "MINUTE",
          60_000L,
          "HOUR",
          3_600_000L,
          "DAY",
          86_400_000L,
          "WEEK",
          604_800_000L);

  private JoinOptions() {}

  /** The length of a unit of {@code TIMESTAMPADD}, or null if it has none. */
  public static @Nullable Long millisIn(String unit) {
    return MILLIS_PER_UNIT.get(unit.toUpperCase(Locale.ROOT));
  }
}
