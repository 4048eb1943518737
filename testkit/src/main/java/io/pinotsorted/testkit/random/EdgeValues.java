package io.pinotsorted.testkit.random;

import static io.pinotsorted.testkit.Seeds.oneOf;

import io.pinotsorted.testkit.Seeds;
import java.math.BigDecimal;
import java.util.HexFormat;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.pinot.spi.data.FieldSpec.DataType;

/** The awkward values of each type, of those that both a segment and H2 can hold. */
public final class EdgeValues {
  /** How many values {@link #ascending} gives. */
  public static final int RANKS = 8;

  /** Texts that share a prefix, need quoting, or sort differently as UTF-8 and as UTF-16. */
  public static final List<String> TEXTS =
      List.of(
          "a",
          "ab",
          "B",
          "it's",
          "x,\"y\"",
          "\u00e9",
          "\uD83D\uDE00",
          "\uFF5E",
          "prefix__1",
          "prefix__2");

  // No two quotes are adjacent: Pinot's parser would read them as one.
  private static final List<String> PIECES =
      List.of(
          "a", "b", "Z", "prefix__", "é", "ÿ", "Ā", "\uFB01", "\uD83D\uDE00", " ", ",", "'x", "$");
  private static final List<Long> LONGS =
      List.of(
          Long.MIN_VALUE,
          Long.MIN_VALUE + 1,
          1L << 53,
          (1L << 53) + 1,
          Long.MAX_VALUE - 1,
          Long.MAX_VALUE);

  private EdgeValues() {}

  /** Values in ascending order. They include Pinot's placeholder for null. */
  public static List<?> ascending(DataType type) {
    return switch (type) {
      case INT -> List.of(Integer.MIN_VALUE, -3, 0, 1, 2, 7, 10, Integer.MAX_VALUE);
      case LONG ->
          List.of(Long.MIN_VALUE, -1L, 0L, 7L, 1L << 32, 1L << 53, (1L << 53) + 1, Long.MAX_VALUE);
      case FLOAT ->
          List.of(Float.NEGATIVE_INFINITY, -2.5f, -0.1f, 0f, 1e-30f, 0.1f, 16_777_216f, 3e38f);
      case DOUBLE ->
          List.of(Double.NEGATIVE_INFINITY, -1e300, -0.1, 0d, 0.1, 0.3, 0.1 + 0.2, 1e300);
      case STRING ->
          List.of("", "10", "2", "Zed", "null", "shared prefix a", "shared prefix b", "\u00e9");
      case BYTES ->
          Stream.of("", "00", "0000", "01", "7f", "80", "80ff", "ff")
              .map(HexFormat.of()::parseHex)
              .toList();
      case BIG_DECIMAL ->
          Stream.of("-7.5", "-0.001", "0", "0.1", "2", "11", "11.000000000000000001", "12345")
              .map(BigDecimal::new)
              .toList();
      case TIMESTAMP ->
          List.of(0L, 1L, 999L, 1000L, 86_400_000L, 1L << 40, (1L << 40) + 1, 1L << 41);
      case BOOLEAN -> List.of(false, false, false, false, true, true, true, true);
      default -> throw new IllegalArgumentException("No values of " + type);
    };
  }

  /** An outlier that a filter can also name, in place of the value numbered {@code n}; or null. */
  static Object draw(RandomGenerator random, DataType type, int n) {
    return switch (type) {
      case INT -> oneOf(random, Integer.MIN_VALUE, Integer.MAX_VALUE);
      case LONG -> Seeds.pick(random, LONGS);
      case FLOAT -> oneOf(random, Float.MAX_VALUE, -Float.MAX_VALUE);
      case DOUBLE -> oneOf(random, Double.MIN_VALUE, -1e300, 1e300);
      case BIG_DECIMAL -> BigDecimal.valueOf(n, oneOf(random, 9, -13)).stripTrailingZeros();
      case STRING ->
          Stream.generate(() -> Seeds.pick(random, PIECES))
              .limit(random.nextInt(4))
              .collect(Collectors.joining());
      // They differ only past a key's 64-bit prefix.
      case BYTES -> new byte[] {-1, 0, 0, 0, 0, 0, 0, 0, (byte) n};
      default -> null;
    };
  }
}
