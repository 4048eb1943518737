package io.pinotsorted.join.algorithm;

import io.pinotsorted.core.memory.MemoryLease;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.ForwardingStream;
import io.pinotsorted.core.stream.Key;
import io.pinotsorted.core.stream.KeyRanges;
import io.pinotsorted.core.stream.OrderedStream;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** One side of a join, whose next batches can be seen before their turn. */
final class Lookahead extends ForwardingStream {
  private final Deque<Batch> ahead = new ArrayDeque<>();
  private final MemoryLease memory;
  private long bytes;
  private boolean inputEnded;

  Lookahead(OrderedStream input, Workspace workspace) {
    super(input);
    this.memory = new MemoryLease(workspace);
  }

  /** Reads until it holds this many batches or bytes, or the input ends. */
  void fill(int batches, long maxBytes) {
    while (!inputEnded && ahead.size() < batches && bytes < maxBytes) {
      Batch batch = input.next();
      inputEnded = batch == null;
      if (batch != null) {
        ahead.add(batch);
        bytes += batch.bytes();
        memory.pinOnly(bytes);
      }
    }
  }

  Collection<Batch> batches() {
    return ahead;
  }

  /** Whether no batch follows those that it holds. */
  boolean seesTheEnd() {
    return inputEnded;
  }

  @Override
  public @Nullable Batch next() {
    Batch batch = ahead.poll();
    if (batch == null) {
      return inputEnded ? null : input.next();
    }
    bytes -= batch.bytes();
    memory.pinOnly(bytes);
    return batch;
  }

  @Override
  public void skipTo(Key key) {
    if (!inputEnded) {
      input.skipTo(key);
    }
  }

  @Override
  public void keepOnly(KeyRanges wanted) {
    if (!inputEnded) {
      input.keepOnly(wanted);
    }
  }

  @Override
  public void close() {
    ahead.clear();
    memory.releaseAll();
    super.close();
  }
}
