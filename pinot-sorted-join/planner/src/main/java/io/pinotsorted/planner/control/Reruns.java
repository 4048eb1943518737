package io.pinotsorted.planner.control;

import io.pinotsorted.core.config.Exactness;
import io.pinotsorted.core.error.Signature;
import io.pinotsorted.core.error.SortedError;
import io.pinotsorted.core.metrics.SortedMeter;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.LongSupplier;
import org.apache.pinot.common.response.BrokerResponse;
import org.apache.pinot.common.response.broker.QueryProcessingException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs a query under {@code AUTO} or {@code ON} until its answer is exact or it has failed by name.
 * That takes two runs at most. Thread-safe.
 *
 * <pre>
 *   first run ─┬─ cut short ──────────────► the exact path ─► cut short? SORTED_INCOMPLETE_RESULT
 *              └─ failed in the plugin ───► Pinot's plans ──► cut short? the first failure
 * </pre>
 */
final class Reruns {
  /** After this long, a table's servers are tried again for the plugin. */
  static final Duration PAUSE = Duration.ofSeconds(10);

  private static final Logger LOGGER = LoggerFactory.getLogger(QueryReport.LOGGER);
  private static final Set<String> NO_PLUGIN =
      Set.of("SORTED_SERVER_PLUGIN_MISSING", "SORTED_PROTOCOL_MISMATCH");

  private final RecentTables lackingPlugin;

  Reruns(LongSupplier nanoClock) {
    this.lackingPlugin = new RecentTables(PAUSE, nanoClock);
  }

  /** Only a query that did not ask for the plugin by name {@code mayFallBack} to Pinot's plans. */
  BrokerResponse runExactly(Query query, boolean mayFallBack) throws Exception {
    Exactness.require(query.options());
    boolean paused =
        mayFallBack && query.isMultiStage() && lackingPlugin.containsAny(query.tables());
    if (paused) {
      query.report().declined("the query", "a server lacks the plugin, or has another version");
      Query.turnOff(query.options());
    }
    boolean streams = !paused && query.canStream();
    if (streams) {
      query.report().add("planned on the exact path, for a stream");
      Exactness.stream(query.options());
    }
    BrokerResponse first = query.run();
    Verdict verdict = query.verdictOn(first);
    // The single-stage reducer takes the exact path by itself, and nothing is left to try after it.
    boolean mayRunAgain = query.canRunAgain() && !query.report().tookExactPath();
    return switch (verdict.kind()) {
      case FINAL -> first;
      case CUT_SHORT ->
          mayRunAgain && !streams ? onExactPath(query, verdict) : failed(first, verdict);
      case PLUGIN_FAILED ->
          mayRunAgain && mayFallBack && !paused ? asPinots(query, first, verdict) : first;
    };
  }

  private static BrokerResponse onExactPath(Query query, Verdict first) throws Exception {
    query.report().onExactPath(first.cause());
    BrokerResponse response = query.runAgain(Exactness::takeExactPath);
    Verdict verdict = query.verdictOn(response);
    return verdict.kind() == Verdict.Kind.CUT_SHORT ? failed(response, verdict) : response;
  }

  private BrokerResponse asPinots(Query query, BrokerResponse first, Verdict failure)
      throws Exception {
    LOGGER.warn(
        "Request {} failed under AUTO, and runs again as Pinot's: {}",
        first.getRequestId(),
        Signature.removeFrom(first.getExceptions().toString()));
    if (NO_PLUGIN.contains(failure.cause())) {
      lackingPlugin.addAll(query.tables());
    }
    query
        .report()
        .startAgain(
            "run again as Pinot's, after %s in request %s"
                .formatted(failure.cause(), first.getRequestId()));
    SortedMeter.SORTED_QUERIES_RERUN.countOnBroker(query.tables());
    BrokerResponse response = query.runAgain(Query::turnOff);
    Verdict verdict = query.verdictOn(response);
    if (verdict.kind() != Verdict.Kind.CUT_SHORT) {
      return response;
    }
    query.report().add("no answer from that run, as " + verdict.cause());
    return first;
  }

  private static BrokerResponse failed(BrokerResponse response, Verdict verdict) {
    List<QueryProcessingException> failures = response.getExceptions();
    if (failures.stream()
        .allMatch(it -> Signature.nameIn(String.valueOf(it.getMessage())).isEmpty())) {
      failures.add(
          0,
          QueryProcessingException.fromQueryException(
              SortedError.SORTED_INCOMPLETE_RESULT.exception(
                  verdict.cause()
                      + " in an operator that the plugin could not run in its place. Raise that limit")));
    }
    return response;
  }
}
