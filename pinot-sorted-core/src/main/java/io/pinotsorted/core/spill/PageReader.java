package io.pinotsorted.core.spill;

import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.vector.NumberVector;
import io.pinotsorted.core.vector.Vector;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.IntFunction;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.spi.utils.ByteArray;
import org.jspecify.annotations.Nullable;

/** Decodes a page that a {@link PageWriter} wrote. */
final class PageReader {
  private final ByteBuffer buffer;

  PageReader(byte[] page) {
    buffer = ByteBuffer.wrap(page).order(ByteOrder.nativeOrder());
  }

  Batch read(ColumnDataType[] storedTypes) {
    int size = buffer.getInt();
    Vector[] columns = Vector.allocate(storedTypes, size);
    for (Vector column : columns) {
      if (column instanceof NumberVector numbers) {
        elements(size, Long.BYTES).asLongBuffer().get(numbers.values());
        for (int nulls = buffer.getInt(); nulls > 0; nulls--) {
          numbers.setNull(buffer.getInt());
        }
      } else {
        for (int row = 0; row < size; row++) {
          column.set(row, readValue());
        }
      }
    }
    return new Batch(columns, size);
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
    ByteBuffer elements = buffer.slice(buffer.position(), length * width).order(buffer.order());
    buffer.position(buffer.position() + length * width);
    return elements;
  }
}
