package io.pinotsorted.join.algorithm;

import io.pinotsorted.core.order.KeyPrefix;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.BatchBuilder;
import io.pinotsorted.core.stream.Cursor;
import io.pinotsorted.join.spec.JoinType;
import java.util.Arrays;
import java.util.BitSet;
import java.util.function.IntPredicate;

/**
 * The equi join's fast path. It takes every key whose rows lie whole in the two inputs' batches:
 * one loop finds the pairs, and the residual and the padding are then worked out for all at once. A
 * key that may go on in the next batch, or has too many pairs, is left to the {@link
 * WindowMatcher}.
 */
final class BulkMatcher {
  private final JoinContext context;
  private final Cursor left;
  private final Cursor right;
  private final KeyPairs keys;
  private final JoinType type;
  private final boolean firstMatchDecides;
  private final boolean leadDecides;
  private final long nullPrefix;
  private final RowPairs pairs = new RowPairs();
  private final RowPairs padded = new RowPairs();

  /** Where the rows that {@link #findPairs} took end. */
  private int leftEnd;

  private int rightEnd;

  /** A key is not tried again for each of its left rows. */
  private Batch declined = Batch.EMPTY;

  private int declinedUpTo;

  /** Row numbers of the two inputs' batches, side by side. */
  private static final class RowPairs {
    private int[] left = new int[16];
    private int[] right = new int[16];
    private int size;

    void add(int leftRow, int rightRow) {
      if (size == left.length) {
        left = Arrays.copyOf(left, 2 * size);
        right = Arrays.copyOf(right, 2 * size);
      }
      left[size] = leftRow;
      right[size++] = rightRow;
    }
  }

  /** Keys that tie in order must be equal. */
  BulkMatcher(JoinContext context) {
    SortKey lead = context.spec.leftKeys().get(0);
    this.context = context;
    this.left = context.left;
    this.right = context.right;
    this.keys = context.keys;
    this.type = context.spec.type();
    this.firstMatchDecides = type == JoinType.SEMI && context.everyPairMatches();
    this.leadDecides = context.spec.mergedKeys() == 1 && KeyPrefix.isExact(lead.storedType());
    this.nullPrefix = lead.nullPrefix();
  }

  /** No right row may be held. Returns whether it moved either input. */
  @SuppressWarnings("ReferenceEquality")
  boolean advance() {
    if (left.remaining() < 2
        || right.remaining() < 2
        || (left.batch() == declined && left.row() < declinedUpTo)) {
      return false;
    }
    int shares = 1 + (type.padsLeftRows() ? 1 : 0) + (type.padsRightRows() ? 1 : 0);
    findPairs(context.output.room(left.batch(), right.batch()) / shares);
    if (leftEnd == left.row() && rightEnd == right.row()) {
      return false;
    }
    if (!context.everyPairMatches()) {
      applyResidual();
    }
    RowPairs rows = type == JoinType.INNER || firstMatchDecides ? pairs : padAndDeduplicate();
    context.output.addAll(left.batch(), rows.left, right.batch(), rows.right, rows.size);
    left.advance(leftEnd - left.row());
    right.advance(rightEnd - right.row());
    return true;
  }

  /** Takes at most {@code most} pairs, and as many rows of a side that is padded. */
  private void findPairs(int most) {
    long[] leftPrefixes = left.prefixes();
    long[] rightPrefixes = right.prefixes();
    // A key's rows are whole only if another key's row follows them.
    int leftLast =
        left.row() + Math.min(left.remaining() - 1, type.padsLeftRows() ? most : Integer.MAX_VALUE);
    int rightLast =
        right.row()
            + Math.min(right.remaining() - 1, type.padsRightRows() ? most : Integer.MAX_VALUE);
    int largestGroup = 0;
    int leftUnmatched = 0;
    int rightUnmatched = 0;
    int l = left.row();
    int r = right.row();
    pairs.size = 0;
    while (l < leftLast && r < rightLast) {
      long prefix = leftPrefixes[l];
      boolean whole = leadDecides && prefix != nullPrefix;
      int order =
          prefix == rightPrefixes[r]
              ? (whole ? 0 : compare(l, r))
              : Long.compare(prefix, rightPrefixes[r]);
      if (order < 0) {
        l++;
        leftUnmatched++;
      } else if (order > 0) {
        r++;
        rightUnmatched++;
      } else {
        int leftTo = l + 1;
        while (leftTo <= leftLast
            && leftPrefixes[leftTo] == prefix
            && (whole || compare(leftTo, r) == 0)) {
          leftTo++;
        }
        int rightTo = r + 1;
        while (rightTo <= rightLast
            && rightPrefixes[rightTo] == prefix
            && (whole || compare(l, rightTo) == 0)) {
          rightTo++;
        }
        int group = firstMatchDecides ? 1 : rightTo - r;
        if (leftTo > leftLast
            || rightTo > rightLast
            || group > context.quota.maxRowsInMemory()
            || (long) (leftTo - l) * group > most - pairs.size) {
          declined = pairs.size == 0 ? left.batch() : Batch.EMPTY;
          declinedUpTo = leftTo;
          break;
        }
        for (; l < leftTo; l++) {
          for (int match = r; match < r + group; match++) {
            pairs.add(l, match);
          }
        }
        r = rightTo;
        largestGroup = Math.max(largestGroup, group);
      }
    }
    leftEnd = l;
    rightEnd = r;
    context.quota.grant(0, firstMatchDecides ? 0 : largestGroup);
    context.output.countUnmatched(leftUnmatched, rightUnmatched);
  }

  /** A left row with a null key matches nothing, so it is passed first. */
  private int compare(int leftRow, int rightRow) {
    int order = keys.compare(left.batch(), leftRow, right.batch(), rightRow);
    return order == 0 && keys.leftHasNull(left.batch(), leftRow) ? -1 : order;
  }

  private void applyResidual() {
    int candidates = pairs.size;
    if (candidates == 0) {
      return;
    }
    Batch joined =
        left.batch()
            .pick(Arrays.copyOf(pairs.left, candidates))
            .beside(right.batch().pick(Arrays.copyOf(pairs.right, candidates)));
    IntPredicate passes = context.passing(context.residual, joined);
    pairs.size = 0;
    for (int pair = 0; pair < candidates; pair++) {
      if (passes.test(pair)) {
        pairs.add(pairs.left[pair], pairs.right[pair]);
      }
    }
  }

  /**
   * Puts unmatched rows among the pairs, each in its side's sequence. A semi join keeps one pair a
   * row.
   */
  private RowPairs padAndDeduplicate() {
    BitSet rightMatched = new BitSet();
    for (int pair = 0; pair < pairs.size && type.padsRightRows(); pair++) {
      rightMatched.set(pairs.right[pair]);
    }
    int nextLeft = left.row();
    int nextRight = right.row();
    padded.size = 0;
    for (int pair = 0; pair <= pairs.size; pair++) {
      int l = pair < pairs.size ? pairs.left[pair] : leftEnd;
      int r = pair < pairs.size ? pairs.right[pair] : rightEnd;
      for (; type.padsRightRows() && nextRight < r; nextRight++) {
        if (!rightMatched.get(nextRight)) {
          padded.add(BatchBuilder.NULLS, nextRight);
        }
      }
      for (; type.padsLeftRows() && nextLeft < l; nextLeft++) {
        padded.add(nextLeft, BatchBuilder.NULLS);
      }
      if (pair < pairs.size && (type != JoinType.SEMI || l >= nextLeft)) {
        padded.add(l, r);
      }
      nextLeft = l + 1;
    }
    return padded;
  }
}
