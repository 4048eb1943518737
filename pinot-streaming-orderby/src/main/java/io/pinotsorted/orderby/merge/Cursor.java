package io.pinotsorted.orderby.merge;

import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.vector.KeyBatch;
import io.pinotsorted.orderby.segment.OpenSegment;
import io.pinotsorted.orderby.segment.StreamingSelectionOrderByOperator;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A position in one segment's ordered rows. It has a head row from when {@link #refill} returns
 * true until {@link #take} returns false.
 */
final class Cursor {
  private static final int FIRST_BATCH = 16;
  private static final int SMALLEST_BATCH_AHEAD = 256;

  /** Work on a batch, in entries, that repays handing the next to another thread. */
  private static final int COSTLY = 4096;

  private static final KeyBatch NO_ROWS =
      new KeyBatch(
          new int[0],
          0,
          key -> {
            throw new AssertionError();
          });

  private final StreamingSelectionOrderByOperator leaf;
  private final WorkerPool helpers;
  private WorkerPool.@Nullable Task<Fetched> ahead;
  private @Nullable OpenSegment segment;
  private KeyBatch batch = NO_ROWS;
  private long[] prefixes = {};
  private int position;
  private int batchSize = FIRST_BATCH;
  private boolean costly;

  /** Where this cursor's rows go in the block being picked, if it has given that block any. */
  private @Nullable Slice slice;

  private record Fetched(OpenSegment segment, KeyBatch batch, long work) {}

  Cursor(StreamingSelectionOrderByOperator leaf, WorkerPool helpers) {
    this.leaf = leaf;
    this.helpers = helpers;
  }

  StreamingSelectionOrderByOperator leaf() {
    return leaf;
  }

  /** Known after the first {@link #refill}, whatever that returned. */
  OpenSegment segment() {
    return Objects.requireNonNull(segment);
  }

  /**
   * Whether the last batch took far more work than it had rows, as a rare filter or a sort does.
   */
  boolean wasCostly() {
    return costly;
  }

  /** Moves to the next batch, opening the segment if need be. False at the segment's end. */
  boolean refill(int largestBatch, long needed) {
    Fetched fetched =
        ahead == null ? fetch(Math.min(batchSize, largestBatch), 0, needed) : helpers.join(ahead);
    ahead = null;
    segment = fetched.segment();
    batch = fetched.batch();
    costly = fetched.work() >= Math.max(COSTLY, 4L * batch.size());
    batchSize = Math.min(4 * batchSize, largestBatch);
    position = 0;
    slice = null;
    if (batch.size() == 0) {
      return false;
    }
    prefixes = batch.key(0).prefixes(segment.keys()[0]);
    return true;
  }

  /**
   * Lets another thread read the batch that the next {@link #refill} will move to.
   *
   * @param expected how many rows the segment is likely to be asked for, or 0
   */
  void fetchAhead(long expected, int largestBatch, long needed) {
    if (ahead == null && batch.size() < needed) {
      long wanted = Math.max(expected, Math.max(batchSize, SMALLEST_BATCH_AHEAD));
      batchSize = (int) Math.min(wanted, largestBatch);
      int size = batchSize;
      ahead = helpers.start(() -> fetch(size, expected, needed));
    }
  }

  /** Up to {@code size} rows. A scan gives what one window has found, unless more are expected. */
  private Fetched fetch(int size, long expected, long needed) {
    try {
      OpenSegment opened = leaf.open();
      long workBefore = leaf.workDone();
      long enough = Math.max(1, Math.min(Math.min(size, expected), needed));
      List<KeyBatch> parts = new ArrayList<>(1);
      for (int rows = 0; rows < enough; ) {
        KeyBatch part = leaf.nextBatch(size - rows, needed);
        if (part == null) {
          break;
        }
        parts.add(part);
        rows += part.size();
      }
      KeyBatch rows = parts.isEmpty() ? NO_ROWS : KeyBatch.concat(parts);
      return new Fetched(opened, rows, leaf.workDone() - workBefore);
    } catch (RuntimeException e) {
      throw SegmentFailure.of(leaf.getIndexSegment(), e);
    }
  }

  /** Rows of the batch from the head on. */
  int available() {
    return batch.size() - position;
  }

  long prefix(int offset) {
    return prefixes[position + offset];
  }

  @Nullable Object leadingValue(int offset) {
    return batch.key(0).get(position + offset);
  }

  /** Compares the row {@code offset} after the head with the other cursor's head. */
  int compare(SortKey[] keys, int offset, Cursor other) {
    return batch.compare(keys, 0, keys.length, position + offset, other.batch, other.position);
  }

  /** Gives the next {@code count} rows to a block. False if that empties the batch. */
  boolean take(int count, Picks picks) {
    if (slice == null || !slice.belongsTo(picks)) {
      slice = picks.newSlice(leaf, segment(), batch, position);
    }
    picks.add(slice, count);
    position += count;
    return position < prefixes.length;
  }

  /** Lets go of all that the segment's rows held. Blocks being gathered keep what they need. */
  void forget() {
    segment = null;
    batch = NO_ROWS;
    prefixes = new long[0];
    slice = null;
  }
}
