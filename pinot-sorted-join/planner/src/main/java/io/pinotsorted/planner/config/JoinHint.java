package io.pinotsorted.planner.config;

import io.pinotsorted.core.config.QueryOption;
import io.pinotsorted.core.config.Syntax;
import io.pinotsorted.join.spec.RowLimit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.pinot.common.utils.config.QueryOptionsUtils;
import org.apache.pinot.spi.utils.CommonConstants.MultiStageQueryRunner.JoinOverFlowMode;
import org.jspecify.annotations.Nullable;

/** The options that a user wrote in {@code joinOptions(...)}. */
public record JoinHint(Map<String, String> options) {
  public static final String NAME = "joinOptions";

  private static final String STRATEGY = "join_strategy";
  private static final String SORTED = "sorted";
  private static final List<String> PLACEMENTS =
      List.of("left_distribution_type", "right_distribution_type", "is_colocated_by_join_keys");
  private static final int PINOT_DEFAULT_MAX_ROWS = 1 << 20;
  private static final QueryOption<Integer> HINTED_MAX_ROWS =
      new QueryOption<>("max_rows_in_join", Syntax.integer(1, Integer.MAX_VALUE));
  private static final QueryOption<JoinOverFlowMode> HINTED_OVERFLOW =
      new QueryOption<>("join_overflow_mode", Syntax.oneOf(JoinOverFlowMode.values()));

  public static final JoinHint NONE = new JoinHint(Map.of());

  public @Nullable String strategy() {
    return options.get(STRATEGY);
  }

  /** Whether it says which workers get which rows. */
  public boolean placesRows() {
    return PLACEMENTS.stream().anyMatch(options::containsKey);
  }

  /** Whether it asks for Pinot's lookup in a dimension table. */
  public boolean isLookup() {
    return "lookup".equalsIgnoreCase(strategy());
  }

  public boolean isSorted() {
    return SORTED.equalsIgnoreCase(strategy());
  }

  /** Whether this hint, or failing that the query's options, ask for the join to be merged. */
  public boolean asksToMerge(boolean asof, Map<String, String> queryOptions) {
    if (strategy() != null) {
      return isSorted();
    }
    return asof && JoinOptions.ASOF_JOIN.read(queryOptions).orElse(false);
  }

  /** Pinot's limit on a join's rows: from this hint, else the query's options, else its default. */
  public RowLimit rowLimit(Map<String, String> queryOptions) {
    int maxRows =
        HINTED_MAX_ROWS
            .read(options)
            .or(() -> Optional.ofNullable(QueryOptionsUtils.getMaxRowsInJoin(queryOptions)))
            .orElse(PINOT_DEFAULT_MAX_ROWS);
    JoinOverFlowMode mode =
        HINTED_OVERFLOW
            .read(options)
            .or(() -> Optional.ofNullable(QueryOptionsUtils.getJoinOverflowMode(queryOptions)))
            .orElse(JoinOverFlowMode.THROW);
    return new RowLimit(maxRows, mode == JoinOverFlowMode.BREAK);
  }

  /** Tells servers that the broker saw the hint, and chose Pinot's own join. */
  public JoinHint declined() {
    return withStrategy("hash");
  }

  /** For a join of the plugin's, so that no server takes its hint for one that went unheeded. */
  public JoinHint withoutStrategy() {
    return withStrategy(null);
  }

  private JoinHint withStrategy(@Nullable String strategy) {
    Map<String, String> changed = new HashMap<>(options);
    changed.compute(STRATEGY, (key, stated) -> strategy);
    return new JoinHint(changed);
  }
}
