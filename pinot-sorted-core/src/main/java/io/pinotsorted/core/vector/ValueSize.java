package io.pinotsorted.core.vector;

import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.Map;
import org.apache.pinot.spi.utils.ByteArray;
import org.jspecify.annotations.Nullable;

/** Estimates the heap that a value keeps alive. */
public final class ValueSize {
  /** What a vector spends on each value: a long, or generously a reference. */
  public static final int SLOT = Long.BYTES;

  private static final int ARRAY_HEADER = 16;
  private static final int REFERENCE = 4;
  private static final int BOX = 24;
  private static final int MAP_ENTRY = 48;

  private ValueSize() {}

  public static long of(@Nullable Object value) {
    // One byte a character, as most text is stored. Telling which would take a scan.
    return value instanceof String text
        ? (long) BOX + ARRAY_HEADER + text.length()
        : value == null ? 0 : ofOther(value);
  }

  /** What a row of this many columns takes beyond its objects, once Pinot's operators hold it. */
  public static long ofBoxedRow(int width) {
    return ARRAY_HEADER + (long) (REFERENCE + BOX) * width;
  }

  private static long ofOther(Object value) {
    if (value instanceof ByteArray bytes) {
      return BOX + of(bytes.getBytes());
    } else if (value instanceof BigDecimal decimal) {
      return 4L * BOX + decimal.precision() / 2;
    } else if (value instanceof Object[] values) {
      long bytes = ARRAY_HEADER + (long) REFERENCE * values.length;
      for (Object element : values) {
        bytes += of(element);
      }
      return bytes;
    } else if (value instanceof byte[] bytes) {
      return (long) ARRAY_HEADER + bytes.length;
    } else if (value.getClass().isArray()) {
      int width = value instanceof long[] || value instanceof double[] ? 8 : 4;
      return ARRAY_HEADER + (long) width * Array.getLength(value);
    } else if (value instanceof Collection<?> values) {
      return BOX + of(values.toArray());
    } else if (value instanceof Map<?, ?> map) {
      return (long) MAP_ENTRY * map.size() + of(map.keySet()) + of(map.values());
    }
    return BOX;
  }
}
