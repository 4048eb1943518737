package io.pinotsorted.multistage;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.cache.Cache;
import io.pinotsorted.core.config.Exactness;
import io.pinotsorted.core.exchange.MailboxKeeper;
import io.pinotsorted.core.memory.Resources;
import io.pinotsorted.multistage.operator.Factories;
import io.pinotsorted.multistage.plan.PlanInputs;
import io.pinotsorted.multistage.protocol.PrivateField;
import io.pinotsorted.orderby.SortedSelectionPlanMaker;
import io.pinotsorted.planner.config.MultiStageSettings;
import io.pinotsorted.planner.control.QueryReport;
import io.pinotsorted.testkit.oracle.Answers;
import io.pinotsorted.testkit.oracle.Oracle;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.helix.model.InstanceConfig;
import org.apache.pinot.common.failuredetector.NoOpFailureDetector;
import org.apache.pinot.common.metrics.ServerMetrics;
import org.apache.pinot.common.response.broker.QueryProcessingException;
import org.apache.pinot.common.utils.config.QueryOptionsUtils;
import org.apache.pinot.core.instance.context.ServerContext;
import org.apache.pinot.core.routing.RoutingManager;
import org.apache.pinot.core.transport.ServerInstance;
import org.apache.pinot.query.QueryEnvironment;
import org.apache.pinot.query.QueryEnvironment.CompiledQuery;
import org.apache.pinot.query.mailbox.MailboxService;
import org.apache.pinot.query.planner.physical.DispatchableSubPlan;
import org.apache.pinot.query.routing.WorkerManager;
import org.apache.pinot.query.runtime.MultiStageStatsTreeBuilder;
import org.apache.pinot.query.runtime.QueryRunner;
import org.apache.pinot.query.runtime.operator.MailboxSendOperator;
import org.apache.pinot.query.runtime.operator.factory.DefaultQueryOperatorFactoryProvider;
import org.apache.pinot.query.runtime.operator.factory.QueryOperatorFactoryProvider;
import org.apache.pinot.query.service.dispatch.QueryDispatcher;
import org.apache.pinot.query.service.server.QueryServer;
import org.apache.pinot.spi.accounting.ThreadAccountantUtils;
import org.apache.pinot.spi.config.instance.InstanceType;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.apache.pinot.spi.exception.QueryErrorCode;
import org.apache.pinot.spi.metrics.PinotMetricUtils;
import org.apache.pinot.spi.query.QueryExecutionContext;
import org.apache.pinot.spi.query.QueryThreadContext;
import org.apache.pinot.spi.trace.DefaultRequestContext;
import org.apache.pinot.spi.utils.CommonConstants.Helix;
import org.apache.pinot.spi.utils.NetUtils;
import org.apache.pinot.sql.parsers.CalciteSqlParser;
import org.apache.pinot.sql.parsers.SqlNodeAndOptions;

/**
 * Pinot's planner, dispatcher and two query servers in this JVM, talking gRPC over loopback. There
 * is no ZooKeeper, so it starts in seconds; every test class shares one.
 */
final class TestEngine {
  static final int SERVERS = 2;
  private static final String HOST = "127.0.0.1";
  private static final long TIMEOUT_MS = 60_000;
  private static TestEngine shared;

  /** The statistics are built on demand: Pinot's own ASOF join trips an assertion there. */
  record Result(List<List<Object>> rows, MultiStageStatsTreeBuilder stats) {
    JsonNode stageStats() {
      return stats.jsonStatsByStage(0);
    }
  }

  final TestCatalog catalog;
  final Object operatorsInstalledByPlanMaker;
  final Oracle oracle = new Oracle(DataType::getStoredType);
  final Resources resources = Resources.start(new PinotConfiguration());

  /** Quick enough for a test to wait for. Every query with the usual time-out is kept. */
  private final MailboxKeeper keeper = new MailboxKeeper(Duration.ofMillis(200));

  /** Decides which queries are long enough to need keeping. */
  MailboxKeeper brokerKeeper = keeper;

  /** They draw on budgets that the tests can see. */
  final Factories pluginOperators =
      Factories.forServer(DefaultQueryOperatorFactoryProvider.INSTANCE, resources, keeper);

  /** That of the latest plan. */
  volatile QueryReport report;

  private final List<WatchedMailboxes> serverMailboxes = new ArrayList<>();
  private final AtomicLong requestIds = new AtomicLong();
  private final QueryDispatcher dispatcher;
  private final RoutingManager routing;
  private final int brokerPort = NetUtils.findOpenPort();

  static synchronized TestEngine shared() throws Exception {
    if (shared == null) {
      shared = new TestEngine();
    }
    return shared;
  }

