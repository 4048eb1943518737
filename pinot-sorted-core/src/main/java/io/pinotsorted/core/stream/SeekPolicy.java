package io.pinotsorted.core.stream;

import io.pinotsorted.core.config.Costs;

/**
 * When it pays to send one input the keys of another, which is its guide. It is asked again before
 * each list of keys, so seeks stop where the keys grow dense, and start where they thin out.
 */
public final class SeekPolicy {
  /** To read, send and hash a narrow row that matches nothing. */
  private static final double WASTED_ROW = 4 * Costs.VALUE + Costs.HASH;

  /** Enough to see a short input's end, and too few to fill an exchange's window. */
  private static final int BATCHES_PREVIEWED = 2;

  /** A preview may wait for a slow input, which a few wasted rows do not justify. */
  private static final int WASTE_BEFORE_PREVIEW = 100;

  private static final int FEW_KEYS = 256;

  private long passedBefore;
  private long unmatchedBefore;
  private long guidesBefore;

  /**
   * Judges the rows since it last learnt of some that were wasted. Ranges are joined on other
   * threads, so that news comes in bursts. The counts are of all rows so far.
   */
  public boolean wastesMostRows(long passed, long unmatched, long guides) {
    long wasted = unmatched - unmatchedBefore;
    if (wasted == 0) {
      return false;
    }
    long used = Math.max(passed - passedBefore - wasted, guides - guidesBefore);
    unmatchedBefore = unmatched;
    passedBefore = passed;
    guidesBefore = guides;
    return wasted * WASTED_ROW > used * Costs.SEEK;
  }

  /** How far to read ahead in the guide, for more of its keys. */
  public static int batchesToPreview(long unmatched) {
    return unmatched < WASTE_BEFORE_PREVIEW ? 0 : BATCHES_PREVIEWED;
  }

  /** Whether a guide that may be waited for is worth reading on, with so many keys at hand. */
  public static boolean areFew(long keys) {
    return keys < FEW_KEYS;
  }
}
