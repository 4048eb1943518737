package io.pinotsorted.planner.result;

import com.google.gson.Gson;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.planner.tree.Node;
import io.pinotsorted.planner.tree.Operator;
import io.pinotsorted.planner.tree.Orders;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * What a client needs to know of the rows at the top of a plan. Those may have further columns, on
 * which they are sorted.
 *
 * @param columns where the rows have each of the result's columns
 * @param order the query's, as far as the plan still has its keys
 */
public record ResultShape(List<String> names, List<Integer> columns, List<SortKey> order) {
  private static final Gson JSON = new Gson();

  /** {@code root} is the broker's exchange, as Pinot planned it. */
  public static ResultShape of(Node root, List<String> names, List<Integer> columns) {
    return new ResultShape(names, columns, orderOf(root.input()));
  }

  public static ResultShape fromText(String text) {
    return JSON.fromJson(text, ResultShape.class);
  }

  String toText() {
    return JSON.toJson(this);
  }

  /** Pinot sends all rows of its last sort to one worker. */
  private static List<SortKey> orderOf(Node top) {
    if (top.operator() instanceof Operator.Sort sort) {
      return KeyOrder.withoutRepeats(sort.order()).stream()
          .takeWhile(key -> Orders.areComparable(List.of(key)))
          .toList();
    }
    List<SortKey> order = new ArrayList<>();
    if (top.isRowByRow()) {
      List<Integer> sources = IntStream.range(0, top.width()).mapToObj(top::sourceOf).toList();
      for (SortKey key : orderOf(top.input())) {
        Optional<List<SortKey>> moved = Orders.moved(List.of(key), sources::indexOf, top.schema());
        if (moved.isEmpty()) {
          break;
        }
        order.addAll(moved.get());
      }
    }
    return order;
  }
}
