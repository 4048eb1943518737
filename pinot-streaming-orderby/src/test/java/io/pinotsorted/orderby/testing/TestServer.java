package io.pinotsorted.orderby.testing;

import io.pinotsorted.core.group.GroupRequest;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.orderby.SortedSelectionPlanMaker;
import io.pinotsorted.orderby.spi.BatchStreamer;
import io.pinotsorted.orderby.spi.FirstRows;
import io.pinotsorted.orderby.spi.PageFinder;
import io.pinotsorted.testkit.table.TestTable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.concurrent.BasicThreadFactory;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.pinot.common.metrics.ServerMetrics;
import org.apache.pinot.common.request.PinotQuery;
import org.apache.pinot.core.operator.blocks.InstanceResponseBlock;
import org.apache.pinot.core.operator.blocks.results.BaseResultsBlock;
import org.apache.pinot.core.plan.Plan;
import org.apache.pinot.core.query.executor.ResultsBlockStreamer;
import org.apache.pinot.core.query.executor.ServerQueryExecutorV1Impl;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.core.query.request.context.utils.QueryContextConverterUtils;
import org.apache.pinot.segment.spi.SegmentContext;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.apache.pinot.spi.metrics.PinotMetricUtils;
import org.apache.pinot.spi.query.QueryThreadContext;
import org.apache.pinot.sql.parsers.CalciteSqlParser;
import org.jspecify.annotations.Nullable;

/** The plan maker, called as Pinot's executor calls it once it has a query's segments. */
public final class TestServer {
  public static final String ON = "SET sortedSelectionMergeMode = 'ON'; ";
  public static final String AUTO = "SET sortedSelectionMergeMode = 'AUTO'; ";
  public static final String SORTED = "SET sortedExecution = 'ON'; ";
  public static final String NULLS = "SET enableNullHandling = true; ";
  public static final String SINGLE_STAGE = "SET sortedSelectionMergeSingleStage = true; ";

  /**
   * Far more than any test needs, yet a query that hangs fails its test and not the whole build.
   */
  private static final Duration DEADLINE = Duration.ofMinutes(2);

  private static final ExecutorService POOL =
      Executors.newFixedThreadPool(4, BasicThreadFactory.builder().daemon(true).build());

  static {
    ServerMetrics.register(
        new ServerMetrics(PinotMetricUtils.getPinotMetricsRegistry(new PinotConfiguration())));
  }

  private final SortedSelectionPlanMaker planMaker = new SortedSelectionPlanMaker();

  public TestServer() {
    this(Map.of());
  }

  /** The keys are those of the query executor, without their prefix. */
  public TestServer(Map<String, Object> keys) {
    Map<String, Object> config = new HashMap<>(keys);
    config.putIfAbsent("pruner.class", "ColumnValueSegmentPruner,BloomFilterSegmentPruner");
    planMaker.init(new PinotConfiguration(config));
  }

  public static String blockSize(int rows) {
    return "SET sortedSelectionMergeBlockSize = " + rows + "; ";
  }

  public Request request(TestTable table, String sql) {
    return request(table.schema(), table.segments(), sql);
  }

  public Request request(Schema schema, List<SegmentContext> segments, String sql) {
    return request(schema, segments, CalciteSqlParser.compileToPinotQuery(sql));
  }

  public Request request(Schema schema, List<SegmentContext> segments, PinotQuery query) {
    return new Request(schema, segments, query);
  }

  public Answer stream(TestTable table, String sql) {
    return request(table, sql).stream();
  }

  /** One query, which a test may disturb at chosen moments. */
  public final class Request {
    private final List<SegmentContext> segments;
    private final QueryContext query;
    private Supplier<QueryThreadContext> context = QueryThreadContext::openForSseTest;
    private Consumer<Plan> afterPlanning = plan -> {};
    private ResultsBlockStreamer afterBlock = block -> {};
    private @Nullable GroupRequest groups;
    private boolean takesRanges;
    private final AtomicLong docsToNarrow = new AtomicLong();
    private @Nullable FirstRows firstRows;
    private @Nullable PageFinder pageFinder;

