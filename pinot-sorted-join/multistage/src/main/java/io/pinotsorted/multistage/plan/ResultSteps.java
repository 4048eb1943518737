package io.pinotsorted.multistage.plan;

import io.pinotsorted.core.config.Exactness;
import io.pinotsorted.multistage.protocol.CarrierNodes;
import io.pinotsorted.multistage.protocol.PrivateField;
import io.pinotsorted.multistage.protocol.StatisticsStages;
import io.pinotsorted.planner.result.ResultShape;
import io.pinotsorted.planner.step.Step;
import io.pinotsorted.planner.tree.Node;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.calcite.runtime.PairList;
import org.apache.pinot.common.utils.config.QueryOptionsUtils;
import org.apache.pinot.query.planner.PlanFragment;
import org.apache.pinot.query.planner.physical.DispatchablePlanContext;
import org.apache.pinot.query.planner.physical.DispatchablePlanMetadata;
import org.apache.pinot.query.planner.plannode.PlanNode;
import org.apache.pinot.spi.exception.QueryErrorCode;
import org.jspecify.annotations.Nullable;

/** Puts the last step on a plan. The broker's own stage has no send, so that is its root. */
public final class ResultSteps {
  private ResultSteps() {}

  /**
   * @param receive the plugin's, in place of Pinot's
   * @param planned the plan as Pinot made it
   */
  static void stream(
      PlanFragment root,
      PlanNode receive,
      Node planned,
      DispatchablePlanContext context,
      StatisticsStages statistics) {
    PairList<Integer, String> fields = context.getResultFields();
    ResultShape shape =
        ResultShape.of(planned, List.copyOf(fields.rightList()), List.copyOf(fields.leftList()));
    PrivateField.FRAGMENT_ROOT.set(
        root,
        CarrierNodes.result(new Step.StreamResult(shape), receive, "STREAM_RESULT", statistics));
  }

  /** For a query that is merged or must be exact, once its workers have been assigned. */
  public static void finish(
      PlanFragment root, DispatchablePlanContext context, @Nullable StatisticsStages statistics) {
    Map<String, String> options = context.getPlannerContext().getOptions();
    if (!Exactness.isStreamed(options)) {
      PrivateField.FRAGMENT_ROOT.set(
          root,
          CarrierNodes.result(
              new Step.CountResult(), root.getFragmentRoot(), "COUNT_RESULT", statistics));
    } else if (!QueryOptionsUtils.isIgnoreMissingSegments(options)) {
      context.getDispatchablePlanMetadataMap().values().forEach(ResultSteps::requireAllSegments);
    }
  }

  /** Pinot would say so only after the last row. */
  private static void requireAllSegments(DispatchablePlanMetadata stage) {
    stage
        .getTableToUnavailableSegmentsMap()
        .forEach(
            (table, segments) -> {
              if (!segments.isEmpty()) {
                throw QueryErrorCode.SERVER_SEGMENT_MISSING.asException(
                    "%d segments of table %s are unavailable, such as %s"
                        .formatted(segments.size(), table, Collections.min(segments)));
              }
            });
  }
}
