package io.pinotsorted.orderby.segment;

import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.Key;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.OrderedStream;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Puts each of a segment's {@link KeySlices} in order, and each only when its turn has come. */
final class SlicedStream implements OrderedStream {
  private final Iterator<KeySlices.Slice> slices;
  private final Function<KeySlices.Slice, OrderedStream> ordering;
  private OrderedStream current;

  /** There is at least one slice. */
  SlicedStream(List<KeySlices.Slice> slices, Function<KeySlices.Slice, OrderedStream> ordering) {
    this.slices = slices.iterator();
    this.ordering = ordering;
    this.current = ordering.apply(this.slices.next());
  }

  OrderedStream current() {
    return current;
  }

  @Override
  public KeyOrder order() {
    return current.order();
  }

  @Override
  public @Nullable Batch next() {
    Batch batch = current.next();
    while (batch == null && slices.hasNext()) {
      current.close();
      current = ordering.apply(slices.next());
      batch = current.next();
    }
    return batch == null ? null : batch.withBound(Key.START);
  }

  @Override
  public void close() {
    current.close();
  }
}
