package io.pinotsorted.join.algorithm;

import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.Cursor;
import io.pinotsorted.core.stream.Key;
import io.pinotsorted.core.stream.KeyRanges;
import io.pinotsorted.core.stream.SeekPolicy;
import io.pinotsorted.core.vector.Vector;
import io.pinotsorted.join.spec.Side;
import org.jspecify.annotations.Nullable;

/**
 * Tells one input of a join, whose unmatched rows nobody wants, which of its rows the other input
 * can match. Before each batch that is a skip to the other's head. Once most of its rows are found
 * to match nothing, it is the ranges for all of the other's rows that are at hand.
 */
final class Seeker {
  private final Cursor input;
  private final Cursor other;
  private final Lookahead othersNext;
  private final int mergedKeys;
  private final @Nullable SeekRange seekRange;
  private final long previewBytes;
  private final SeekPolicy policy = new SeekPolicy();

  /** How many of the other input's rows the ranges so far were for. */
  private long covered;

  Seeker(Side side, JoinContext context) {
    this.input = side == Side.LEFT ? context.left : context.right;
    this.other = side == Side.LEFT ? context.right : context.left;
    this.othersNext = side == Side.LEFT ? context.rightPreview : context.leftPreview;
    this.mergedKeys = context.spec.mergedKeys();
    this.seekRange = SeekRange.into(side, context.spec);
    this.previewBytes = context.workspace.batchBytes();
  }

  /**
   * Call it when the input has no row, and no held row awaits it.
   *
   * @param unmatched how many of the input's rows have matched nothing so far
   */
  void beforeBatch(long unmatched) {
    boolean wasteful = policy.wastesMostRows(input.rowsPassed(), unmatched, other.rowsPassed());
    Key place = firstWanted();
    if (input.order().compare(input.headKey(), place) < 0) {
      input.skipTo(place);
    }
    if (seekRange != null && wasteful && other.hasRow() && other.rowsPassed() >= covered) {
      othersNext.fill(SeekPolicy.batchesToPreview(unmatched), previewBytes);
      input.keepOnly(ranges(seekRange));
    }
  }

  /**
   * Before anything is read: gives the input all of the other's keys, unless they are too many, and
   * returns them.
   */
  KeyRanges beforeFirstBatch() {
    othersNext.fill(Integer.MAX_VALUE, previewBytes);
    KeyRanges keys =
        seekRange != null && othersNext.seesTheEnd() ? ranges(seekRange) : KeyRanges.ALL;
    input.keepOnly(keys);
    return keys;
  }

  private Key firstWanted() {
    // Merged on time, an ASOF join's left rows before the right head have nothing to match.
    if (mergedKeys > 0 || seekRange == null) {
      return other.headKey().first(Math.max(1, mergedKeys));
    }
    if (other.headKeys() == 0) {
      return Key.START;
    }
    KeyRanges.Builder head = new KeyRanges.Builder(seekRange.key());
    seekRange.addTo(head, leadingKeys(other.batch()), other.row(), other.row() + 1);
    KeyRanges range = head.build(true);
    return range.isAll() ? Key.START : Key.of(range.start(0));
  }

  private KeyRanges ranges(SeekRange partners) {
    KeyRanges.Builder ranges = new KeyRanges.Builder(partners.key());
    covered = other.rowsPassed() + other.remaining();
    if (other.hasRow()) {
      partners.addTo(
          ranges, leadingKeys(other.batch()), other.row(), other.row() + other.remaining());
    }
    for (Batch batch : othersNext.batches()) {
      if (!batch.isEmpty()) {
        partners.addTo(ranges, leadingKeys(batch), 0, batch.size());
        covered += batch.size();
      }
    }
    return ranges.build(!othersNext.seesTheEnd());
  }

  private Vector leadingKeys(Batch batch) {
    return batch.column(other.order().key(0).column());
  }
}
