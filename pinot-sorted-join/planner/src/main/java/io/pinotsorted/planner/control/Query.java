package io.pinotsorted.planner.control;

import io.pinotsorted.core.config.Exactness;
import io.pinotsorted.core.config.MergeMode;
import io.pinotsorted.core.config.SortedExecution;
import io.pinotsorted.core.config.Spelling;
import io.pinotsorted.core.error.SortedException;
import io.pinotsorted.planner.result.ResultStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlOrderBy;
import org.apache.calcite.sql.SqlSelect;
import org.apache.pinot.common.response.BrokerResponse;
import org.apache.pinot.common.response.broker.BrokerResponseNative;
import org.apache.pinot.common.utils.config.QueryOptionsUtils;
import org.apache.pinot.spi.utils.CommonConstants.Broker.Request.QueryOptionKey;
import org.apache.pinot.sql.parsers.CalciteSqlParser;
import org.apache.pinot.sql.parsers.SqlNodeAndOptions;

/** One user's query on a broker, over all of its runs. */
final class Query {
  private final QueryInterceptor.Request request;
  private final List<String> tables;
  private final QueryReport report;
  private final Map<Map<String, String>, QueryReport> running;
  private final long startMs = System.currentTimeMillis();

  private SqlNodeAndOptions statement;

  /** Those of the latest run, as they were before Pinot's planner added its own. */
  private Map<String, String> unplanned = Map.of();

  /** While it runs, {@code running} has its report under its map of options. */
  Query(
      SqlNodeAndOptions statement,
      QueryInterceptor.Request request,
      List<String> tables,
      QueryReport report,
      Map<Map<String, String>, QueryReport> running) {
    this.statement = statement;
    this.request = request;
    this.tables = tables;
    this.report = report;
    this.running = running;
  }

  /** The option beats every key of a broker or a server. */
  static void turnOff(Map<String, String> options) {
    options.keySet().removeIf(Spelling::isOption);
    Exactness.leaveExactPath(options);
    SortedExecution.set(options, MergeMode.OFF);
  }

  Map<String, String> options() {
    return statement.getOptions();
  }

  List<String> tables() {
    return tables;
  }

  QueryReport report() {
    return report;
  }

  boolean isMultiStage() {
    return QueryOptionsUtils.isUseMultistageEngine(options());
  }

  /** Whether its client takes the rows as they come. */
  boolean canStream() {
    ResultStream stream = request.stream();
    return stream != null && isMultiStage() && stream.takes(statement);
  }

  boolean canRunAgain() {
    ResultStream stream = request.stream();
    return System.currentTimeMillis() < report.deadlineMs()
        && (stream == null || !stream.hasBegun());
  }

  BrokerResponse run() throws Exception {
    unplanned = new HashMap<>(options());
    Optional<SqlSelect> loneHaving =
        Exactness.isRequired(options()) && !isMultiStage()
            ? LoneHaving.in(statement.getSqlNode())
            : Optional.empty();
    loneHaving.ifPresent(LoneHaving::makeColumn);
    if (Exactness.isRequired(options()) && isMultiStage()) {
      PinotsPlanner.steer(statement.getSqlNode(), options());
    }
    running.put(options(), report);
    try {
      BrokerResponse response = request.run(statement);
      if (loneHaving.isPresent() && response.getResultTable() != null) {
        response.setResultTable(LoneHaving.applyTo(response.getResultTable()));
      }
      ResultStream stream = request.stream();
      if (stream != null && stream.hasBegun()) {
        report.add("streamed %d rows".formatted(stream.rowsSent()));
      }
      return response;
    } catch (SortedException e) {
      // From the single-stage router. Pinot would answer it with HTTP 500.
      return new BrokerResponseNative(e.getErrorCode(), String.valueOf(e.getMessage()));
    } finally {
      running.remove(options());
    }
  }

  BrokerResponse runAgain(Consumer<Map<String, String>> change) throws Exception {
    statement = parsedAgain();
    SortedHints.normalise(statement.getSqlNode());
    change.accept(options());
    long spentMs = System.currentTimeMillis() - startMs;
    return Responses.withTimeAdded(run(), spentMs);
  }

  /** The statement for a second run, with the time that is left. Planning has changed the first. */
  SqlNodeAndOptions parsedAgain() {
    SqlNodeAndOptions again = CalciteSqlParser.compileToSqlNodeAndOptions(request.sql());
    again.getOptions().putAll(unplanned);
    long leftMs = Math.max(1, report.deadlineMs() - System.currentTimeMillis());
    again.getOptions().put(QueryOptionKey.TIMEOUT_MS, Long.toString(leftMs));
    return again;
  }

  /** On the response of the latest run. */
  Verdict verdictOn(BrokerResponse response) {
    return Verdict.on(
        response,
        unplanned,
        () ->
            SqlTree.findAll(statement.getSqlNode(), SqlCall.class).stream()
                .anyMatch(Query::isOrdered));
  }

  /** Planning moves an {@code ORDER BY} into its {@code SELECT}. */
  private static boolean isOrdered(SqlCall call) {
    return call instanceof SqlOrderBy sort
        ? !sort.orderList.isEmpty()
        : call instanceof SqlSelect select && select.hasOrderBy();
  }
}
