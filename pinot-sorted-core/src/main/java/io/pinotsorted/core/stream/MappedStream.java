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

  /** The same batches, as a stream that promises no more than {@code order}. */
  public static OrderedStream in(KeyOrder order, OrderedStream input) {
    return order.equals(input.order())
        ? input
        : new MappedStream(input, order, UnaryOperator.identity());
  }

  /** The same rows, for a reader whose keys are not the input's: no bound or seek passes. */
  public static OrderedStream withoutOrder(OrderedStream input) {
    return new ForwardingStream(in(KeyOrder.NONE, input)) {
      @Override
      public @Nullable Batch next() {
        return input.next();
      }

      @Override
      public void skipTo(Key key) {}

      @Override
      public void keepOnly(KeyRanges wanted) {}
    };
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
    Key bound = order.isRanged() ? input.order().reachedBy(batch) : batch.bound();
    return (batch.isEmpty() ? batch : function.apply(batch)).withBound(bound.first(order.size()));
  }

  /** Ranges of a key are also ranges of any longer order that starts with it. */
  @Override
  public void skipTo(Key key) {
    input.skipTo(key.first(input.order().size()));
  }
}
