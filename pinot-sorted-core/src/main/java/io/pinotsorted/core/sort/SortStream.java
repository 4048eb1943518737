package io.pinotsorted.core.sort;

import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.ForwardingStream;
import io.pinotsorted.core.stream.Gallop;
import io.pinotsorted.core.stream.Key;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.KeyRanges;
import io.pinotsorted.core.stream.MappedStream;
import io.pinotsorted.core.stream.OrderedStream;
import org.jspecify.annotations.Nullable;

/**
 * Sorts a stream of any size within the memory budget. Rows that tie come in no promised order, and
 * those past the {@link Demand} may be missing.
 *
 * <p>If the input is already in order on the first keys, only each run that ties on them is sorted.
 * Otherwise all of the input is one run.
 *
 * <pre>
 *   read:   1b 1a | 2c | 3b 3a | 4z 4y     complete runs are sorted together;
 *           '--- sorted now ---' '-open    the last may go on in the next batch
 * </pre>
 */
public final class SortStream extends ForwardingStream {
  private final KeyOrder order;
  private final int sortedKeys;
  private final Demand demand;
  private final Workspace workspace;
  private @Nullable Sorter openRun;
  private Batch firstOfOpenRun = Batch.EMPTY;
  private @Nullable OrderedStream sorted;
  private Key progress = Key.START;
  private boolean inputEnded;

  public SortStream(OrderedStream input, KeyOrder order, Workspace workspace) {
    this(input, order, Demand.allRows(workspace.settings().blockSize()), workspace);
  }

  public SortStream(OrderedStream input, KeyOrder order, Demand demand, Workspace workspace) {
    super(input);
    this.order = order;
    this.sortedKeys = order.commonKeys(input.order());
    this.demand = demand;
    this.workspace = workspace;
  }

  /** The rows in {@code order}. If they come in it already, none is held or left out. */
  public static OrderedStream ensure(
      OrderedStream input, KeyOrder order, Demand demand, Workspace workspace) {
    return order.commonKeys(input.order()) == order.size()
        ? MappedStream.in(order, input)
        : new SortStream(input, order, demand, workspace);
  }

  public static OrderedStream ensure(OrderedStream input, KeyOrder order, Workspace workspace) {
    return ensure(input, order, Demand.allRows(workspace.settings().blockSize()), workspace);
  }

  @Override
  public KeyOrder order() {
    return order;
  }

  @Override
  public @Nullable Batch next() {
    while (sorted != null || !inputEnded) {
      if (sorted == null && progress.size() > 0) {
        Batch watermark = Batch.watermark(progress);
        progress = Key.START;
        return watermark;
      }
      if (sorted == null) {
        sorted = sortCompleteRuns();
        continue;
      }
      Batch batch = sorted.next();
      if (batch != null) {
        return batch;
      }
      sorted.close();
      sorted = null;
    }
    return null;
  }

  /** The rows that were sorted last, including those handed out, unless they are on disk. */
  public @Nullable SortedRows inMemory() {
    return sorted instanceof SortedRows rows ? rows : null;
  }

  /**
   * The input may leave out rows whose leading prefixes are greater, as they are past the demand.
   */
  public long lastPrefixWanted() {
    return openRun == null ? Long.MAX_VALUE : openRun.lastPrefixWanted();
  }

  @Override
  public void skipTo(Key key) {
    if (sorted != null) {
      sorted.skipTo(key);
    }
    if (sortedKeys > 0 && !inputEnded) {
      input.skipTo(key.first(sortedKeys));
    }
  }

  @Override
  public void keepOnly(KeyRanges wanted) {
    if (sortedKeys > 0 && !inputEnded) {
      input.keepOnly(wanted);
    }
  }

  @Override
  public void close() {
    if (sorted != null) {
      sorted.close();
      sorted = null;
    }
    if (openRun != null) {
      openRun.close();
      openRun = null;
    }
    super.close();
  }

  /** Reads one batch, and gives the runs that it completes, if any. */
  private @Nullable OrderedStream sortCompleteRuns() {
    workspace.checkpoint();
    Batch batch = input.next();
    if (batch == null) {
      inputEnded = true;
      return finishOpenRun();
    }
    if (batch.isEmpty()) {
      Key bound = batch.bound().first(sortedKeys);
      if (openRun != null && !order.isBefore(firstOfOpenRun, 0, bound)) {
        return null;
      }
      progress = bound;
      return finishOpenRun();
    }
    int last = batch.size() - 1;
    if (openRun != null && ties(batch, last, firstOfOpenRun, 0)) {
      openRun.add(batch);
      return null;
    }
    int lastRun =
        batch.size()
            - Gallop.endOfRun(1, batch.size(), back -> ties(batch, last - back, batch, last));
    if (lastRun > 0) {
      openRun().addLaterRuns(batch.slice(0, lastRun));
    }
    sorted = finishOpenRun();
    firstOfOpenRun = batch.slice(last, last + 1);
    openRun().add(batch.slice(lastRun, batch.size()));
    return sorted;
  }

  private boolean ties(Batch batch, int row, Batch other, int otherRow) {
    return order.compare(0, sortedKeys, batch, row, other, otherRow) == 0;
  }

  private Sorter openRun() {
    if (openRun == null) {
      openRun = new Sorter(order, sortedKeys, demand, workspace);
    }
    return openRun;
  }

  private @Nullable OrderedStream finishOpenRun() {
    OrderedStream rows = openRun == null ? null : openRun.finish();
    openRun = null;
    return rows;
  }
}
