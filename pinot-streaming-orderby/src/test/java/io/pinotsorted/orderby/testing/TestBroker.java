package io.pinotsorted.orderby.testing;

import static org.testng.Assert.assertTrue;

import io.pinotsorted.core.config.Exactness;
import io.pinotsorted.planner.control.QueryReport;
import io.pinotsorted.planner.reduce.CheckedQuery;
import io.pinotsorted.planner.reduce.CheckingReducer;
import io.pinotsorted.planner.reduce.Servers;
import io.pinotsorted.testkit.oracle.Answers;
import io.pinotsorted.testkit.table.TestTable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.sql.Timestamp;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.pinot.common.datatable.DataTable;
import org.apache.pinot.common.datatable.DataTableFactory;
import org.apache.pinot.common.metrics.BrokerMetrics;
import org.apache.pinot.common.request.BrokerRequest;
import org.apache.pinot.common.request.PinotQuery;
import org.apache.pinot.common.response.broker.BrokerResponseNative;
import org.apache.pinot.common.response.broker.ResultTable;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.core.query.reduce.BrokerReduceService;
import org.apache.pinot.core.transport.ServerRoutingInstance;
import org.apache.pinot.segment.spi.SegmentContext;
import org.apache.pinot.spi.config.table.TableType;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.apache.pinot.spi.metrics.PinotMetricUtils;
import org.apache.pinot.spi.query.QueryThreadContext;
import org.apache.pinot.spi.utils.CommonConstants.Broker.Request.QueryOptionKey;
import org.apache.pinot.sql.parsers.CalciteSqlCompiler;

/**
 * The single-stage engine: segments dealt to servers, and their blocks reduced by Pinot's broker or
 * by the plugin's.
 */
public final class TestBroker {
  private static final ThreadLocal<TestBroker> CURRENT = new ThreadLocal<>();
  private static final BrokerReduceService REDUCER =
      new CheckingReducer(
          new PinotConfiguration(), () -> CURRENT.get().sent, options -> CURRENT.get().report);
  private static final BrokerMetrics METRICS =
      new BrokerMetrics(PinotMetricUtils.getPinotMetricsRegistry(new PinotConfiguration()));
  private static final long TIMEOUT_MS = 60_000;

  private final List<TestServer> nodes;
  private final int numServers;
  private final boolean checks;

  private CheckedQuery sent;
  private QueryReport report;
  private int requests;
  private IntConsumer beforeRequest = number -> {};

  /** A broker without the plugin. */
  public TestBroker(int numServers) {
    this(numServers, Map.of(), false);
  }

  private TestBroker(int numServers, Map<String, Object> serverKeys, boolean checks) {
    this.numServers = numServers;
    this.nodes = Stream.generate(() -> new TestServer(serverKeys)).limit(numServers).toList();
    this.checks = checks;
  }

  /** A broker with the plugin, for queries under the switch. */
  public static TestBroker checking(int numServers, Map<String, Object> serverKeys) {
    return new TestBroker(numServers, serverKeys, true);
  }

  /** The action is told how many times the servers have been asked so far. */
  public TestBroker beforeRequest(IntConsumer action) {
    beforeRequest = action;
    return this;
  }

  /** How many times the latest query went to servers. */
  public int requests() {
    return requests;
  }

  public boolean tookExactPath() {
    return report.lines().toString().contains("run again on the exact path");
  }

  /** The response to a query that has not failed. */
  public BrokerResponseNative respond(TestTable table, String sql) {
    BrokerResponseNative response = attempt(table, sql);
    assertTrue(response.getExceptions().isEmpty(), response.getExceptions() + " from " + sql);
    return response;
  }

  public BrokerResponseNative attempt(TestTable table, String sql) {
    BrokerRequest request = CalciteSqlCompiler.compileToBrokerRequest(sql);
    PinotQuery query = request.getPinotQuery();
    Servers servers = servers(table, query);
    if (checks) {
      Exactness.require(query.getQueryOptions());
      if (servers.all().size() == 1) {
        query.getQueryOptions().putIfAbsent(QueryOptionKey.SERVER_RETURN_FINAL_RESULT, "true");
      }
    }
    sent = checks ? new CheckedQuery(query, servers, List.of()) : null;
    report = new QueryReport();
    requests = 0;
    Map<ServerRoutingInstance, DataTable> blocks =
        servers.ask(servers.all(), checks ? sent::prepare : it -> {}, TIMEOUT_MS);
    CURRENT.set(this);
    try (QueryThreadContext ignored = QueryThreadContext.openForSseTest()) {
      return REDUCER.reduceOnDataTable(request, request, blocks, TIMEOUT_MS, METRICS);
    }
  }

  private Servers servers(TestTable table, PinotQuery query) {
    List<SegmentContext> segments = table.segments();
    Map<ServerRoutingInstance, List<SegmentContext>> placement = new LinkedHashMap<>();
    for (int i = 0; i < segments.size(); i++) {
      int port = i % numServers;
      placement
          .computeIfAbsent(
              new ServerRoutingInstance("server" + port, "localhost", port, TableType.OFFLINE),
              it -> new ArrayList<>())
          .add(segments.get(i));
    }
    return new Servers() {
      @Override
      public Set<ServerRoutingInstance> all() {
        return placement.keySet();
      }

      @Override
      public Map<ServerRoutingInstance, DataTable> ask(
          Set<ServerRoutingInstance> which, Consumer<PinotQuery> edit, long timeoutMs) {
        beforeRequest.accept(requests++);
        PinotQuery edited = query.deepCopy();
        edit.accept(edited);
        Map<ServerRoutingInstance, DataTable> answers = new LinkedHashMap<>();
        // On a thread of their own, as the reducer's has a query open already.
        which.forEach(
            it ->
                answers.put(
                    it,
                    CompletableFuture.supplyAsync(
                            () ->
                                answer(
                                    nodes
                                        .get(it.getPort())
                                        .request(
                                            table.schema(), placement.get(it), edited.deepCopy())))
                        .join()));
        return answers;
      }
    };
  }

  private static DataTable answer(TestServer.Request request) {
    Answer answer = request.collect();
    try (QueryThreadContext ignored = QueryThreadContext.openForSseTest()) {
      return DataTableFactory.getDataTable(answer.response().toDataTable().toBytes());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The rows as {@code "1,a 2,b"}. */
  public String text(TestTable table, String sql) {
    return Answer.text(respond(table, sql).getResultTable().getRows());
  }

  /** The rows with each value back in its stored type, where the broker has formatted it. */
  public List<List<Object>> storedRows(TestTable table, String sql) {
    ResultTable result = respond(table, sql).getResultTable();
    ColumnDataType[] types = result.getDataSchema().getColumnDataTypes();
    return result.getRows().stream()
        .map(
            row -> IntStream.range(0, row.length).mapToObj(i -> stored(row[i], types[i])).toArray())
        .map(Answers::row)
        .toList();
  }

  private static Object stored(Object value, ColumnDataType type) {
    return value == null
        ? null
        : switch (type) {
          case BOOLEAN -> (Boolean) value ? 1 : 0;
          case TIMESTAMP -> Timestamp.valueOf(value.toString()).getTime();
          case BIG_DECIMAL -> new BigDecimal(value.toString());
          default -> value;
        };
  }
}
