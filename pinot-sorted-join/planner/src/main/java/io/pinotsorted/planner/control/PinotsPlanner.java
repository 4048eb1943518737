package io.pinotsorted.planner.control;

import io.pinotsorted.core.config.Exactness;
import io.pinotsorted.planner.config.JoinHint;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlHint;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.pinot.spi.utils.CommonConstants.Broker.PlannerRuleNames;
import org.apache.pinot.spi.utils.CommonConstants.Broker.Request.QueryOptionKey;

/**
 * Keeps Pinot's planner from the plans that it gets wrong, before it sees a multi-stage statement.
 */
final class PinotsPlanner {
  /** The keys of the hints that say which workers get which rows, and change no right answer. */
  private static final Set<String> PLACEMENTS =
      Set.of("left_distribution_type", "right_distribution_type", "is_replicated");

  private PinotsPlanner() {}

  static void steer(SqlNode statement, Map<String, String> options) {
    NullableLag.useIn(statement);
    if (SqlTree.findAll(statement, SqlCall.class).stream()
        .anyMatch(call -> call.getKind() == SqlKind.OVER)) {
      // That rule moves a window below a join, where it sees rows that the join would drop.
      options.merge(
          QueryOptionKey.SKIP_PLANNER_RULES,
          PlannerRuleNames.PROJECT_JOIN_TRANSPOSE,
          (stated, rule) -> stated + "," + rule);
    }
    if (Exactness.isOnExactPath(options)) {
      SqlTree.findAll(statement, SqlHint.class).forEach(PinotsPlanner::removePlacements);
    }
  }

  private static void removePlacements(SqlHint hint) {
    SqlNodeList pairs = hint.operand(1);
    List<Map.Entry<String, String>> options = List.copyOf(hint.getOptionKVPairs().entrySet());
    for (int i = options.size() - 1; i >= 0; i--) {
      Map.Entry<String, String> option = options.get(i);
      if (PLACEMENTS.contains(option.getKey()) || new JoinHint(Map.ofEntries(option)).isLookup()) {
        pairs.remove(2 * i + 1);
        pairs.remove(2 * i);
      }
    }
  }
}
