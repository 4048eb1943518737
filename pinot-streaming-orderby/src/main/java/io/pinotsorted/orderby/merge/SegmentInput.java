package io.pinotsorted.orderby.merge;

import static java.util.Objects.requireNonNull;

import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.parallel.WorkerPool;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.KeyRanges;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.orderby.segment.ReadSize;
import io.pinotsorted.orderby.segment.SegmentOperator;
import io.pinotsorted.orderby.segment.SegmentReader;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One segment's keys and documents, or its partial groups, as an input of the merge. Its batches
 * start small and grow, and the next may be read by another thread.
 */
final class SegmentInput implements OrderedStream {
  private static final int FIRST_BATCH = 16;
  private static final int SMALLEST_BATCH_AHEAD = 256;

  /** A limit that has been reached may still need the rest of a group. */
  private static final int SMALLEST_BATCH_AT_LIMIT = 32;

  /** Work on a batch, in entries, that repays handing the next to another thread. */
  private static final int COSTLY = 4096;

  private static final ReadSize UNSET = new ReadSize(1, 0, 0);

  private final SegmentOperator<?> leaf;
  private final Workspace workspace;
  private final Supplier<KeyRanges> wanted;
  private final long limit;
  private long likelyRows;
  private WorkerPool.@Nullable Task<Fetched> ahead;
  private @Nullable Fetched last;
  private @Nullable Batch first;
  private ReadSize most = UNSET;
  private int batchSize = FIRST_BATCH;
  private long rowsGiven;

  /** A null {@code batch} is the end. {@code keys} were wanted when the read began. */
  private record Fetched(
      SegmentReader segment, @Nullable Batch batch, KeyRanges keys, int size, long work) {}

  /**
   * @param wanted is asked before each read. It takes the place of skips, which every segment would
   *     repeat
   * @param limit no more than about so many of its rows will be of use
   * @param likelyRows until it has given so many, a scan does not stop at its first match
   */
  SegmentInput(
      SegmentOperator<?> leaf,
      Workspace workspace,
      Supplier<KeyRanges> wanted,
      long limit,
      long likelyRows) {
    this.wanted = wanted;
    this.leaf = leaf;
    this.workspace = workspace;
    this.limit = limit;
    this.likelyRows = likelyRows;
  }

  SegmentOperator<?> leaf() {
    return leaf;
  }

  /** Opens the segment and reads the batch that {@link #next} will give first. */
  void open(ReadSize size) {
    most = size;
    first = read();
  }

  SegmentReader segment() {
    return requireNonNull(last).segment();
  }

  /** The batch that was read last, or null at the end. */
  @Nullable Batch latest() {
    return requireNonNull(last).batch();
  }

  boolean isReadingAhead() {
    return ahead != null;
  }

  /** Whether the last batch took enough work that the next is worth a task. */
  boolean wasLarge() {
    return requireNonNull(last).work() >= COSTLY;
  }

  /** Whether it also took far more work than it had rows, as a rare filter or a sort does. */
  boolean wasCostly() {
    return wasLarge() && requireNonNull(last).work() >= 4L * last.size();
  }

  void setReadSize(ReadSize size) {
    most = size;
  }

  @Override
  public KeyOrder order() {
    return segment().order();
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public @Nullable Batch next() {
    Batch batch = first != null ? first : read();
    first = null;
    // A batch that was read ahead knows nothing of a later seek, and its other columns cost more.
    KeyRanges keys = wanted.get();
    return batch == null || keys == requireNonNull(last).keys() ? batch : keys.keep(batch, order());
  }

  /** Selected rows may still need the segment, so this leaves it to {@link #release}. */
  @Override
  public void close() {}

  void release() {
    leaf.close();
    last = null;
    first = null;
  }

  /** Raises the number of rows that it is likely to be asked for. */
  void expect(long rows) {
    likelyRows = Math.max(likelyRows, rows);
  }

  /** Lets another thread read the next batch. */
  void fetchAhead(ReadSize size) {
    if (ahead == null && rowsGiven <= limit && (last == null || last.size() < size.rowsLeft())) {
      long expected = likelyRows - rowsGiven;
      long rows = Math.max(expected, Math.max(batchSize, SMALLEST_BATCH_AHEAD));
      batchSize = (int) Math.min(rows, size.batchRows());
      ReadSize next = within(size);
      KeyRanges keys = wanted.get();
      // With no limit in sight, half of a batch is enough to repay a task.
      long enough = Math.max(expected, limit == Long.MAX_VALUE ? batchSize / 2 : 0);
      ahead = workspace.workers().start(() -> fetch(next, enough, keys));
    }
  }

  private ReadSize within(ReadSize size) {
    return size.withRows(
        Math.min(batchSize - 1L, Math.max(limit - rowsGiven, SMALLEST_BATCH_AT_LIMIT)) + 1);
  }

  private @Nullable Batch read() {
    Fetched fetched =
        ahead == null
            ? fetch(within(most), likelyRows - rowsGiven, wanted.get())
            : workspace.workers().join(ahead);
    ahead = null;
    last = fetched;
    rowsGiven += fetched.size();
    batchSize = Math.min(4 * batchSize, most.batchRows());
    return fetched.batch();
  }

  /** A scan gives what one window has found, unless more rows are expected. */
  private Fetched fetch(ReadSize size, long expected, KeyRanges keys) {
    try {
      leaf.keepOnly(keys);
      SegmentReader opened = leaf.open();
      long workBefore = leaf.workDone();
      long enough = Math.max(1, Math.min(Math.min(size.batchRows(), expected), size.rowsLeft()));
      List<Batch> parts = new ArrayList<>(1);
      Batch part = null;
      int rows = 0;
      for (long bytes = 0; rows < enough && bytes <= size.objectBytes(); ) {
        Batch next = leaf.nextBatch(size.withRows(size.batchRows() - rows));
        part = next == null ? part : next;
        if (next == null || next.isEmpty()) {
          break;
        }
        parts.add(next);
        rows += next.size();
        bytes += next.bytes();
      }
      Batch batch =
          part == null || parts.isEmpty() ? part : Batch.concat(parts).withBound(part.bound());
      return new Fetched(opened, batch, keys, rows, leaf.workDone() - workBefore);
    } catch (RuntimeException e) {
      throw SegmentFailure.of(leaf.getIndexSegment(), e);
    }
  }
}
