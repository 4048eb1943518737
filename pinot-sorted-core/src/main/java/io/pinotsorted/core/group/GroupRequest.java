package io.pinotsorted.core.group;

import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.KeyOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import org.apache.pinot.common.request.context.ExpressionContext;
import org.apache.pinot.common.request.context.OrderByExpressionContext;
import org.apache.pinot.spi.data.FieldSpec.DataType;

/**
 * Which groups a scan is to give, and in what order.
 *
 * @param order names every key once, by its position; the segments say what the types are
 * @param limit so many are wanted, and then those that tie with the last on {@code tiedKeys} keys
 * @param ranged whether ranges of the keys will do. There is then no limit
 */
public record GroupRequest(List<SortKey> order, long limit, int tiedKeys, boolean ranged) {
  public static final long NO_LIMIT = Long.MAX_VALUE;

  public GroupRequest(List<SortKey> order, long limit, int tiedKeys) {
    this(order, limit, tiedKeys, false);
  }

  /** The first terms of an {@code ORDER BY}, as far as they are {@code keys}. */
  public static List<SortKey> leadingKeys(
      List<OrderByExpressionContext> orderBy, List<ExpressionContext> keys) {
    return KeyOrder.withoutRepeats(
        orderBy.stream()
            .takeWhile(term -> keys.contains(term.getExpression()))
            .map(
                term ->
                    new SortKey(
                        keys.indexOf(term.getExpression()),
                        DataType.UNKNOWN,
                        term.isAsc(),
                        term.isNullsLast()))
            .toList());
  }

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
