package io.pinotsorted.core.codec;

import io.pinotsorted.core.error.SortedError;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.Map;
import org.apache.pinot.spi.utils.ByteArray;
import org.jspecify.annotations.Nullable;

/** The kinds of value that a page can hold. A tag's code leads its value in a page. */
public enum ValueTag {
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

  /** Codes travel between servers, so a new kind goes last. */
  @SuppressWarnings("EnumOrdinal")
  byte code() {
    return (byte) ordinal();
  }

  static ValueTag ofCode(byte code) {
    return ALL.get(code);
  }

  public static ValueTag of(@Nullable Object value) {
    if (value == null) {
      return NULL;
    }
    if (value instanceof String) {
      return STRING;
    }
    for (int i = 0; i < ALL.size(); i++) {
      if (ALL.get(i).type.isInstance(value)) {
        return ALL.get(i);
      }
    }
    throw SortedError.SORTED_SPILL_FAILED.exception(
        "A value of %s can be neither spilled nor sent. Leave its column out"
            .formatted(value.getClass()));
  }
}
