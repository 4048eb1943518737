package io.pinotsorted.orderby.read;

/**
 * Where a reader puts each of its values. Readers use only as many places as they have documents.
 */
public final class Positions {
  private static final int[] FORWARDS = upTo(ValueReader.MAX_DOCS);

  private Positions() {}

  /** The array may be shared, and longer. */
  public static int[] forwards(int count) {
    return count <= FORWARDS.length ? FORWARDS : upTo(count);
  }

  /** It may say no of a long array that is. */
  @SuppressWarnings("ReferenceEquality")
  static boolean areForwards(int[] places) {
    return places == FORWARDS;
  }

  private static int[] upTo(int count) {
    int[] places = new int[count];
    for (int i = 0; i < count; i++) {
      places[i] = i;
    }
    return places;
  }

  public static int[] backwards(int count) {
    int[] places = new int[count];
    for (int i = 0; i < count; i++) {
      places[i] = count - 1 - i;
    }
    return places;
  }
}
