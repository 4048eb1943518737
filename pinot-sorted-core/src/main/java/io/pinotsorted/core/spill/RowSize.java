package io.pinotsorted.core.spill;

import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.Map;
import org.apache.pinot.spi.utils.ByteArray;
import org.jspecify.annotations.Nullable;

/** Estimates the heap that a row keeps alive. Values that rows share are counted for each. */
public final class RowSize {
  private static final int HEADER = 16;
  private static final int REFERENCE = 4;
  private static final int BOX = 24;
  private static final int MAP_ENTRY = 48;

  private RowSize() {}

  public static long of(@Nullable Object[] row) {
    long bytes = HEADER + (long) REFERENCE * row.length;
    for (Object value : row) {
      if (value instanceof Long || value instanceof Integer || value instanceof Double) {
        bytes += BOX;
      } else if (value != null) {
        bytes += ofValue(value);
      }
    }
    return bytes;
  }

  private static long ofValue(Object value) {
    if (value instanceof String text) {
      return BOX + HEADER + 2L * text.length();
    } else if (value instanceof ByteArray bytes) {
      return BOX + ofValue(bytes.getBytes());
    } else if (value instanceof BigDecimal decimal) {
      return 4L * BOX + decimal.precision() / 2;
    } else if (value instanceof Object[] values) {
      return of(values);
    } else if (value instanceof byte[] bytes) {
      return (long) HEADER + bytes.length;
    } else if (value.getClass().isArray()) {
      int width = value instanceof long[] || value instanceof double[] ? 8 : 4;
      return HEADER + (long) width * Array.getLength(value);
    } else if (value instanceof Collection<?> values) {
      return BOX + of(values.toArray());
    } else if (value instanceof Map<?, ?> map) {
      return (long) MAP_ENTRY * map.size() + ofValue(map.keySet()) + ofValue(map.values());
    }
    return BOX;
  }
}
