package io.pinotsorted.bench.engine;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.function.Function;
import org.apache.pinot.common.request.PinotQuery;
import org.apache.pinot.core.operator.blocks.InstanceResponseBlock;
import org.apache.pinot.core.plan.Plan;
import org.apache.pinot.core.plan.maker.PlanMaker;
import org.apache.pinot.core.query.config.SegmentPrunerConfig;
import org.apache.pinot.core.query.executor.ResultsBlockStreamer;
import org.apache.pinot.core.query.pruner.SegmentPrunerService;
import org.apache.pinot.core.query.pruner.SegmentPrunerStatistics;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.core.query.request.context.utils.QueryContextConverterUtils;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.SegmentContext;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.apache.pinot.spi.query.QueryThreadContext;
import org.apache.pinot.spi.utils.CommonConstants.Server;
import org.apache.pinot.sql.parsers.CalciteSqlParser;
import org.jspecify.annotations.Nullable;

/** The steps of Pinot's query executor once it has the segments: prune, plan and run. */
public final class PinotServer {
  public static final long TIMEOUT_MILLIS = 600_000;

  private final PlanMaker planMaker;
  private final @Nullable SegmentPrunerService pruners;
  private final ExecutorService workers;

  /** {@code overrides} are keys of the query executor. */
  PinotServer(PlanMaker planMaker, Map<String, String> overrides, ExecutorService pool) {
    PinotConfiguration config = new PinotConfiguration(new HashMap<String, Object>(overrides));
    this.planMaker = planMaker;
    planMaker.init(config);
    pruners = new SegmentPrunerService(new SegmentPrunerConfig(config.subset(Server.PRUNER)));
    workers = QueryThreadContext.contextAwareExecutorService(pool);
  }

  private PinotServer(PlanMaker planMaker, ExecutorService workers) {
    this.planMaker = planMaker;
    this.pruners = null;
    this.workers = workers;
  }

  /** The same plan maker, handed every segment. */
  public PinotServer withoutPruners() {
    return new PinotServer(planMaker, workers);
  }

  /** Parses {@code sql} once, as parsing is the broker's work. */
  public Query prepare(LoadedTable table, String sql, boolean streaming) {
    return prepare(table, sql, sink -> streaming ? block -> deliver(block.getRows(), sink) : null);
  }

  /** The same, for a reader that makes its own streamer of the sink, or none. */
  public Query prepare(
      LoadedTable table,
      String sql,
      Function<Query.Sink, @Nullable ResultsBlockStreamer> streamers) {
    PinotQuery parsed = CalciteSqlParser.compileToPinotQuery(sql);
    return sink -> {
      try (QueryThreadContext ignored = QueryThreadContext.openForSseTest()) {
        QueryContext query = QueryContextConverterUtils.getQueryContext(parsed);
        query.setEndTimeMs(System.currentTimeMillis() + TIMEOUT_MILLIS);
        query.setSchema(table.schema());
        run(query, prune(table, query), streamers.apply(sink), sink);
      }
    };
  }

  private List<SegmentContext> prune(LoadedTable table, QueryContext query) {
    List<IndexSegment> all = new ArrayList<>(table.segments());
    List<IndexSegment> kept =
        pruners == null ? all : pruners.prune(all, query, new SegmentPrunerStatistics(), workers);
    return kept.stream().map(SegmentContext::new).toList();
  }

  private void run(
      QueryContext query,
      List<SegmentContext> segments,
      @Nullable ResultsBlockStreamer streamer,
      Query.Sink sink)
      throws Exception {
    if (segments.isEmpty()) {
      return;
    }
    Plan plan =
        streamer != null
            ? planMaker.makeStreamingInstancePlan(segments, query, workers, streamer)
            : planMaker.makeInstancePlan(segments, query, workers);
    InstanceResponseBlock response = plan.execute();
    if (!response.getExceptions().isEmpty()) {
      throw new IllegalStateException("Pinot answered " + response.getExceptions());
    }
    deliver(response.getRows(), sink);
  }

  private static void deliver(@Nullable List<@Nullable Object[]> rows, Query.Sink sink) {
    if (rows != null) {
      sink.accept(rows);
    }
  }
}
