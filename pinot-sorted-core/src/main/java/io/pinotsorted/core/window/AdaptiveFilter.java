package io.pinotsorted.core.window;

import io.pinotsorted.core.range.RangeOperator;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.OrderedStream;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.collections4.IteratorUtils;

/**
 * Drops rows that a later step would drop anyway, for as long as that pays. After a large range
 * that kept nearly all of its rows, the next few pass as they are.
 */
final class AdaptiveFilter implements RangeOperator {
  private static final int TELLING_ROWS = 8192;
  private static final int RANGES_PASSED = 7;

  private final RangeOperator dropping;
  private final AtomicInteger toPass = new AtomicInteger();

  AdaptiveFilter(RangeOperator dropping) {
    this.dropping = dropping;
  }

  @Override
  public Iterator<Batch> apply(List<List<Batch>> rows) {
    if (toPass.getAndUpdate(left -> Math.max(0, left - 1)) > 0) {
      return rows.get(0).iterator();
    }
    List<Batch> kept = IteratorUtils.toList(dropping.apply(rows));
    long given = sizeOf(rows.get(0));
    if (given >= TELLING_ROWS && sizeOf(kept) > given - given / 4) {
      toPass.set(RANGES_PASSED);
    }
    return kept.iterator();
  }

  @Override
  public OrderedStream applyToHotKey(List<OrderedStream> rows) {
    return dropping.applyToHotKey(rows);
  }

  private static long sizeOf(List<Batch> batches) {
    return batches.stream().mapToLong(Batch::size).sum();
  }
}
