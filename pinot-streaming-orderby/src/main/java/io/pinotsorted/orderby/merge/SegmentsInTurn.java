package io.pinotsorted.orderby.merge;

import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.merge.Selection;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.Key;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.KeyRanges;
import io.pinotsorted.orderby.segment.ReadSize;
import io.pinotsorted.orderby.segment.SegmentOperator;
import io.pinotsorted.orderby.segment.SharedState;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Selects rows in no order: those of one segment, and then those of the next. */
final class SegmentsInTurn implements RowSelector {
  private static final int MOST_SEGMENTS_IN_A_BATCH = 16;

  private final Iterator<? extends SegmentOperator<?>> unopened;
  private final SchemaCheck schemas;
  private final Workspace workspace;
  private final ReadSize size;
  private List<SegmentInput> drained = new ArrayList<>();
  private @Nullable SegmentInput current;
  private Batch docs = Batch.EMPTY;
  private int docsUsed;
  private long rowsLeft;

  /** Opens the first segment, which tells the types of the columns. */
  SegmentsInTurn(
      List<? extends SegmentOperator<?>> leaves,
      MergeSpec spec,
      SchemaCheck schemas,
      Workspace workspace) {
    this.unopened = leaves.iterator();
    this.schemas = schemas;
    this.workspace = workspace;
    this.rowsLeft = SharedState.rowsWanted(spec.query());
    this.size = new ReadSize(spec.blockSize(), workspace.batchBytes(), Long.MAX_VALUE);
    openNext();
  }

  @Override
  public KeyOrder order() {
    return KeyOrder.NONE;
  }

  @Override
  public boolean isDone() {
    return current == null || rowsLeft == 0;
  }

  @Override
  public Key bound() {
    return Key.START;
  }

  @Override
  public Selection select(int max, boolean ranged, boolean fills) {
    Selection rows = new Selection(KeyOrder.NONE, (int) Math.min(max, rowsLeft), false);
    for (SegmentInput input = current; input != null && rows.room() > 0; input = current) {
      if (docsUsed < docs.size()) {
        int count = Math.min(rows.room(), docs.size() - docsUsed);
        rows.append(input, docs, docsUsed, count);
        docsUsed += count;
        rowsLeft -= count;
      } else {
        read(input, rows);
      }
    }
    return rows;
  }

  @Override
  public List<SegmentInput> takeDrained() {
    List<SegmentInput> taken = drained;
    drained = new ArrayList<>();
    return taken;
  }

  private void read(SegmentInput input, Selection rows) {
    workspace.checkpoint();
    Batch next = input.next();
    docs = next == null ? Batch.EMPTY : next;
    docsUsed = 0;
    if (next == null) {
      drained.add(input);
      openNext();
      // Under a rare filter, a full batch would keep very many segments open.
      if (drained.size() >= MOST_SEGMENTS_IN_A_BATCH) {
        rows.limitTo(0);
      }
    }
  }

  private void openNext() {
    current = null;
    while (current == null && unopened.hasNext()) {
      workspace.checkpoint();
      SegmentInput input =
          new SegmentInput(unopened.next(), workspace, () -> KeyRanges.ALL, rowsLeft, 0);
      input.open(size);
      if (schemas.accepts(input.leaf().getIndexSegment(), input.segment().schema())
          && input.latest() != null) {
        current = input;
      } else {
        input.release();
      }
    }
  }
}
