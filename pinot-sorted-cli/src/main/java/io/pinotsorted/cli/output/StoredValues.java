package io.pinotsorted.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pinotsorted.core.vector.DictionaryVector;
import io.pinotsorted.core.vector.NumberVector;
import io.pinotsorted.core.vector.Vector;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.IntFunction;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.spi.utils.ByteArray;
import org.jspecify.annotations.Nullable;

/** What Arrow and Parquet both need to know of Pinot's types and stored values. */
final class StoredValues {
  private StoredValues() {}

  /** The type itself, unless it is an array's. */
  static ColumnDataType elementOf(ColumnDataType type) {
    return ColumnDataType.valueOf(type.name().replace("_ARRAY", ""));
  }

  /** A multi-value cell's values, as a column of their own. */
  static Vector elements(Object array, ColumnDataType element) {
    Vector values = Vector.allocate(element.getStoredType(), Array.getLength(array));
    for (int i = 0; i < values.capacity(); i++) {
      values.set(i, Array.get(array, i));
    }
    return values;
  }

  /** Text as UTF-8, and a map as JSON, since its values have no one type. */
  static byte[] bytes(Vector values, int index) {
    Object value = Objects.requireNonNull(values.get(index));
    return value instanceof ByteArray bytes ? bytes.getBytes() : Values.text(value).getBytes(UTF_8);
  }

  /**
   * {@code ofRow}, but worked out only once for each entry of a dictionary. The rows are not null.
   */
  static <T> IntFunction<T> oncePerEntry(Vector values, IntFunction<T> ofRow) {
    if (!(values instanceof DictionaryVector dictionary)) {
      return ofRow;
    }
    List<@Nullable T> known =
        new ArrayList<>(Collections.nCopies(dictionary.entries().capacity(), null));
    int[] ids = dictionary.ids();
    return row -> {
      T value = known.get(ids[row]);
      if (value == null) {
        value = ofRow.apply(row);
        known.set(ids[row], value);
      }
      return value;
    };
  }

  static long whole(Vector values, int index) {
    return ((NumberVector) values).values()[index];
  }

  static double fraction(Vector values, int index) {
    return ((NumberVector) values).getDouble(index);
  }

  static BigDecimal decimal(Vector values, int index) {
    return (BigDecimal) Objects.requireNonNull(values.get(index));
  }
}
