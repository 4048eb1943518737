package io.pinotsorted.core.codec;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.function.IntFunction;

/**
 * Longs as their distances from the least of them, in one, two, four or eight bytes each. The keys
 * of one range lie close together, so they mostly take two.
 */
final class PackedLongs {
  /** The width, and the least value. */
  private static final int HEADER_BYTES = 1 + Long.BYTES;

  private static final VarHandle SHORTS = view(short[].class);
  private static final VarHandle INTS = view(int[].class);
  private static final VarHandle LONGS = view(long[].class);

  private PackedLongs() {}

  /** Writes the first values. {@code room} gives the buffer, with so many bytes left. */
  @SuppressWarnings("ByteBufferBackingArray") // Pages are on the heap.
  static void write(long[] values, int count, IntFunction<ByteBuffer> room) {
    long least = values[0];
    long greatest = least;
    for (int i = 1; i < count; i++) {
      least = Math.min(least, values[i]);
      greatest = Math.max(greatest, values[i]);
    }
    int bits = Long.SIZE - Long.numberOfLeadingZeros(greatest - least);
    int width = bits <= Byte.SIZE ? 1 : Integer.highestOneBit(bits - 1) / 4;
    ByteBuffer buffer = room.apply(HEADER_BYTES + Math.multiplyExact(count, width));
    int at = buffer.put((byte) width).putLong(least).position();
    byte[] page = buffer.position(at + count * width).array();
    switch (width) {
      case Byte.BYTES -> {
        for (int i = 0; i < count; i++) {
          page[at + i] = (byte) (values[i] - least);
        }
      }
      case Short.BYTES -> {
        for (int i = 0; i < count; i++) {
          SHORTS.set(page, at + i * Short.BYTES, (short) (values[i] - least));
        }
      }
      case Integer.BYTES -> {
        for (int i = 0; i < count; i++) {
          INTS.set(page, at + i * Integer.BYTES, (int) (values[i] - least));
        }
      }
      default -> {
        for (int i = 0; i < count; i++) {
          LONGS.set(page, at + i * Long.BYTES, values[i] - least);
        }
      }
    }
  }

  /** Of {@code count} values, reads as many as {@code into} holds, starting at {@code from}. */
  @SuppressWarnings("ByteBufferBackingArray") // Pages are on the heap.
  static void read(ByteBuffer buffer, int count, int from, long[] into) {
    int width = buffer.get();
    long least = buffer.getLong();
    int at = buffer.position() + from * width;
    byte[] page = buffer.position(buffer.position() + count * width).array();
    switch (width) {
      case Byte.BYTES -> {
        for (int i = 0; i < into.length; i++) {
          into[i] = least + Byte.toUnsignedLong(page[at + i]);
        }
      }
      case Short.BYTES -> {
        for (int i = 0; i < into.length; i++) {
          into[i] = least + Short.toUnsignedLong((short) SHORTS.get(page, at + i * Short.BYTES));
        }
      }
      case Integer.BYTES -> {
        for (int i = 0; i < into.length; i++) {
          into[i] = least + Integer.toUnsignedLong((int) INTS.get(page, at + i * Integer.BYTES));
        }
      }
      default -> {
        for (int i = 0; i < into.length; i++) {
          into[i] = least + (long) LONGS.get(page, at + i * Long.BYTES);
        }
      }
    }
  }

  private static VarHandle view(Class<?> array) {
    return MethodHandles.byteArrayViewVarHandle(array, ByteOrder.LITTLE_ENDIAN);
  }
}
