package io.pinotsorted.core.range;

import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.Key;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.KeyRanges;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.core.stream.StreamMonitor;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The rows of several streams as one ranged stream. It reads whichever input is furthest behind,
 * and passes each batch on as it is, under the least of their bounds.
 */
public final class RangeUnion implements OrderedStream {
  private final KeyOrder order;
  private final List<Input> inputs = new ArrayList<>();

  private static final class Input {
    private final OrderedStream stream;
    private Key reached;

    Input(OrderedStream stream, Key reached) {
      this.stream = StreamMonitor.watch(stream);
      this.reached = reached;
    }
  }

  /** Each input is sorted or ranged on the keys of {@code order}, and perhaps on more. */
  public RangeUnion(List<? extends OrderedStream> streams, KeyOrder order) {
    this.order = order.ranged();
    streams.forEach(stream -> add(stream, Key.START));
  }

  /** No row of {@code stream} precedes {@code from}, to which the union's bound may fall back. */
  void add(OrderedStream stream, Key from) {
    inputs.add(new Input(stream, from));
  }

  @Override
  public KeyOrder order() {
    return order;
  }

  @Override
  public @Nullable Batch next() {
    if (inputs.isEmpty()) {
      return null;
    }
    Input input = furthestBehind();
    Batch batch = input.stream.next();
    if (batch == null) {
      input.stream.close();
      inputs.remove(input);
      return inputs.isEmpty() ? null : Batch.watermark(furthestBehind().reached);
    }
    input.reached =
        order.later(input.reached, input.stream.order().reachedBy(batch).first(order.size()));
    return batch.withBound(furthestBehind().reached);
  }

  @Override
  public void skipTo(Key key) {
    inputs.forEach(input -> input.stream.skipTo(key));
  }

  @Override
  public void keepOnly(KeyRanges wanted) {
    inputs.forEach(input -> input.stream.keepOnly(wanted));
  }

  @Override
  public void close() {
    inputs.forEach(input -> input.stream.close());
    inputs.clear();
  }

  private Input furthestBehind() {
    return Collections.min(inputs, (a, b) -> order.compare(a.reached, b.reached));
  }
}
