package io.pinotsorted.orderby.merge;

import io.pinotsorted.core.memory.MemoryLease;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.merge.Merger;
import io.pinotsorted.core.merge.Selection;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.Key;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.KeyRanges;
import io.pinotsorted.orderby.read.ValueReader;
import io.pinotsorted.orderby.segment.ReadSize;
import io.pinotsorted.orderby.segment.SegmentOperator;
import java.util.ArrayList;
import java.util.List;
import org.apache.pinot.common.request.context.OrderByExpressionContext;
import org.jspecify.annotations.Nullable;

/**
 * Merges segments' keys or their partial groups, and opens each segment only when its turn comes.
 *
 * <pre>
 *   open      a: 1 4 6 ...     The earliest unopened segment plays in the merge as
 *             b: 2 3 9 ...     the gate, a stream that has bounds and no rows. When
 *   gate      c: [5 ...        the gate wins, that segment is opened and the next
 *   waiting   d: [20 ...       one gives the gate its bound.
 * </pre>
 *
 * <p>It holds one batch for each open segment, and workers may read one more. The batches shrink as
 * more segments are open.
 */
final class FrontierMerge implements RowSelector {
  /** The batches of all open segments together may take as much as this many full ones. */
  private static final int BATCHES_IN_ALL = 2;

  /** A segment's share is never less than so many rows, unless they take more than these bytes. */
  private static final int SMALLEST_BATCH = 32;

  private static final int SMALLEST_SHARE_BYTES = 32 << 10;

  private static final int LONG_SCAN = 10_000;

  /** Keys with text get this much each before their batch is cut short. */
  private static final int OBJECT_BYTES_PER_ROW = 128;

  /** For each worker: enough that it finds work while the query's thread makes a batch. */
  private static final int SEGMENTS_AHEAD = 6;

  /** No segment is read ahead if one row of each would take more than this many batches. */
  private static final int BATCHES_AHEAD = 8;

  private final Frontier frontier;
  private final SchemaCheck schemas;
  private final Workspace workspace;
  private final MemoryLease memoryAhead;
  private final int blockSize;
  private final ScanSpec scanSpec;
  private final KeyOrder order;
  private final Merger merger;
  private final Merger.Input gate;
  private List<SegmentInput> drained = new ArrayList<>();
  private KeyRanges wanted = KeyRanges.ALL;
  private Merger.@Nullable Input starved;
  private int numOpen;
  private long selected;
  private long rowBytes;
  private boolean readingIsCostly;

  /**
   * What the segments give, and how much of it is wanted.
   *
   * @param groups whether it is partial groups, of which any number may make up one of the limit's
   * @param rowBytes what a row is likely to take, before any has been seen
   */
  record ScanSpec(OrderByExpressionContext leading, boolean groups, long limit, long rowBytes) {}

