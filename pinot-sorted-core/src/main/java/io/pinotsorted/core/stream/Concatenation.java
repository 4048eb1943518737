package io.pinotsorted.core.stream;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rows of some streams, one stream after another, in no order. */
public final class Concatenation implements OrderedStream {
  private final List<? extends OrderedStream> inputs;
  private int current;

  public Concatenation(List<? extends OrderedStream> inputs) {
    this.inputs = inputs;
  }

  @Override
  public KeyOrder order() {
    return KeyOrder.NONE;
  }

  @Override
  public @Nullable Batch next() {
    for (; current < inputs.size(); current++) {
      Batch batch = inputs.get(current).next();
      if (batch != null) {
        return batch.withBound(Key.START);
      }
    }
    return null;
  }

  @Override
  public void close() {
    inputs.forEach(OrderedStream::close);
  }
}
