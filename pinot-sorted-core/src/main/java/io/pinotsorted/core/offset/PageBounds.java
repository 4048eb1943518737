package io.pinotsorted.core.offset;

import java.nio.ByteBuffer;

/**
 * The prefixes between which a page's first row lies. Senders answer with finer counts of them,
 * unless the bounds are final: then each leaves out every row whose prefix is below {@code first}.
 */
public record PageBounds(long first, long last, boolean isFinal) {
  /** For senders that are to leave nothing out. */
  public static final PageBounds FROM_THE_START = from(Long.MIN_VALUE);

  /** All senders cut the bounds alike, into at most so many parts. */
  public static final int PARTS = 1024;

  static PageBounds from(long first) {
    return new PageBounds(first, Long.MAX_VALUE, true);
  }

  /** A prefix less {@code first}, shifted by this without sign, is the number of its part. */
  public int shift() {
    return Math.max(
        0, Long.numberOfLeadingZeros(PARTS - 1) - Long.numberOfLeadingZeros(last - first));
  }

  public byte[] toBytes() {
    return ByteBuffer.allocate(3 * Long.BYTES)
        .putLong(first)
        .putLong(last)
        .putLong(isFinal ? 1 : 0)
        .array();
  }

  public static PageBounds of(byte[] encoded) {
    ByteBuffer bytes = ByteBuffer.wrap(encoded);
    return new PageBounds(bytes.getLong(), bytes.getLong(), bytes.getLong() != 0);
  }
}
