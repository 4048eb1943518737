package io.pinotsorted.core.codec;

import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.vector.DictionaryVector;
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
import java.util.Objects;
import java.util.function.IntFunction;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.spi.utils.ByteArray;
import org.jspecify.annotations.Nullable;

/** Decodes a page that a {@link PageWriter} wrote. */
public final class PageReader {
  private final ByteBuffer buffer;

  public PageReader(byte[] page) {
    buffer = ByteBuffer.wrap(page).order(ByteOrder.LITTLE_ENDIAN);
  }

  public Batch read(ColumnDataType[] storedTypes) {
    int size = storedTypes.length == 0 ? buffer.getInt() : readLength();
    if (size == 0) {
      return Batch.EMPTY;
    }
    return readRows(storedTypes, size, 0, size);
  }

  /** One row of a page that has columns. It makes no object for the text of the others. */
  public Batch readRow(ColumnDataType[] storedTypes, int row) {
    return readRows(storedTypes, readLength(), row, 1);
  }

  @Nullable Object[] readHeader() {
    return readValues(Object[]::new);
  }

  /** Either all of a page's rows, or one. */
  private Batch readRows(ColumnDataType[] storedTypes, int size, int from, int count) {
    Vector[] columns = new Vector[storedTypes.length];
    for (int i = 0; i < columns.length; i++) {
      int twin = i - buffer.get();
      columns[i] =
          twin < i
              ? columns[twin]
              : Vector.isPrimitive(storedTypes[i])
                  ? readNumbers(storedTypes[i], size, from, count)
                  : readObjects(storedTypes[i], size, from, count);
    }
    return new Batch(columns, count);
  }

  private Vector readNumbers(ColumnDataType type, int size, int from, int count) {
    NumberVector numbers = new NumberVector(type, readLongs(size, from, count));
    for (int nulls = buffer.getInt(); nulls > 0; nulls--) {
      int row = buffer.getInt() - from;
      if (row >= 0 && row < count) {
        numbers.setNull(row);
      }
    }
    return numbers;
  }

  private Vector readObjects(ColumnDataType type, int size, int from, int count) {
    int numValues = readLength();
    int[] ids =
        numValues < size ? PackedIds.read(buffer, numValues, size, from, count) : new int[0];
    boolean padded = numValues < size && NumberUtils.min(ids) == DictionaryVector.NULL;
    if (padded && count < size) {
      skipValues(numValues);
      return Vector.allocate(type, 1);
    }
    int first = count == size ? 0 : numValues < size ? ids[0] : from;
    Vector values = Vector.allocate(type, count == size ? numValues : 1);
    skipValues(first);
    for (int i = 0; i < values.capacity(); i++) {
      values.set(i, readValue(buffer.get()));
    }
    skipValues(numValues - first - values.capacity());
    return values.capacity() == count ? values : DictionaryVector.of(values, ids, padded);
  }

  private long[] readLongs(int size, int from, int count) {
    return count == size
        ? PackedLongs.read(buffer, size)
        : new long[] {PackedLongs.readOne(buffer, size, from)};
  }

  private void skipValues(int count) {
    for (int i = 0; i < count; i++) {
      byte code = buffer.get();
      if (code == ValueTag.STRING.code()) {
        int width = buffer.get() != 0 ? Character.BYTES : 1;
        int length = buffer.getInt();
        buffer.position(buffer.position() + length * width);
      } else {
        readValue(code);
      }
    }
  }

  /** Each element takes a byte or more, so a damaged page cannot ask for a vast array. */
  private int readLength() {
    return Objects.checkIndex(buffer.getInt(), buffer.remaining() + 1);
  }

  private @Nullable Object[] readValues(IntFunction<@Nullable Object[]> newArray) {
    @Nullable Object[] values = newArray.apply(readLength());
    for (int i = 0; i < values.length; i++) {
      values[i] = readValue(buffer.get());
    }
    return values;
  }

  private @Nullable Object readValue(byte code) {
    return switch (ValueTag.ofCode(code)) {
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
        int[] values = new int[readLength()];
        elements(values.length, Integer.BYTES).asIntBuffer().get(values);
        yield values;
      }
      case LONGS -> {
        long[] values = new long[readLength()];
        elements(values.length, Long.BYTES).asLongBuffer().get(values);
        yield values;
      }
      case FLOATS -> {
        float[] values = new float[readLength()];
        elements(values.length, Float.BYTES).asFloatBuffer().get(values);
        yield values;
      }
      case DOUBLES -> {
        double[] values = new double[readLength()];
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
    byte[] bytes = new byte[readLength()];
    buffer.get(bytes);
    return bytes;
  }

  private ByteBuffer elements(int length, int width) {
    ByteBuffer elements = buffer.slice(buffer.position(), length * width).order(buffer.order());
    buffer.position(buffer.position() + length * width);
    return elements;
  }
}
