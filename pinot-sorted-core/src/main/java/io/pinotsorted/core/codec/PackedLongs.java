package io.pinotsorted.core.codec;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/**
 * Longs in blocks. A block has their distances from its least, in one, two, four or eight bytes
 * each; or, if they ascend in small steps, a byte for each step. Low bits that all share are left
 * out, as a hash exchange gives one receiver keys with the same ones.
 */
final class PackedLongs {
  /** Far shorter than a segment's run in a range, so that most blocks of keys ascend. */
  private static final int BLOCK = 256;

  private static final int HEADER_BYTES = Long.BYTES + 2;

  /** In place of a width. */
  private static final int STEPS = -1;

  private static final VarHandle SHORTS = view(short[].class);
  private static final VarHandle INTS = view(int[].class);
  private static final VarHandle LONGS = view(long[].class);

  private final long[] values;
  private final List<Block> blocks = new ArrayList<>();
  private int bytes;

  private record Block(int count, long least, int shift, int width) {
    int bytes() {
      return count * Math.abs(width);
    }
  }

  /** Chooses the form of the first values. The array is kept. */
  PackedLongs(long[] values, int count) {
    this.values = values;
    for (int from = 0; from < count; from += BLOCK) {
      Block block = blockOf(values, from, Math.min(count, from + BLOCK));
      blocks.add(block);
      bytes = Math.addExact(bytes, HEADER_BYTES + block.bytes());
    }
  }

  int bytes() {
    return bytes;
  }

  @SuppressWarnings("ByteBufferBackingArray") // Pages are on the heap.
  void write(ByteBuffer buffer) {
    int from = 0;
    for (Block block : blocks) {
      int at =
          buffer.putLong(block.least).put((byte) block.shift).put((byte) block.width).position();
      pack(block, values, from, buffer.position(at + block.bytes()).array(), at);
      from += block.count;
    }
  }

  /** Reads all {@code count} values. */
  static long[] read(ByteBuffer buffer, int count) {
    long[] values = new long[count];
    for (int from = 0; from < count; from += BLOCK) {
      unpack(readHeader(buffer, count - from), buffer, values, from);
    }
    return values;
  }

  /** Reads one of {@code count} values, and passes over the others. */
  static long readOne(ByteBuffer buffer, int count, int index) {
    long[] values = new long[Math.min(count, BLOCK)];
    for (int from = 0; from < count; from += BLOCK) {
      Block block = readHeader(buffer, count - from);
      if (from / BLOCK == index / BLOCK) {
        unpack(block, buffer, values, 0);
      } else {
        buffer.position(buffer.position() + block.bytes());
      }
    }
    return values[index % BLOCK];
  }

  private static Block blockOf(long[] values, int from, int to) {
    long steps = 0;
    long all = values[from];
    for (int i = from + 1; i < to; i++) {
      steps |= values[i] - values[i - 1];
      all |= values[i];
    }
    int shift = Long.numberOfTrailingZeros(steps) % Long.SIZE;
    if (steps >>> shift >>> Byte.SIZE == 0) {
      return new Block(to - from, values[from], shift, STEPS);
    }
    if (all >>> Short.SIZE == 0) {
      return new Block(to - from, 0, 0, all >>> Byte.SIZE == 0 ? Byte.BYTES : Short.BYTES);
    }
    long least = values[from];
    long greatest = least;
    for (int i = from + 1; i < to; i++) {
      least = Math.min(least, values[i]);
      greatest = Math.max(greatest, values[i]);
    }
    int bits = Long.SIZE - Long.numberOfLeadingZeros((greatest - least) >>> shift);
    return new Block(
        to - from, least, shift, bits <= Byte.SIZE ? 1 : Integer.highestOneBit(bits - 1) / 4);
  }

  private static Block readHeader(ByteBuffer buffer, int valuesLeft) {
    return new Block(Math.min(valuesLeft, BLOCK), buffer.getLong(), buffer.get(), buffer.get());
  }

  private static void pack(Block block, long[] values, int from, byte[] page, int at) {
    int count = block.count;
    long least = block.least;
    int shift = block.shift;
    switch (block.width) {
      case STEPS -> {
        page[at] = 0;
        for (int i = 1; i < count; i++) {
          page[at + i] = (byte) ((values[from + i] - values[from + i - 1]) >>> shift);
        }
      }
      case Byte.BYTES -> {
        for (int i = 0; i < count; i++) {
          page[at + i] = (byte) ((values[from + i] - least) >>> shift);
        }
      }
      case Short.BYTES -> {
        for (int i = 0; i < count; i++) {
          SHORTS.set(page, at + i * Short.BYTES, (short) ((values[from + i] - least) >>> shift));
        }
      }
      case Integer.BYTES -> {
        for (int i = 0; i < count; i++) {
          INTS.set(page, at + i * Integer.BYTES, (int) ((values[from + i] - least) >>> shift));
        }
      }
      default -> {
        for (int i = 0; i < count; i++) {
          LONGS.set(page, at + i * Long.BYTES, (values[from + i] - least) >>> shift);
        }
      }
    }
  }

  @SuppressWarnings("ByteBufferBackingArray") // Pages are on the heap.
  private static void unpack(Block block, ByteBuffer buffer, long[] into, int from) {
    int at = buffer.position();
    byte[] page = buffer.position(at + block.bytes()).array();
    int count = block.count;
    long least = block.least;
    int shift = block.shift;
    switch (block.width) {
      case STEPS -> {
        long value = least;
        for (int i = 0; i < count; i++) {
          value += Byte.toUnsignedLong(page[at + i]) << shift;
          into[from + i] = value;
        }
      }
      case Byte.BYTES -> {
        for (int i = 0; i < count; i++) {
          into[from + i] = least + (Byte.toUnsignedLong(page[at + i]) << shift);
        }
      }
      case Short.BYTES -> {
        for (int i = 0; i < count; i++) {
          into[from + i] =
              least
                  + (Short.toUnsignedLong((short) SHORTS.get(page, at + i * Short.BYTES)) << shift);
        }
      }
      case Integer.BYTES -> {
        for (int i = 0; i < count; i++) {
          into[from + i] =
              least
                  + (Integer.toUnsignedLong((int) INTS.get(page, at + i * Integer.BYTES)) << shift);
        }
      }
      default -> {
        for (int i = 0; i < count; i++) {
          into[from + i] = least + ((long) LONGS.get(page, at + i * Long.BYTES) << shift);
        }
      }
    }
  }

  private static VarHandle view(Class<?> array) {
    return MethodHandles.byteArrayViewVarHandle(array, ByteOrder.LITTLE_ENDIAN);
  }
}