  private TestEngine() throws Exception {
    Path folder = Files.createTempDirectory("pinot-sorted-engine");
    Runtime.getRuntime()
        .addShutdownHook(new Thread(() -> FileUtils.deleteQuietly(folder.toFile())));
    catalog = new TestCatalog(folder);
    TestData.load(catalog, oracle);
    PinotMetricUtils.init(new PinotConfiguration());
    ServerMetrics.register(new ServerMetrics(PinotMetricUtils.getPinotMetricsRegistry()));
    MailboxService mailboxes =
        new MailboxService(HOST, brokerPort, InstanceType.BROKER, new PinotConfiguration());
    dispatcher =
        new QueryDispatcher(
            mailboxes, new NoOpFailureDetector(), null, true, Duration.ofSeconds(5));
    dispatcher.start();
    List<ServerInstance> servers = new ArrayList<>();
    for (int i = 0; i < SERVERS; i++) {
      servers.add(startServer("Server_" + HOST + "_" + (i + 1)));
    }
    routing = catalog.routing(servers);
    operatorsInstalledByPlanMaker = ServerContext.getInstance().getQueryOperatorFactoryProvider();
    setOperators(pluginOperators);
  }

  /** Swaps the operators of both servers. */
  void setOperators(QueryOperatorFactoryProvider operators) {
    ServerContext.getInstance().setQueryOperatorFactoryProvider(operators);
  }

  /** A statistic of the latest query so far, summed over all sends. */
  long sent(MailboxSendOperator.StatKey key) {
    return serverMailboxes.stream().mapToLong(server -> server.sent(requestIds.get(), key)).sum();
  }

  /** Has the broker and the servers expire a mailbox this long after it was last looked up. */
  void expireMailboxesAfter(Duration time) throws IllegalAccessException {
    for (Cache<?, ?> cache : mailboxCaches()) {
      FieldUtils.writeField(cache.asMap(), "expireAfterAccessNanos", time.toNanos(), true);
    }
  }

  /** Evicts what has expired, as other queries do by using the caches. */
  void evictMailboxes() {
    mailboxCaches().forEach(Cache::cleanUp);
  }

  private List<Cache<?, ?>> mailboxCaches() {
    return Stream.concat(serverMailboxes.stream(), Stream.of(dispatcher.getMailboxService()))
        .<Cache<?, ?>>map(service -> (Cache<?, ?>) PrivateField.MAILBOX_CACHE.get(service))
        .toList();
  }

  boolean latestQueryHasOpenMailbox() {
    return serverMailboxes.stream().anyMatch(server -> server.hasOpenMailbox(requestIds.get()));
  }

  /** The planner's hook, as {@link SortedBrokerStarter} makes it. */
  WorkerManager sortedBroker(boolean mergeOrderByDefault) {
    return sortedBroker(
        Map.of("pinot.broker.streaming.sorted.mailbox.receive", mergeOrderByDefault));
  }

  WorkerManager sortedBroker(Map<String, Object> keys) {
    return new SortedWorkerManager(
        "broker",
        HOST,
        brokerPort,
        routing,
        new PlanInputs(
            MultiStageSettings.ofBroker(new PinotConfiguration(keys)),
            catalog::statistics,
            options -> newReport(),
            /* explainAsksServers= */ false),
        brokerKeeper,
        dispatcher::getMailboxService);
  }

  private QueryReport newReport() {
    report = new QueryReport();
    return report;
  }

  WorkerManager stockBroker() {
    return new WorkerManager("broker", HOST, brokerPort, routing);
  }

  Result query(String sql) throws Exception {
    return query(sortedBroker(false), sql);
  }

  Result query(WorkerManager broker, String sql) throws Exception {
    return run(
        broker,
        sql,
        (query, request) -> {
          DispatchableSubPlan plan = query.planQuery(request.getRequestId()).getQueryPlan();
          QueryDispatcher.QueryResult result =
              dispatcher.submitAndReduce(request, plan, timeoutMs(query), query.getOptions());
          QueryProcessingException failure = result.getProcessingException();
          if (failure != null) {
            throw QueryErrorCode.fromErrorCode(failure.getErrorCode())
                .asException(failure.getMessage());
          }
          return new Result(
              Answers.of(result.getResultTable().getRows()),
              new MultiStageStatsTreeBuilder(plan.getQueryStageMap(), result.getQueryStats()));
        });
  }

  String explain(String sql) throws Exception {
    return explain(sortedBroker(false), sql);
  }

