package io.pinotsorted.core.memory;

import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A number of bytes that threads share. What a query takes also counts against its server. */
final class Budget {
  private final Supplier<String> setting;
  private final long limit;
  private final @Nullable Budget parent;

  /** What holders asked for, and would have spilled or done without. */
  private final AtomicLong held = new AtomicLong();

  /** What cannot be refused, such as batches in flight. It crowds out at most half of the limit. */
  private final AtomicLong pinned = new AtomicLong();

  Budget(Supplier<String> setting, long limit, @Nullable Budget parent) {
    this.setting = setting;
    this.limit = limit;
    this.parent = parent;
  }

  /** Takes all of {@code bytes}, or nothing. */
  boolean tryHold(long bytes) {
    long before;
    do {
      before = held.get();
      if (bytes > limit - Math.min(pinned.get(), limit / 2) - before) {
        return false;
      }
    } while (!held.compareAndSet(before, before + bytes));
    if (parent != null && !parent.tryHold(bytes)) {
      held.addAndGet(-bytes);
      return false;
    }
    return true;
  }

  void release(long bytes) {
    if (parent != null) {
      parent.release(bytes);
    }
    held.addAndGet(-bytes);
  }

  /** {@code change} may be negative. */
  void pin(long change) {
    if (parent != null) {
      parent.pin(change);
    }
    pinned.addAndGet(change);
  }

  long used() {
    return held.get() + pinned.get();
  }

  long limit() {
    return limit;
  }

  /** The lower of this limit and the server's. */
  long lowestLimit() {
    return parent == null ? limit : Math.min(limit, parent.limit);
  }

  /** Whether {@code more} bytes would take this budget, or the server's, past one half. */
  boolean passesHalf(long more) {
    return used() + more > limit / 2 || (parent != null && parent.passesHalf(more));
  }

  /** Names the limit with the least room, which is the one to raise. */
  String describeTightest() {
    return parent != null && parent.limit - parent.used() < limit - used()
        ? parent.describeTightest()
        : "%d bytes (%s)".formatted(limit, setting.get());
  }
}
