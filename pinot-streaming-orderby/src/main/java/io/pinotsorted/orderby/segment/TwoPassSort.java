package io.pinotsorted.orderby.segment;

import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.sort.Demand;
import io.pinotsorted.core.sort.SortStream;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.FilterStream;
import io.pinotsorted.core.stream.Key;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.LimitStream;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.core.stream.RowRange;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/**
 * Sorts a segment whose keys will not stay in memory. One scan finds its first rows, which is all
 * that a join under a limit needs. Only a reader who goes past them pays for a second scan, and a
 * sort on disk.
 */
final class TwoPassSort implements OrderedStream {
  static final int FIRST_ROWS = 8192;

  private final Supplier<OrderedStream> scan;
  private final KeyOrder order;

  /**
   * With the document as a last key, so that the second pass knows which tied rows have been given.
   */
  private final KeyOrder total;

  private final Demand demand;
  private final Workspace workspace;
  private OrderedStream pass;
  private boolean firstPass = true;
  private Batch lastGiven = Batch.EMPTY;
  private int rowsGiven;

  /** Each {@code scan} gives the same rows: the keys of {@code order}, and then the document. */
  TwoPassSort(Supplier<OrderedStream> scan, KeyOrder order, Demand demand, Workspace workspace) {
    this.scan = scan;
    this.order = order;
    this.demand = demand;
    this.workspace = workspace;
    SortKey doc = new SortKey(order.size(), DataType.INT, true, true);
    this.total = new KeyOrder(Stream.concat(order.keys().stream(), Stream.of(doc)).toList());
    Demand first =
        new Demand() {
          @Override
          public int batchRows() {
            return demand.batchRows();
          }

          @Override
          public long rowsLeft() {
            return FIRST_ROWS;
          }
        };
    this.pass =
        new LimitStream(
            new SortStream(scan.get(), total, first, workspace), new RowRange(0, FIRST_ROWS));
  }

  @Override
  public KeyOrder order() {
    return order;
  }

  @Override
  public @Nullable Batch next() {
    Batch batch = pass.next();
    if (!firstPass) {
      return batch;
    }
    if (batch == null) {
      if (rowsGiven < FIRST_ROWS) {
        return null;
      }
      pass.close();
      firstPass = false;
      pass =
          new SortStream(new FilterStream(scan.get(), this::notYetGiven), order, demand, workspace);
      return pass.next();
    }
    rowsGiven += batch.size();
    lastGiven = batch.isEmpty() ? lastGiven : batch;
    return batch.withBound(Key.START);
  }

  @Override
  public void close() {
    pass.close();
  }

  private Batch notYetGiven(Batch batch) {
    int last = lastGiven.size() - 1;
    long lastPrefix = lastGiven.prefixes(order.key(0))[last];
    long[] prefixes = batch.prefixes(order.key(0));
    return batch.where(
        row ->
            prefixes[row] > lastPrefix
                || (prefixes[row] == lastPrefix && total.compare(batch, row, lastGiven, last) > 0));
  }
}