  /** {@code EXPLAIN IMPLEMENTATION PLAN} of a statement, which may start with options. */
  String explain(WorkerManager broker, String sql) throws Exception {
    return run(
        broker,
        afterOptions(sql, "EXPLAIN IMPLEMENTATION PLAN FOR "),
        (query, request) -> query.explain(request.getRequestId(), null).getExplainPlan());
  }

  String explainAskingServers(String sql) throws Exception {
    return run(
        sortedBroker(false),
        "SET explainAskingServers = true; " + afterOptions(sql, "EXPLAIN PLAN FOR "),
        (query, request) ->
            query
                .explain(
                    request.getRequestId(),
                    fragment -> {
                      try {
                        return dispatcher.explain(
                            request, fragment, TIMEOUT_MS, query.getOptions());
                      } catch (Exception e) {
                        throw new IllegalStateException(e);
                      }
                    })
                .getExplainPlan());
  }

  /** Cancels the query that started last, as the broker's endpoint would. */
  boolean cancelLatest() {
    return dispatcher.cancel(requestIds.get());
  }

  private interface Step<T> {
    T apply(CompiledQuery query, DefaultRequestContext request) throws Exception;
  }

  private <T> T run(WorkerManager broker, String sql, Step<T> step) throws Exception {
    long id = requestIds.incrementAndGet();
    SqlNodeAndOptions parsed = CalciteSqlParser.compileToSqlNodeAndOptions(sql);
    Map<String, String> options = parsed.getOptions();
    options.put("useMultistageEngine", "true");
    options.putIfAbsent("enableNullHandling", "true");
    options.putIfAbsent("timeoutMs", "" + TIMEOUT_MS);
    // As the interceptor does. No query is run again here, so what would need that fails.
    if (broker instanceof SortedWorkerManager
        && Set.of("AUTO", "ON").contains(options.getOrDefault("sortedExecution", ""))) {
      Exactness.require(options);
    }
    QueryEnvironment environment =
        new QueryEnvironment(
            QueryEnvironment.configBuilder()
                .requestId(id)
                .database("default")
                .tableCache(catalog.tableCache())
                .workerManager(broker)
                .isNullHandlingEnabled(QueryOptionsUtils.isNullHandlingEnabled(options))
                .build());
    DefaultRequestContext request = new DefaultRequestContext();
    request.setRequestId(id);
    try (CompiledQuery query = environment.compile(sql, parsed);
        QueryThreadContext ignored = openContext(id, timeoutMs(query))) {
      return step.apply(query, request);
    }
  }

  private static long timeoutMs(CompiledQuery query) {
    return QueryOptionsUtils.getTimeoutMs(query.getOptions());
  }

  private static QueryThreadContext openContext(long id, long timeoutMs) {
    long now = System.currentTimeMillis();
    return QueryThreadContext.open(
        new QueryExecutionContext(
            QueryExecutionContext.QueryType.MSE,
            id,
            "" + id,
            "default",
            now,
            now + timeoutMs,
            now + timeoutMs + 100,
            "broker",
            "broker",
            ""),
        new QueryThreadContext.MseWorkerInfo(0, 0),
        ThreadAccountantUtils.getNoOpAccountant());
  }

  private static String afterOptions(String sql, String prefix) {
    int start = sql.lastIndexOf(';') + 1;
    return sql.substring(0, start) + prefix + sql.substring(start);
  }

  private ServerInstance startServer(String id) throws Exception {
    int mailboxPort = NetUtils.findOpenPort();
    PinotConfiguration config =
        new PinotConfiguration(
            Map.of(
                "pinot.query.runner.hostname",
                HOST,
                "pinot.query.runner.port",
                mailboxPort,
                "pinot.server.query.executor.plan.maker.class",
                SortedSelectionPlanMaker.class.getName(),
                "pinot.server.query.executor.pruner.class",
                "ColumnValueSegmentPruner"));
    WatchedMailboxes mailboxes = new WatchedMailboxes(HOST, mailboxPort, config);
    mailboxes.start();
    serverMailboxes.add(mailboxes);
    QueryRunner runner = new QueryRunner();
    runner.init(config, id, catalog.dataManager(id), null, () -> true, () -> true, mailboxes);
    int servicePort = NetUtils.findOpenPort();
    new QueryServer(
            config, id, servicePort, runner, null, ThreadAccountantUtils.getNoOpAccountant())
        .start();
    InstanceConfig instance = new InstanceConfig(id);
    instance
        .getRecord()
        .setIntField(Helix.Instance.MULTI_STAGE_QUERY_ENGINE_SERVICE_PORT_KEY, servicePort);
    instance
        .getRecord()
        .setIntField(Helix.Instance.MULTI_STAGE_QUERY_ENGINE_MAILBOX_PORT_KEY, mailboxPort);
    return new ServerInstance(instance);
  }
}
