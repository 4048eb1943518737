package io.pinotsorted.core.range;

import io.pinotsorted.core.memory.MemoryLease;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.parallel.WorkerPool;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.Key;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.KeyRanges;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.core.stream.StreamMonitor;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs an operator over its inputs a range of keys at a time. All rows before the least of the
 * inputs' bounds are a whole range, so the inputs need not agree on where ranges end.
 *
 * <pre>
 *   a: [3 1 2] 4   [7 5 9] 8 │       a range ─► any thread ─┐
 *   b: [2 5 0] 6   [6] 11    │ 8     the next ─► another  ──┴─► in order
 * </pre>
 *
 * <p>Small batches are worked on as they come, so a limit above stops early. Large ones are
 * gathered into full ranges, of which a few run at once. A key with more rows than a range is
 * streamed.
 */
public final class Ranges implements OrderedStream {
  /** A user's cap on rows held that is below this could be passed by a range of many small keys. */
  public static final int MANY_ROWS = 1 << 18;

  /** A smaller batch is a sign that the input is slow, or that little is wanted of it. */
  private static final int LARGE_BATCH = 1024;

  /** A range has no more than this share of the rows before it. */
  private static final int SHARE_OF_EARLIER_ROWS = 4;

  private static final int MOST_RANGES_AT_ONCE = 16;

  /** Its rows, a copy of them, and a table or a sort of about that size. */
  private static final int COPIES_OF_A_RANGE = 3;

  private static final int SHARE_OF_BUDGET = 4;

  private final RangeOperator operator;
  private final KeyOrder order;
  private final KeyOrder keys;

  /** How many of the keys that ranges are cut on lead the order of the results too. */
  private final int boundKeys;

  private final Workspace workspace;
  private final MemoryLease memory;
  private final List<RangeInput> inputs;
  private final List<RangeSeeker> seekers = new ArrayList<>();
  private final Deque<Range> started = new ArrayDeque<>();
  private KeyRanges wanted = KeyRanges.ALL;
  private Iterator<Batch> results = Collections.emptyIterator();
  private @Nullable Range current;
  private @Nullable HotKey hotKey;
  private Key cutAt = Key.START;
  private boolean readsAhead;
  private long bytes;

  private record Range(WorkerPool.Task<Iterator<Batch>> task, Key end, long bytes) {}

  private record HotKey(Key key, OrderedStream results) {}

  /**
   * @param streams each is sorted or ranged, on keys that pair up with the others'
   * @param order of the operator's results: none, ranged on the first keys, or sorted if it sorts
   *     them
   */
  public Ranges(
      List<OrderedStream> streams, RangeOperator operator, KeyOrder order, Workspace workspace) {
    int numKeys = streams.stream().mapToInt(it -> it.order().size()).min().orElseThrow();
    this.inputs = streams.stream().map(it -> new RangeInput(it, numKeys, workspace)).toList();
    this.keys = inputs.get(0).order();
    this.boundKeys = order.sorted().commonKeys(keys.sorted());
    this.operator = operator;
    this.order = order;
    this.workspace = workspace;
    this.memory = new MemoryLease(workspace);
    for (int i = 0; i < inputs.size(); i++) {
      if (operator.guideOf(i) != RangeOperator.UNGUIDED) {
        seekers.add(new RangeSeeker(inputs, i, operator));
      }
    }
  }

  @Override
  public KeyOrder order() {
    return order;
  }

  @Override
  public @Nullable Batch next() {
    while (true) {
      workspace.checkpoint();
      Batch batch = null;
      if (current != null) {
        batch = nextOf(current);
      } else if (!started.isEmpty() && (!readsAhead || isFull())) {
        current = started.remove();
        results = workspace.workers().join(current.task);
      } else if (hotKey != null) {
        batch = nextOf(hotKey);
      } else if (inputs.stream().allMatch(RangeInput::isDrained)) {
        close();
        return null;
      } else {
        read();
      }
      if (batch != null && (!batch.isEmpty() || batch.hasBound())) {
        // A key that is not wanted may lack rows, so its results must not be given.
        Batch kept = wanted.keep(batch, order);
        wanted = wanted.wantsAllFrom(batch.bound()) ? KeyRanges.ALL : wanted;
        return kept;
      }
    }
  }

  @Override
  public void skipTo(Key key) {
    if (boundKeys > 0 && keys.compare(cutAt.first(1), key.first(1)) < 0) {
      wanted = wanted.and(KeyRanges.from(order, key));
      inputs.forEach(input -> input.skipTo(key.first(1)));
    }
  }

  @Override
  public void keepOnly(KeyRanges ranges) {
    if (boundKeys > 0 && !ranges.isAll() && ranges.suits(order)) {
      wanted = wanted.and(ranges);
      inputs.forEach(input -> input.keepOnly(ranges));
    }
  }

