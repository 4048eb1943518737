package io.pinotsorted.orderby.merge;

import io.pinotsorted.core.group.Aggregate;
import io.pinotsorted.core.group.GroupRequest;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.Key;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.KeyRanges;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.core.vector.ValueSize;
import io.pinotsorted.orderby.segment.GroupQuery;
import io.pinotsorted.orderby.segment.StreamingGroupByOperator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The partial groups of a server's segments, as one stream. Where they can be combined by hash, and
 * all are wanted, it is ranged: the segments' runs are laid end to end, and nothing is merged.
 */
final class SegmentPartials implements OrderedStream {
  private static final int FIRST_RANGE = 256;
  private static final int GROWTH = 2;

  private final FrontierMerge merge;
  private final Workspace workspace;
  private final KeyOrder order;
  private final int mostRows;
  private int nextRange = FIRST_RANGE;

  SegmentPartials(
      MergeSpec spec,
      GroupQuery groups,
      List<StreamingGroupByOperator> leaves,
      SchemaCheck schemas,
      Workspace workspace) {
    long groupBytes = (long) ValueSize.SLOT * (groups.keys().size() + groups.aggregates().size());
    if (Aggregate.areHeavy(groups.aggregates())) {
      groupBytes += groups.aggregates().stream().mapToLong(Aggregate::leastStateBytes).sum();
    }
    long limit = groups.request().limit();
    boolean ranged = limit == GroupRequest.NO_LIMIT && Aggregate.areFolded(groups.aggregates());
    this.merge =
        new FrontierMerge(
            leaves,
            spec,
            new FrontierMerge.Reading(groups.leading(), true, limit, groupBytes),
            schemas,
            workspace,
            KeyRanges.ALL);
    this.workspace = workspace;
    this.order = ranged ? merge.order().ranged() : merge.order();
    this.mostRows = ranged ? Workspace.rangeRows(spec.blockSize()) : spec.blockSize();
  }

  @Override
  public KeyOrder order() {
    return order;
  }

  @Override
  public @Nullable Batch next() {
    if (merge.isDone()) {
      return null;
    }
    workspace.checkpoint();
    boolean ranged = order.isRanged();
    Batch batch =
        merge.select(ranged ? Math.min(nextRange, mostRows) : mostRows, ranged, ranged).toBatch();
    nextRange = Math.min(GROWTH * nextRange, mostRows);
    merge.takeDrained().forEach(SegmentInput::release);
    return batch.withBound(merge.bound());
  }

  @Override
  public void skipTo(Key key) {
    keepOnly(KeyRanges.from(order, key));
  }

  @Override
  public void keepOnly(KeyRanges wanted) {
    merge.keepOnly(wanted);
    nextRange = FIRST_RANGE;
  }

  /** Segments are left to their owner, which must first wait for the workers. */
  @Override
  public void close() {}
}
