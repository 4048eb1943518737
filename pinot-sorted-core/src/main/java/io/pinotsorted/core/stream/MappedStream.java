package io.pinotsorted.core.stream;

import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Applies a function to each batch that has rows. It passes on bounds and skips. */
public final class MappedStream extends ForwardingStream {
  private final KeyOrder order;
  private final UnaryOperator<Batch> function;

  /** {@code order} stands for the first keys of the input's, wherever the function moves them. */
  public MappedStream(OrderedStream input, KeyOrder order, UnaryOperator<Batch> function) {
    super(input);
    this.order = order;
    this.function = function;
  }

  @Override
  public KeyOrder order() {
    return order;
  }

  @Override
  public @Nullable Batch next() {
    Batch batch = input.next();
    if (batch == null) {
      return null;
    }
    return (batch.isEmpty() ? batch : function.apply(batch))
        .withBound(batch.bound().first(order.size()));
  }
}
