package io.pinotsorted.cli.output;

import java.util.Arrays;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.column.values.bitpacking.BytePacker;
import org.apache.parquet.column.values.bitpacking.Packer;

/** Small whole numbers in Parquet's hybrid of runs and packed bits. */
final class BitPacking {
  private static final int GROUP = 8;
  private static final int AT_ONCE = 32;

  private BitPacking() {}

  /** The bits alone, padded to whole groups. */
  static BytesInput bits(int[] values, int width) {
    int[] padded = Arrays.copyOf(values, (values.length + AT_ONCE - 1) / AT_ONCE * AT_ONCE);
    byte[] bytes = new byte[padded.length / GROUP * width];
    BytePacker packer = Packer.LITTLE_ENDIAN.newBytePacker(width);
    for (int from = 0; from < padded.length; from += AT_ONCE) {
      packer.pack32Values(padded, from, bytes, from / GROUP * width);
    }
    return BytesInput.from(bytes, 0, groupsOf(values) * width);
  }

  /** The values of a dictionary page. */
  static BytesInput ids(int[] ids, int numEntries) {
    int width = Math.max(1, BytesUtils.getWidthFromMaxInt(numEntries - 1));
    return BytesInput.concat(BytesInput.from(new byte[] {(byte) width}), packed(ids, width));
  }

  static BytesInput levels(int[] levels, int greatest) {
    return withLength(packed(levels, BytesUtils.getWidthFromMaxInt(greatest)));
  }

  /** So many levels that are all 1. */
  static BytesInput ones(int count) {
    return withLength(
        BytesInput.concat(
            BytesInput.fromUnsignedVarInt(count << 1), BytesInput.from(new byte[] {1})));
  }

  private static BytesInput packed(int[] values, int width) {
    return BytesInput.concat(
        BytesInput.fromUnsignedVarInt((groupsOf(values) << 1) | 1), bits(values, width));
  }

  private static BytesInput withLength(BytesInput bytes) {
    return BytesInput.concat(BytesInput.fromInt(Math.toIntExact(bytes.size())), bytes);
  }

  private static int groupsOf(int[] values) {
    return (values.length + GROUP - 1) / GROUP;
  }
}
