package io.pinotsorted.orderby.read;

import org.apache.pinot.segment.spi.index.reader.Dictionary;
import org.apache.pinot.spi.data.FieldSpec.DataType;

/** Whatever compares a column's ranks must agree on what they are, or a cutoff drops rows. */
public final class Ranks {
  private Ranks() {}

  /** Otherwise they are the values. The decimals 1.0 and 1.00 tie in order, yet have two ids. */
  public static boolean areIdsOf(Dictionary dictionary) {
    return dictionary.isSorted() && dictionary.getValueType() != DataType.BIG_DECIMAL;
  }
}
