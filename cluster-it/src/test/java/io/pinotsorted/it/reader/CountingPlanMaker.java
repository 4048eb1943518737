package io.pinotsorted.it.reader;

import io.pinotsorted.orderby.SortedSelectionPlanMaker;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.pinot.core.common.Operator;
import org.apache.pinot.core.operator.blocks.InstanceResponseBlock;
import org.apache.pinot.core.plan.Plan;
import org.apache.pinot.core.plan.PlanNode;
import org.apache.pinot.core.plan.maker.InstancePlanMakerImplV2;
import org.apache.pinot.core.query.executor.ResultsBlockStreamer;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.segment.spi.SegmentContext;
import org.apache.pinot.spi.env.PinotConfiguration;

/** The plugin's plans, with a count of what they read. Pinot reports none for a stopped query. */
public final class CountingPlanMaker extends InstancePlanMakerImplV2 {
  static final AtomicLong DOCUMENTS_READ = new AtomicLong();

  private final SortedSelectionPlanMaker plugin = new SortedSelectionPlanMaker();

  @Override
  public void init(PinotConfiguration config) {
    plugin.init(config);
  }

  @Override
  public Plan makeStreamingInstancePlan(
      List<SegmentContext> segments,
      QueryContext query,
      ExecutorService pool,
      ResultsBlockStreamer streamer) {
    PlanNode node = plugin.makeStreamingInstancePlan(segments, query, pool, streamer).getPlanNode();
    return new Plan() {
      @Override
      public PlanNode getPlanNode() {
        return node;
      }

      @Override
      public InstanceResponseBlock execute() {
        Operator<?> root = node.run();
        InstanceResponseBlock response = (InstanceResponseBlock) root.nextBlock();
        Operator<?> combine = root.getChildOperators().get(0);
        for (Operator<?> leaf : combine.getChildOperators()) {
          DOCUMENTS_READ.addAndGet(leaf.getExecutionStatistics().getNumDocsScanned());
        }
        return response;
      }
    };
  }
}
