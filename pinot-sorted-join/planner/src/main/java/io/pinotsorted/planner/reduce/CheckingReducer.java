package io.pinotsorted.planner.reduce;

import io.pinotsorted.core.memory.Resources;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.planner.control.QueryReport;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.pinot.common.datatable.DataTable;
import org.apache.pinot.common.metrics.BrokerMetrics;
import org.apache.pinot.common.request.BrokerRequest;
import org.apache.pinot.common.response.broker.BrokerResponseNative;
import org.apache.pinot.common.response.broker.ResultTable;
import org.apache.pinot.core.query.reduce.BrokerReduceService;
import org.apache.pinot.core.transport.ServerRoutingInstance;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.apache.pinot.spi.exception.QueryException;
import org.apache.pinot.spi.query.QueryThreadContext;
import org.jspecify.annotations.Nullable;

/**
 * Pinot's single-stage reducer, which also makes an answer exact and notes what servers decided.
 */
public final class CheckingReducer extends BrokerReduceService {
  private final Supplier<@Nullable CheckedQuery> sent;
  private final Function<Map<String, String>, QueryReport> reports;

  private final Resources resources = Resources.ofBroker();

  /**
   * @param sent gives the query whose answers are being reduced, if it must be exact
   * @param reports finds a query's report by its map of options
   */
  public CheckingReducer(
      PinotConfiguration config,
      Supplier<@Nullable CheckedQuery> sent,
      Function<Map<String, String>, QueryReport> reports) {
    super(config);
    this.sent = sent;
    this.reports = reports;
  }

  @Override
  public BrokerResponseNative reduceOnDataTable(
      BrokerRequest request,
      BrokerRequest serverRequest,
      Map<ServerRoutingInstance, DataTable> answers,
      long timeoutMs,
      BrokerMetrics metrics) {
    long deadlineMs = System.currentTimeMillis() + timeoutMs;
    QueryReport report = reports.apply(QueryEdits.optionsOf(QueryEdits.queryOf(request)));
    report.setDeadline(deadlineMs);
    ServerNotes.addTo(report, answers.values());
    CheckedQuery checked = sent.get();
    if (checked == null) {
      return super.reduceOnDataTable(request, serverRequest, answers, timeoutMs, metrics);
    }
    // They are two under GAPFILL, whose outer query has its own page.
    @SuppressWarnings("ReferenceEquality")
    boolean oneQuery = request == serverRequest;
    CheckedQuery.Reducer pinots =
        (tables, edit) -> {
          BrokerRequest edited = QueryEdits.copy(serverRequest, edit);
          return super.reduceOnDataTable(
              oneQuery ? edited : request,
              edited,
              new HashMap<>(tables),
              deadlineMs - System.currentTimeMillis(),
              metrics);
        };
    Runnable checkpoint =
        () -> QueryThreadContext.checkTerminationAndSampleUsage("Merging groups", deadlineMs);
    try (Workspace workspace = resources.open(checked, Map.of(), checkpoint)) {
      BrokerResponseNative response =
          checked.reduce(
              answers,
              pinots,
              new CheckedQuery.Run(
                  QueryEdits.queryOf(serverRequest), report, workspace, deadlineMs));
      ResultTable result = response.getResultTable();
      if (result != null && oneQuery && checked.offset() > 0) {
        List<Object[]> rows = result.getRows();
        response.setResultTable(
            new ResultTable(
                result.getDataSchema(),
                rows.subList(Math.min(checked.offset(), rows.size()), rows.size())));
      }
      return response;
    } catch (QueryException e) {
      return new BrokerResponseNative(e.getErrorCode(), String.valueOf(e.getMessage()));
    }
  }
}
