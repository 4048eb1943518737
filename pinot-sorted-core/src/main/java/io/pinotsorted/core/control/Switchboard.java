package io.pinotsorted.core.control;

import io.pinotsorted.core.config.MergeMode;
import io.pinotsorted.core.config.SortedExecution;
import io.pinotsorted.core.config.Spelling;
import io.pinotsorted.core.error.SortedError;
import io.pinotsorted.core.metrics.SortedMeter;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.LongSupplier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.common.response.BrokerResponse;
import org.apache.pinot.common.response.broker.BrokerResponseNative;
import org.apache.pinot.common.response.broker.ResultTable;
import org.apache.pinot.common.utils.config.QueryOptionsUtils;
import org.apache.pinot.sql.parsers.CalciteSqlParser;
import org.apache.pinot.sql.parsers.SqlNodeAndOptions;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stands around a broker's two engines. It turns the live switch into a query's options, runs a
 * query again as Pinot's if it failed under {@code AUTO}, and says what happened. So servers need
 * not watch any config. Thread-safe.
 */
public final class Switchboard {
  private static final Logger LOGGER = LoggerFactory.getLogger(Switchboard.class);

  private final LiveSettings live;
  private final MergeMode ownMode;
  private final Reruns reruns;

  /** By a query's map of options, which is all that the planner is given of the request. */
  private final Map<Map<String, String>, QueryReport> running =
      Collections.synchronizedMap(new IdentityHashMap<>());

  /** One request to Pinot's own handler. */
  public interface Request {
    BrokerResponse run(SqlNodeAndOptions statement) throws Exception;

    /** For a second run, since planning changes a parsed statement. */
    String sql();

    @Nullable String database();
  }

  /** {@code ownMode} is from the broker's config file. */
  public Switchboard(LiveSettings live, MergeMode ownMode, LongSupplier nanoClock) {
    this.live = live;
    this.ownMode = ownMode;
    this.reruns = new Reruns(nanoClock);
  }

  /** A plan that is made outside any request gets a report that nobody reads. */
  public QueryReport reportOf(Map<String, String> options) {
    return Objects.requireNonNullElseGet(running.get(options), QueryReport::new);
  }

  public BrokerResponse handle(SqlNodeAndOptions statement, Request request) throws Exception {
    SqlNode sql = statement.getSqlNode();
    Map<String, String> options = statement.getOptions();
    List<String> tables = live.tablesOf(sql, request.database());
    QueryReport report = new QueryReport();
    Spelling.ofOptions(options.keySet()).forEach(report::warn);
    SortedHints.nearMisses(sql).forEach(report::warn);

    Optional<LiveSettings.Setting> setting = live.forTables(tables, report);
    if (setting.isPresent() && setting.get().mode() == LiveMode.DISABLED) {
      report.add("DISABLED by " + setting.get().source());
      SortedHints.remove(sql);
      turnOff(options);
      SortedMeter.SORTED_QUERIES_DISABLED.countOnBroker(tables);
      return finish(run(statement, request, report), sql, report, tables);
    }
    boolean hinted = SortedHints.normalise(sql);
    if (hinted && SortedHints.asksForChangelog(sql)) {
      SortedError refusal = SortedError.SORTED_EARLY_FIRE_UNSUPPORTED;
      return new BrokerResponseNative(
          refusal.pinotCode(),
          refusal.message(
              "a broker's results cannot retract a row. Use the reader or the command, or drop early_fire"));
    }
    String mode = applyMode(options, setting, report);
    boolean mayRerun = mode.equals(MergeMode.AUTO.name()) && !hinted;
    boolean multiStage = QueryOptionsUtils.isUseMultistageEngine(options);
    if (mayRerun && multiStage && reruns.isPaused(tables)) {
      report.declined("the query", "a server lacks the plugin, or has an older one");
      turnOff(options);
      mayRerun = false;
    }
    Map<String, String> unplanned = new HashMap<>(options);
    BrokerResponse response = run(statement, request, report);
    Optional<String> cause = mayRerun ? reruns.causeIn(response, report, tables) : Optional.empty();
    if (cause.isPresent()) {
      LOGGER.warn(
          "Request {} failed under AUTO, and runs again as Pinot's: {}",
          response.getRequestId(),
          response.getExceptions());
      report.startAgain(
          "run again as Pinot's, after %s in request %s"
              .formatted(cause.get(), response.getRequestId()));
      SortedMeter.SORTED_QUERIES_RERUN.countOnBroker(tables);
      SqlNodeAndOptions again = CalciteSqlParser.compileToSqlNodeAndOptions(request.sql());
      again.getOptions().putAll(unplanned);
      turnOff(again.getOptions());
      response = run(again, request, report);
    } else if (!mode.equals(MergeMode.OFF.name())
        && !report.anyMerged()
        && !report.anyDeclined()
        && response.getExceptions().isEmpty()
        && sql.getKind() != SqlKind.EXPLAIN) {
      report.add(
          multiStage && !report.wasPlanned()
              ? "not rewritten: the physical optimizer planned it"
              : "nothing to merge");
    }
    return finish(response, sql, report, tables);
  }

  /** Returns the mode that the query runs under. */
  private String applyMode(
      Map<String, String> options, Optional<LiveSettings.Setting> setting, QueryReport report) {
    String name = SortedExecution.OPTION.name();
    Optional<String> own =
        options.keySet().stream().filter(name::equalsIgnoreCase).findAny().map(options::get);
    // A bad value fails the query where it is read.
    String mode =
        own.orElse(setting.map(it -> it.mode().name()).orElse(ownMode.name()))
            .strip()
            .toUpperCase(Locale.ROOT);
    if (own.isPresent()) {
      report.add(mode + " by the query");
    } else if (setting.isPresent()) {
      report.add(mode + " by " + setting.get().source());
      options.put(name, mode);
    } else if (ownMode != MergeMode.OFF) {
      report.add(mode + " by the broker's config");
      // The multi-stage planner weighs this key against the broker's others.
      if (!QueryOptionsUtils.isUseMultistageEngine(options)) {
        options.put(name, mode);
      }
    }
    return mode;
  }

  /** The option beats every key of a broker or a server. */
  private static void turnOff(Map<String, String> options) {
    options.keySet().removeIf(Spelling::isOption);
    options.put(SortedExecution.OPTION.name(), MergeMode.OFF.name());
  }

  private BrokerResponse run(SqlNodeAndOptions statement, Request request, QueryReport report)
      throws Exception {
    running.put(statement.getOptions(), report);
    try {
      BrokerResponse response = request.run(statement);
      response.getTraceInfo().getOrDefault(QueryReport.KEY, "").lines().forEach(report::add);
      return response;
    } finally {
      running.remove(statement.getOptions());
    }
  }

  private static BrokerResponse finish(
      BrokerResponse response, SqlNode sql, QueryReport report, List<String> tables) {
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
    BrokerResponse noted = Responses.withReport(response, text);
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
