package io.pinotsorted.multistage.protocol;

import io.pinotsorted.core.metrics.Usage;
import io.pinotsorted.planner.control.OperatorStatistics;
import io.pinotsorted.planner.control.QueryReport;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.pinot.common.datatable.StatMap;
import org.apache.pinot.query.planner.plannode.PlanNode;
import org.apache.pinot.query.runtime.operator.FilterOperator;
import org.apache.pinot.query.runtime.operator.MultiStageOperator;
import org.apache.pinot.query.runtime.plan.MultiStageQueryStats;

/**
 * Carries the statistics of the plugin's operators to the broker. Pinot's have a closed set of
 * keys, and one entry for each node that it knows. So each operator reports as a stage of its own,
 * numbered past those of the plan. Pinot sums such a stage over the workers and passes it on, and
 * its own tree of statistics never visits it.
 */
public final class StatisticsStages {
  public static final int NONE = -1;

  private static final String HINT = "sortedStatistics";
  private static final String STAGE = "stage";

  // Any four sums would do.
  private static final FilterOperator.StatKey ROWS = FilterOperator.StatKey.EMITTED_ROWS;
  private static final FilterOperator.StatKey NANOS = FilterOperator.StatKey.EXECUTION_TIME_MS;
  private static final FilterOperator.StatKey MEMORY =
      FilterOperator.StatKey.ALLOCATED_MEMORY_BYTES;
  private static final FilterOperator.StatKey SPILLED = FilterOperator.StatKey.GC_TIME_MS;

  private final int first;
  private final QueryReport report;
  private final List<Function<Usage, OperatorStatistics>> operators = new ArrayList<>();

  /** {@code first} is past every stage that the plan has or will get. */
  public StatisticsStages(int first, QueryReport report) {
    this.report = report;
    this.first = first;
  }

  /** On a server: the stage that a node reports as, or {@link #NONE}. */
  public static int of(PlanNode node) {
    Map<String, String> hint = node.getNodeHint().getHintOptions().get(HINT);
    return hint == null ? NONE : Integer.parseInt(hint.get(STAGE));
  }

  public static void add(MultiStageQueryStats stats, int stage, Usage usage) {
    StatMap<FilterOperator.StatKey> sums =
        new StatMap<>(FilterOperator.StatKey.class)
            .merge(ROWS, usage.rows())
            .merge(NANOS, usage.nanos())
            .merge(MEMORY, usage.peakMemoryBytes())
            .merge(SPILLED, usage.spilledBytes());
    MultiStageQueryStats own = MultiStageQueryStats.emptyStats(stage);
    stats.mergeUpstream(
        stage, own.getCurrentStats().addLastOperator(MultiStageOperator.Type.FILTER, sums).close());
  }

  /** Tells servers which stage a node reports as. */
  static PlanNode.NodeHint addTo(PlanNode.NodeHint hint, int stage) {
    return stage == NONE ? hint : hint.with(HINT, Map.of(STAGE, Integer.toString(stage)));
  }

  /** On the broker: returns the stage that an operator of {@code planStage} is to report as. */
  public int assign(int planStage, String operator, long estimatedRows) {
    operators.add(usage -> OperatorStatistics.of(planStage, operator, estimatedRows, usage));
    return first + operators.size() - 1;
  }

  /** From the top of the plan. An operator that no worker has reported on is left out. */
  @SuppressWarnings("unchecked") // As add() made it.
  public void report(MultiStageQueryStats stats) {
    for (int i = operators.size() - 1; i >= 0; i--) {
      MultiStageQueryStats.StageStats stage = stats.getUpstreamStageStats(first + i);
      if (stage != null) {
        StatMap<FilterOperator.StatKey> sums =
            (StatMap<FilterOperator.StatKey>) stage.getOperatorStats(0);
        Usage usage =
            new Usage(
                sums.getLong(ROWS),
                sums.getLong(NANOS),
                sums.getLong(MEMORY),
                sums.getLong(SPILLED));
        report.count(operators.get(i).apply(usage));
      }
    }
  }
}
