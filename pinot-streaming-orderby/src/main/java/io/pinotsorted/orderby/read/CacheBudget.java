package io.pinotsorted.orderby.read;

import java.util.concurrent.atomic.AtomicLong;

/** The heap that one query may spend, over all its segments, on decoded dictionary values. */
public final class CacheBudget {
  private static final long BYTES_PER_QUERY = 8L << 20;

  private final AtomicLong free = new AtomicLong(BYTES_PER_QUERY);

  boolean tryReserve(long bytes) {
    return free.getAndUpdate(left -> left >= bytes ? left - bytes : left) >= bytes;
  }

  void release(long bytes) {
    free.addAndGet(bytes);
  }
}
