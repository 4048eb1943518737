package io.pinotsorted.core.memory;

import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** A number of bytes that threads share. What a query takes also counts against its server. */
final class Budget {
  private final String setting;
  private final long limit;
  private final @Nullable Budget parent;
  private final AtomicLong used = new AtomicLong();

  Budget(String setting, long limit, @Nullable Budget parent) {
    this.setting = setting;
    this.limit = limit;
    this.parent = parent;
  }

  /** Takes all of {@code bytes}, or nothing. */
  boolean tryTake(long bytes) {
    long before;
    do {
      before = used.get();
      if (bytes > limit - before) {
        return false;
      }
    } while (!used.compareAndSet(before, before + bytes));
    if (parent != null && !parent.tryTake(bytes)) {
      used.addAndGet(-bytes);
      return false;
    }
    return true;
  }

  void giveBack(long bytes) {
    if (parent != null) {
      parent.giveBack(bytes);
    }
    used.addAndGet(-bytes);
  }

  long used() {
    return used.get();
  }

  /** Names the limit with the least room, which is the one to raise. */
  String describeTightest() {
    return parent != null && parent.limit - parent.used() < limit - used()
        ? parent.describeTightest()
        : "%d bytes (%s)".formatted(limit, setting);
  }
}