  @Override
  public void close() {
    if (hotKey != null) {
      hotKey.results.close();
    }
    hotKey = null;
    current = null;
    results = Collections.emptyIterator();
    started.clear();
    inputs.forEach(RangeInput::close);
    memory.releaseAll();
  }

  private Batch nextOf(Range range) {
    Batch batch = results.hasNext() ? results.next() : Batch.EMPTY;
    if (results.hasNext()) {
      return batch.withBound(batch.bound().first(boundKeys));
    }
    current = null;
    results = Collections.emptyIterator();
    bytes -= range.bytes;
    memory.pinOnly(bytes);
    return batch.withBound(range.end.first(boundKeys));
  }

  private @Nullable Batch nextOf(HotKey hot) {
    Batch batch = hot.results.next();
    if (batch != null) {
      return batch.withBound(hot.key.first(boundKeys));
    }
    hot.results.close();
    hotKey = null;
    for (RangeInput input : inputs) {
      closeUnguided();
      // Nothing follows trailing nulls.
      if (keys.size() == 1 && hot.key.get(0) == null && keys.key(0).nullsLast()) {
        input.close();
      }
      OrderedStream unread = input.tiedWith(hot.key);
      while (unread.next() != null) {
        workspace.checkpoint();
      }
    }
    return null;
  }

  /** Reads one batch, and starts the range that it completes if that is worth it. */
  private void read() {
    RangeInput behind = furthestBehind();
    int rows = 0;
    if (behind != null) {
      seekers.stream()
          .filter(seeker -> seeker.input.equals(behind))
          .forEach(RangeSeeker::beforeBatch);
      rows = behind.load();
      closeUnguided();
    }
    RangeInput least = furthestBehind();
    boolean hot =
        least != null
            && inputs.stream()
                .anyMatch(
                    it ->
                        it.isStalled()
                            && !it.isEnded()
                            && keys.compare(it.reached(), least.reached()) == 0);
    readsAhead = rows >= LARGE_BATCH && least != null && !hot;
    if (least == null) {
      start(null);
    } else if (keys.compare(cutAt, least.reached()) < 0
        && (!readsAhead || hasEnoughBefore(least.reached()))) {
      start(least.reached());
    }
    if (hot && least != null) {
      Key key = least.reached();
      hotKey =
          new HotKey(
              key,
              StreamMonitor.watch(
                  operator.applyToHotKey(inputs.stream().map(it -> it.tiedWith(key)).toList())));
    }
  }

  /** Of two at the same key, the one that has stayed there for fewer rows, or else the later. */
  private @Nullable RangeInput furthestBehind() {
    RangeInput behind = null;
    for (RangeInput input : inputs) {
      int place = behind == null ? -1 : keys.compare(input.reached(), behind.reached());
      if (!input.isEnded()
          && (place < 0
              || (place == 0 && behind != null && input.stalledRows() <= behind.stalledRows()))) {
        behind = input;
      }
    }
    return behind;
  }

  private void closeUnguided() {
    for (RangeSeeker seeker : seekers) {
      if (seeker.guide.isDrained()) {
        seeker.input.close();
      }
    }
  }

  private boolean hasEnoughBefore(Key end) {
    long rows = 0;
    long earlier = 0;
    boolean crowded = false;
    for (RangeInput input : inputs) {
      rows += input.rowsBefore(end);
      earlier += input.rowsTaken();
      crowded |= input.isCrowded();
    }
    return crowded || rows >= Math.min(workspace.rangeRows() / 2, earlier / SHARE_OF_EARLIER_ROWS);
  }

  /** With no {@code end}, it takes all rows. */
  private void start(@Nullable Key end) {
    long held = inputs.stream().mapToLong(RangeInput::bytes).sum();
    List<List<Batch>> rows = inputs.stream().map(input -> input.takeBefore(end)).toList();
    long size = rows.stream().flatMap(List::stream).mapToLong(Batch::size).sum();
    long own =
        COPIES_OF_A_RANGE * Math.max(0, held - inputs.stream().mapToLong(RangeInput::bytes).sum());
    bytes += own;
    memory.pinOnly(bytes);
    cutAt = end == null ? cutAt : end;
    readsAhead &= size >= workspace.rangeRows() / SHARE_OF_EARLIER_ROWS;
    Supplier<Iterator<Batch>> work =
        () -> size == 0 ? Collections.emptyIterator() : operator.apply(rows);
    started.add(
        new Range(
            readsAhead ? workspace.workers().start(work) : WorkerPool.doNow(work),
            end == null ? Key.START : end,
            own));
  }

  private boolean isFull() {
    int workers = workspace.workers().maxWorkers();
    return started.size() > Math.min(2 * workers, MOST_RANGES_AT_ONCE)
        || bytes > workspace.memoryLimit() / SHARE_OF_BUDGET;
  }
}
