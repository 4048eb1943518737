package io.pinotsorted.orderby.merge;

import static java.util.Objects.requireNonNull;

import io.pinotsorted.core.group.FirstGroups;
import io.pinotsorted.core.group.GroupRequest;
import io.pinotsorted.core.group.WholeGroups;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.metrics.SortedMeter;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.KeyRanges;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.orderby.segment.GroupQuery;
import io.pinotsorted.orderby.segment.StreamingGroupByOperator;
import org.apache.pinot.core.operator.blocks.results.BaseResultsBlock;
import org.jspecify.annotations.Nullable;

/** Merges a server's segments into whole groups, in key order. */
public final class StreamingGroupByCombineOperator
    extends MergingCombineOperator<StreamingGroupByOperator> {
  private static final String EXPLAIN_NAME = "COMBINE_GROUP_BY_STREAMING";

  private final GroupQuery groups;
  private final Delivery delivery;
  private @Nullable GroupBlocks blocks;
  private @Nullable FirstGroups limit;
  private long groupsMerged;
  private boolean ended;

  /** How the reader takes its groups. */
  public enum Delivery {
    /** A {@link io.pinotsorted.orderby.spi.BatchStreamer}: the batches as they are. */
    COLUMNS,
    /** Pinot's multi-stage leaf: any number of Pinot's blocks. */
    BLOCKS,
    ONE_BLOCK
  }

  public StreamingGroupByCombineOperator(MergeSpec spec, GroupQuery groups, Delivery delivery) {
    super(
        spec,
        (segment, layout, shared) -> new StreamingGroupByOperator(segment, layout, shared, groups));
    this.groups = groups;
    this.delivery = delivery;
  }

  @Override
  OrderedStream open(Workspace workspace, KeyRanges atFirst) {
    GroupRequest request = groups.request();
    OrderedStream partials = new SegmentPartials(spec, groups, leaves, schemas, workspace);
    KeyOrder order = new KeyOrder(partials.order().keys(), request.ranged());
    OrderedStream whole = WholeGroups.of(partials, order, groups.aggregates(), false, workspace);
    blocks = new GroupBlocks(spec, groups, schemas.schema(), workspace);
    if (request.limit() == GroupRequest.NO_LIMIT) {
      whole.keepOnly(atFirst);
      return whole;
    }
    limit = new FirstGroups(whole, request.limit(), request.tiedKeys());
    return limit;
  }

  @Override
  @Nullable BaseResultsBlock nextResults(OrderedStream stream) {
    GroupBlocks results = requireNonNull(blocks);
    if (ended) {
      return null;
    }
    for (Batch batch = stream.next(); batch != null; batch = stream.next()) {
      groupsMerged += batch.size();
      if (batch.isEmpty()) {
        continue;
      }
      if (delivery == Delivery.COLUMNS) {
        return results.asColumns(batch.withBound(stream.order().reachedBy(batch)));
      }
      results.add(batch);
      if (delivery == Delivery.BLOCKS && !results.keepsTopGroups()) {
        return results.take(false);
      }
    }
    ended = true;
    return results.take(limit != null && limit.wasCut());
  }

  @Override
  boolean isAtEnd() {
    return ended;
  }

  @Override
  void forget() {
    blocks = null;
    limit = null;
    SortedMeter.SORTED_GROUPS_STREAMED.add(spec.tables(), groupsMerged);
  }

  @Override
  public String toExplainString() {
    return EXPLAIN_NAME + spec.explanation().get().toText();
  }

  @Override
  protected String getExplainName() {
    return "CombineGroupByStreaming";
  }
}
