package io.pinotsorted.multistage;

import io.pinotsorted.core.control.LiveSettings;
import io.pinotsorted.core.control.NotingReducer;
import io.pinotsorted.core.control.QueryReport;
import io.pinotsorted.core.control.SampledTableSizes;
import io.pinotsorted.core.control.Switchboard;
import io.pinotsorted.core.exchange.MailboxKeeper;
import io.pinotsorted.multistage.config.MultiStageSettings;
import io.pinotsorted.multistage.operator.Factories;
import io.pinotsorted.multistage.plan.PlanInputs;
import io.pinotsorted.multistage.protocol.PrivateField;
import io.pinotsorted.orderby.config.SupportedPinot;
import java.util.Map;
import org.apache.pinot.broker.broker.BrokerAdminApiApplication;
import org.apache.pinot.broker.broker.helix.HelixBrokerStarter;
import org.apache.pinot.broker.requesthandler.BrokerRequestHandlerDelegate;
import org.apache.pinot.broker.requesthandler.MultiStageBrokerRequestHandler;
import org.apache.pinot.broker.requesthandler.SingleConnectionBrokerRequestHandler;
import org.apache.pinot.core.query.reduce.BrokerReduceService;
import org.apache.pinot.core.routing.RoutingManager;
import org.apache.pinot.query.mailbox.MailboxService;
import org.apache.pinot.query.routing.WorkerManager;
import org.apache.pinot.query.runtime.operator.factory.QueryOperatorFactoryProvider;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.jspecify.annotations.Nullable;

/**
 * The class to name in {@code pinot.broker.startable.class}. It applies the switch to each query,
 * rewrites the multi-stage plans that are to merge, and leaves every other plan as Pinot made it.
 */
public class SortedBrokerStarter extends HelixBrokerStarter {
  private final MailboxKeeper keeper = new MailboxKeeper(MailboxKeeper.PERIOD);
  private MultiStageSettings defaults = MultiStageSettings.OFF;

  // Pinot makes its handlers after the worker manager, and before the first query.
  private volatile @Nullable MailboxService mailboxes;
  private volatile @Nullable Switchboard switchboard;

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
    PlanInputs inputs =
        new PlanInputs(defaults, new SampledTableSizes(_propertyStore), this::reportOf);
    return new SortedWorkerManager(
        brokerId, hostname, port, routingManager, inputs, keeper, () -> mailboxes);
  }

  private QueryReport reportOf(Map<String, String> options) {
    Switchboard board = switchboard;
    return board == null ? new QueryReport() : board.reportOf(options);
  }

  /** The last call before the HTTP and gRPC endpoints take the handler. */
  @Override
  protected BrokerAdminApiApplication createBrokerAdminApp() {
    BrokerRequestHandlerDelegate pinot = (BrokerRequestHandlerDelegate) _brokerRequestHandler;
    MultiStageBrokerRequestHandler multiStage = pinot.getMultiStageBrokerRequestHandler();
    mailboxes = multiStage == null ? null : multiStage.getQueryDispatcher().getMailboxService();
    if (PrivateField.SINGLE_STAGE_HANDLER.get(pinot)
            instanceof SingleConnectionBrokerRequestHandler handler
        && PrivateField.REDUCER.get(handler) instanceof BrokerReduceService reducer) {
      PrivateField.REDUCER.set(handler, new NotingReducer(_brokerConf));
      reducer.shutDown();
    }
    LiveSettings live =
        new LiveSettings(_tableCache, _clusterConfigChangeHandler::getClusterConfigs);
    Switchboard board = new Switchboard(live, defaults.execution(), System::nanoTime);
    switchboard = board;
    _brokerRequestHandler = SwitchedHandler.around(pinot, board);
    return super.createBrokerAdminApp();
  }

  @Override
  protected QueryOperatorFactoryProvider createQueryOperatorFactoryProvider(
      PinotConfiguration config) {
    return Factories.forBroker(super.createQueryOperatorFactoryProvider(config));
  }
}
