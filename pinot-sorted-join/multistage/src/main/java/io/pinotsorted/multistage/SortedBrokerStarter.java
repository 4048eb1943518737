package io.pinotsorted.multistage;

import io.pinotsorted.core.exchange.MailboxKeeper;
import io.pinotsorted.multistage.config.MultiStageSettings;
import io.pinotsorted.multistage.operator.Factories;
import io.pinotsorted.multistage.protocol.PrivateField;
import io.pinotsorted.orderby.config.SupportedPinot;
import org.apache.pinot.broker.broker.helix.HelixBrokerStarter;
import org.apache.pinot.broker.requesthandler.MultiStageBrokerRequestHandler;
import org.apache.pinot.core.routing.RoutingManager;
import org.apache.pinot.query.mailbox.MailboxService;
import org.apache.pinot.query.routing.WorkerManager;
import org.apache.pinot.query.runtime.operator.factory.QueryOperatorFactoryProvider;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.jspecify.annotations.Nullable;

/**
 * The class to name in {@code pinot.broker.startable.class}. It rewrites the multi-stage plans that
 * ask for a merge, and leaves every other plan as Pinot made it.
 */
public class SortedBrokerStarter extends HelixBrokerStarter {
  private final MailboxKeeper keeper = new MailboxKeeper(MailboxKeeper.PERIOD);
  private MultiStageSettings defaults = MultiStageSettings.OFF;

  @Override
  public void init(PinotConfiguration config) throws Exception {
    SupportedPinot.check();
    super.init(config);
    // Read last, since Pinot has by now added the cluster's configuration.
    defaults = MultiStageSettings.ofBroker(getConfig());
  }

  @Override
  protected WorkerManager createWorkerManager(
      String brokerId, String hostname, int port, RoutingManager routingManager) {
    return new SortedWorkerManager(
        brokerId, hostname, port, routingManager, defaults, keeper, this::mailboxes);
  }

  /** Pinot makes them after the worker manager, and before the first query. */
  private @Nullable MailboxService mailboxes() {
    return PrivateField.MULTI_STAGE_HANDLER.get(getBrokerRequestHandler())
            instanceof MultiStageBrokerRequestHandler handler
        ? handler.getQueryDispatcher().getMailboxService()
        : null;
  }

  @Override
  protected QueryOperatorFactoryProvider createQueryOperatorFactoryProvider(
      PinotConfiguration config) {
    return Factories.forBroker(super.createQueryOperatorFactoryProvider(config));
  }
}
