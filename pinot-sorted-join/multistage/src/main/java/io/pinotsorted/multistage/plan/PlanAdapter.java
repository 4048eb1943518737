package io.pinotsorted.multistage.plan;

import io.pinotsorted.core.config.MergeMode;
import io.pinotsorted.core.error.Signature;
import io.pinotsorted.core.metrics.SortedMeter;
import io.pinotsorted.multistage.protocol.PrivateField;
import io.pinotsorted.multistage.protocol.StatisticsStages;
import io.pinotsorted.planner.config.PlanError;
import io.pinotsorted.planner.config.PlanSettings;
import io.pinotsorted.planner.control.QueryReport;
import io.pinotsorted.planner.plan.Plan;
import io.pinotsorted.planner.plan.Planner;
import io.pinotsorted.planner.tree.Node;
import java.util.Collections;
import java.util.Map;
import org.apache.calcite.sql.SqlExplainFormat;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorImpl;
import org.apache.pinot.common.utils.config.QueryOptionsUtils;
import org.apache.pinot.query.planner.PlanFragment;
import org.apache.pinot.query.planner.physical.DispatchablePlanContext;
import org.apache.pinot.query.planner.plannode.MailboxSendNode;
import org.apache.pinot.query.planner.plannode.PlanNode;
import org.apache.pinot.spi.query.QueryThreadContext;
import org.jspecify.annotations.Nullable;

/** Has the {@link Planner} decide on one of Pinot's plans, and edits that plan to match. */
public final class PlanAdapter {
  private PlanAdapter() {}

  /**
   * Edits the stages below {@code root}, and the query's options, in place. Returns what takes the
   * statistics of the plugin's operators, or null if no stage has one.
   *
   * @param keepsMailboxes whether such a plan must keep its mailboxes from expiring
   */
  public static @Nullable StatisticsStages apply(
      PlanFragment root,
      DispatchablePlanContext context,
      PlanInputs inputs,
      boolean keepsMailboxes) {
    Map<String, String> options = context.getPlannerContext().getOptions();
    QueryReport report = inputs.reports().apply(options);
    // A broker also plans outside any query, as when it validates one.
    QueryThreadContext thread = QueryThreadContext.getIfAvailable();
    if (thread != null) {
      report.setDeadline(thread.getExecutionContext().getActiveDeadlineMs());
    }
    try {
      PlanSettings settings = settingsOf(context, inputs, report);
      if (!settings.mayChangeAPlan()) {
        return null;
      }
      if (!PrivateField.PLAN_NODE_INPUTS.isAvailable() || !PrivateField.SEND_KEYS.isAvailable()) {
        throw PlanError.SORTED_JOIN_UNSUPPORTED_PLAN.exception(
            "This Pinot build does not let the plugin edit plans; see the broker's log");
      }
      if (settings.exact()) {
        LostNullTests.restore(root.getFragmentRoot(), context);
      }
      Node planned = PlanReader.read(root.getFragmentRoot(), context, inputs.tables());
      Plan plan =
          Planner.plan(
              planned,
              settings,
              () -> QueryThreadContext.checkTermination(() -> "Planning which operators merge"));
      plan.decisions().forEach(it -> report.add(it.line()));
      boolean merged = plan.isMerged();
      // The writer may add a stage below each one.
      int stages = Collections.max(context.getDispatchablePlanMetadataMap().keySet()) + 1;
      StatisticsStages statistics = new StatisticsStages(2 * stages, report);
      PlanNode top = PlanWriter.write(plan, root, context, merged && keepsMailboxes, statistics);
      if (settings.streams()) {
        ResultSteps.stream(root, top, planned, context, statistics);
      }
      if (merged && isExplaining(context) && MergeMode.OPTION.read(options).isEmpty()) {
        // Servers explain their scans with no step above them to ask for the merge.
        options.put(MergeMode.OPTION.name(), MergeMode.ON.name());
      }
      options.put(SortedMeter.TABLES_OPTION, String.join(",", context.getTableNames()));
      return merged ? statistics : null;
    } catch (RuntimeException e) {
      throw Signature.on(e, options);
    }
  }

  public static boolean isExplaining(DispatchablePlanContext context) {
    // The only trace of EXPLAIN here: it sets a format, where a query leaves DOT.
    return context.getPlannerContext().getSqlExplainFormat() != SqlExplainFormat.DOT;
  }

  static boolean hasSpool(DispatchablePlanContext context) {
    return context.getDispatchablePlanStageRootMap().values().stream()
        .anyMatch(it -> it instanceof MailboxSendNode send && send.isMultiSend());
  }

  private static PlanSettings settingsOf(
      DispatchablePlanContext context, PlanInputs inputs, QueryReport report) {
    Map<String, String> options = context.getPlannerContext().getOptions();

    SqlValidator validator = context.getPlannerContext().getValidator();
    return PlanSettings.of(
        inputs.defaults(),
        options,
        hasSpool(context),
        validator instanceof SqlValidatorImpl
                && PrivateField.VALIDATED_STATEMENT.get(validator) instanceof SqlNode statement
            ? statement
            : null,
        !isExplaining(context)
            || !QueryOptionsUtils.isExplainAskingServers(options)
                .orElse(inputs.explainAsksServers()),
        report);
  }
}
