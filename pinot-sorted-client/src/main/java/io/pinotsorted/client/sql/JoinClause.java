package io.pinotsorted.client.sql;

import io.pinotsorted.core.error.SortedError;
import io.pinotsorted.join.spec.JoinType;
import io.pinotsorted.join.spec.MergeOn;
import io.pinotsorted.planner.config.JoinOptions;
import java.math.BigDecimal;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.calcite.sql.JoinConditionType;
import org.apache.calcite.sql.SqlAsofJoin;
import org.apache.calcite.sql.SqlHint;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.jspecify.annotations.Nullable;

/**
 * What the {@code FROM} clause and the hint ask for.
 *
 * @param match the match condition of an ASOF join
 * @param mergeOn the hint's choice of order for a join on time
 * @param earlyFire the delay of a changelog, if one is asked for
 */
record JoinClause(
    JoinType type,
    SqlNode condition,
    @Nullable SqlNode match,
    @Nullable MergeOn mergeOn,
    @Nullable BigDecimal earlyFire) {

  static JoinClause of(Statement statement, SqlJoin join) {
    Refusals.refuseIf(join.isNatural(), "NATURAL JOIN");
    Refusals.refuseIf(join.getConditionType() == JoinConditionType.USING, "JOIN ... USING");
    JoinType type =
        switch (join.getJoinType()) {
          case INNER, ASOF -> JoinType.INNER;
          case LEFT, LEFT_ASOF -> JoinType.LEFT;
          case RIGHT -> JoinType.RIGHT;
          case FULL -> JoinType.FULL;
          case COMMA -> throw Refusals.unsupported("a join written with a comma");
          case CROSS -> throw Refusals.unsupported("CROSS JOIN");
          default -> throw Refusals.unsupported(join.getJoinType().name().replace('_', ' '));
        };
    SqlNode condition = join.getCondition();
    if (condition == null) {
      throw Refusals.unsupported("a join without ON");
    }
    SqlNode match = join instanceof SqlAsofJoin asof ? asof.getMatchCondition() : null;
    Refusals.checkExpression(condition);
    Refusals.checkExpression(match);

    Map<String, String> hint = joinOptions(statement.select());
    boolean implied =
        match != null && JoinOptions.ASOF_JOIN.read(statement.options()).orElse(false);
    String strategy = hint.getOrDefault("join_strategy", implied ? "sorted" : "");
    Refusals.refuseIf(
        strategy.isEmpty(),
        "a join without /*+ joinOptions(join_strategy='sorted') */ after SELECT");
    Refusals.refuseIf(!strategy.equalsIgnoreCase("sorted"), "join_strategy='" + strategy + "'");
    MergeOn mergeOn = JoinOptions.MERGE_ORDER.read(hint).orElse(null);
    BigDecimal earlyFire = JoinOptions.EARLY_FIRE.read(hint).orElse(null);
    if (earlyFire == null) {
      return new JoinClause(type, condition, match, mergeOn, null);
    }
    requireOfChangelog(type != JoinType.INNER && match == null, "needs a LEFT, RIGHT or FULL join");
    requireOfChangelog(
        statement.orderBy().isEmpty(),
        "gives rows in order of event time, so it takes no ORDER BY");
    requireOfChangelog(mergeOn != MergeOn.KEY, "reads by time, so it takes no merge_order='key'");
    return new JoinClause(type, condition, null, MergeOn.TIME, earlyFire);
  }

  static void requireOfChangelog(boolean condition, String need) {
    if (!condition) {
      throw SortedError.SORTED_EARLY_FIRE_UNSUPPORTED.exception("early_fire " + need);
    }
  }

  private static Map<String, String> joinOptions(SqlSelect select) {
    Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (SqlNode node : Objects.requireNonNullElse(select.getHints(), SqlNodeList.EMPTY)) {
      if (node instanceof SqlHint hint && hint.getName().equalsIgnoreCase("joinOptions")) {
        options.putAll(hint.getOptionKVPairs());
      }
    }
    return options;
  }
}
