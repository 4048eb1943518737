package io.pinotsorted.cli.embedded;

import static java.util.Objects.requireNonNull;

import io.pinotsorted.client.catalog.Catalog;
import io.pinotsorted.client.catalog.Credentials;
import io.pinotsorted.client.catalog.Route;
import io.pinotsorted.client.error.ClientError;
import io.pinotsorted.client.run.BatchedRows;
import io.pinotsorted.client.sql.AggregatePlan;
import io.pinotsorted.client.sql.ExpressionTypes;
import io.pinotsorted.client.sql.Statement;
import io.pinotsorted.client.wire.ServerFailures;
import io.pinotsorted.client.wire.Statistics;
import io.pinotsorted.core.config.MergeMode;
import io.pinotsorted.core.config.SortedExecution;
import io.pinotsorted.core.stream.RowRange;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import org.apache.commons.collections4.ListUtils;
import org.apache.pinot.common.datatable.DataTable;
import org.apache.pinot.common.metrics.BrokerMetrics;
import org.apache.pinot.common.request.BrokerRequest;
import org.apache.pinot.common.request.Expression;
import org.apache.pinot.common.request.Function;
import org.apache.pinot.common.request.PinotQuery;
import org.apache.pinot.common.response.broker.BrokerResponseNative;
import org.apache.pinot.common.response.broker.ResultTable;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.common.utils.config.QueryOptionsUtils;
import org.apache.pinot.core.common.datatable.DataTableBuilderFactory;
import org.apache.pinot.core.query.reduce.BrokerReduceService;
import org.apache.pinot.core.transport.ServerRoutingInstance;
import org.apache.pinot.spi.accounting.ThreadAccountantUtils;
import org.apache.pinot.spi.config.table.TableType;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.apache.pinot.spi.query.QueryExecutionContext;
import org.apache.pinot.spi.query.QueryThreadContext;
import org.apache.pinot.spi.utils.CommonConstants.Broker.Request.QueryOptionKey;
import org.apache.pinot.sql.parsers.CalciteSqlCompiler;

/**
 * Runs an aggregate as the single-stage engine does: on each server, and then through Pinot's own
 * reducer.
 */
final class Reducer {
  private Reducer() {}

  static BatchedRows query(Statement statement, Catalog catalog, List<EmbeddedServer> servers) {
    AggregatePlan plan = AggregatePlan.of(statement, catalog);
    List<Route> routes = plan.table().routes();
    PinotQuery query = forServers(plan, statement, routes.size());
    Statistics statistics = new Statistics();
    Map<ServerRoutingInstance, DataTable> blocks = new LinkedHashMap<>();
    for (Route route : routes) {
      DataTable block = answer(servers, route, query.deepCopy());
      statistics.addReport(block.getMetadata());
      blocks.put(
          new ServerRoutingInstance(
              route.serverName(),
              route.server().getHostString(),
              route.server().getPort(),
              TableType.OFFLINE),
          block);
    }
    if (!statement.explain()
        && blocks.values().stream().allMatch(it -> it.getNumberOfRows() == 0)) {
      List<ColumnDataType> keyTypes =
          new ExpressionTypes(plan.table(), query, (route, trial) -> answer(servers, route, trial))
              .of(keysOf(query));
      blocks.replaceAll((server, block) -> withKeyTypes(block, keyTypes));
    }
    return reduce(statement, plan, query, blocks, statistics);
  }

  private static DataTable answer(List<EmbeddedServer> servers, Route route, PinotQuery query) {
    EmbeddedServer server =
        servers.stream().filter(it -> it.address().equals(route.server())).findAny().orElseThrow();
    DataTable block = server.answer(query, route.segments());
    if (!block.getExceptions().isEmpty()) {
      throw ServerFailures.reported(route, block.getExceptions(), Credentials.NONE);
    }
    return block;
  }

  /** The leading columns of a block of groups or of distinct rows. Other aggregates have none. */
  private static List<Expression> keysOf(PinotQuery query) {
    Function first = requireNonNull(query.getSelectList()).get(0).getFunctionCall();
    boolean distinct = first != null && "distinct".equals(first.getOperator());
    return ListUtils.emptyIfNull(
        distinct ? requireNonNull(first).getOperands() : query.getGroupByList());
  }

