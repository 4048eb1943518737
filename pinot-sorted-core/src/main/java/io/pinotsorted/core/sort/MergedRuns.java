package io.pinotsorted.core.sort;

import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.merge.StreamMerge;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.Key;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.KeyRanges;
import io.pinotsorted.core.stream.OrderedStream;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The merge of a sort's runs on disk. A merge hands over its rows whenever a run needs its next
 * page, and pages are small, so this joins those pieces into batches that repay a message.
 */
final class MergedRuns implements OrderedStream {
  private final OrderedStream merge;
  private final Demand demand;
  private final Workspace workspace;
  private int rows;
  private boolean ended;

  MergedRuns(List<OrderedStream> runs, KeyOrder order, Demand demand, Workspace workspace) {
    this.demand = demand;
    this.workspace = workspace;
    this.merge = new StreamMerge(runs, order, workspace, () -> demand.batchRows() - rows);
  }

  @Override
  public KeyOrder order() {
    return merge.order();
  }

  @Override
  public @Nullable Batch next() {
    List<Batch> pieces = new ArrayList<>();
    long bytes = 0;
    rows = 0;
    while (!ended
        && (rows == 0 || (rows < demand.batchRows() && bytes < workspace.batchBytes() / 2))) {
      Batch piece = merge.next();
      ended = piece == null;
      if (piece != null && !piece.isEmpty()) {
        pieces.add(piece);
        rows += piece.size();
        bytes += piece.bytes();
      }
    }
    return pieces.isEmpty()
        ? null
        : Batch.concat(pieces).withBound(pieces.get(pieces.size() - 1).bound());
  }

  @Override
  public void skipTo(Key key) {
    merge.skipTo(key);
  }

  @Override
  public void keepOnly(KeyRanges wanted) {
    merge.keepOnly(wanted);
  }

  @Override
  public void close() {
    merge.close();
  }
}
