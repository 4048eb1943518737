package io.pinotsorted.core.codec;

import java.nio.ByteBuffer;

/**
 * Ids into a dictionary, each raised by one for null's sake, in as few bytes as its size allows.
 */
final class PackedIds {
  private PackedIds() {}

  static int bytes(int count, int numEntries) {
    return Math.multiplyExact(count, width(numEntries));
  }

  static void write(int[] ids, int numEntries, ByteBuffer page) {
    int width = width(numEntries);
    int at = page.position();
    for (int i = 0; i < ids.length; i++) {
      switch (width) {
        case Byte.BYTES -> page.put(at + i, (byte) (ids[i] + 1));
        case Character.BYTES -> page.putChar(at + i * Character.BYTES, (char) (ids[i] + 1));
        default -> page.putInt(at + i * Integer.BYTES, ids[i] + 1);
      }
    }
    page.position(at + bytes(ids.length, numEntries));
  }

  /** Reads some of {@code size} ids, and passes over the others. */
  static int[] read(ByteBuffer page, int numEntries, int size, int from, int count) {
    int width = width(numEntries);
    int at = page.position() + from * width;
    int[] ids = new int[count];
    for (int i = 0; i < count; i++) {
      int raised =
          switch (width) {
            case Byte.BYTES -> Byte.toUnsignedInt(page.get(at + i));
            case Character.BYTES -> page.getChar(at + i * Character.BYTES);
            default -> page.getInt(at + i * Integer.BYTES);
          };
      ids[i] = raised - 1;
    }
    page.position(page.position() + bytes(size, numEntries));
    return ids;
  }

  private static int width(int numEntries) {
    if (numEntries < 1 << Byte.SIZE) {
      return Byte.BYTES;
    }
    return numEntries < 1 << Character.SIZE ? Character.BYTES : Integer.BYTES;
  }
}
