package io.pinotsorted.core.group;

import io.pinotsorted.core.exchange.HashRanges;
import io.pinotsorted.core.memory.MemoryLease;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.range.RangeSort;
import io.pinotsorted.core.range.Ranges;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.ForwardingStream;
import io.pinotsorted.core.stream.Key;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.KeyRanges;
import io.pinotsorted.core.stream.MappedStream;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.core.vector.Vector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Combines partial groups that arrive in key order, and gives each key once. It holds only the
 * group that the last batch ended in.
 */
public final class WholeGroups extends ForwardingStream {
  /** The states that are open at once may take as much as this many batches. */
  private static final int BATCHES_OF_STATES = 4;

  private final List<Aggregate> aggregates;
  private final boolean finish;
  private final Workspace workspace;
  private final MemoryLease memory;
  private final MemoryLease states;
  private final SortedGroupKeys keys;
  private final List<Combiner> combiners;
  private KeyRanges wanted = KeyRanges.ALL;
  private Batch pending = Batch.EMPTY;
  private int pendingUsed;
  private boolean inputEnded;

  /**
   * The order of {@code partials} names every key. If {@code finish}, the results are final ones:
   * numbers, or whatever objects Pinot's function gives.
   */
  WholeGroups(
      OrderedStream partials, List<Aggregate> aggregates, boolean finish, Workspace workspace) {
    super(partials);
    this.aggregates = aggregates;
    this.finish = finish;
    this.workspace = workspace;
    this.states = new MemoryLease(workspace);
    this.memory = new MemoryLease(workspace);
    this.keys = new SortedGroupKeys(partials.order());
    this.combiners = aggregates.stream().map(it -> it.newCombiner(states)).toList();
  }

  /**
   * Each key once, from partial groups that are sorted or ranged.
   *
   * @param order names every key. The groups are sorted unless it is ranged
   */
  public static OrderedStream of(
      OrderedStream partials,
      KeyOrder order,
      List<Aggregate> aggregates,
      boolean finish,
      Workspace workspace) {
    return partials.order().isRanged() && Aggregate.areFolded(aggregates)
        ? new Ranges(
            List.of(partials), new RangeGroups(order, aggregates, workspace), order, workspace)
        : MappedStream.in(
            order,
            new WholeGroups(
                RangeSort.ensure(partials, order.sorted(), workspace),
                aggregates,
                finish,
                workspace));
  }

  /** Each key once, finished, from partial groups in no order. Every aggregate must be a fold. */
  public static OrderedStream unordered(
      OrderedStream partials, List<SortKey> keys, List<Aggregate> aggregates, Workspace workspace) {
    OrderedStream ranges = new HashRanges(partials, keys, /* alone= */ true, workspace);
    int[] columns = IntStream.rangeClosed(1, keys.size() + aggregates.size()).toArray();
    return new MappedStream(
        MappedStream.withoutOrder(of(ranges, ranges.order(), aggregates, true, workspace)),
        KeyOrder.NONE,
        groups -> groups.project(columns));
  }

  @Override
  public @Nullable Batch next() {
    if (pendingUsed == pending.size()) {
      Batch batch = inputEnded ? null : input.next();
      if (batch == null) {
        inputEnded = true;
        return keys.size() == 0 ? null : take(keys.size());
      }
      pending = batch;
    }
    // Large results may keep their states alive, so they are given as soon as they are made.
    boolean once = finish && aggregates.stream().anyMatch(Aggregate::hasLargeResults);
    List<Batch> parts = new ArrayList<>(1);
    do {
      Batch finished = combine(nextPartials());
      if (!finished.isEmpty()) {
        parts.add(finished);
      }
    } while (!once && pendingUsed < pending.size());
    Key bound = keys.size() == 0 ? pending.bound() : keys.last();
    if (pendingUsed == pending.size()) {
      pending = Batch.EMPTY;
      pendingUsed = 0;
    }
    return (parts.isEmpty() ? Batch.EMPTY : Batch.concat(parts)).withBound(bound);
  }

  @Override
  public void skipTo(Key key) {
    wanted = wanted.and(KeyRanges.from(order(), key));
    if (!inputEnded) {
      input.skipTo(key.first(1));
    }
  }

  @Override
  public void keepOnly(KeyRanges ranges) {
    if (ranges.suits(order()) && !inputEnded) {
      wanted = wanted.and(ranges);
      input.keepOnly(ranges);
    }
  }

  @Override
  public void close() {
    memory.releaseAll();
    states.releaseAll();
    super.close();
  }

  /** As many of the pending ones as may be read back at once, but at least one. */
  private Batch nextPartials() {
    int from = pendingUsed;
    int to = pending.size();
    long share = BATCHES_OF_STATES * workspace.batchBytes() / Math.max(1, aggregates.size());
    for (int i = 0; i < aggregates.size() && from < to; i++) {
      Aggregate aggregate = aggregates.get(i);
      Vector partials = pending.column(order().size() + i);
      long bytes = 0;
      for (int row = from; row < to && aggregate.isSerialised(); row++) {
        bytes += aggregate.stateBytes(partials.get(row));
        to = bytes > share ? Math.max(from + 1, row) : to;
      }
    }
    pendingUsed = to;
    return pending.slice(from, to);
  }

  /** Gives the groups that these finish. */
  private Batch combine(Batch partials) {
    workspace.checkpoint();
    if (!partials.isEmpty()) {
      int[] groups = keys.assign(partials);
      for (int i = 0; i < combiners.size(); i++) {
        combiners.get(i).add(groups, keys.size(), partials, order().size() + i);
      }
    }
    return take(keys.numFinished(partials.bound()));
  }

  /** A group that is not wanted may lack rows, so it must not be given. */
  private Batch take(int count) {
    Batch groups = Batch.EMPTY;
    if (count > 0) {
      Vector[] results = new Vector[combiners.size()];
      Arrays.setAll(results, i -> combiners.get(i).take(count, finish));
      groups = wanted.keep(keys.take(count).withColumns(results), order());
    }
    memory.pinOnly(keys.bytes() + combiners.stream().mapToLong(Combiner::bytes).sum());
    return groups;
  }
}
