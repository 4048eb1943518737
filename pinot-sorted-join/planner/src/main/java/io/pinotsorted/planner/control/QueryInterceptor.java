package io.pinotsorted.planner.control;

import io.pinotsorted.core.config.Exactness;
import io.pinotsorted.core.config.MergeMode;
import io.pinotsorted.core.config.SortedExecution;
import io.pinotsorted.core.config.Spelling;
import io.pinotsorted.core.error.Signature;
import io.pinotsorted.core.error.SortedError;
import io.pinotsorted.core.metrics.SortedMeter;
import io.pinotsorted.core.protocol.ServerNote;
import io.pinotsorted.planner.result.ResultStream;
import java.time.Duration;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.LongSupplier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.commons.lang3.EnumUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.common.response.BrokerResponse;
import org.apache.pinot.common.response.broker.BrokerResponseNative;
import org.apache.pinot.common.response.broker.QueryProcessingException;
import org.apache.pinot.common.response.broker.ResultTable;
import org.apache.pinot.common.utils.config.QueryOptionsUtils;
import org.apache.pinot.spi.exception.QueryException;
import org.apache.pinot.sql.parsers.SqlNodeAndOptions;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stands around a broker's two engines. It turns the live switch into a query's options, sees to it
 * that the answer is exact, and says what happened. So servers need not watch any config.
 * Thread-safe.
 */
public final class QueryInterceptor {
  private static final Logger LOGGER = LoggerFactory.getLogger(QueryReport.LOGGER);
  private static final Duration SERVERS_KEY_IS_TRUSTED = Duration.ofMinutes(10);

  private final LiveSettings live;
  private final MergeMode ownMode;
  private final Reruns reruns;
  private final RecentTables switchedOnServers;

  /** By a query's map of options, which is all that the planner is given of the request. */
  private final Map<Map<String, String>, QueryReport> running =
      Collections.synchronizedMap(new IdentityHashMap<>());

  /** One request to Pinot's own handler. */
  public interface Request {
    BrokerResponse run(SqlNodeAndOptions statement) throws Exception;

    /** For a second run, since planning changes a parsed statement. */
    String sql();

    @Nullable String database();

    /** Null unless the request came over gRPC. */
    default @Nullable ResultStream stream() {
      return null;
    }
  }

  /** {@code ownMode} is from the broker's config file. */
  public QueryInterceptor(LiveSettings live, MergeMode ownMode, LongSupplier nanoClock) {
    this.live = live;
    this.ownMode = ownMode;
    this.reruns = new Reruns(nanoClock);
    this.switchedOnServers = new RecentTables(SERVERS_KEY_IS_TRUSTED, nanoClock);
  }

  /** A plan that is made outside any request gets a report that nobody reads. */
  public QueryReport reportOf(Map<String, String> options) {
    return Objects.requireNonNullElseGet(running.get(options), QueryReport::new);
  }

  public BrokerResponse handle(SqlNodeAndOptions statement, Request request) throws Exception {
    SqlNode sql = statement.getSqlNode();
    Map<String, String> options = statement.getOptions();
    QueryReport report = new QueryReport();
    Query query =
        new Query(statement, request, live.tablesOf(sql, request.database()), report, running);
    Exactness.clear(options);
    Spelling.ofOptions(options.keySet()).forEach(report::warn);
    SortedHints.nearMisses(sql).forEach(report::warn);

    Optional<LiveSettings.Setting> setting = live.forTables(query.tables(), report);
    if (setting.isPresent() && setting.get().mode() == LiveMode.DISABLED) {
      report.add("DISABLED by " + setting.get().source());
      SortedHints.remove(sql);
      Query.turnOff(options);
      SortedMeter.SORTED_QUERIES_DISABLED.countOnBroker(query.tables());
      ResultStream stream = request.stream();
      return stream != null && stream.isRequired()
          ? refuse(
              SortedError.SORTED_EXECUTION_DISABLED.exception(
                  "the result cannot be streamed, as the plugin is DISABLED by "
                      + setting.get().source()),
              sql,
              query)
          : finish(query.run(), sql, query);
    }

    boolean hinted = SortedHints.normalise(sql);
    Optional<MergeMode> mode = applyMode(query, setting);
    boolean exact = mode.filter(it -> it != MergeMode.OFF).isPresent();
    Optional<QueryException> refusal = hinted ? Refusals.ofChangelog(sql) : Optional.empty();
    if (exact) {
      refusal =
          refusal
              .or(() -> Refusals.ofIgnoredClauses(sql, query.isMultiStage()))
              .or(() -> Refusals.ofHugeHistograms(sql));
    }
    if (refusal.isPresent()) {
      return refuse(refusal.get(), sql, query);
    }
    if (exact) {
      return finish(runExactly(query, mode.get() == MergeMode.AUTO && !hinted, sql), sql, query);
    }
    BrokerResponse response = query.run();
    if (mode.isEmpty()
        && !query.isMultiStage()
        && report.mentions(ServerNote.GROUPS)
        && !query.tables().isEmpty()) {
      // Only now is it known that the servers' own key is set, and so that this had to be exact.
      switchedOnServers.addAll(query.tables());
      return handle(query.parsedAgain(), request);
    }
    return finish(response, sql, query);
  }

