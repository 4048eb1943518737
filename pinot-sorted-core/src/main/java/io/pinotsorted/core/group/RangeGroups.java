package io.pinotsorted.core.group;

import io.pinotsorted.core.hash.KeyTable;
import io.pinotsorted.core.memory.MemoryLease;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.range.RangeOperator;
import io.pinotsorted.core.sort.BatchSort;
import io.pinotsorted.core.sort.SortStream;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.core.vector.Vector;
import java.util.Iterator;
import java.util.List;

/** Combines partial groups a range of keys at a time, where every aggregate is a fold. */
final class RangeGroups implements RangeOperator {
  private final KeyOrder order;
  private final List<Aggregate> aggregates;
  private final Workspace workspace;

  /** It sorts the groups unless {@code order} is ranged. */
  RangeGroups(KeyOrder order, List<Aggregate> aggregates, Workspace workspace) {
    this.order = order;
    this.aggregates = aggregates;
    this.workspace = workspace;
  }

  @Override
  public Iterator<Batch> apply(List<List<Batch>> rows) {
    Batch partials = Batch.concat(rows.get(0));
    KeyTable table = new KeyTable(order.size());
    int[] ids = table.add(partials);
    Batch groups = partials;
    if (table.size() < ids.length) {
      Vector[] results = new Vector[aggregates.size()];
      for (int i = 0; i < results.length; i++) {
        int twin = firstLike(i, partials);
        results[i] = twin < i ? results[twin] : combine(i, partials, ids, table.size());
      }
      groups =
          partials
              .firstColumns(order.size())
              .pick(KeyTable.firstRows(ids, 0, table.size()))
              .withColumns(results);
    }
    if (!order.isRanged()) {
      int[] known = order.key(0).ascending() ? table.ascending() : null;
      groups = groups.pick(known != null ? known : BatchSort.all(groups, order));
    }
    return groups
        .compact()
        .slices(order.isRanged() ? Integer.MAX_VALUE : workspace.settings().blockSize());
  }

  private Vector combine(int aggregate, Batch partials, int[] ids, int numGroups) {
    Combiner combiner = aggregates.get(aggregate).newCombiner(new MemoryLease(workspace));
    combiner.add(ids, numGroups, partials, order.size() + aggregate);
    return combiner.take(numGroups, true);
  }

  /**
   * Pinot plans a count beside each sum, and with no nulls they all have the same partial results.
   */
  private int firstLike(int aggregate, Batch partials) {
    int first = 0;
    while (aggregates.get(first).function().getType()
            != aggregates.get(aggregate).function().getType()
        || !partials.areTwins(order.size() + first, order.size() + aggregate)) {
      first++;
    }
    return first;
  }

  @Override
  public OrderedStream applyToHotKey(List<OrderedStream> rows) {
    return new WholeGroups(
        SortStream.ensure(rows.get(0), order.sorted(), workspace), aggregates, true, workspace);
  }
}
