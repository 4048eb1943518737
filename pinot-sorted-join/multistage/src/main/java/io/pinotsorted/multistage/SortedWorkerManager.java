package io.pinotsorted.multistage;

import io.pinotsorted.multistage.plan.PlanRewrite;
import org.apache.pinot.core.routing.RoutingManager;
import org.apache.pinot.query.planner.PlanFragment;
import org.apache.pinot.query.planner.physical.DispatchablePlanContext;
import org.apache.pinot.query.routing.WorkerManager;

/** The one hook that sees every stage of a plan before it is dispatched. */
final class SortedWorkerManager extends WorkerManager {
  private final boolean mergeReceiveByDefault;

  SortedWorkerManager(
      String brokerId,
      String hostname,
      int port,
      RoutingManager routingManager,
      boolean mergeReceiveByDefault) {
    super(brokerId, hostname, port, routingManager);
    this.mergeReceiveByDefault = mergeReceiveByDefault;
  }

  @Override
  public void assignWorkers(PlanFragment root, DispatchablePlanContext context) {
    PlanRewrite.apply(root.getFragmentRoot(), context, mergeReceiveByDefault);
    super.assignWorkers(root, context);
  }
}
