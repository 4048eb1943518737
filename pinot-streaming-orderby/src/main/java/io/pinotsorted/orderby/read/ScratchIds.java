package io.pinotsorted.orderby.read;

/** Room for ids that are used at once. A new array each time would miss the processor's cache. */
public final class ScratchIds {
  private static final ThreadLocal<int[]> IDS =
      ThreadLocal.withInitial(() -> new int[ValueReader.MAX_DOCS]);

  private ScratchIds() {}

  /** It is good until this thread next asks. */
  public static int[] atLeast(int count) {
    return count <= ValueReader.MAX_DOCS ? IDS.get() : new int[count];
  }
}
