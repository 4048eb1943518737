package io.pinotsorted.orderby;

import io.pinotsorted.core.config.Exactness;
import io.pinotsorted.core.config.MergeMode;
import io.pinotsorted.core.config.NodeOptions;
import io.pinotsorted.core.config.SortedExecution;
import io.pinotsorted.core.error.Signature;
import io.pinotsorted.core.group.GroupRequest;
import io.pinotsorted.core.memory.Resources;
import io.pinotsorted.core.metrics.SortedMeter;
import io.pinotsorted.core.metrics.Usage;
import io.pinotsorted.core.protocol.GroupPages;
import io.pinotsorted.orderby.config.SelectionSettings;
import io.pinotsorted.orderby.config.SupportedPinot;
import io.pinotsorted.orderby.flow.KeptGroups;
import io.pinotsorted.orderby.flow.ReaderSeeks;
import io.pinotsorted.orderby.flow.StreamPacing;
import io.pinotsorted.orderby.merge.BlockFormat;
import io.pinotsorted.orderby.merge.MergeSpec;
import io.pinotsorted.orderby.merge.OrderingStreamer;
import io.pinotsorted.orderby.merge.StreamingGroupByCombineOperator.Delivery;
import io.pinotsorted.orderby.narrow.Narrower;
import io.pinotsorted.orderby.narrow.Narrowing;
import io.pinotsorted.orderby.plan.GroupDecision;
import io.pinotsorted.orderby.plan.KeyStatistics;
import io.pinotsorted.orderby.plan.LimitPruning;
import io.pinotsorted.orderby.plan.LongScan;
import io.pinotsorted.orderby.plan.MergeDecision;
import io.pinotsorted.orderby.plan.PinotsPlan;
import io.pinotsorted.orderby.plan.Plans;
import io.pinotsorted.orderby.plan.PrecomputedColumns;
import io.pinotsorted.orderby.plan.SegmentsInLimit;
import io.pinotsorted.orderby.segment.GroupQuery;
import io.pinotsorted.orderby.spi.BatchStreamer;
import io.pinotsorted.orderby.spi.SeekSource;
import io.pinotsorted.orderby.spi.ServerExtension;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.pinot.core.plan.Plan;
import org.apache.pinot.core.plan.PlanNode;
import org.apache.pinot.core.plan.maker.InstancePlanMakerImplV2;
import org.apache.pinot.core.query.executor.ResultsBlockStreamer;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.core.transport.grpc.GrpcResultsBlockStreamer;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.SegmentContext;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The class to name in {@code pinot.server.query.executor.plan.maker.class}. It merges ordered
 * selections and groups when a query or the server says so, and leaves every other query to Pinot.
 */
public final class SortedSelectionPlanMaker extends InstancePlanMakerImplV2 {
  private static final Logger LOGGER = LoggerFactory.getLogger(SortedSelectionPlanMaker.class);
  private static final AtomicBoolean WARNED_OF_PRUNER = new AtomicBoolean();

  private final ReaderSeeks readerSeeks = new ReaderSeeks();
  private final KeptGroups keptGroups = new KeptGroups();
  private SelectionSettings defaults = SelectionSettings.ofServer(new PinotConfiguration());
  private StreamPacing pacing = StreamPacing.fromConfig(new PinotConfiguration());
  private MergeMode execution = MergeMode.OFF;
  private @Nullable Resources resources;
  private boolean pruneByLimit;

  @Override
  public void init(PinotConfiguration config) {
    SupportedPinot.check();
    super.init(config);
    defaults = SelectionSettings.ofServer(config);
    execution = SortedExecution.SERVER_KEY.read(config);
    pacing = StreamPacing.fromConfig(config);
    Resources shared = Resources.shared(config);
    resources = shared;
    SortedMeter.startOnServer(shared::memoryInUse, shared::diskInUse);
    pruneByLimit = !LimitPruning.runsBeforePlanning(config);
    if (!pruneByLimit && !WARNED_OF_PRUNER.getAndSet(true)) {
      LOGGER.warn(
          "Pinot's SelectionQuerySegmentPruner drops segments that an ORDER BY needs when its key"
              + " holds nulls. To avoid that, set pinot.server.query.executor.pruner.class="
              + "ColumnValueSegmentPruner,BloomFilterSegmentPruner");
    }
    ServiceLoader.load(ServerExtension.class, SortedSelectionPlanMaker.class.getClassLoader())
        .forEach(extension -> extension.install(config));
  }

  @Override
  public Plan makeInstancePlan(
      List<SegmentContext> segments, QueryContext query, ExecutorService pool) {
    return plan(segments, query, pool, null);
  }

  @Override
  public Plan makeStreamingInstancePlan(
      List<SegmentContext> segments,
      QueryContext query,
      ExecutorService pool,
      ResultsBlockStreamer streamer) {
    return plan(segments, query, pool, streamer);
  }

