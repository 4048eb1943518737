package io.pinotsorted.core.order;

import java.util.Arrays;

/**
 * Sorts longs in a few linear passes, each over one digit. Bits in which they all agree cost
 * nothing.
 */
public final class LongSort {
  /** Below this, clearing and summing the counts costs more than comparing. */
  private static final int SHORT_ARRAY = 128;

  private static final int LONG_ARRAY = 4096;

  private LongSort() {}

  /**
   * Sorts ascending on the bits from {@code lowBit} up. Values that tie on those come in any order.
   */
  public static void byBits(long[] values, int lowBit) {
    if (values.length < SHORT_ARRAY) {
      Arrays.sort(values);
      return;
    }
    long varying = 0;
    for (long value : values) {
      varying |= value ^ values[0];
    }
    varying &= -1L << lowBit;
    int from = Long.numberOfTrailingZeros(varying);
    int bits = Long.SIZE - Long.numberOfLeadingZeros(varying) - from;
    int widestDigit = values.length < LONG_ARRAY ? 8 : 11;
    int passes = varying == 0 ? 0 : (bits + widestDigit - 1) / widestDigit;
    long[] source = values;
    long[] target = new long[passes == 0 ? 0 : values.length];
    for (int pass = 0; pass < passes; pass++) {
      int digit = (bits + passes - 1) / passes;
      distribute(source, target, from + pass * digit, digit);
      long[] spare = source;
      source = target;
      target = spare;
    }
    if (passes % 2 == 1) {
      System.arraycopy(source, 0, values, 0, values.length);
    }
  }

  private static void distribute(long[] source, long[] target, int shift, int digitBits) {
    int mask = (1 << digitBits) - 1;
    int[] next = new int[mask + 2];
    for (long value : source) {
      next[digit(value, shift, mask) + 1]++;
    }
    for (int i = 1; i <= mask; i++) {
      next[i] += next[i - 1];
    }
    for (long value : source) {
      target[next[digit(value, shift, mask)]++] = value;
    }
  }

  private static int digit(long value, int shift, int mask) {
    return (int) ((value ^ Long.MIN_VALUE) >>> shift) & mask;
  }
}
