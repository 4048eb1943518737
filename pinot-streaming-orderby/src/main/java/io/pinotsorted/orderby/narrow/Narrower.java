package io.pinotsorted.orderby.narrow;

import io.pinotsorted.core.memory.Resources;
import io.pinotsorted.orderby.segment.SharedState;
import io.pinotsorted.orderby.spi.BatchStreamer;
import io.pinotsorted.orderby.spi.FirstRows;
import io.pinotsorted.orderby.spi.PageFinder;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.commons.collections4.ListUtils;
import org.apache.pinot.common.function.FunctionInfo;
import org.apache.pinot.common.function.FunctionRegistry;
import org.apache.pinot.common.request.context.ExpressionContext;
import org.apache.pinot.common.request.context.FilterContext;
import org.apache.pinot.common.request.context.FunctionContext;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.segment.spi.SegmentContext;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/** A way to hide documents that cannot change a query's answer. */
public final class Narrower {
  private final List<SegmentContext> segments;
  private final QueryContext query;
  private final Function<KeyScan, List<SegmentContext>> way;

  private Narrower(
      List<SegmentContext> segments,
      QueryContext query,
      Function<KeyScan, List<SegmentContext>> way) {
    this.segments = segments;
    this.query = query;
    this.way = way;
  }

  /**
   * Empty if none applies, or would pay.
   *
   * @param reader null unless the scan feeds an operator of the plugin's
   */
  public static Optional<Narrower> of(
      List<SegmentContext> segments, QueryContext query, @Nullable BatchStreamer reader) {
    if (segments.isEmpty() || query.getLimit() == 0 || query.isExplain()) {
      return Optional.empty();
    }
    return wayFor(segments, query, reader)
        .filter(way -> isRepeatable(query.getFilter()))
        .map(way -> new Narrower(segments, query, way));
  }

  /** It makes the query's filter, so Pinot's options must have been applied. */
  public Narrowing run(Resources resources) {
    SharedState shared = new SharedState(query, List.of(), null, resources);
    try {
      KeyScan keyScan = new KeyScan(query, shared.start());
      List<SegmentContext> kept = way.apply(keyScan);
      // A plan takes its types from a segment.
      return new Narrowing(
          kept.isEmpty()
              ? List.of(KeyScan.only(segments.get(0).getIndexSegment(), new MutableRoaringBitmap()))
              : kept,
          keyScan.docsRead(),
          keyScan.entriesScanned());
    } finally {
      shared.stop();
    }
  }

  private static Optional<Function<KeyScan, List<SegmentContext>>> wayFor(
      List<SegmentContext> segments, QueryContext query, @Nullable BatchStreamer reader) {
    PageFinder page = reader == null ? null : reader.pageFinder();
    if (page != null) {
      return Optional.of(keyScan -> PageSkip.narrow(segments, query, page, keyScan));
    }
    FirstRows first = reader == null ? null : reader.firstRows();
    return (first == null ? LatestQuery.ofGroups(query) : LatestQuery.of(first, query))
        .flatMap(latest -> LatestDocs.ifItPays(latest, segments, query));
  }

  /** The scan tries the filter again, so it must pass the same rows. {@code RAND()} does not. */
  private static boolean isRepeatable(@Nullable FilterContext filter) {
    return filter == null
        || (filter.getPredicate() != null
            ? isRepeatable(filter.getPredicate().getLhs())
            : ListUtils.emptyIfNull(filter.getChildren()).stream()
                .allMatch(Narrower::isRepeatable));
  }

  private static boolean isRepeatable(ExpressionContext expression) {
    FunctionContext call = expression.getFunction();
    if (call == null) {
      return true;
    }
    FunctionInfo scalar =
        FunctionRegistry.lookupFunctionInfo(
            FunctionRegistry.canonicalize(call.getFunctionName()), call.getArguments().size());
    return (scalar == null || scalar.isDeterministic())
        && call.getArguments().stream().allMatch(Narrower::isRepeatable);
  }
}