  /** Opens the first segment, which tells the types of the keys. */
  FrontierMerge(
      List<? extends SegmentOperator<?>> leaves,
      MergeSpec spec,
      ScanSpec scanSpec,
      SchemaCheck schemas,
      Workspace workspace,
      KeyRanges atFirst) {
    long rowsEach = scanSpec.limit < Long.MAX_VALUE ? scanSpec.limit / leaves.size() : 0;
    this.frontier =
        new Frontier(
            leaves.stream()
                .map(
                    leaf ->
                        new SegmentInput(leaf, workspace, () -> wanted, scanSpec.limit, rowsEach))
                .toList(),
            spec.query(),
            scanSpec.leading,
            schemas);
    this.schemas = schemas;
    this.workspace = workspace;
    this.memoryAhead = new MemoryLease(workspace);
    this.blockSize = spec.blockSize();
    this.scanSpec = scanSpec;
    this.rowBytes = scanSpec.rowBytes;
    SegmentInput first = frontier.remove();
    wanted = isLimited() ? KeyRanges.ALL : atFirst;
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

  @Override
  public KeyOrder order() {
    return order;
  }

  @Override
  public boolean isDone() {
    return rowsLeft() == 0 || merger.numInputs() == 0;
  }

  @Override
  public Key bound() {
    return merger.numInputs() == 0 ? Key.START : merger.bound();
  }

  @Override
  public Selection select(int max, boolean ranged, boolean fills) {
    boolean elsewhere = fills && workspace.workers().maxWorkers() > 0;
    Selection rows =
        new Selection(ranged ? order.ranged() : order, (int) Math.min(max, rowsLeft()), elsewhere);
    feedStarved();
    while (rows.room() > 0 && merger.numInputs() > 0) {
      rows.limitTo(Math.max(1, workspace.batchBytes() / rowBytes));
      int before = rows.size();
      starved = merger.select(rows);
      selected += rows.size() - before;
      if (!fills) {
        break;
      }
      if (gate.equals(starved) ? rows.room() > 0 : rowsLeft() > 0) {
        feedStarved();
      }
      starved = null;
    }
    return rows;
  }

  @Override
  public List<SegmentInput> takeDrained() {
    List<SegmentInput> taken = drained;
    drained = new ArrayList<>();
    return taken;
  }

  /** A limit counts rows, so under one nothing is skipped. */
  @Override
  public void skipTo(Key key) {
    if (!isLimited()) {
      wanted = wanted.and(KeyRanges.from(order, key));
      merger.skipTo(key);
    }
  }

  /** Keys of another type than the segments', as under a cast, are no guide. */
  @Override
  public void keepOnly(KeyRanges ranges) {
    if (!isLimited() && !ranges.isAll() && ranges.suits(order)) {
      wanted = wanted.and(ranges);
      merger.keepOnly(ranges);
    }
  }

  private boolean isLimited() {
    return scanSpec.limit < Long.MAX_VALUE;
  }

  private long rowsLeft() {
    return scanSpec.groups ? Long.MAX_VALUE : scanSpec.limit - selected;
  }

  private void feedStarved() {
    Merger.Input input = starved;
    starved = null;
    if (gate.equals(input)) {
      openNext();
    } else if (input != null) {
      refill(input);
    }
  }

  private void openNext() {
    SegmentInput input = frontier.remove();
    merger.load(gate);
    if (!input.isReadingAhead() && !input.leaf().layout().mayHold(wanted)) {
      input.leaf().passOver();
      return;
    }
    input.open(readSize());
    admit(input);
  }

  private void admit(SegmentInput input) {
    learnFrom(input);
    if (readingIsCostly) {
      openAhead();
    }
    if (!schemas.accepts(input.leaf().getIndexSegment(), input.segment().schema())
        || input.latest() == null) {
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
      long rowsEach = selected / numEarlier;
      long likelyNeeded = Math.max(0, scanSpec.limit - selected) / Math.max(1, rowsEach);
      int count =
          (int) Math.min(likelyNeeded, (long) SEGMENTS_AHEAD * workspace.workers().maxWorkers());
      for (SegmentInput upcoming : frontier.peek(count)) {
        if (upcoming.leaf().layout().mayHold(wanted)) {
          upcoming.expect(2 * rowsEach);
          fetchAhead(upcoming, count);
        }
      }
    }
  }

  private void refill(Merger.Input empty) {
    SegmentInput input = (SegmentInput) empty.stream();
    input.setReadSize(readSize());
    if (!merger.load(empty)) {
      numOpen--;
      drained.add(input);
      return;
    }
    learnFrom(input);
    if ((isLimited() ? input.wasCostly() : input.wasLarge())
        && workspace.workers().maxWorkers() > 0) {
      fetchAhead(input, 0);
    }
  }

  private void learnFrom(SegmentInput input) {
    readingIsCostly |= input.wasCostly();
    Batch batch = input.latest();
    if (scanSpec.groups && batch != null && !batch.isEmpty()) {
      rowBytes = Math.max(1, batch.bytes() / batch.size());
    }
  }

  /** {@code unopened} more segments than are open may be read ahead at once. */
  private void fetchAhead(SegmentInput input, int unopened) {
    long oneRowOfEach = rowBytes * (numOpen + unopened);
    if (oneRowOfEach <= BATCHES_AHEAD * workspace.batchBytes()) {
      ReadSize size = readSize();
      memoryAhead.pinOnly(
          Math.min(
              size.batchRows() * oneRowOfEach,
              Math.max(oneRowOfEach, BATCHES_AHEAD * workspace.batchBytes())));
      input.fetchAhead(size);
    }
  }

  private ReadSize readSize() {
    long fewest = Math.max(1, Math.min(SMALLEST_BATCH, SMALLEST_SHARE_BYTES / rowBytes));
    long share =
        Math.max(fewest, BATCHES_IN_ALL * workspace.batchBytes() / (rowBytes * (numOpen + 1)));
    // Tiny blocks need no tiny reads, once the scan has proved long.
    long most = selected < LONG_SCAN ? blockSize : Math.max(blockSize, SMALLEST_BATCH);
    return new ReadSize(
        (int) Math.min(most, share),
        Math.min(share, ValueReader.MAX_DOCS) * OBJECT_BYTES_PER_ROW,
        rowsLeft());
  }
}
