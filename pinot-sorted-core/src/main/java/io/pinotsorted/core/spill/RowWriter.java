package io.pinotsorted.core.spill;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.pinot.spi.utils.ByteArray;
import org.jspecify.annotations.Nullable;

/** Encodes rows into a buffer that grows. {@link RowReader} gives back equal values. */
final class RowWriter {
  static final int HEADER_BYTES = Integer.BYTES + Long.BYTES;

  private static final int LARGEST_FIXED_VALUE = 1 + Long.BYTES;

  private ByteBuffer buffer = ByteBuffer.wrap(new byte[256]);
  private byte[] bytes = buffer.array();

  /** The encoded rows fill the first {@link #length} bytes. */
  byte[] bytes() {
    return bytes;
  }

  int length() {
    return buffer.position();
  }

  void clear() {
    buffer.clear();
  }

  /** Writes a record: its length, the link, and the row. */
  void write(@Nullable Object[] row, long link) {
    int start = length();
    room(HEADER_BYTES).putInt(0).putLong(link);
    writeValues(row);
    buffer.putInt(start, length() - start);
  }

  private void writeValues(@Nullable Object[] values) {
    room(Integer.BYTES).putInt(values.length);
    for (Object value : values) {
      ValueTag tag = ValueTag.of(value);
      room(LARGEST_FIXED_VALUE).put(tag.code());
      if (value != null) {
        writeValue(tag, value);
      }
    }
  }

  private void writeValue(ValueTag tag, Object value) {
    switch (tag) {
      case NULL -> {}
      case INT -> buffer.putInt((Integer) value);
      case LONG -> buffer.putLong((Long) value);
      case FLOAT -> buffer.putFloat((Float) value);
      case DOUBLE -> buffer.putDouble((Double) value);
      case BOOLEAN -> buffer.put((byte) ((Boolean) value ? 1 : 0));
      case STRING -> writeString((String) value);
      case BIG_DECIMAL -> {
        buffer.putInt(((BigDecimal) value).scale());
        writeBytes(((BigDecimal) value).unscaledValue().toByteArray());
      }
      case BIG_INTEGER -> writeBytes(((BigInteger) value).toByteArray());
      case BYTES -> writeBytes(((ByteArray) value).getBytes());
      case RAW_BYTES -> writeBytes((byte[]) value);
      case INTS -> array(((int[]) value).length, 4).asIntBuffer().put((int[]) value);
      case LONGS -> array(((long[]) value).length, 8).asLongBuffer().put((long[]) value);
      case FLOATS -> array(((float[]) value).length, 4).asFloatBuffer().put((float[]) value);
      case DOUBLES -> array(((double[]) value).length, 8).asDoubleBuffer().put((double[]) value);
      case STRINGS, BIG_DECIMALS, BYTES_ARRAY, RAW_BYTES_ARRAY, OBJECTS ->
          writeValues((Object[]) value);
      case LIST -> writeValues(((List<?>) value).toArray());
      case MAP -> {
        writeValues(((Map<?, ?>) value).keySet().toArray());
        writeValues(((Map<?, ?>) value).values().toArray());
      }
    }
  }

  /** Not UTF-8, which would replace a lone surrogate and so change the key. */
  private void writeString(String text) {
    int allBits = 0;
    for (int i = 0; i < text.length(); i++) {
      allBits |= text.charAt(i);
    }
    boolean wide = allBits > 0xFF;
    buffer.put((byte) (wide ? 1 : 0));
    if (wide) {
      array(text.length(), Character.BYTES).asCharBuffer().put(text);
    } else {
      writeBytes(text.getBytes(StandardCharsets.ISO_8859_1));
    }
  }

  private void writeBytes(byte[] value) {
    room(Integer.BYTES + value.length).putInt(value.length).put(value);
  }

  /** Writes a length, and sets aside the space for that many elements. */
  private ByteBuffer array(int length, int width) {
    int size = Math.multiplyExact(length, width);
    ByteBuffer elements = room(Integer.BYTES + size).putInt(length).slice();
    buffer.position(length() + size);
    return elements;
  }

  private ByteBuffer room(int needed) {
    if (buffer.remaining() < needed) {
      bytes = Arrays.copyOf(bytes, Math.max(2 * bytes.length, Math.addExact(length(), needed)));
      buffer = ByteBuffer.wrap(bytes).position(length());
    }
    return buffer;
  }
}
