package io.pinotsorted.core.codec;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Longs as their distances from the least of them, in one, two, four or eight bytes each. Low bits
 * that all share are left out, so the keys of one range for one receiver mostly take two.
 */
record PackedLongs(long least, int shift, int width) {
  private static final int HEADER_BYTES = Long.BYTES + 2;

  private static final VarHandle SHORTS = view(short[].class);
  private static final VarHandle INTS = view(int[].class);
  private static final VarHandle LONGS = view(long[].class);

  /** The form for the first values, of which there must be one. */
  static PackedLongs of(long[] values, int count) {
    long first = values[0];
    long least = first;
    long greatest = first;
    long varying = 0;
    for (int i = 1; i < count; i++) {
      least = Math.min(least, values[i]);
      greatest = Math.max(greatest, values[i]);
      varying |= values[i] ^ first;
    }
    int shift = Long.numberOfTrailingZeros(varying) % Long.SIZE;
    int bits = Long.SIZE - Long.numberOfLeadingZeros((greatest - least) >>> shift);
    return new PackedLongs(
        least, shift, bits <= Byte.SIZE ? 1 : Integer.highestOneBit(bits - 1) / 4);
  }

  int bytes(int count) {
    return HEADER_BYTES + Math.multiplyExact(count, width);
  }

  @SuppressWarnings("ByteBufferBackingArray") // Pages are on the heap.
  void write(long[] values, int count, ByteBuffer buffer) {
    int at = buffer.putLong(least).put((byte) shift).put((byte) width).position();
    byte[] page = buffer.position(at + count * width).array();
    switch (width) {
      case Byte.BYTES -> {
        for (int i = 0; i < count; i++) {
          page[at + i] = (byte) ((values[i] - least) >>> shift);
        }
      }
      case Short.BYTES -> {
        for (int i = 0; i < count; i++) {
          SHORTS.set(page, at + i * Short.BYTES, (short) ((values[i] - least) >>> shift));
        }
      }
      case Integer.BYTES -> {
        for (int i = 0; i < count; i++) {
          INTS.set(page, at + i * Integer.BYTES, (int) ((values[i] - least) >>> shift));
        }
      }
      default -> {
        for (int i = 0; i < count; i++) {
          LONGS.set(page, at + i * Long.BYTES, (values[i] - least) >>> shift);
        }
      }
    }
  }

  /** Of {@code count} values, reads as many as {@code into} holds, starting at {@code from}. */
  @SuppressWarnings("ByteBufferBackingArray") // Pages are on the heap.
  static void read(ByteBuffer buffer, int count, int from, long[] into) {
    long least = buffer.getLong();
    int shift = buffer.get();
    int width = buffer.get();
    int at = buffer.position() + from * width;
    byte[] page = buffer.position(buffer.position() + count * width).array();
    switch (width) {
      case Byte.BYTES -> {
        for (int i = 0; i < into.length; i++) {
          into[i] = least + (Byte.toUnsignedLong(page[at + i]) << shift);
        }
      }
      case Short.BYTES -> {
        for (int i = 0; i < into.length; i++) {
          into[i] =
              least
                  + (Short.toUnsignedLong((short) SHORTS.get(page, at + i * Short.BYTES)) << shift);
        }
      }
      case Integer.BYTES -> {
        for (int i = 0; i < into.length; i++) {
          into[i] =
              least
                  + (Integer.toUnsignedLong((int) INTS.get(page, at + i * Integer.BYTES)) << shift);
        }
      }
      default -> {
        for (int i = 0; i < into.length; i++) {
          into[i] = least + ((long) LONGS.get(page, at + i * Long.BYTES) << shift);
        }
      }
    }
  }

  private static VarHandle view(Class<?> array) {
    return MethodHandles.byteArrayViewVarHandle(array, ByteOrder.LITTLE_ENDIAN);
  }
}
