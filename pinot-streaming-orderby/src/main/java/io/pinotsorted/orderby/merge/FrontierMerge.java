package io.pinotsorted.orderby.merge;

import static java.util.Objects.requireNonNull;

import io.pinotsorted.core.memory.MemoryLease;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.merge.Merger;
import io.pinotsorted.core.merge.Selection;
import io.pinotsorted.core.stream.Key;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.KeyRanges;
import io.pinotsorted.core.vector.ValueSize;
import io.pinotsorted.orderby.read.ValueReader;
import io.pinotsorted.orderby.segment.ReadSize;
import io.pinotsorted.orderby.segment.SharedState;
import io.pinotsorted.orderby.segment.StreamingSelectionOrderByOperator;
import java.util.ArrayList;
import java.util.List;
import org.apache.pinot.core.query.request.context.QueryContext;

/**
 * Merges segments by their keys alone, and opens each only when its turn comes.
 *
 * <pre>
 *   open      a: 1 4 6 ...     The earliest unopened segment plays in the merge as
 *             b: 2 3 9 ...     the gate, a stream that has bounds and no rows. When
 *   gate      c: [5 ...        the gate wins, that segment is opened and the next
 *   waiting   d: [20 ...       one gives the gate its bound.
 * </pre>
 *
 * <p>It holds one batch of keys for each open segment; the batches shrink as more are open.
 */
final class FrontierMerge {
  /** The keys of all open segments together may take as much as this many full batches. */
  private static final int BATCHES_OF_KEYS = 2;

  private static final int SMALLEST_BATCH = 32;

  /** Keys with text get this much each before their batch is cut short. */
  private static final int OBJECT_BYTES_PER_ROW = 128;

  /** For each worker: enough that it finds work while the query's thread makes a batch. */
  private static final int SEGMENTS_AHEAD = 6;

  private final Frontier<SegmentInput> frontier;
  private final SchemaCheck schemas;
  private final WorkerPool workers;
  private final int blockSize;
  private final long keysInMemory;
  private final long rowsWanted;
  private final boolean limited;
  private final KeyOrder order;
  private final Merger merger;
  private final Merger.Input gate;
  private List<SegmentInput> drained = new ArrayList<>();
  private KeyRanges wanted = KeyRanges.ALL;
  private int numOpen;
  private long needed;
  private boolean readingIsCostly;

  /** Opens the first segment, which tells the types of the keys. */
  FrontierMerge(
      List<StreamingSelectionOrderByOperator> leaves,
      MergeSpec spec,
      SchemaCheck schemas,
      WorkerPool workers,
      Workspace workspace,
      KeyRanges atFirst) {
    QueryContext query = spec.query();
    this.frontier =
        new Frontier<>(
            leaves.stream().map(leaf -> new SegmentInput(leaf, workers, () -> wanted)).toList(),
            query,
            requireNonNull(query.getOrderByExpressions()).get(0),
            schemas);
    this.schemas = schemas;
    this.workers = workers;
    this.blockSize = spec.blockSize();
    this.keysInMemory = BATCHES_OF_KEYS * workspace.batchBytes() / (2 * ValueSize.SLOT);
    this.rowsWanted = SharedState.rowsWanted(query);
    this.limited = query.getLimit() < Integer.MAX_VALUE || query.getOffset() > 0;
    this.needed = rowsWanted;

    SegmentInput first = frontier.remove();
    wanted = limited ? KeyRanges.ALL : atFirst;
    first.open(readSize());
    // Only now can it be told whether they suit the segments.
    wanted = KeyRanges.ALL;
    this.order = first.order();
    this.merger = new Merger(order, new MemoryLease(workspace));
    this.gate = merger.add(frontier.asBounds(order));
    merger.load(gate);
    keepOnly(atFirst);
    admit(first);
  }

  KeyOrder order() {
    return order;
  }

  boolean isDone() {
    return needed == 0 || merger.numInputs() == 0;
  }

  /** The next rows: {@code max} of them, unless the merge is then done. */
  Selection select(int max) {
    Selection rows = new Selection((int) Math.min(max, needed));
    while (rows.room() > 0 && merger.numInputs() > 0) {
      int before = rows.size();
      Merger.Input starved = merger.select(rows);
      needed -= rows.size() - before;
      if (gate.equals(starved)) {
        if (rows.room() > 0) {
          openNext();
        }
      } else if (starved != null && needed > 0) {
        refill(starved);
      }
    }
    return rows;
  }

  /**
   * The segments that have ended since the last call. Each must stay open until its rows are read.
   */
  List<SegmentInput> takeDrained() {
    List<SegmentInput> taken = drained;
    drained = new ArrayList<>();
    return taken;
  }

  /** A limit counts rows, so under one nothing is skipped. */
  void skipTo(Key key) {
    if (!limited) {
      wanted = wanted.and(KeyRanges.from(order, key));
      merger.skipTo(key);
    }
  }

  /** Keys of another type than the segments', as under a cast, are no guide. */
  void keepOnly(KeyRanges ranges) {
    if (!limited && !ranges.isAll() && ranges.suits(order)) {
      wanted = wanted.and(ranges);
      merger.keepOnly(ranges);
    }
  }

  private void openNext() {
    SegmentInput input = frontier.remove();
    merger.load(gate);
    if (!input.leaf().layout().mayHold(wanted)) {
      input.leaf().passOver();
      return;
    }

    input.open(readSize());
    admit(input);
  }

  private void admit(SegmentInput input) {
    readingIsCostly |= input.wasCostly();
    if (readingIsCostly) {
      openAhead();
    }
    if (!schemas.accepts(input.leaf().getIndexSegment(), input.segment().schema())
        || input.isAtEnd()) {
      input.release();
      return;
    }
    input.segment().shareCutoff();
    numOpen++;
    merger.load(merger.add(input));
  }

  /** A query that has needed a second costly segment is likely to need as much of the next ones. */
  private void openAhead() {
    int numEarlier = frontier.numRemoved() - 1;
    if (numEarlier > 0) {
      long rowsEach = (rowsWanted - needed) / numEarlier;
      long likelyNeeded = needed / Math.max(1, rowsEach);
      int count = (int) Math.min(likelyNeeded, (long) SEGMENTS_AHEAD * workers.maxWorkers());
      for (SegmentInput upcoming : frontier.peek(count)) {
        if (upcoming.leaf().layout().mayHold(wanted)) {

          upcoming.fetchAhead(2 * rowsEach, readSize());
        }
      }
    }
  }

  private void refill(Merger.Input starved) {
    SegmentInput input = (SegmentInput) starved.stream();
    input.setReadSize(readSize());
    if (merger.load(starved)) {
      readingIsCostly |= input.wasCostly();
      if (input.wasCostly() && workers.maxWorkers() > 0) {
        input.fetchAhead(0, readSize());
      }
    } else {
      numOpen--;
      drained.add(input);
    }
  }

  private ReadSize readSize() {
    long share = Math.max(SMALLEST_BATCH, keysInMemory / (numOpen + 1));
    return new ReadSize(
        (int) Math.min(blockSize, share),
        Math.min(share, ValueReader.MAX_DOCS) * OBJECT_BYTES_PER_ROW,
        needed);
  }
}