  private BrokerResponse runExactly(Query query, boolean mayFallBack, SqlNode sql)
      throws Exception {
    QueryReport report = query.report();
    if (query.isMultiStage() && QueryOptionsUtils.isUsePhysicalOptimizer(query.options(), false)) {
      report.add("the physical optimizer is not used, as its plans cannot be checked");
    }
    BrokerResponse response = reruns.runExactly(query, mayFallBack);
    if (response.getExceptions().isEmpty()) {
      if (!report.anyMerged() && !report.anyDeclined() && sql.getKind() != SqlKind.EXPLAIN) {
        report.add("nothing to merge");
      }
    } else if (response.getResultTable() != null
        && !QueryOptionsUtils.isSkipUnavailableServers(query.options())) {
      // Pinot sends the rows of the servers that answered, which are easily taken for all.
      response.setResultTable(null);
    }
    if (report.tookExactPath()) {
      SortedMeter.SORTED_QUERIES_MADE_EXACT.countOnBroker(query.tables());
    }
    return response;
  }

  /** Returns the mode that the query runs under, or nothing if none is set. */
  private Optional<MergeMode> applyMode(Query query, Optional<LiveSettings.Setting> setting) {
    Map<String, String> options = query.options();
    Optional<String> own =
        options.keySet().stream()
            .filter(SortedExecution.OPTION.name()::equalsIgnoreCase)
            .findAny()
            .map(options::get);
    if (own.isPresent()) {
      String text = own.get().strip().toUpperCase(Locale.ROOT);
      query.report().add(text + " by the query");
      // A bad value fails the query where it is read.
      return Optional.of(EnumUtils.getEnum(MergeMode.class, text, MergeMode.OFF));
    }
    if (setting.isPresent()) {
      return set(query, MergeMode.valueOf(setting.get().mode().name()), setting.get().source());
    }
    if (query.isMultiStage() && ownMode != MergeMode.OFF) {
      // The multi-stage planner weighs this key against the broker's others, so no option is set.
      query.report().add(ownMode + " by the broker's config");
      return Optional.of(ownMode);
    }
    if (ownMode != MergeMode.OFF) {
      return set(query, ownMode, "the broker's config");
    }
    if (query.isMultiStage() || !switchedOnServers.containsAny(query.tables())) {
      return Optional.empty();
    }
    // The servers keep to their own key, so it can be turned off again.
    query.report().add(MergeMode.AUTO + " by the servers' config");
    return Optional.of(MergeMode.AUTO);
  }

  private static Optional<MergeMode> set(Query query, MergeMode mode, String source) {
    query.report().add(mode + " by " + source);
    SortedExecution.set(query.options(), mode);
    return Optional.of(mode);
  }

  private static BrokerResponse refuse(QueryException why, SqlNode sql, Query query) {
    return finish(
        new BrokerResponseNative(why.getErrorCode(), String.valueOf(why.getMessage())), sql, query);
  }

  private static BrokerResponse finish(BrokerResponse response, SqlNode sql, Query query) {
    QueryReport report = query.report();
    List<String> tables = query.tables();
    for (QueryProcessingException failure : response.getExceptions()) {
      if (failure.getMessage() != null && failure.getMessage().contains(Signature.OWN)) {
        failure.setMessage(Signature.removeFrom(failure.getMessage()));
      }
    }
    List<String> lines = report.lines();
    if (lines.isEmpty()) {
      return response;
    }
    String text = String.join("; ", lines);
    LOGGER.info(
        "requestId={} tables={} {}",
        response.getRequestId(),
        tables,
        StringUtils.normalizeSpace(text));
    BrokerResponse noted = Responses.withReport(response, text, report.operators());
    ResultTable result = noted.getResultTable();
    if (sql.getKind() == SqlKind.EXPLAIN) {
      noted.setResultTable(
          result == null ? null : Responses.withNotes(result, report.linesForExplain()));
    } else if (report.anyMerged()) {
      SortedMeter.SORTED_QUERIES_MERGED.countOnBroker(tables);
    } else if (report.anyDeclined()) {
      SortedMeter.SORTED_QUERIES_DECLINED.countOnBroker(tables);
    }
    return noted;
  }
}
