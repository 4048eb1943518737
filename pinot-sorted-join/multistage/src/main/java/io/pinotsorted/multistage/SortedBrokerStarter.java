package io.pinotsorted.multistage;

import io.pinotsorted.core.exchange.MailboxKeeper;
import io.pinotsorted.core.flow.ReaderPace;
import io.pinotsorted.core.memory.Resources;
import io.pinotsorted.core.metrics.SortedMeter;
import io.pinotsorted.multistage.operator.Factories;
import io.pinotsorted.multistage.plan.PlanInputs;
import io.pinotsorted.multistage.protocol.PrivateField;
import io.pinotsorted.orderby.config.SupportedPinot;
import io.pinotsorted.planner.config.MultiStageSettings;
import io.pinotsorted.planner.control.LiveSettings;
import io.pinotsorted.planner.control.QueryInterceptor;
import io.pinotsorted.planner.control.QueryReport;
import io.pinotsorted.planner.reduce.CheckingReducer;
import io.pinotsorted.planner.reduce.CheckingRouter;
import io.pinotsorted.planner.result.ResultStream;
import io.pinotsorted.planner.statistics.Catalog;
import io.pinotsorted.planner.statistics.SegmentSampler;
import java.util.Map;
import java.util.Objects;
import org.apache.pinot.broker.broker.BrokerAdminApiApplication;
import org.apache.pinot.broker.broker.helix.HelixBrokerStarter;
import org.apache.pinot.broker.requesthandler.BrokerRequestHandlerDelegate;
import org.apache.pinot.broker.requesthandler.MultiStageBrokerRequestHandler;
import org.apache.pinot.broker.requesthandler.SingleConnectionBrokerRequestHandler;
import org.apache.pinot.common.config.NettyConfig;
import org.apache.pinot.common.utils.tls.TlsUtils;
import org.apache.pinot.core.query.reduce.BrokerReduceService;
import org.apache.pinot.core.routing.RoutingManager;
import org.apache.pinot.core.transport.QueryRouter;
import org.apache.pinot.query.mailbox.MailboxService;
import org.apache.pinot.query.routing.WorkerManager;
import org.apache.pinot.query.runtime.operator.factory.QueryOperatorFactoryProvider;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.apache.pinot.spi.utils.CommonConstants;
import org.apache.pinot.spi.utils.CommonConstants.Broker;
import org.jspecify.annotations.Nullable;

/**
 * The class to name in {@code pinot.broker.startable.class}. It applies the switch to each query,
 * rewrites the multi-stage plans that are to merge, and leaves every other plan as Pinot made it.
 */
public class SortedBrokerStarter extends HelixBrokerStarter {
  private final MailboxKeeper keeper = new MailboxKeeper(MailboxKeeper.PERIOD);
  private MultiStageSettings defaults = MultiStageSettings.OFF;

  private @Nullable ReaderPace pace;

  // Pinot makes its handlers after the worker manager, and before the first query.
  private volatile @Nullable MailboxService mailboxes;
  private volatile @Nullable QueryInterceptor interceptor;
  private volatile @Nullable Catalog catalog;

  @Override
  public void init(PinotConfiguration config) throws Exception {
    SupportedPinot.check();
    super.init(config);
    // Read last, since Pinot has by now added the cluster's configuration.
    defaults = MultiStageSettings.ofBroker(getConfig());
    pace =
        ReaderPace.cappedBy(ResultStream.MAX_WAITING_STREAMS, getConfig().subset("pinot.broker"));
  }

  @Override
  protected WorkerManager createWorkerManager(
      String brokerId, String hostname, int port, RoutingManager routingManager) {
    PlanInputs inputs =
        new PlanInputs(
            defaults,
            names -> Objects.requireNonNull(catalog).tables(names),
            this::reportOf,
            _brokerConf.getProperty(
                CommonConstants.MultiStageQueryRunner
                    .KEY_OF_MULTISTAGE_EXPLAIN_INCLUDE_SEGMENT_PLAN,
                CommonConstants.MultiStageQueryRunner
                    .DEFAULT_OF_MULTISTAGE_EXPLAIN_INCLUDE_SEGMENT_PLAN));
    return new SortedWorkerManager(
        brokerId, hostname, port, routingManager, inputs, keeper, () -> mailboxes);
  }

