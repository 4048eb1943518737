package io.pinotsorted.core.stream;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Applies steps in turn, each of which may make several batches of one. It holds one batch of each
 * step, and passes on bounds and skips.
 */
public final class FlatMappedStream extends ForwardingStream {
  private final KeyOrder order;
  private final List<? extends Step> steps;

  /** What is still to come of each step that is under way, with the latest step first. */
  private final Deque<Iterator<Batch>> unfinished = new ArrayDeque<>();

  private Key bound = Key.START;

  /** Makes its batches only as they are asked for. It is never given an empty one. */
  @FunctionalInterface
  public interface Step {
    Iterator<Batch> flatMap(Batch batch);
  }

  /** {@code order} stands for the first keys of the input's, wherever the steps move them. */
  public FlatMappedStream(OrderedStream input, KeyOrder order, List<? extends Step> steps) {
    super(input);
    this.order = order;
    this.steps = steps;
  }

  @Override
  public KeyOrder order() {
    return order;
  }

  @Override
  public @Nullable Batch next() {
    Batch batch = unfinished.isEmpty() ? input.next() : unfinished.element().next();
    if (batch == null) {
      return null;
    }
    bound = unfinished.isEmpty() ? batch.bound().first(order.size()) : bound;
    while (!batch.isEmpty() && unfinished.size() < steps.size()) {
      Iterator<Batch> results = steps.get(unfinished.size()).flatMap(batch);
      unfinished.push(results);
      batch = results.hasNext() ? results.next() : Batch.EMPTY;
    }
    while (!unfinished.isEmpty() && !unfinished.element().hasNext()) {
      unfinished.pop();
    }
    return (batch.isEmpty() ? Batch.EMPTY : batch)
        .withBound(unfinished.isEmpty() ? bound : Key.START);
  }
}
