package io.pinotsorted.orderby.narrow;

import io.pinotsorted.core.memory.Resources;
import io.pinotsorted.orderby.segment.SharedState;
import io.pinotsorted.orderby.spi.BatchStreamer;
import io.pinotsorted.orderby.spi.FirstRows;
import io.pinotsorted.orderby.spi.PageFinder;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import org.apache.commons.collections4.ListUtils;
import org.apache.pinot.common.datatable.DataTable.MetadataKey;
import org.apache.pinot.common.function.FunctionInfo;
import org.apache.pinot.common.function.FunctionRegistry;
import org.apache.pinot.common.request.context.ExpressionContext;
import org.apache.pinot.common.request.context.FilterContext;
import org.apache.pinot.common.request.context.FunctionContext;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.segment.spi.SegmentContext;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/**
 * A query's segments, less documents that cannot change its answer. They are hidden as an upsert
 * hides them, so any plan can run on what is left.
 *
 * @param docsRead how many it took to find them
 */
public record Narrowing(List<SegmentContext> segments, long docsRead, long entriesScanned) {
  /**
   * There is at least one segment, before and after.
   *
   * @param reader null unless the scan feeds an operator of the plugin's
   * @param prepare is run before any filter is made
   */
  public static Optional<Narrowing> of(
      List<SegmentContext> segments,
      QueryContext query,
      @Nullable BatchStreamer reader,
      Resources resources,
      Runnable prepare) {
    PageFinder page = reader == null ? null : reader.pageFinder();
    FirstRows first = reader == null ? null : reader.firstRows();
    LatestQuery latest =
        (first == null ? LatestQuery.ofGroups(query) : LatestQuery.of(first, query)).orElse(null);
    if (query.isExplain() || (page == null && latest == null) || !isRepeatable(query.getFilter())) {
      return Optional.empty();
    }
    prepare.run();
    if (page != null) {
      return Optional.of(
          by(
              segments,
              query,
              resources,
              reading -> PageSkip.narrow(segments, query, page, reading)));
    }
    return Optional.ofNullable(latest)
        .filter(
            it ->
                LatestDocs.pays(
                    it, segments.stream().map(SegmentContext::getIndexSegment).toList(), query))
        .map(
            it ->
                by(
                    segments,
                    query,
                    resources,
                    reading -> LatestDocs.narrow(segments, query, it, reading)));
  }

  /** Adds what it read to the statistics of a response. */
  public void addTo(Map<String, String> metadata) {
    BinaryOperator<String> sum = (a, b) -> Long.toString(Long.parseLong(a) + Long.parseLong(b));
    metadata.merge(MetadataKey.NUM_DOCS_SCANNED.getName(), Long.toString(docsRead), sum);
    metadata.merge(
        MetadataKey.NUM_ENTRIES_SCANNED_IN_FILTER.getName(), Long.toString(entriesScanned), sum);
  }

  private static Narrowing by(
      List<SegmentContext> segments,
      QueryContext query,
      Resources resources,
      Function<KeyReading, List<SegmentContext>> narrowing) {
    SharedState shared = new SharedState(query, List.of(), null, resources);
    try {
      KeyReading reading = new KeyReading(query, shared.start());
      List<SegmentContext> kept = narrowing.apply(reading);
      // A plan takes its types from a segment.
      return new Narrowing(
          kept.isEmpty()
              ? List.of(
                  KeyReading.only(segments.get(0).getIndexSegment(), new MutableRoaringBitmap()))
              : kept,
          reading.docsRead(),
          reading.entriesScanned());
    } finally {
      shared.stop();
    }
  }

  /** The scan tries the filter again, so it must pass the same rows. {@code RAND()} does not. */
  private static boolean isRepeatable(@Nullable FilterContext filter) {
    return filter == null
        || (filter.getPredicate() != null
            ? isRepeatable(filter.getPredicate().getLhs())
            : ListUtils.emptyIfNull(filter.getChildren()).stream()
                .allMatch(Narrowing::isRepeatable));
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
        && call.getArguments().stream().allMatch(Narrowing::isRepeatable);
  }
}
