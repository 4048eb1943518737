package io.pinotsorted.multistage.protocol;

import io.pinotsorted.core.config.QueryOption;
import io.pinotsorted.core.config.Syntax;
import io.pinotsorted.join.plan.JoinOptions;
import io.pinotsorted.join.spec.RowLimit;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.pinot.calcite.rel.hint.PinotHintOptions;
import org.apache.pinot.calcite.rel.hint.PinotHintOptions.JoinHintOptions;
import org.apache.pinot.common.utils.config.QueryOptionsUtils;
import org.apache.pinot.query.planner.plannode.JoinNode;
import org.apache.pinot.query.planner.plannode.PlanNode.NodeHint;
import org.apache.pinot.spi.utils.CommonConstants.MultiStageQueryRunner.JoinOverFlowMode;
import org.jspecify.annotations.Nullable;

/** The options that a user wrote in {@code joinOptions(...)}. */
public record JoinHint(Map<String, String> options) {
  private static final String SORTED = "sorted";
  private static final int PINOT_DEFAULT_MAX_ROWS = 1 << 20;
  private static final QueryOption<Integer> HINTED_MAX_ROWS =
      new QueryOption<>(JoinHintOptions.MAX_ROWS_IN_JOIN, Syntax.integer(1, Integer.MAX_VALUE));
  private static final QueryOption<JoinOverFlowMode> HINTED_OVERFLOW =
      new QueryOption<>(
          JoinHintOptions.JOIN_OVERFLOW_MODE, Syntax.oneOf(JoinOverFlowMode.values()));

  public static final JoinHint NONE = new JoinHint(Map.of());

  public static JoinHint of(JoinNode join) {
    return new JoinHint(
        join.getNodeHint()
            .getHintOptions()
            .getOrDefault(PinotHintOptions.JOIN_HINT_OPTIONS, Map.of()));
  }

  public @Nullable String strategy() {
    return options.get(JoinHintOptions.JOIN_STRATEGY);
  }

  public boolean isSorted() {
    return SORTED.equalsIgnoreCase(strategy());
  }

  /** Whether this hint, or failing that the query's options, ask for the join to be merged. */
  public boolean asksToMerge(JoinNode join, Map<String, String> queryOptions) {
    if (strategy() != null) {
      return isSorted();
    }
    return join.getMatchCondition() != null
        && JoinOptions.ASOF_JOIN.read(queryOptions).orElse(false);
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
  @SuppressWarnings("NullAway") // Pinot takes a null match condition, but does not declare so.
  public JoinNode decline(JoinNode join) {
    Map<String, String> changed = new HashMap<>(options);
    changed.put(JoinHintOptions.JOIN_STRATEGY, JoinHintOptions.HASH_JOIN_STRATEGY);
    return new JoinNode(
        join.getStageId(),
        join.getDataSchema(),
        new JoinHint(changed).toNodeHint(),
        join.getInputs(),
        join.getJoinType(),
        join.getLeftKeys(),
        join.getRightKeys(),
        join.getNonEquiConditions(),
        join.getJoinStrategy(),
        join.getMatchCondition());
  }

  /**
   * For a join that has been prepared, so that no server takes its hint for one that went unheeded.
   */
  JoinHint withoutStrategy() {
    Map<String, String> rest = new HashMap<>(options);
    rest.remove(JoinHintOptions.JOIN_STRATEGY);
    return new JoinHint(rest);
  }

  NodeHint toNodeHint() {
    return new NodeHint(Map.of(PinotHintOptions.JOIN_HINT_OPTIONS, options));
  }
}
