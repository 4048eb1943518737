package io.pinotsorted.core.stream;

import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Drops rows. What was dropped still shows as progress. */
public final class FilterStream extends ForwardingStream {
  private final UnaryOperator<Batch> filter;

  /** {@code filter} gives some of a batch's rows, and is never given an empty one. */
  public FilterStream(OrderedStream input, UnaryOperator<Batch> filter) {
    super(input);
    this.filter = filter;
  }

  @Override
  public @Nullable Batch next() {
    Batch batch = input.next();
    return batch == null || batch.isEmpty()
        ? batch
        : filter.apply(batch).withBound(order().reachedBy(batch));
  }
}
