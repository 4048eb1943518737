package io.pinotsorted.orderby.spi;

import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.KeyOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import org.apache.pinot.spi.data.FieldSpec.DataType;

/**
 * Which groups a scan is to give, and in what order.
 *
 * @param order names every key once, by its position; the segments say what the types are
 * @param limit so many are wanted, and then those that tie with the last on {@code tiedKeys} keys
 */
public record GroupRequest(List<SortKey> order, long limit, int tiedKeys) {
  public static final long NO_LIMIT = Long.MAX_VALUE;

  /** Ascending keys follow {@code first} until all are named. */
  public static List<SortKey> completed(
      List<SortKey> first, int numKeys, IntFunction<DataType> typeOf) {
    List<SortKey> order = new ArrayList<>(first);
    for (int key = 0; key < numKeys; key++) {
      order.add(new SortKey(key, typeOf.apply(key), true, true));
    }
    return KeyOrder.withoutRepeats(order);
  }
}
