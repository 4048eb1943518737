package io.pinotsorted.testkit.stream;

import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Iterators;
import com.google.common.collect.PeekingIterator;
import io.pinotsorted.core.exchange.Sender;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.BatchRows;
import io.pinotsorted.core.stream.Key;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.KeyRanges;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.testkit.Seeds;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;

/** A stream for tests. It counts what is read, and leaves out the rows that it is told to skip. */
public final class Feed implements OrderedStream {
  private PeekingIterator<Object[]> rows;
  private final IntSupplier blockSizes;
  private ColumnDataType[] types = {};
  private KeyOrder order = KeyOrder.NONE;
  private Random boundChoices;
  private Shuffled shuffled;
  private Object[] skip = {};
  private KeyRanges wanted = KeyRanges.ALL;
  private int rowsRead;
  private int rowsSkipped;
  private boolean closed;

  private Feed(Iterator<Object[]> rows, IntSupplier blockSizes) {
    this.rows = Iterators.peekingIterator(rows);
    this.blockSizes = blockSizes;
  }

  public static Feed of(List<Object[]> rows, int blockSize) {
    return new Feed(rows.iterator(), () -> blockSize);
  }

  /** Batches of random sizes, some empty, and some with bounds of any length. */
  public static Feed of(List<Object[]> rows, Random random) {
    int largest = Seeds.oneOf(random, 1, 2, 7, 65, 1000);
    Feed feed = new Feed(rows.iterator(), () -> random.nextInt(largest + 1));
    feed.boundChoices = random.nextBoolean() ? random : null;
    return feed;
  }

  /** Rows that are made as they are read. */
  public static Feed generate(int count, int blockSize, IntFunction<Object[]> row) {
    return new Feed(IntStream.range(0, count).mapToObj(row).iterator(), () -> blockSize);
  }

  /** The columns are INT unless this says otherwise. */
  public Feed typed(DataSchema schema) {
    types = schema.getStoredColumnDataTypes();
    return this;
  }

  /** The rows claim no order unless this says so. */
  public Feed in(List<SortKey> keys) {
    order = new KeyOrder(keys);
    return this;
  }

  /** Half of the time, the rows are only {@link #inRanges} of some size. */
  public Feed perhapsInRanges(Random random) {
    return random.nextBoolean() ? this : inRanges(Seeds.oneOf(random, 2, 9, 150), random);
  }

  /** Shuffles up to so many rows at a time. Call it after {@link #in}. */
  public Feed inRanges(int most, Random random) {
    order = order.ranged();
    shuffled = new Shuffled(rows, most, random);
    rows = Iterators.peekingIterator(shuffled);
    return this;
  }

  @Override
  public KeyOrder order() {
    return order;
  }

  @Override
  public Batch next() {
    Comparator<Object[]> places = Rows.placeComparator(order.keys());
    for (; rows.hasNext() && isSkipped(rows.peek(), places); rows.next()) {
      rowsSkipped++;
    }
    if (!rows.hasNext()) {
      return null;
    }
    List<Object[]> block = new ArrayList<>();
    for (int size = blockSizes.getAsInt(); block.size() < size && rows.hasNext(); ) {
      Object[] row = rows.next();
      if (isSkipped(row, places)) {
        rowsSkipped++;
      } else {
        block.add(row);
      }
    }
    rowsRead += block.size();
    Batch batch = types.length == 0 ? Rows.ofInts(block) : BatchRows.toBatch(block, types);
    if (!rows.hasNext() || (boundChoices == null && shuffled == null)) {
      return batch;
    }
    Object[] next = rows.peek();
    int keys = boundChoices == null ? order.size() : boundChoices.nextInt(order.size() + 1);
    return batch.withBound(Key.of(placeOf(shuffled == null ? next : shuffled.least, keys)));
  }

  @Override
  public void skipTo(Key key) {
    skip = IntStream.range(0, key.size()).mapToObj(key::get).toArray();
  }

  @Override
  public void keepOnly(KeyRanges ranges) {
    wanted = ranges;
  }

  @Override
  public void close() {
    closed = true;
  }

  /** The same batches, as if from another process. */
  public Sender asSender(String name) {
    return new Sender() {
      @Override
      public String name() {
        return name;
      }

      @Override
      public int queueCapacity() {
        return 0;
      }

      @Override
      public Batch poll() {
        return next();
      }

      @Override
      public boolean isFinished() {
        return !rows.hasNext();
      }

      @Override
      public void stop() {
        close();
      }
    };
  }

  public int rowsRead() {
    return rowsRead;
  }

  public int rowsSkipped() {
    return rowsSkipped;
  }

  public boolean isClosed() {
    return closed;
  }

  private boolean isSkipped(Object[] row, Comparator<Object[]> places) {
    return (skip.length > 0 && places.compare(placeOf(row, order.size()), skip) < 0)
        || (!wanted.isAll() && !Rows.isWanted(wanted, row[order.key(0).column()]));
  }

  private Object[] placeOf(Object[] row, int keys) {
    return order.keys().stream().limit(keys).map(key -> row[key.column()]).toArray();
  }

  /** A range may end within a key's rows, and a batch within a range. */
  private static final class Shuffled extends AbstractIterator<Object[]> {
    private final Iterator<Object[]> sorted;
    private final int most;
    private final Random random;
    private final List<Object[]> range = new ArrayList<>();

    /** Of the range that the latest row is from. */
    private Object[] least;

    Shuffled(Iterator<Object[]> sorted, int most, Random random) {
      this.sorted = sorted;
      this.most = most;
      this.random = random;
    }

    @Override
    protected Object[] computeNext() {
      if (range.isEmpty() && sorted.hasNext()) {
        Iterators.addAll(range, Iterators.limit(sorted, 1 + random.nextInt(most)));
        least = range.get(0);
        Collections.shuffle(range, random);
      }
      return range.isEmpty() ? endOfData() : range.remove(range.size() - 1);
    }
  }
}
