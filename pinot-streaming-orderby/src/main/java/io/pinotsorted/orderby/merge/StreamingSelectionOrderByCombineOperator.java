package io.pinotsorted.orderby.merge;

import static java.util.Objects.requireNonNull;

import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.KeyRanges;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.orderby.segment.StreamingSelectionOrderByOperator;
import org.apache.pinot.core.operator.blocks.results.BaseResultsBlock;
import org.jspecify.annotations.Nullable;

/** Merges a server's segments into ordered blocks. At most limit + offset rows come out. */
public final class StreamingSelectionOrderByCombineOperator
    extends MergingCombineOperator<StreamingSelectionOrderByOperator> {
  private static final String EXPLAIN_NAME = "COMBINE_SELECT_ORDERBY_STREAMING";

  private final BlockFormat format;
  private @Nullable SegmentMerge merge;

  public StreamingSelectionOrderByCombineOperator(MergeSpec spec, BlockFormat format) {
    super(spec, StreamingSelectionOrderByOperator::new);
    this.format = format;
  }

  @Override
  OrderedStream open(Workspace workspace, KeyRanges atFirst) {
    merge = new SegmentMerge(spec, leaves, format, schemas, workspace, atFirst);
    return merge;
  }

  @Override
  @Nullable BaseResultsBlock nextResults(OrderedStream stream) {
    Batch batch = stream.next();
    return batch == null ? null : requireNonNull(merge).encode(batch);
  }

  @Override
  void forget() {
    merge = null;
  }

  @Override
  public String toExplainString() {
    return EXPLAIN_NAME + spec.explanation().get().toText();
  }

  @Override
  protected String getExplainName() {
    return "CombineSelectOrderbyStreaming";
  }
}
