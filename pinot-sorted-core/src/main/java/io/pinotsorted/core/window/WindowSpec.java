package io.pinotsorted.core.window;

import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.KeyOrder;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.collections4.ListUtils;

/**
 * A window, and one way to read its rows. Its output is the input's columns, then one for each
 * call.
 *
 * @param partition the keys, in the sequence and directions in which partitions are read
 * @param interleaved whether rows are read in {@code order} alone, with their partitions mixed
 * @param outputOrder what its reader wants, which may be nothing
 * @param maxRowsHeld rows past this many wait on disk
 */
public record WindowSpec(
    int inputWidth,
    List<SortKey> partition,
    List<SortKey> order,
    List<WindowCall> calls,
    boolean interleaved,
    List<SortKey> outputOrder,
    int maxRowsHeld) {

  /** The order in which it works. Its input needs only a first part of it, or none. */
  public List<SortKey> workingOrder() {
    return KeyOrder.withoutRepeats(interleaved ? order : ListUtils.union(partition, order));
  }

  /**
   * The ways to read the window that give {@code wanted} order with no more than a sort of runs.
   * Each needs another leading key of its input.
   */
  public List<WindowSpec> accessPaths(List<SortKey> wanted) {
    List<WindowSpec> accessPaths = new ArrayList<>();
    List<SortKey> ofPartition = wanted.stream().takeWhile(this::isPartitionKey).toList();
    if (!ofPartition.isEmpty()) {
      return List.of(byPartition(ofPartition, wanted));
    }
    if (wanted.isEmpty()) {
      partition.forEach(key -> accessPaths.add(byPartition(List.of(key), wanted)));
    }
    boolean follows = wanted.isEmpty() || order.indexOf(wanted.get(0)) == 0;
    // A frame that waits for its partition's end would hold every row of every partition.
    boolean mixes = !order.isEmpty() && calls.stream().noneMatch(it -> it.frame().reachesTheEnd());
    if (follows && (partition.isEmpty() || mixes)) {
      accessPaths.add(inOrder(order, calls, wanted));
    } else if (!follows && order.indexOf(wanted.get(0).reversed()) == 0 && isReversible()) {
      accessPaths.add(
          inOrder(
              order.stream().map(SortKey::reversed).toList(),
              calls.stream().map(WindowCall::reversed).toList(),
              wanted));
    }
    return accessPaths;
  }

  /** How many of the first rows in working order give so many of the output's. It may be all. */
  public long rowsNeededFor(long outputRows) {
    long ahead = 0;
    for (WindowCall call : calls) {
      ahead = Math.max(ahead, call.frame().ofPeers() ? Frame.UNBOUNDED : call.frame().last());
    }
    boolean inSequence = outputOrder.isEmpty() || KeyOrder.satisfies(workingOrder(), outputOrder);
    return partition.isEmpty()
            && !order.isEmpty()
            && inSequence
            && Math.max(ahead, outputRows) < Frame.UNBOUNDED
        ? outputRows + ahead
        : Long.MAX_VALUE;
  }

  /** Whether a filter that bounds this call lets the rows past the bound go before the window. */
  public boolean canDropRowsPast(int call) {
    WindowCall rank = calls.get(call);
    return rank.isRank() && calls.stream().allMatch(it -> it.needsNoRowPast(rank));
  }

  public WindowSpec withCalls(List<WindowCall> others) {
    return new WindowSpec(
        inputWidth, partition, order, others, interleaved, outputOrder, maxRowsHeld);
  }

  /** That call alone, with its rows in working order. */
  public WindowSpec only(int call) {
    return new WindowSpec(
        inputWidth,
        partition,
        order,
        List.of(calls.get(call)),
        interleaved,
        workingOrder(),
        maxRowsHeld);
  }

  WindowSpec inWorkingOrder() {
    return new WindowSpec(
        inputWidth, partition, order, calls, interleaved, workingOrder(), maxRowsHeld);
  }

  private boolean isPartitionKey(SortKey key) {
    return partition.stream().anyMatch(it -> it.column() == key.column());
  }

  private boolean isReversible() {
    return calls.stream()
        .noneMatch(it -> it.frame().reachesTheStart() || it.frame().reachesTheEnd());
  }

  WindowSpec byPartition(List<SortKey> leading, List<SortKey> wanted) {
    List<SortKey> keys = KeyOrder.withoutRepeats(ListUtils.union(leading, partition));
    return new WindowSpec(inputWidth, keys, order, calls, false, wanted, maxRowsHeld);
  }

  private WindowSpec inOrder(List<SortKey> keys, List<WindowCall> read, List<SortKey> wanted) {
    return new WindowSpec(
        inputWidth, partition, keys, read, !partition.isEmpty(), wanted, maxRowsHeld);
  }
}
