package io.pinotsorted.orderby.merge;

import static java.util.Objects.requireNonNull;

import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.KeyRanges;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.orderby.segment.OpenSegment;
import io.pinotsorted.orderby.segment.ReadSize;
import io.pinotsorted.orderby.segment.StreamingSelectionOrderByOperator;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One segment's keys and documents, as an input of the merge. Its batches start small and grow, and
 * the next may be read by another thread.
 */
final class SegmentInput implements OrderedStream, Frontier.Entry {
  private static final int FIRST_BATCH = 16;
  private static final int SMALLEST_BATCH_AHEAD = 256;

  /** Work on a batch, in entries, that repays handing the next to another thread. */
  private static final int COSTLY = 4096;

  private static final ReadSize UNSET = new ReadSize(1, 0, 0);

  private final StreamingSelectionOrderByOperator leaf;
  private final WorkerPool workers;
  private final Supplier<KeyRanges> wanted;
  private WorkerPool.@Nullable Task<Fetched> ahead;
  private @Nullable OpenSegment segment;
  private @Nullable Batch first;
  private ReadSize most = UNSET;

  private int batchSize = FIRST_BATCH;
  private int lastSize;
  private boolean costly;

  private record Fetched(OpenSegment segment, Batch batch, long work) {}

  /**
   * {@code wanted} is asked before each read. It takes the place of skips, which every segment
   * would repeat.
   */
  SegmentInput(
      StreamingSelectionOrderByOperator leaf, WorkerPool workers, Supplier<KeyRanges> wanted) {
    this.wanted = wanted;
    this.leaf = leaf;
    this.workers = workers;
  }

  @Override
  public StreamingSelectionOrderByOperator leaf() {
    return leaf;
  }

  /** Opens the segment and reads the batch that {@link #next} will give first. */
  void open(ReadSize size) {
    most = size;
    first = read();
  }

  OpenSegment segment() {
    return requireNonNull(segment);
  }

  boolean isAtEnd() {
    return lastSize == 0;
  }

  /**
   * Whether the last batch took far more work than it had rows, as a rare filter or a sort does.
   */
  boolean wasCostly() {
    return costly;
  }

  void setReadSize(ReadSize size) {
    most = size;
  }

  @Override
  public KeyOrder order() {
    return segment().order();
  }

  @Override
  public @Nullable Batch next() {
    Batch batch = first != null ? first : read();
    first = null;
    return batch.isEmpty() ? null : batch;
  }

  /** Selected rows may still need the segment, so this leaves it to {@link #release}. */
  @Override
  public void close() {}

  void release() {
    leaf.close();
    segment = null;
    first = null;
  }

  /**
   * Lets another thread read the next batch.
   *
   * @param expected how many rows the segment is likely to be asked for, or 0
   */
  void fetchAhead(long expected, ReadSize size) {
    if (ahead == null && lastSize < size.rowsLeft()) {
      long rows = Math.max(expected, Math.max(batchSize, SMALLEST_BATCH_AHEAD));
      batchSize = (int) Math.min(rows, size.batchRows());
      ReadSize next = size.withRows(batchSize);
      KeyRanges keys = wanted.get();
      ahead = workers.start(() -> fetch(next, expected, keys));
    }
  }

  private Batch read() {
    Fetched fetched =
        ahead == null ? fetch(most.withRows(batchSize), 0, wanted.get()) : workers.join(ahead);
    ahead = null;
    segment = fetched.segment();
    lastSize = fetched.batch().size();
    costly = fetched.work() >= Math.max(COSTLY, 4L * lastSize);
    batchSize = Math.min(4 * batchSize, most.batchRows());
    return fetched.batch();
  }

  /** A scan gives what one window has found, unless more rows are expected. */
  private Fetched fetch(ReadSize size, long expected, KeyRanges keys) {
    try {
      leaf.keepOnly(keys);
      OpenSegment opened = leaf.open();
      long workBefore = leaf.workDone();
      long enough = Math.max(1, Math.min(Math.min(size.batchRows(), expected), size.rowsLeft()));
      List<Batch> parts = new ArrayList<>(1);
      long bytes = 0;
      for (int rows = 0; rows < enough && bytes <= size.objectBytes(); ) {
        Batch part = leaf.nextBatch(size.withRows(size.batchRows() - rows));
        if (part == null) {
          break;
        }
        parts.add(part);
        rows += part.size();
        bytes += part.bytes();
      }
      return new Fetched(
          opened,
          parts.isEmpty() ? Batch.EMPTY : Batch.concat(parts),
          leaf.workDone() - workBefore);
    } catch (RuntimeException e) {
      throw SegmentFailure.of(leaf.getIndexSegment(), e);
    }
  }
}
