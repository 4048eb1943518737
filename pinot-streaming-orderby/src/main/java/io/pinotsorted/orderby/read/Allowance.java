package io.pinotsorted.orderby.read;

import java.util.concurrent.atomic.AtomicLong;

/**
 * Bytes that one query's readers may keep between reads. A reader that gets none is only slower.
 */
public final class Allowance {
  private final AtomicLong free;

  public Allowance(long bytes) {
    free = new AtomicLong(bytes);
  }

  boolean tryReserve(long bytes) {
    return free.getAndUpdate(left -> left >= bytes ? left - bytes : left) >= bytes;
  }

  void release(long bytes) {
    free.addAndGet(bytes);
  }
}
