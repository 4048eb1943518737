package io.pinotsorted.multistage;

import io.pinotsorted.core.config.Exactness;
import io.pinotsorted.core.exchange.MailboxKeeper;
import io.pinotsorted.multistage.exchange.MailboxCaches;
import io.pinotsorted.multistage.plan.PlanAdapter;
import io.pinotsorted.multistage.plan.PlanInputs;
import io.pinotsorted.multistage.plan.ResultSteps;
import io.pinotsorted.multistage.protocol.StatisticsStages;
import java.util.function.Supplier;
import org.apache.pinot.core.routing.RoutingManager;
import org.apache.pinot.query.mailbox.MailboxService;
import org.apache.pinot.query.planner.PlanFragment;
import org.apache.pinot.query.planner.physical.DispatchablePlanContext;
import org.apache.pinot.query.routing.WorkerManager;
import org.apache.pinot.spi.query.QueryThreadContext;
import org.jspecify.annotations.Nullable;

/** The one hook that sees every stage of a plan before it is dispatched. */
final class SortedWorkerManager extends WorkerManager {
  private final PlanInputs inputs;
  private final MailboxKeeper keeper;
  private final Supplier<@Nullable MailboxService> mailboxes;

  SortedWorkerManager(
      String brokerId,
      String hostname,
      int port,
      RoutingManager routingManager,
      PlanInputs inputs,
      MailboxKeeper keeper,
      Supplier<@Nullable MailboxService> mailboxes) {
    super(brokerId, hostname, port, routingManager);
    this.inputs = inputs;
    this.keeper = keeper;
    this.mailboxes = mailboxes;
  }

  @Override
  public void assignWorkers(PlanFragment root, DispatchablePlanContext context) {
    boolean keepsMailboxes = mayOutliveItsMailboxes();
    StatisticsStages statistics = PlanAdapter.apply(root, context, inputs, keepsMailboxes);
    boolean merged = statistics != null;
    if (merged && keepsMailboxes) {
      MailboxService own = mailboxes.get();
      if (own != null) {
        MailboxCaches.keep(keeper, own);
      }
    }
    super.assignWorkers(root, context);
    if ((merged || Exactness.isRequired(context.getPlannerContext().getOptions()))
        && !PlanAdapter.isExplaining(context)) {
      ResultSteps.finish(root, context, statistics);
    }
  }

  /** A broker also plans outside any query, as when it validates one. */
  private boolean mayOutliveItsMailboxes() {
    QueryThreadContext thread = QueryThreadContext.getIfAvailable();
    return thread != null && keeper.isNeededFor(thread.getExecutionContext());
  }
}