  private QueryReport reportOf(Map<String, String> options) {
    QueryInterceptor made = interceptor;
    return made == null ? new QueryReport() : made.reportOf(options);
  }

  /** The last call before the HTTP and gRPC endpoints take the handler. */
  @Override
  protected BrokerAdminApiApplication createBrokerAdminApp() {
    BrokerRequestHandlerDelegate pinot = (BrokerRequestHandlerDelegate) _brokerRequestHandler;
    MultiStageBrokerRequestHandler multiStage = pinot.getMultiStageBrokerRequestHandler();
    mailboxes = multiStage == null ? null : multiStage.getQueryDispatcher().getMailboxService();
    Object singleStage = Objects.requireNonNull(PrivateField.SINGLE_STAGE_HANDLER.get(pinot));
    CheckingRouter router = newRouter(String.valueOf(PrivateField.BROKER_ID.get(singleStage)));
    if (singleStage instanceof SingleConnectionBrokerRequestHandler handler) {
      checkAnswersOf(handler, router);
    }
    catalog =
        new Catalog(
            _tableCache, new SegmentSampler(_routingManager, router)::sample, System::nanoTime);
    LiveSettings live =
        new LiveSettings(_tableCache, _clusterConfigChangeHandler::getClusterConfigs);
    QueryInterceptor made = new QueryInterceptor(live, defaults.execution(), System::nanoTime);
    interceptor = made;
    SortedMeter.startOnBroker(Resources.ofBroker()::memoryInUse);
    _brokerRequestHandler = SwitchedHandler.around(pinot, made);
    return super.createBrokerAdminApp();
  }

  /**
   * The first call after Pinot has started its gRPC endpoint, for which it has no factory. The
   * broker has not joined the cluster yet, so the swap cuts off no query.
   */
  @Override
  protected void initClusterChangeMediator() throws Exception {
    if (_brokerGrpcServer != null) {
      _brokerGrpcServer.shutdown();
      _brokerGrpcServer =
          new StreamingGrpcServer(
              _brokerConf,
              _instanceId,
              _brokerMetrics,
              _brokerRequestHandler,
              Objects.requireNonNull(pace));
      _brokerGrpcServer.start();
    }
    super.initClusterChangeMediator();
  }

  private CheckingRouter newRouter(String brokerId) {
    return new CheckingRouter(
        brokerId,
        NettyConfig.extractNettyConfig(_brokerConf, Broker.BROKER_NETTY_PREFIX),
        _brokerConf.getProperty(Broker.BROKER_NETTYTLS_ENABLED, false)
            ? TlsUtils.extractTlsConfig(_brokerConf, Broker.BROKER_TLS_PREFIX)
            : null,
        _serverRoutingStatsManager,
        _threadAccountant);
  }

  /**
   * Pinot has no hook for either part, so the two that it made are replaced before their first use.
   */
  private void checkAnswersOf(SingleConnectionBrokerRequestHandler handler, CheckingRouter router) {
    ((QueryRouter) Objects.requireNonNull(PrivateField.ROUTER.get(handler))).shutDown();
    ((BrokerReduceService) Objects.requireNonNull(PrivateField.REDUCER.get(handler))).shutDown();
    PrivateField.ROUTER.set(handler, router);
    PrivateField.REDUCER.set(
        handler, new CheckingReducer(_brokerConf, CheckingRouter::takeSent, this::reportOf));
  }

  @Override
  protected QueryOperatorFactoryProvider createQueryOperatorFactoryProvider(
      PinotConfiguration config) {
    return Factories.forBroker(super.createQueryOperatorFactoryProvider(config), keeper);
  }
}
