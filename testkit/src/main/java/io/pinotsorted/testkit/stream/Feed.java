package io.pinotsorted.testkit.stream;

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
  private final PeekingIterator<Object[]> rows;
  private final IntSupplier blockSizes;
  private ColumnDataType[] types = {};
  private KeyOrder order = KeyOrder.NONE;
  private Random boundChoices;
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
    return boundChoices == null || !rows.hasNext()
        ? batch
        : batch.withBound(Key.of(placeOf(rows.peek(), boundChoices.nextInt(order.size() + 1))));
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
}
