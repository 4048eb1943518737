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

  /** Under a limit, a later batch is this share of those before, so that little is read in vain. */
  private static final int SHARE_OF_EARLIER = 4;

  private final FrontierMerge merge;
  private final Workspace workspace;
  private final KeyOrder order;
  private final int mostRows;

  /** Whether it reads on until a batch is full. Large partials are handed over as they come. */
  private final boolean fills;

  private long nextSize;
  private long given;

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
    // The segments' first batches are enough for a small limit.
    this.fills = limit > FIRST_RANGE && Aggregate.areFolded(groups.aggregates());
    boolean ranged = fills && limit == GroupRequest.NO_LIMIT;
    // A limit needs at least as many partials, and one more to show that its last group is whole.
    this.nextSize = limit == GroupRequest.NO_LIMIT ? FIRST_RANGE : limit + 1;
    this.merge =
        new FrontierMerge(
            leaves,
            spec,
            new FrontierMerge.ScanSpec(groups.leading(), true, limit, groupBytes),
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
    int size = fills ? (int) Math.min(nextSize, mostRows) : mostRows;
    Batch batch = merge.select(size, order.isRanged(), fills).toBatch();
    given += batch.size();
    nextSize = order.isRanged() ? 2L * size : Math.max(FIRST_RANGE, given / SHARE_OF_EARLIER);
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
    nextSize = Math.min(nextSize, FIRST_RANGE);
  }

  /** Segments are left to their owner, which must first wait for the workers. */
  @Override
  public void close() {}
}
