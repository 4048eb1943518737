package io.pinotsorted.core.stream;

/** When it pays to send one input the keys of another, which is its guide. */
public final class SeekPolicy {
  /** Keys are sent once there are this many unmatched rows for each that was of use. */
  private static final int SPARSE = 4;

  /** Enough to see a short input's end, and too few to fill an exchange's window. */
  private static final int BATCHES_PREVIEWED = 2;

  /** A preview may wait for a slow input, which a few wasted rows do not justify. */
  private static final int WASTE_BEFORE_PREVIEW = 100;

  private long passedBefore;
  private long unmatchedBefore;
  private long guidesBefore;

  /** Judges the rows since the last call. The counts are of all rows so far. */
  public boolean wastesMostRows(long passed, long unmatched, long guides) {
    long wasted = unmatched - unmatchedBefore;
    long used = Math.max(passed - passedBefore - wasted, guides - guidesBefore);
    unmatchedBefore = unmatched;
    passedBefore = passed;
    guidesBefore = guides;
    return wasted > SPARSE * used;
  }

  /** How far to read ahead in the guide, for more of its keys. */
  public static int batchesToPreview(long unmatched) {
    return unmatched < WASTE_BEFORE_PREVIEW ? 0 : BATCHES_PREVIEWED;
  }
}
