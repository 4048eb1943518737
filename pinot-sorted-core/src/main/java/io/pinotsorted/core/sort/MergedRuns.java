package io.pinotsorted.core.sort;

import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.merge.StreamMerge;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.ForwardingStream;
import io.pinotsorted.core.stream.Key;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.KeyRanges;
import io.pinotsorted.core.stream.OrderedStream;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.lang3.mutable.MutableInt;
import org.jspecify.annotations.Nullable;

/**
 * The merge of a sort's runs on disk. A merge hands over its rows whenever a run needs its next
 * page, and pages are small, so this joins those pieces into batches that repay a message.
 */
final class MergedRuns extends ForwardingStream {
  private final Demand demand;
  private final Workspace workspace;

  /** Of the batch being made. The merge is asked only for the rest. */
  private final MutableInt rows;

  private boolean ended;

  MergedRuns(List<OrderedStream> runs, KeyOrder order, Demand demand, Workspace workspace) {
    this(runs, order, demand, workspace, new MutableInt());
  }

  private MergedRuns(
      List<OrderedStream> runs,
      KeyOrder order,
      Demand demand,
      Workspace workspace,
      MutableInt rows) {
    super(new StreamMerge(runs, order, workspace, () -> demand.batchRows() - rows.intValue()));
    this.demand = demand;
    this.workspace = workspace;
    this.rows = rows;
  }

  @Override
  public @Nullable Batch next() {
    List<Batch> pieces = new ArrayList<>();
    long bytes = 0;
    rows.setValue(0);
    while (!ended
        && (rows.intValue() == 0
            || (rows.intValue() < demand.batchRows() && bytes < workspace.batchBytes() / 2))) {
      Batch piece = input.next();
      ended = piece == null;
      if (piece != null && !piece.isEmpty()) {
        pieces.add(piece);
        rows.add(piece.size());
        bytes += piece.bytes();
      }
    }
    return pieces.isEmpty()
        ? null
        : Batch.concat(pieces).withBound(pieces.get(pieces.size() - 1).bound());
  }

  /** The merge may end while the last batch is made, before the reader has seen that. */
  @Override
  public void skipTo(Key key) {
    if (!ended) {
      input.skipTo(key);
    }
  }

  @Override
  public void keepOnly(KeyRanges wanted) {
    if (!ended) {
      input.keepOnly(wanted);
    }
  }
}
