package io.pinotsorted.orderby.soak;

import java.math.BigDecimal;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.apache.pinot.spi.data.FieldSpec.DataType;

/** Values that collide often, and that visit the awkward ends of their type. */
final class RandomValues {
  // No two quotes are adjacent: Pinot's parser would read them as one.
  private static final List<String> PIECES =
      List.of(
          "a", "b", "Z", "prefix__", "é", "ÿ", "Ā", "\uFB01", "\uD83D\uDE00", " ", ",", "'x", "$");
  private static final List<Long> LONG_ENDS =
      List.of(Long.MIN_VALUE, Long.MAX_VALUE, Long.MAX_VALUE - 1, (1L << 53) + 1, 1L << 53);

  private RandomValues() {}

  static <T> T pick(Random random, List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  /** A value as Pinot stores it, mostly {@code center} plus less than {@code spread}. */
  static Object of(Random random, DataType type, int center, int spread) {
    return of(random, type, center, spread, true);
  }

  /** Without {@code outliers}, the value always is. */
  static Object of(Random random, DataType type, int center, int spread, boolean outliers) {
    int n = center + random.nextInt(spread);
    boolean odd = random.nextInt(40) == 0 && outliers;
    return switch (type) {
      case BOOLEAN -> n & 1;
      case INT -> odd ? pick(random, List.of(Integer.MIN_VALUE, Integer.MAX_VALUE)) : n;
      case LONG -> odd ? pick(random, LONG_ENDS) : (long) n;
      case TIMESTAMP -> 1_700_000_000_000L + n;
      case FLOAT -> odd ? pick(random, List.of(Float.MAX_VALUE, -Float.MAX_VALUE)) : n / 4f;
      case DOUBLE -> odd ? pick(random, List.of(Double.MIN_VALUE, -1e300, 1e300)) : n / 8d;
      case BIG_DECIMAL ->
          BigDecimal.valueOf(n, odd ? pick(random, List.of(9, -13)) : 2).stripTrailingZeros();
      case STRING -> odd || spread == 7 ? oddText(random) : "key-%08d".formatted(n + 100_000);
      case BYTES -> bytes(n, odd);
      default -> throw new AssertionError(type);
    };
  }

  static String pinotLiteral(Object value) {
    if (value instanceof byte[] bytes) {
      return "'" + HexFormat.of().formatHex(bytes) + "'";
    }
    // Quoted, so that a decimal keeps its scale: in a consuming segment, Pinot compares that too.
    return "'" + value.toString().replace("'", "''") + "'";
  }

  private static String oddText(Random random) {
    StringBuilder text = new StringBuilder();
    for (int i = random.nextInt(4); i > 0; i--) {
      text.append(pick(random, PIECES));
    }
    return text.toString();
  }

  private static byte[] bytes(int n, boolean wide) {
    return wide
        ? new byte[] {-1, 0, 0, 0, 0, 0, 0, 0, (byte) n}
        : new byte[] {(byte) (n >> 8), (byte) n};
  }
}
