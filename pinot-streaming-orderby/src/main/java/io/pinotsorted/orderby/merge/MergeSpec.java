package io.pinotsorted.orderby.merge;

import io.pinotsorted.core.memory.Resources;
import io.pinotsorted.core.metrics.Usage;
import io.pinotsorted.orderby.segment.SegmentLayout;
import io.pinotsorted.orderby.spi.BatchStreamer;
import io.pinotsorted.orderby.spi.FirstRows;
import io.pinotsorted.orderby.spi.SeekSource;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.function.Supplier;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.segment.spi.SegmentContext;
import org.jspecify.annotations.Nullable;

/**
 * Everything that a merge is built from.
 *
 * @param layouts one for each segment
 * @param firstRows as for {@link BatchStreamer#firstRows}
 * @param joinFilter as for {@link BatchStreamer#joinFilter}
 * @param usage takes what the merge gave and held
 * @param explanation worked out only if the query is explained
 */
public record MergeSpec(
    QueryContext query,
    List<SegmentContext> segments,
    List<SegmentLayout> layouts,
    int blockSize,
    ExecutorService pool,
    Resources resources,
    SeekSource seeks,
    @Nullable FirstRows firstRows,
    BatchStreamer.@Nullable JoinFilter joinFilter,
    Usage.Counter usage,
    Supplier<Explanation> explanation) {
  /** For the meters. */
  public List<String> tables() {
    return List.of(query.getTableName());
  }
}
