package io.pinotsorted.core.vector;

import it.unimi.dsi.fastutil.objects.ReferenceOpenHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Adds up the heap of values. A large one counts once, however many rows share it. */
public final class ValueTally {
  /** Smaller values are counted for each row, as looking them up would cost more than it saves. */
  public static final int LARGE = 1 << 10;

  private @Nullable Set<Object> large;
  private long bytes;
  private long firstRowBytes;

  /** Returns the value's own size, whether or not it had been counted. */
  public long add(@Nullable Object value) {
    long size = ValueSize.of(value);
    if (size >= LARGE && large == null) {
      large = new ReferenceOpenHashSet<>();
    }
    if (size < LARGE || large == null || large.add(value)) {
      bytes += size;
    }
    return size;
  }

  void addSmall(int count, long sizeOfEach) {
    bytes += count * sizeOfEach;
  }

  /** One row of some vectors. */
  public void addRow(Vector[] columns, int row) {
    for (Vector column : columns) {
      bytes += ValueSize.SLOT;
      if (!(column instanceof NumberVector)) {
        add(column.get(row));
      }
    }
    firstRowBytes = firstRowBytes == 0 ? bytes : firstRowBytes;
  }

  /**
   * Whether the rows are more than a batch of {@code maxBytes} should hold. A large first row
   * leaves room for those that share its values, since parting them would copy those.
   */
  public boolean exceeds(long maxBytes) {
    return bytes > Math.max(maxBytes, firstRowBytes + Math.max(maxBytes, firstRowBytes) / 2);
  }

  public long bytes() {
    return bytes;
  }
}
