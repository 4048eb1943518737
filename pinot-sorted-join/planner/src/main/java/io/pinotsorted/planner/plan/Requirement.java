package io.pinotsorted.planner.plan;

import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.RowRange;
import java.util.List;

/**
 * What a reader asks of a node.
 *
 * @param order none if it is empty
 * @param ranged whether ranges of that order will do
 * @param rows no others will be read, so a plan may leave them out
 * @param share about how much of the output will be read, as under a limit or a seek. It is under 1
 *     wherever a wrong estimate could make it far less. It sways only speed
 */
record Requirement(List<SortKey> order, boolean ranged, RowRange rows, double share, Form form) {
  static final Requirement ROWS = new Requirement(List.of(), false, RowRange.ALL, 1, Form.ROWS);
  static final Requirement BATCHES =
      new Requirement(List.of(), false, RowRange.ALL, 1, Form.BATCHES);
  static final Requirement FOLDED = new Requirement(List.of(), false, RowRange.ALL, 1, Form.FOLDED);

  /**
   * A stream's client reads while the later rows are worked out, and may stop. So that work counts
   * half, and a way that gives rows early beats one that must first read all of its input.
   */
  static final Requirement STREAMED =
      new Requirement(List.of(), false, RowRange.ALL, 0.5, Form.BATCHES);

  /** Shares are rounded up to a power of this, so that a node is asked few different questions. */
  private static final int SHARE_STEP = 2;

  private static final double PROBABLY_ALL = Math.nextDown(1d);

  /** Who reads the rows. */
  enum Form {
    /** An operator of Pinot's. It can read batches, at a cost. */
    ROWS,
    /** One of the plugin's. It can read rows, at a cost. */
    BATCHES,
    /** The rest of a leaf's single-stage query, so the node must stay as it is. */
    FOLDED
  }

  Requirement {
    ranged &= !order.isEmpty();
  }

  /** All rows as batches, sorted or in ranges. */
  static Requirement inOrder(List<SortKey> order, boolean ranged) {
    return new Requirement(order, ranged, RowRange.ALL, 1, Form.BATCHES);
  }

  KeyOrder keyOrder() {
    return new KeyOrder(order, ranged);
  }

  boolean readsToEnd() {
    return share == 1;
  }

  boolean probablyReadsToEnd() {
    return share >= PROBABLY_ALL;
  }

  /** For rows that a seek could spare, though no estimate says that one will. */
  Requirement maySeek() {
    return withShare(PROBABLY_ALL);
  }

  Requirement withRows(RowRange range) {
    return new Requirement(order, ranged, range.fromFirstRow(), share, form)
        .withShare(range.end() == Long.MAX_VALUE ? 1 : PROBABLY_ALL);
  }

  /** It never raises the share. */
  Requirement withShare(double part) {
    double steps = Math.floor(-Math.log(part) / Math.log(SHARE_STEP) + 1e-9);
    double rounded = Math.min(Math.pow(SHARE_STEP, -steps), part < 1 ? PROBABLY_ALL : 1);
    return new Requirement(order, ranged, rows, Math.min(share, rounded), form);
  }
}
