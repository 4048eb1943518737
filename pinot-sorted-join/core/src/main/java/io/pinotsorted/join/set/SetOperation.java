package io.pinotsorted.join.set;

import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.merge.StreamMerge;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.range.RangeSort;
import io.pinotsorted.core.range.RangeUnion;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.OrderedStream;
import java.util.List;

/**
 * A set operation, a range of keys at a time. Nulls equal each other. As in Pinot, the decimals 1.0
 * and 1.00 differ.
 *
 * @param order of the output. Unless it is a {@code UNION ALL}, it names every column
 */
public record SetOperation(Kind kind, boolean all, List<SortKey> order) {

  /** {@code EXCEPT} takes every later input from the first. */
  public enum Kind {
    UNION,
    INTERSECT,
    EXCEPT
  }

  /**
   * Each input need only be ranged on the first key. If {@code ranged}, so is the output, and
   * otherwise it is sorted.
   */
  public OrderedStream apply(List<OrderedStream> inputs, boolean ranged, Workspace workspace) {
    KeyOrder sorted = new KeyOrder(order);
    if (kind == Kind.UNION && all && !ranged) {
      return new StreamMerge(
          inputs.stream().map(input -> RangeSort.ensure(input, sorted, workspace)).toList(),
          sorted,
          workspace);
    }
    int common =
        inputs.stream().mapToInt(it -> it.order().sorted().commonKeys(sorted)).min().orElseThrow();
    KeyOrder ranges = sorted.first(Math.max(1, common)).ranged();
    List<OrderedStream> streams =
        inputs.stream().map(input -> RangeSort.ensure(input, ranges, workspace)).toList();
    PairedRows pairing = new PairedRows(sorted, kind == Kind.INTERSECT, all, workspace);
    OrderedStream rows = streams.get(0);
    if (kind == Kind.UNION) {
      rows = new RangeUnion(streams, ranges);
      rows = all ? rows : pairing.over(List.of(rows));
    }
    for (int i = 1; i < streams.size() && kind != Kind.UNION; i++) {
      rows = pairing.over(List.of(rows, streams.get(i)));
    }
    return RangeSort.ensure(rows, ranged ? sorted.ranged() : sorted, workspace);
  }
}
