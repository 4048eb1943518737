package io.pinotsorted.core.group;

import io.pinotsorted.core.memory.MemoryLease;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.ForwardingStream;
import io.pinotsorted.core.stream.Key;
import io.pinotsorted.core.stream.KeyRanges;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.core.vector.Vector;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Combines partial groups that arrive in key order, and gives each key once. It holds only the
 * group that the last batch ended in.
 */
public final class WholeGroups extends ForwardingStream {
  private final boolean finish;
  private final MemoryLease memory;
  private final SortedGroupKeys keys;
  private final List<Combiner> combiners;
  private KeyRanges wanted = KeyRanges.ALL;
  private boolean inputEnded;

  /**
   * The order of {@code partials} names every key. If {@code finish}, the results are final ones:
   * numbers, or whatever objects Pinot's function gives.
   */
  public WholeGroups(
      OrderedStream partials, List<Aggregate> aggregates, boolean finish, Workspace workspace) {
    super(partials);
    this.finish = finish;
    this.memory = new MemoryLease(workspace);
    this.keys = new SortedGroupKeys(partials.order());
    this.combiners = aggregates.stream().map(Aggregate::newCombiner).toList();
  }

  @Override
  public @Nullable Batch next() {
    Batch batch = inputEnded ? null : input.next();
    if (batch == null) {
      inputEnded = true;
      return keys.size() == 0 ? null : take(keys.size());
    }
    if (!batch.isEmpty()) {
      int[] groups = keys.assign(batch);
      for (int i = 0; i < combiners.size(); i++) {
        combiners.get(i).add(groups, keys.size(), batch.column(order().size() + i));
      }
    }
    Batch finished = take(keys.numFinished(batch.bound()));
    return finished.withBound(keys.size() == 0 ? batch.bound() : keys.last());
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
    super.close();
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