    private Request(Schema schema, List<SegmentContext> segments, PinotQuery compiled) {
      this.segments = segments;
      query = QueryContextConverterUtils.getQueryContext(compiled);
      query.setEndTimeMs(System.currentTimeMillis() + DEADLINE.toMillis());
      query.setSchema(schema);
    }

    public QueryContext query() {
      return query;
    }

    public Request asMultiStageLeaf() {
      context = QueryThreadContext::openForMseTest;
      return this;
    }

    /** Asks for every group in this order, as a rewritten multi-stage plan does. */
    public Request askingForGroups(SortKey... order) {
      groups = new GroupRequest(List.of(order), GroupRequest.NO_LIMIT, order.length);
      return asMultiStageLeaf();
    }

    /** Asks only for ranges of the rows or, if it has keys, of the groups in this order. */
    public Request askingForRanges(SortKey... order) {
      takesRanges = true;
      groups =
          order.length == 0
              ? null
              : new GroupRequest(List.of(order), GroupRequest.NO_LIMIT, order.length, true);
      return asMultiStageLeaf();
    }

    /** Asks for ranges, of which only each key's first rows are of use. */
    public Request askingFor(FirstRows first) {
      firstRows = first;
      return askingForRanges();
    }

    /** Lets the scan leave out the rows before a page. */
    public Request findingPageWith(PageFinder finder) {
      pageFinder = finder;
      return asMultiStageLeaf();
    }

    /** What a reader of the plugin's was told of, beyond the response's own count. */
    public long docsToNarrow() {
      return docsToNarrow.get();
    }

    public Request afterPlanning(Consumer<Plan> action) {
      afterPlanning = action;
      return this;
    }

    public Request afterBlock(ResultsBlockStreamer action) {
      afterBlock = action;
      return this;
    }

    public Answer stream() {
      List<BaseResultsBlock> blocks = new ArrayList<>();
      return new Answer(blocks, inQuery(() -> streamingPlan(blocks).execute()));
    }

    /** Runs on the blocking single-stage path. */
    public Answer collect() {
      InstanceResponseBlock response =
          inQuery(
              () -> {
                Plan plan = planMaker.makeInstancePlan(segments, query, workers());
                afterPlanning.accept(plan);
                return plan.execute();
              });
      return new Answer(Stream.ofNullable(response.getResultsBlock()).toList(), response);
    }

    /** The operators of the streaming plan, one a line. */
    public String explain() {
      return inQuery(
              () ->
                  ServerQueryExecutorV1Impl.executeDescribeExplain(
                      streamingPlan(new ArrayList<>()), query))
          .getRows()
          .stream()
          .map(row -> (String) row[0])
          .collect(Collectors.joining("\n"));
    }

    private Plan streamingPlan(List<BaseResultsBlock> blocks) {
      BatchStreamer reader =
          new BatchStreamer() {
            @Override
            public void send(BaseResultsBlock block) throws Exception {
              blocks.add(block);
              afterBlock.send(block);
            }

            @Override
            public boolean takesRanges() {
              return takesRanges;
            }

            @Override
            public @Nullable FirstRows firstRows() {
              return firstRows;
            }

            @Override
            public @Nullable PageFinder pageFinder() {
              return pageFinder;
            }

            @Override
            public void countNarrowing(long docs, long entries) {
              docsToNarrow.addAndGet(docs);
            }

            @Override
            public @Nullable GroupRequest groups() {
              return groups;
            }
          };
      Plan plan =
          planMaker.makeStreamingInstancePlan(
              segments,
              query,
              workers(),
              groups == null && !takesRanges && pageFinder == null ? reader::send : reader);
      afterPlanning.accept(plan);
      return plan;
    }

    private ExecutorService workers() {
      return QueryThreadContext.contextAwareExecutorService(POOL);
    }

    private <T> T inQuery(Callable<T> work) {
      try (QueryThreadContext ignored = context.get()) {
        return work.call();
      } catch (Exception e) {
        throw ExceptionUtils.<RuntimeException>rethrow(e);
      }
    }
  }
}
