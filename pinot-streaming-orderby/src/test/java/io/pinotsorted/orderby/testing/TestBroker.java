package io.pinotsorted.orderby.testing;

import static org.testng.Assert.assertTrue;

import io.pinotsorted.testkit.oracle.Answers;
import io.pinotsorted.testkit.table.TestTable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.sql.Timestamp;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.pinot.common.datatable.DataTable;
import org.apache.pinot.common.datatable.DataTableFactory;
import org.apache.pinot.common.metrics.BrokerMetrics;
import org.apache.pinot.common.request.BrokerRequest;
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
import org.apache.pinot.sql.parsers.CalciteSqlCompiler;

/**
 * The single-stage engine: segments dealt to servers, and their blocks reduced by Pinot's broker.
 */
public final class TestBroker {
  private static final BrokerReduceService REDUCER =
      new BrokerReduceService(new PinotConfiguration());
  private static final BrokerMetrics METRICS =
      new BrokerMetrics(PinotMetricUtils.getPinotMetricsRegistry(new PinotConfiguration()));

  private final TestServer server = new TestServer();
  private final int numServers;

  public TestBroker(int numServers) {
    this.numServers = numServers;
  }

  /** The response to a query that has not failed. */
  public BrokerResponseNative respond(TestTable table, String sql) {
    List<SegmentContext> segments = table.segments();
    Map<ServerRoutingInstance, DataTable> blocks = new LinkedHashMap<>();
    for (int i = 0; i < Math.min(numServers, segments.size()); i++) {
      int port = i;
      List<SegmentContext> own =
          IntStream.range(0, segments.size())
              .filter(it -> it % numServers == port)
              .mapToObj(segments::get)
              .toList();
      Answer answer = server.request(table.schema(), own, sql).collect();
      try (QueryThreadContext ignored = QueryThreadContext.openForSseTest()) {
        blocks.put(
            new ServerRoutingInstance("server" + port, "localhost", port, TableType.OFFLINE),
            DataTableFactory.getDataTable(answer.response().toDataTable().toBytes()));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    BrokerRequest request = CalciteSqlCompiler.compileToBrokerRequest(sql);
    try (QueryThreadContext ignored = QueryThreadContext.openForSseTest()) {
      BrokerResponseNative response =
          REDUCER.reduceOnDataTable(request, request, blocks, 60_000, METRICS);
      assertTrue(response.getExceptions().isEmpty(), response.getExceptions().toString());
      return response;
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
