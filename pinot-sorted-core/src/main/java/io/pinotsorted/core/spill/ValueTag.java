package io.pinotsorted.core.spill;

import io.pinotsorted.core.error.SortedError;
import io.pinotsorted.core.memory.ResourceSettings;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.Map;
import org.apache.pinot.spi.utils.ByteArray;
import org.jspecify.annotations.Nullable;

/** The kinds of value that can be spilled. A tag's code leads its value in a page. */
enum ValueTag {
  NULL(Void.class),
  INT(Integer.class),
  LONG(Long.class),
  FLOAT(Float.class),
  DOUBLE(Double.class),
  BOOLEAN(Boolean.class),
  STRING(String.class),
  BIG_DECIMAL(BigDecimal.class),
  BIG_INTEGER(BigInteger.class),
  BYTES(ByteArray.class),
  RAW_BYTES(byte[].class),
  INTS(int[].class),
  LONGS(long[].class),
  FLOATS(float[].class),
  DOUBLES(double[].class),
  STRINGS(String[].class),
  BIG_DECIMALS(BigDecimal[].class),
  BYTES_ARRAY(ByteArray[].class),
  RAW_BYTES_ARRAY(byte[][].class),
  OBJECTS(Object[].class),
  LIST(List.class),
  MAP(Map.class);

  private static final List<ValueTag> ALL = List.of(values());

  private final Class<?> type;

  ValueTag(Class<?> type) {
    this.type = type;
  }

  /** Pages never outlive the process, so codes need not be stable. */
  @SuppressWarnings("EnumOrdinal")
  byte code() {
    return (byte) ordinal();
  }

  static ValueTag ofCode(byte code) {
    return ALL.get(code);
  }

  static ValueTag of(@Nullable Object value) {
    if (value == null) {
      return NULL;
    }
    for (int i = 0; i < ALL.size(); i++) {
      if (ALL.get(i).type.isInstance(value)) {
        return ALL.get(i);
      }
    }
    throw SortedError.SORTED_SPILL_FAILED.exception(
        "A value of %s cannot be spilled. Leave its column out, or raise %s"
            .formatted(value.getClass(), ResourceSettings.MEMORY.name()));
  }
}