  @Override
  public PlanNode makeSegmentPlanNode(SegmentContext segment, QueryContext query) {
    if (!mustBeExact(query)) {
      return super.makeSegmentPlanNode(segment, query);
    }
    return PinotsPlan.forDistinct(segment, query)
        .orElseGet(
            () ->
                super.makeSegmentPlanNode(PinotsPlan.forFilteredAggregates(segment, query), query));
  }

  private Plan plan(
      List<SegmentContext> segments,
      QueryContext query,
      ExecutorService pool,
      @Nullable ResultsBlockStreamer streamer) {
    try {
      // The records are of all rows, so they are not for a query that may carry a user's row
      // filters.
      if (query.getQueryOptions().containsKey(NodeOptions.SEGMENT_RECORDS)
          && streamer == null
          && query.getFilter() == null) {
        return Plans.describing(stored(segments), query);
      }
      return keptGroups
          .answer(query)
          .map(page -> Plans.answering(() -> page))
          .orElseGet(() -> planNarrowed(segments, query, pool, streamer));
    } catch (RuntimeException e) {
      throw Signature.on(e, query.getQueryOptions());
    }
  }

  private Plan planNarrowed(
      List<SegmentContext> segments,
      QueryContext query,
      ExecutorService pool,
      @Nullable ResultsBlockStreamer streamer) {
    BatchStreamer own = streamer instanceof BatchStreamer it ? it : null;
    Optional<Narrower> narrower =
        own == null && modeOf(query) == MergeMode.OFF
            ? Optional.empty()
            : Narrower.of(segments, query, own);
    if (narrower.isEmpty()) {
      return planScan(segments, query, pool, streamer);
    }
    applyPinotsOptions(query, pool);
    Narrowing narrowed = narrower.get().run(resources());
    SortedMeter.SORTED_ROWS_READ.add(List.of(query.getTableName()), narrowed.docsRead());
    Plan plan = planScan(narrowed.segments(), query, pool, streamer);
    if (own == null) {
      return Plans.editing(plan, narrowed::addTo);
    }
    own.countNarrowing(narrowed.docsRead(), narrowed.entriesScanned());
    return plan;
  }

  private Plan planScan(
      List<SegmentContext> segments,
      QueryContext query,
      ExecutorService pool,
      @Nullable ResultsBlockStreamer streamer) {
    readerSeeks.deliver(query.getQueryOptions());
    SelectionSettings stated = defaults.withQueryOptions(query.getQueryOptions());
    SelectionSettings settings =
        streamer instanceof BatchStreamer
            ? stated.forPlannedMerge(query.getQueryOptions())
            : stated;
    if (mustBeExact(query)) {
      PinotsPlan.keepEveryDigit(query, stored(segments));
      if (streamer != null && !pruneByLimit && LongScan.applies(segments, query)) {
        LongScan.requireUnpruned(query);
      }
    }
    if (streamer == null && (mustBeExact(query) || MergeDecision.applies(query, settings, null))) {
      // A broker drops the rows of any server whose types differ from the others'.
      PrecomputedColumns.useEverywhere(query, stored(segments));
    }
    if (!segments.isEmpty() && query.getLimit() > 0 && !GroupQuery.keysOf(query).isEmpty()) {
      return planGroups(segments, query, settings, pool, streamer);
    }
    if (segments.isEmpty() || !MergeDecision.applies(query, settings, streamer)) {
      return pinotPlan(segments, query, pool, streamer);
    }
    KeyStatistics statistics = KeyStatistics.of(stored(segments), query);
    int[] reached = SegmentsInLimit.of(segments, statistics);
    return reached == null
        ? decide(segments, statistics, settings, pool, streamer)
        : decide(
            Arrays.stream(reached).mapToObj(segments::get).toList(),
            statistics.only(reached),
            settings,
            pool,
            streamer);
  }

  private Plan decide(
      List<SegmentContext> segments,
      KeyStatistics statistics,
      SelectionSettings settings,
      ExecutorService pool,
      @Nullable ResultsBlockStreamer streamer) {
    QueryContext query = statistics.query();
    MergeDecision decision = MergeDecision.of(statistics, settings, streamer != null);
    MergeSpec spec =
        new MergeSpec(
            query,
            segments,
            statistics.layouts(),
            settings.blockSize(),
            pool,
            resources(),
            streamer instanceof BatchStreamer own
                ? own.seeks()
                : readerSeeks.listen(query.getQueryOptions()),
            streamer instanceof BatchStreamer own ? own.firstRows() : null,
            streamer instanceof BatchStreamer own ? own.joinFilter() : null,
            streamer instanceof BatchStreamer own ? own.usage() : new Usage.Counter(),
            () -> decision.explain(statistics, settings));
    Plan plan = decision.merge() ? merged(spec, statistics, streamer) : declined(spec, streamer);
    return Plans.noted(plan, spec, decision.merge(), decision.reason(), streamer);
  }

