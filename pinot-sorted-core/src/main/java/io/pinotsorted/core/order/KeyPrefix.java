package io.pinotsorted.core.order;

import java.math.BigDecimal;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.utils.ByteArray;

/**
 * Maps values to longs in the same ascending order: {@code of(a) < of(b)} implies {@code a < b}.
 * Equal prefixes imply equal values only for the types that {@link #isExact} names.
 */
public final class KeyPrefix {
  private static final int FIRST_WIDE_CHAR = 0xFF;

  private KeyPrefix() {}

  public static boolean isExact(DataType storedType) {
    return switch (storedType) {
      case INT, LONG, FLOAT, DOUBLE -> true;
      default -> false;
    };
  }

  public static long of(DataType storedType, Object value) {
    return switch (storedType) {
      case INT, LONG -> ((Number) value).longValue();
      case FLOAT, DOUBLE -> ofDouble(((Number) value).doubleValue());
      case BIG_DECIMAL -> ofDecimal((BigDecimal) value);
      case STRING -> ofString((String) value);
      case BYTES -> ofBytes(((ByteArray) value).getBytes());
      default -> 0;
    };
  }

  /** Orders as {@link Double#compare}: -0.0 before 0.0, and NaN last. */
  public static long ofDouble(double value) {
    return flipNegative(Double.doubleToLongBits(value));
  }

  /** The inverse of {@link #ofDouble}. */
  public static double toDouble(long prefix) {
    return Double.longBitsToDouble(flipNegative(prefix));
  }

  private static long flipNegative(long bits) {
    return bits ^ ((bits >> 63) >>> 1);
  }

  /** Truncates: {@code doubleValue} does not round monotonically on every JDK. */
  private static long ofDecimal(BigDecimal value) {
    int integerDigits = value.precision() - value.scale();
    if (value.signum() == 0 || integerDigits < -6) {
      return 0;
    }
    if (integerDigits > 12) {
      return value.signum() < 0 ? Long.MIN_VALUE : Long.MAX_VALUE;
    }
    return value.movePointRight(6).longValue();
  }

  /** One byte a character, up to and including the first that needs more. */
  private static long ofString(String value) {
    long prefix = 0;
    int length = Math.min(value.length(), Long.BYTES);
    for (int i = 0; i < length; i++) {
      long unit = Math.min(value.charAt(i), FIRST_WIDE_CHAR);
      prefix |= unit << (56 - 8 * i);
      if (unit == FIRST_WIDE_CHAR) {
        break;
      }
    }
    return prefix ^ Long.MIN_VALUE;
  }

  private static long ofBytes(byte[] value) {
    long prefix = 0;
    int length = Math.min(value.length, Long.BYTES);
    for (int i = 0; i < length; i++) {
      prefix |= (value[i] & 0xFFL) << (56 - 8 * i);
    }
    return prefix ^ Long.MIN_VALUE;
  }
}