  private static DataTable withKeyTypes(DataTable empty, List<ColumnDataType> keyTypes) {
    DataSchema given = empty.getDataSchema();
    ColumnDataType[] types = given.getColumnDataTypes().clone();
    for (int i = 0; i < keyTypes.size(); i++) {
      // Each value of a multi-value key makes a group of its own.
      types[i] = ColumnDataType.fromDataTypeSV(keyTypes.get(i).toDataType());
    }
    DataTable typed =
        DataTableBuilderFactory.getDataTableBuilder(new DataSchema(given.getColumnNames(), types))
            .build();
    typed.getMetadata().putAll(empty.getMetadata());
    return typed;
  }

  /**
   * A broker trims groups to save memory, and ignores {@code OFFSET}. Here the answer must be
   * exact.
   */
  private static PinotQuery forServers(AggregatePlan plan, Statement statement, int numServers) {
    PinotQuery query = plan.query().deepCopy();
    requireNonNull(query.getDataSource())
        .setTableName(EmbeddedServer.typedName(plan.table().name()));
    query.setExplain(statement.explain());
    // With no order, each server would choose other groups, and those in the answer would lack
    // rows.
    boolean anyGroups = numServers > 1 && query.isSetGroupByList() && !query.isSetOrderByList();
    // Pinot's servers fail a DISTINCT with a limit of 0.
    long rows = Math.max(statement.rowsNeeded(), statement.select().isDistinct() ? 1 : 0);
    query.setLimit(anyGroups ? Integer.MAX_VALUE : (int) Math.min(rows, Integer.MAX_VALUE));
    Map<String, String> options = new HashMap<>(query.getQueryOptions());
    if (SortedExecution.OPTION.read(options).isEmpty()) {
      options.put(SortedExecution.OPTION.name(), MergeMode.ON.name());
    }
    if (numServers > 1 || query.isSetHavingExpression()) {
      options.putIfAbsent(QueryOptionKey.MIN_SERVER_GROUP_TRIM_SIZE, "0");
      options.putIfAbsent(QueryOptionKey.MIN_BROKER_GROUP_TRIM_SIZE, "0");
    }
    query.setQueryOptions(options);
    return query;
  }

  /** The reducer writes a time as text in the JVM's zone, where an hour can come twice. */
  private static synchronized BatchedRows reduce(
      Statement statement,
      AggregatePlan plan,
      PinotQuery query,
      Map<ServerRoutingInstance, DataTable> blocks,
      Statistics statistics) {
    BrokerReduceService service = new BrokerReduceService(new PinotConfiguration());
    BrokerRequest request = CalciteSqlCompiler.convertToBrokerRequest(query);
    long now = System.currentTimeMillis();
    long timeoutMs = requireNonNull(QueryOptionsUtils.getTimeoutMs(statement.options()));
    QueryExecutionContext execution =
        new QueryExecutionContext(
            QueryExecutionContext.QueryType.SSE,
            0,
            "0",
            "default",
            now,
            now + timeoutMs,
            now + timeoutMs,
            "command",
            "command",
            "");
    TimeZone zone = TimeZone.getDefault();
    TimeZone.setDefault(TimeZone.getTimeZone(ZoneOffset.UTC));
    try (QueryThreadContext ignored =
        QueryThreadContext.open(execution, ThreadAccountantUtils.getNoOpAccountant())) {
      BrokerResponseNative response =
          service.reduceOnDataTable(request, request, blocks, timeoutMs, BrokerMetrics.get());
      if (!response.getExceptions().isEmpty()) {
        throw ClientError.SORTED_INVALID_QUERY.exception(
            response.getExceptions().get(0).getMessage());
      }
      statistics.add(Statistics.GROUPS_DROPPED, response.isNumGroupsLimitReached() ? 1 : 0);
      ResultTable result = requireNonNull(response.getResultTable());
      return statement.explain()
          ? new ReducedRows(
              result,
              Arrays.asList(result.getDataSchema().getColumnNames()),
              RowRange.ALL,
              statistics.snapshot())
          : new ReducedRows(
              result,
              plan.aliases(),
              RowRange.of(statement.offset(), statement.limit()),
              statistics.snapshot());
    } finally {
      TimeZone.setDefault(zone);
      service.shutDown();
    }
  }
}
