package io.pinotsorted.testkit.stream;

import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.Key;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.KeyRanges;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.core.stream.StreamMonitor;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;

/**
 * Holds a stream and its reader to the contract of {@link OrderedStream}, with comparisons of its
 * own.
 *
 * <p>A stream may honour {@code skipTo} and {@code keepOnly} or ignore them, and readers must cope
 * with both. So by turns this passes a skip on, swallows it, or passes it on and itself drops every
 * row that may be dropped.
 */
public final class AssertingStream implements OrderedStream {
  private static final AtomicLong SKIPS = new AtomicLong();
  private static volatile boolean suspended;
  private static volatile boolean obeying;

  private final OrderedStream stream;
  private final KeyOrder order;
  private final Comparator<Object[]> places;
  private Object[] reached = {};
  private Object[] unwantedBefore = {};
  private KeyRanges wantedKeys = KeyRanges.ALL;
  private ColumnDataType[] types;
  private String over;

  /**
   * Puts the wrapper around every stream that an operator reads, wherever the kit is on the class
   * path.
   */
  public static final class Everywhere extends StreamMonitor {
    @Override
    protected OrderedStream wrap(OrderedStream stream) {
      return suspended ? stream : of(stream);
    }
  }

  /** For a test that breaks the contract on purpose, to see what the product does about it. */
  public static void suspendDuring(Runnable test) {
    suspended = true;
    try {
      test.run();
    } finally {
      suspended = false;
    }
  }

  /** For a test of what seeking saves: no skip is swallowed meanwhile. */
  public static <T> T passingSkipsOn(Callable<T> test) throws Exception {
    obeying = true;
    try {
      return test.call();
    } finally {
      obeying = false;
    }
  }

  private AssertingStream(OrderedStream stream) {
    this.stream = stream;
    this.order = stream.order();
    this.places = Rows.placeComparator(order.keys());
  }

  public static OrderedStream of(OrderedStream stream) {
    return stream instanceof AssertingStream ? stream : new AssertingStream(stream);
  }

  @Override
  public KeyOrder order() {
    check(stream.order().equals(order), "changed its order");
    return order;
  }

  @Override
  public Batch next() {
    checkOpen("next");
    over = "a failure";
    Batch batch = stream.next();
    over = batch == null ? "its end" : null;
    if (batch == null) {
      return null;
    }
    Batch rest = batch.isEmpty() ? batch : checkRows(batch);
    Object[] bound = valuesOf(batch.bound());
    reached = places.compare(bound, reached) > 0 ? bound : reached;

    return wantedKeys.isAll()
        ? rest
        : rest.where(row -> Rows.isWanted(wantedKeys, rest.column(order.key(0).column()).get(row)));
  }

  @Override
  public void skipTo(Key key) {
    checkOpen("skipTo");
    Object[] place = valuesOf(key);
    long turn = SKIPS.getAndIncrement() % 3;
    if (turn > 0 || obeying) {
      stream.skipTo(key);
    }
    if (turn > 1 && places.compare(place, unwantedBefore) > 0) {
      unwantedBefore = place;
    }
  }

  @Override
  public void keepOnly(KeyRanges wanted) {
    checkOpen("keepOnly");
    long turn = SKIPS.getAndIncrement() % 3;
    if (turn > 0 || obeying) {
      stream.keepOnly(wanted);
    }
    if (turn > 1 && !order.isNone() && wanted.suits(order)) {
      wantedKeys = wanted;
    }
  }

  @Override
  public void close() {
    over = "close";
    stream.close();
  }

  /** Returns the rows that have not been skipped. */
  private Batch checkRows(Batch batch) {
    types = types == null ? batch.storedTypes() : types;
    check(Arrays.equals(batch.storedTypes(), types), "changed its columns");
    for (int column = 0; column < batch.width(); column++) {
      check(batch.column(column).capacity() >= batch.size(), "gave a short column");
    }
    if (order.isNone()) {
      return batch;
    }
    long[] prefixes = batch.prefixes(order.key(0));
    BitSet unwanted = new BitSet();
    for (int row = 0; row < batch.size(); row++) {
      Object[] place = new Object[order.size()];
      for (int key = 0; key < place.length; key++) {
        place[key] = batch.column(order.key(key).column()).get(row);
      }
      check(
          places.compare(place, reached) >= 0, "gave a row that precedes an earlier row or bound");
      check(prefixes[row] == order.key(0).prefix(place[0]), "gave a wrong prefix");
      unwanted.set(row, unwantedBefore.length > 0 && places.compare(place, unwantedBefore) < 0);
      reached = order.isRanged() ? reached : place;
    }
    return batch.where(row -> !unwanted.get(row));
  }

  private Object[] valuesOf(Key key) {
    check(key.size() <= order.size(), "met a key that is longer than its order");
    return IntStream.range(0, key.size()).mapToObj(key::get).toArray();
  }

  private void checkOpen(String call) {
    if (over != null) {
      check(false, "was asked for " + call + " after " + over);
    }
  }

  private void check(boolean holds, String otherwise) {
    if (!holds) {
      throw new AssertionError(
          stream.getClass().getName() + " in the order " + order + " " + otherwise);
    }
  }
}
