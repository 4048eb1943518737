package io.pinotsorted.join.set;

import io.pinotsorted.core.hash.KeyTable;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.range.RangeOperator;
import io.pinotsorted.core.range.Ranges;
import io.pinotsorted.core.sort.SortStream;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.FilterStream;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.MappedStream;
import io.pinotsorted.core.stream.OrderedStream;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;

/**
 * Pairs each left row with an equal right row, using each once, and gives either the left rows that
 * found one or those that did not. With no right input, it only drops the rows that repeat.
 *
 * @param order names every column
 * @param all whether a row may be given more than once
 */
record PairedRows(KeyOrder order, boolean givesPaired, boolean all, Workspace workspace)
    implements RangeOperator {

  /** Each input is ranged on the same first keys of the order. So is the result. */
  OrderedStream over(List<OrderedStream> inputs) {
    return new Ranges(inputs, this, inputs.get(0).order(), workspace);
  }

  @Override
  public Iterator<Batch> apply(List<List<Batch>> rows) {
    if (rows.get(0).isEmpty()) {
      return Collections.emptyIterator();
    }
    Counts counts = new Counts();
    if (rows.size() > 1 && !rows.get(1).isEmpty()) {
      counts.addRight(Batch.chain(rows.get(1)));
    }
    return List.of(counts.filterLeft(Batch.concat(rows.get(0)))).iterator();
  }

  /** Rows that tie on every column are few different ones, as only decimals can tie and differ. */
  @Override
  public OrderedStream applyToHotKey(List<OrderedStream> rows) {
    if (rows.get(0).order().size() < order.size()) {
      return over(
          rows.stream()
              .map(it -> MappedStream.in(order.ranged(), SortStream.ensure(it, order, workspace)))
              .toList());
    }
    Counts counts = new Counts();
    for (OrderedStream right : rows.subList(1, rows.size())) {
      for (Batch batch = right.next(); batch != null; batch = right.next()) {
        counts.addRight(batch);
      }
    }
    return new FilterStream(rows.get(0), counts::filterLeft);
  }

  @Override
  public int guideOf(int input) {
    return input == 1 || givesPaired ? 1 - input : UNGUIDED;
  }

  /** For each different row, how many right rows are still unused. */
  private final class Counts {
    private final KeyTable table = new KeyTable(order.size());
    private long[] unused = {};

    void addRight(Batch rows) {
      for (int id : idsOf(rows)) {
        unused[id]++;
      }
    }

    Batch filterLeft(Batch rows) {
      int[] ids = idsOf(rows);
      int[] kept = new int[ids.length];
      int count = 0;
      for (int row = 0; row < ids.length; row++) {
        long partners = unused[ids[row]];
        // Below zero, the row has been given or dropped for good.
        unused[ids[row]] = all ? Math.max(0, partners - 1) : -1;
        kept[count] = row;
        count += (givesPaired ? partners > 0 : partners == 0) ? 1 : 0;
      }
      return rows.keeping(kept, count);
    }

    private int[] idsOf(Batch rows) {
      int[] ids = table.add(rows);
      unused = LongArrays.ensureCapacity(unused, table.size());
      return ids;
    }
  }
}
