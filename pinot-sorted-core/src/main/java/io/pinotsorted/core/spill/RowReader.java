package io.pinotsorted.core.spill;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.IntFunction;
import org.apache.pinot.spi.utils.ByteArray;
import org.jspecify.annotations.Nullable;

/** Decodes any one of the records that a {@link RowWriter} wrote into a page. */
final class RowReader {
  /** Where each record starts, as far into the page as has been looked. */
  private final IntArrayList starts = new IntArrayList();

  private byte[] pageBuffer = new byte[0];
  private ByteBuffer buffer = ByteBuffer.allocate(0);
  private long firstRow;
  private int nextStart;

  /** An array to read a page into. It is reused, so the page that was open is lost. */
  byte[] pageBuffer(int length) {
    close();
    if (pageBuffer.length < length) {
      pageBuffer = new byte[length];
    }
    return pageBuffer;
  }

  void open(byte[] page, int length, long firstRow) {
    buffer = ByteBuffer.wrap(page, 0, length);
    this.firstRow = firstRow;
    starts.clear();
    nextStart = 0;
  }

  void close() {
    open(pageBuffer, 0, 0);
  }

  /** Whether the open page has the row. */
  boolean has(long row) {
    long record = row - firstRow;
    // A row that the page is too short for is turned down without walking the page.
    if (record < 0 || record > buffer.limit() / RowWriter.HEADER_BYTES) {
      return false;
    }
    while (starts.size() <= record && nextStart < buffer.limit()) {
      starts.add(nextStart);
      nextStart += buffer.getInt(nextStart);
    }
    return record < starts.size();
  }

  long link(long row) {
    return buffer.getLong(startOf(row) + Integer.BYTES);
  }

  @Nullable Object[] row(long row) {
    buffer.position(startOf(row) + RowWriter.HEADER_BYTES);
    return readValues(Object[]::new);
  }

  private int startOf(long row) {
    if (!has(row)) {
      throw new IllegalArgumentException("Row " + row + " is not in the open page");
    }
    return starts.getInt((int) (row - firstRow));
  }

  private @Nullable Object[] readValues(IntFunction<@Nullable Object[]> newArray) {
    @Nullable Object[] values = newArray.apply(buffer.getInt());
    for (int i = 0; i < values.length; i++) {
      values[i] = readValue();
    }
    return values;
  }

  private @Nullable Object readValue() {
    return switch (ValueTag.ofCode(buffer.get())) {
      case NULL -> null;
      case INT -> Integer.valueOf(buffer.getInt());
      case LONG -> Long.valueOf(buffer.getLong());
      case FLOAT -> Float.valueOf(buffer.getFloat());
      case DOUBLE -> Double.valueOf(buffer.getDouble());
      case BOOLEAN -> Boolean.valueOf(buffer.get() != 0);
      case STRING ->
          buffer.get() != 0
              ? elements(buffer.getInt(), Character.BYTES).asCharBuffer().toString()
              : new String(readBytes(), StandardCharsets.ISO_8859_1);
      case BIG_DECIMAL -> {
        int scale = buffer.getInt();
        yield new BigDecimal(new BigInteger(readBytes()), scale);
      }
      case BIG_INTEGER -> new BigInteger(readBytes());
      case BYTES -> new ByteArray(readBytes());
      case RAW_BYTES -> readBytes();
      case INTS -> {
        int[] values = new int[buffer.getInt()];
        elements(values.length, Integer.BYTES).asIntBuffer().get(values);
        yield values;
      }
      case LONGS -> {
        long[] values = new long[buffer.getInt()];
        elements(values.length, Long.BYTES).asLongBuffer().get(values);
        yield values;
      }
      case FLOATS -> {
        float[] values = new float[buffer.getInt()];
        elements(values.length, Float.BYTES).asFloatBuffer().get(values);
        yield values;
      }
      case DOUBLES -> {
        double[] values = new double[buffer.getInt()];
        elements(values.length, Double.BYTES).asDoubleBuffer().get(values);
        yield values;
      }
      case STRINGS -> readValues(String[]::new);
      case BIG_DECIMALS -> readValues(BigDecimal[]::new);
      case BYTES_ARRAY -> readValues(ByteArray[]::new);
      case RAW_BYTES_ARRAY -> readValues(byte[][]::new);
      case OBJECTS -> readValues(Object[]::new);
      case LIST -> Arrays.asList(readValues(Object[]::new));
      case MAP -> readMap();
    };
  }

  private Map<@Nullable Object, @Nullable Object> readMap() {
    @Nullable Object[] keys = readValues(Object[]::new);
    @Nullable Object[] values = readValues(Object[]::new);
    Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
    for (int i = 0; i < keys.length; i++) {
      map.put(keys[i], values[i]);
    }
    return map;
  }

  private byte[] readBytes() {
    byte[] bytes = new byte[buffer.getInt()];
    buffer.get(bytes);
    return bytes;
  }

  private ByteBuffer elements(int length, int width) {
    ByteBuffer elements = buffer.slice(buffer.position(), length * width);
    buffer.position(buffer.position() + length * width);
    return elements;
  }
}
