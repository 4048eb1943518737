package io.pinotsorted.planner.config;

import io.pinotsorted.core.config.Exactness;
import io.pinotsorted.core.config.MergeMode;
import io.pinotsorted.core.config.SortedExecution;
import io.pinotsorted.core.memory.ResourceSettings;
import io.pinotsorted.planner.control.QueryReport;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.calcite.sql.SqlNode;
import org.apache.pinot.common.utils.config.QueryOptionsUtils;
import org.apache.pinot.spi.utils.CommonConstants;
import org.jspecify.annotations.Nullable;

/**
 * What steers the plan of one query.
 *
 * @param options the query's
 * @param mayReshapeLeaves whether a join may be taken out of a leaf stage, or changed within one.
 *     An explain that asks the servers finds those stages as Pinot made them
 */
public record PlanSettings(
    MultiStageSettings modes,
    Map<String, String> options,
    StatementHints statement,
    boolean mayReshapeLeaves) {
  /** It may edit {@code options}, so that servers have the mode that the plan was made in. */
  public static PlanSettings of(
      MultiStageSettings defaults,
      Map<String, String> options,
      boolean hasSpool,
      @Nullable SqlNode statement,
      boolean mayReshapeLeaves,
      QueryReport report) {
    MergeMode mode = defaults.withQueryOptions(options).execution();
    if (mode != MergeMode.OFF && hasSpool) {
      report.declined("the query", "it has a spool");
      SortedExecution.set(options, MergeMode.OFF);
    }
    MultiStageSettings modes = defaults.withQueryOptions(options);
    if (modes.execution() != MergeMode.OFF && SortedExecution.OPTION.read(options).isEmpty()) {
      options.put(SortedExecution.OPTION.name(), modes.execution().name());
    }
    return new PlanSettings(modes, options, new StatementHints(statement), mayReshapeLeaves);
  }

  /** If not, Pinot's plan is left untouched, and nobody is asked about its tables. */
  public boolean mayChangeAPlan() {
    // A bad value fails every query alike, not only those with a join.
    MultiStageSettings.JOIN_FALLBACK.read(options);
    return JoinOptions.ASOF_JOIN.read(options).orElse(false)
        || statement.sorted().isSorted()
        || exact()
        || !modes.equals(MultiStageSettings.OFF);
  }

  public MergeMode mode() {
    return modes.execution();
  }

  /** Whether the broker checks the answer. */
  public boolean exact() {
    return Exactness.isRequired(options);
  }

  /** Whether the result goes to its client as it comes, so that every exchange must be paced. */
  public boolean streams() {
    return Exactness.isStreamed(options);
  }

  /** False if the query has turned the servers' merges off by name. */
  public boolean scansMerge() {
    return !MergeMode.OPTION.read(options).equals(Optional.of(MergeMode.OFF));
  }

  /**
   * The most groups that one of Pinot's operators keeps, unless a server's config says otherwise.
   */
  public static int groupsLimit(Map<String, String> options) {
    return Objects.requireNonNullElse(
        QueryOptionsUtils.getNumGroupsLimit(options),
        CommonConstants.Server.DEFAULT_QUERY_EXECUTOR_NUM_GROUPS_LIMIT);
  }

  /** The query's budget on a server, unless that server's config says otherwise. */
  public long memoryBytes() {
    return ResourceSettings.memoryAskedFor(options);
  }
}
