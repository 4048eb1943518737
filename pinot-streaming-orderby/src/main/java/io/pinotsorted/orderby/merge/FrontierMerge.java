package io.pinotsorted.orderby.merge;

import io.pinotsorted.core.order.MergeTree;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.orderby.segment.StreamingSelectionOrderByOperator;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.pinot.core.query.request.context.QueryContext;

/**
 * Merges segments by their keys alone, and opens each only when its turn comes.
 *
 * <pre>
 *   open      a: 1 4 6 ...     The earliest unopened segment plays in the tree as
 *             b: 2 3 9 ...     the gate, with its bound for a head. When the gate
 *   gate      c: [5 ...        wins, that segment is opened and the next one
 *   waiting   d: [20 ...       becomes the gate.
 * </pre>
 *
 * <p>It holds one batch of keys for each open segment; the batches shrink as more are open.
 */
final class FrontierMerge {
  private static final int GATE = 0;
  private static final int KEYS_IN_MEMORY = 128 * 1024;
  private static final int SMALLEST_BATCH = 32;

  /** Wins in a row after which searching for the end of a run beats replaying the tree. */
  private static final int STREAK_FOR_RUN = 3;

  /** For each helper: enough that it finds work while the query's thread makes a block. */
  private static final int SEGMENTS_AHEAD = 6;

  private final Frontier frontier;
  private final SchemaCheck schemas;
  private final WorkerPool helpers;
  private final int blockSize;
  private final long rowsWanted;
  private final MergeTree tree = new MergeTree(this::breakTie);
  private final IntArrayList freeSlots = new IntArrayList();
  private Cursor[] slots = new Cursor[8];
  private SortKey[] keys = {};
  private int numOpen;
  private long needed;
  private long numBlocks;
  private boolean readingIsCostly;

  FrontierMerge(
      List<StreamingSelectionOrderByOperator> leaves,
      QueryContext query,
      int blockSize,
      SchemaCheck schemas,
      WorkerPool helpers) {
    this.frontier =
        new Frontier(leaves.stream().map(leaf -> new Cursor(leaf, helpers)).toList(), query);
    this.schemas = schemas;
    this.helpers = helpers;
    this.blockSize = blockSize;
    this.rowsWanted = (long) query.getLimit() + query.getOffset();
    this.needed = rowsWanted;
    for (Cursor cursor : frontier.ofAnotherType()) {
      schemas.drop(
          cursor.leaf().getIndexSegment(),
          "stores the leading key as " + cursor.leaf().layout().leadingType() + ", unlike others");
    }
    moveGate();
  }

  boolean isDone() {
    return needed == 0 || tree.winner() == MergeTree.NONE;
  }

  /** The next rows: {@code max} of them, unless the merge is then done. */
  Picks pick(int max) {
    Picks picks = new Picks(numBlocks++, (int) Math.min(max, needed));
    int previous = MergeTree.NONE;
    int streak = 0;
    while (picks.room() > 0 && tree.winner() != MergeTree.NONE) {
      int slot = tree.winner();
      if (slot == GATE) {
        openNext();
        continue;
      }
      Cursor cursor = slots[slot];
      streak = slot == previous ? streak + 1 : 0;
      previous = slot;
      int count = streak < STREAK_FOR_RUN ? 1 : runLength(cursor, picks.room());
      needed -= count;
      if (cursor.take(count, picks)) {
        tree.set(slot, cursor.prefix(0));
      } else if (needed > 0) {
        refill(slot, picks);
      }
    }
    return picks;
  }

  /** How many of the winner's rows come no later than the runner-up's head, by galloping. */
  private int runLength(Cursor leader, int room) {
    int limit = Math.min(room, leader.available());
    int rival = tree.runnerUp();
    if (rival == MergeTree.NONE) {
      return limit;
    }
    int leading = 0;
    int step = 1;
    while (leading + step < limit && leads(leader, leading + step, rival)) {
      leading += step;
      step *= 2;
    }
    int trailing = Math.min(leading + step, limit);
    while (trailing - leading > 1) {
      int middle = (leading + trailing) >>> 1;
      if (leads(leader, middle, rival)) {
        leading = middle;
      } else {
        trailing = middle;
      }
    }
    return trailing;
  }

  private boolean leads(Cursor cursor, int offset, int rival) {
    long rivalPrefix = rival == GATE ? frontier.prefix() : slots[rival].prefix(0);
    long prefix = cursor.prefix(offset);
    return prefix == rivalPrefix ? compare(cursor, offset, rival) <= 0 : prefix < rivalPrefix;
  }

  private int breakTie(int slot, int rival) {
    return slot == GATE ? -compare(slots[rival], 0, GATE) : compare(slots[slot], 0, rival);
  }

  private int compare(Cursor cursor, int offset, int rival) {
    if (rival == GATE) {
      return frontier.precedes(cursor.leadingValue(offset)) ? 1 : -1;
    }
    return cursor.compare(keys, offset, slots[rival]);
  }

  private void openNext() {
    Cursor cursor = frontier.remove();
    moveGate();
    boolean hasRows = cursor.refill(largestBatch(), needed);
    readingIsCostly |= cursor.wasCostly();
    if (readingIsCostly) {
      openAhead();
    }
    if (!schemas.accepts(cursor.leaf().getIndexSegment(), cursor.segment().schema()) || !hasRows) {
      cursor.leaf().close();
      cursor.forget();
      return;
    }
    cursor.segment().shareCutoff();
    keys = cursor.segment().keys();
    int slot = freeSlots.isEmpty() ? numOpen + 1 : freeSlots.popInt();
    if (slot == slots.length) {
      slots = Arrays.copyOf(slots, 2 * slot);
    }
    slots[slot] = cursor;
    numOpen++;
    tree.set(slot, cursor.prefix(0));
  }

  /** A query that has needed a second costly segment is likely to need as much of the next ones. */
  private void openAhead() {
    int numEarlier = frontier.numRemoved() - 1;
    if (numEarlier > 0) {
      long rowsEach = (rowsWanted - needed) / numEarlier;
      long likelyNeeded = needed / Math.max(1, rowsEach);
      int count = (int) Math.min(likelyNeeded, (long) SEGMENTS_AHEAD * helpers.maxWorkers());
      for (Cursor upcoming : frontier.peek(count)) {
        upcoming.fetchAhead(2 * rowsEach, largestBatch(), needed);
      }
    }
  }

  private void refill(int slot, Picks picks) {
    Cursor cursor = slots[slot];
    if (cursor.refill(largestBatch(), needed)) {
      readingIsCostly |= cursor.wasCostly();
      if (cursor.wasCostly() && helpers.maxWorkers() > 0) {
        cursor.fetchAhead(0, largestBatch(), needed);
      }
      tree.set(slot, cursor.prefix(0));
    } else {
      tree.clear(slot);
      freeSlots.push(slot);
      numOpen--;
      picks.closeAfterGather(cursor.leaf());
      cursor.forget();
    }
  }

  private void moveGate() {
    if (frontier.isEmpty()) {
      tree.clear(GATE);
    } else {
      tree.set(GATE, frontier.prefix());
    }
  }

  private int largestBatch() {
    return Math.min(blockSize, Math.max(SMALLEST_BATCH, KEYS_IN_MEMORY / (numOpen + 1)));
  }
}
