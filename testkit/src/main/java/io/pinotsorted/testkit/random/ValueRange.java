package io.pinotsorted.testkit.random;

import java.math.BigDecimal;
import java.util.random.RandomGenerator;
import org.apache.pinot.spi.data.FieldSpec.DataType;

/**
 * Values that collide often: those numbered {@code from} to {@code from + count - 1}, each number
 * multiplied by {@code step}. Ranges of one type overlap as their numbers do.
 *
 * <p>The unit of a FLOAT or DOUBLE is a quarter, so that no sum rounds. That of a BIG_DECIMAL is a
 * hundredth, and that of a TIMESTAMP a millisecond, counted from a day in 2023.
 */
public record ValueRange(DataType type, int from, int count, int step, double edgeShare)
    implements RandomValues {

  public static ValueRange of(DataType type, int from, int count) {
    return new ValueRange(type, from, count, 1, 0);
  }

  public ValueRange withStep(int newStep) {
    return new ValueRange(type, from, count, newStep, edgeShare);
  }

  /** Swaps this share of the values for {@link EdgeValues}, where the type has any. */
  public ValueRange withEdges(double share) {
    return new ValueRange(type, from, count, step, share);
  }

  @Override
  public Object next(RandomGenerator random) {
    int n = (from + random.nextInt(count)) * step;
    Object edge = random.nextDouble() < edgeShare ? EdgeValues.draw(random, type, n) : null;
    return edge == null ? numbered(n) : edge;
  }

  private Object numbered(int n) {
    return switch (type) {
      case BOOLEAN -> n & 1;
      case INT -> n;
      case LONG -> (long) n;
      case TIMESTAMP -> 1_700_000_000_000L + n;
      case FLOAT -> n / 4f;
      case DOUBLE -> n / 4d;
      case BIG_DECIMAL -> BigDecimal.valueOf(n, 2).stripTrailingZeros();
      case STRING -> "key-%08d".formatted(n + 100_000);
      case BYTES -> new byte[] {(byte) (n >> 8), (byte) n};
      default -> throw new IllegalArgumentException("No values of " + type);
    };
  }
}