  private Plan merged(
      MergeSpec spec, KeyStatistics statistics, @Nullable ResultsBlockStreamer streamer) {
    QueryContext query = spec.query();
    applyPinotsOptions(query, spec.pool());
    PrecomputedColumns.useInFilter(query, statistics.segments());
    if (streamer == null) {
      return Plans.singleBlock(spec);
    }
    BlockFormat format =
        streamer instanceof GrpcResultsBlockStreamer
            ? BlockFormat.DATA_TABLE
            : streamer instanceof BatchStreamer own
                ? (own.takesRanges() ? BlockFormat.RANGES : BlockFormat.COLUMNS)
                : BlockFormat.ROWS;
    return Plans.streamed(spec, format, pacing.pace(streamer, query));
  }

  private Plan planGroups(
      List<SegmentContext> segments,
      QueryContext query,
      SelectionSettings settings,
      ExecutorService pool,
      @Nullable ResultsBlockStreamer streamer) {
    BatchStreamer own = streamer instanceof BatchStreamer it ? it : null;
    GroupRequest asked = own == null ? null : own.groups();
    MergeMode mode = modeOf(query);
    if (asked == null && mode == MergeMode.OFF) {
      return pinotPlan(segments, query, pool, streamer);
    }
    applyPinotsOptions(query, pool);
    List<IndexSegment> stored = stored(segments);
    GroupPages.Request pages = GroupPages.Request.in(query.getQueryOptions()).orElse(null);
    GroupDecision decision =
        asked != null
            ? GroupDecision.asRequested(asked, mode, stored, query)
            : pages != null
                ? GroupDecision.ifPossible(pages.groups(), stored, query)
                : GroupDecision.of(mode, settings.minSortedRatio(), stored, query);
    GroupRequest request = decision.request();
    KeyStatistics statistics = decision.statistics();
    MergeSpec spec =
        new MergeSpec(
            query,
            segments,
            statistics == null ? List.of() : statistics.layouts(),
            settings.blockSize(),
            pool,
            resources(),
            own == null ? SeekSource.NONE : own.seeks(),
            /* firstRows= */ null,
            /* joinFilter= */ null,
            own == null ? new Usage.Counter() : own.usage(),
            decision::explain);
    if (request == null) {
      ResultsBlockStreamer reader =
          own == null || asked == null
              ? streamer
              : new OrderingStreamer(GroupQuery.of(query, asked), spec, own);
      return Plans.noted(declined(spec, reader), spec, false, decision.reason(), streamer);
    }
    PrecomputedColumns.useInFilter(query, stored);
    if (pages != null) {
      GroupQuery groups = GroupQuery.of(query, request);
      Plan kept =
          Plans.answering(
              () ->
                  keptGroups.keep(
                      pages,
                      query,
                      resources(),
                      sink -> Plans.groups(spec, groups, Delivery.COLUMNS, sink)));
      return Plans.noted(kept, spec, true, decision.reason(), null);
    }
    Delivery delivery =
        asked != null
            ? Delivery.COLUMNS
            : streamer == null || streamer instanceof GrpcResultsBlockStreamer
                ? Delivery.ONE_BLOCK
                : Delivery.BLOCKS;
    Plan plan = Plans.groups(spec, GroupQuery.of(query, request), delivery, streamer);
    return Plans.noted(plan, spec, true, decision.reason(), streamer);
  }

  private Plan declined(MergeSpec spec, @Nullable ResultsBlockStreamer streamer) {
    Plan stock = pinotPlan(spec.segments(), spec.query(), spec.pool(), streamer);
    return spec.query().isExplain() ? Plans.declined(spec, stock) : stock;
  }

  /** Planning no segments is the only way to have Pinot apply its own query options. */
  private void applyPinotsOptions(QueryContext query, ExecutorService pool) {
    super.makeInstancePlan(List.of(), query, pool);
  }

  private MergeMode modeOf(QueryContext query) {
    return SortedExecution.OPTION.read(query.getQueryOptions()).orElse(execution);
  }

  private boolean mustBeExact(QueryContext query) {
    return Exactness.isRequired(query.getQueryOptions()) || modeOf(query) != MergeMode.OFF;
  }

  private static List<IndexSegment> stored(List<SegmentContext> segments) {
    return segments.stream().map(SegmentContext::getIndexSegment).toList();
  }

  private Resources resources() {
    return resources != null ? resources : Resources.shared(new PinotConfiguration());
  }

  private Plan pinotPlan(
      List<SegmentContext> segments,
      QueryContext query,
      ExecutorService pool,
      @Nullable ResultsBlockStreamer streamer) {
    if (mustBeExact(query)) {
      PrecomputedColumns.useEverywhere(query, stored(segments));
      PinotsPlan.requireRoom(query, stored(segments));
      if (streamer != null && LongScan.applies(segments, query)) {
        Plan stock = super.makeStreamingInstancePlan(segments, query, pool, streamer);
        return LongScan.uncut(stock, segments, query, pool, streamer);
      }
    }
    List<SegmentContext> kept = pruneByLimit ? LimitPruning.prune(segments, query) : segments;
    return PinotsPlan.reportingDroppedGroups(
        query,
        stored(kept),
        streamer,
        reader ->
            reader == null
                ? super.makeInstancePlan(kept, query, pool)
                : super.makeStreamingInstancePlan(kept, query, pool, reader));
  }
}
