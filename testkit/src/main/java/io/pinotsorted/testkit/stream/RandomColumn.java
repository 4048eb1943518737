package io.pinotsorted.testkit.stream;

import io.pinotsorted.testkit.Seeds;
import java.math.BigDecimal;
import java.util.Random;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.utils.ByteArray;

/** Values of one type, with ties, nulls, the type's ends, and values that share a key prefix. */
public record RandomColumn(DataType type, int distinct, double nullShare, double edgeShare) {
  public static final DataType[] NUMBERS = {
    DataType.INT, DataType.LONG, DataType.FLOAT, DataType.DOUBLE
  };

  public static RandomColumn any(Random random) {
    return of(
        random,
        random.nextBoolean()
            ? Seeds.oneOf(random, NUMBERS)
            : Seeds.oneOf(random, DataType.STRING, DataType.BYTES, DataType.BIG_DECIMAL));
  }

  public static RandomColumn of(Random random, DataType type) {
    return new RandomColumn(
        type,
        Seeds.oneOf(random, 1, 3, 10, 40, 400),
        Seeds.oneOf(random, 0.0, 0.0, 0.05, 0.4),
        Seeds.oneOf(random, 0.0, 0.05, 0.5));
  }

  /** A column to join this one to: usually the same, sometimes of a wider type. */
  public RandomColumn partner(Random random) {
    boolean widens = random.nextInt(4) == 0;
    return switch (type) {
      case INT -> widens ? withType(DataType.LONG) : this;
      case FLOAT -> widens ? withType(DataType.DOUBLE) : this;
      default -> this;
    };
  }

  public RandomColumn withType(DataType other) {
    return new RandomColumn(other, distinct, nullShare, edgeShare);
  }

  public Object next(Random random) {
    if (random.nextDouble() < nullShare) {
      return null;
    }
    return random.nextDouble() < edgeShare
        ? edge(random)
        : ordinary(random.nextInt(distinct) - distinct / 2);
  }

  private Object ordinary(int n) {
    return switch (type) {
      case INT -> Integer.valueOf(n);
      case LONG -> Long.valueOf(n);
      case FLOAT -> Float.valueOf(n / 10f);
      case DOUBLE -> Double.valueOf(n / 10d);
      case BIG_DECIMAL -> BigDecimal.valueOf(n, 7);
      case STRING -> (n % 2 == 0 ? "long prefix " : "") + n;
      default -> new ByteArray(new byte[] {(byte) (n % 3), 0, 0, 0, 0, 0, 0, 0, (byte) n});
    };
  }

  private Object edge(Random random) {
    Object[] edges =
        switch (type) {
          case INT -> Rows.row(Integer.MIN_VALUE, Integer.MAX_VALUE, Integer.MAX_VALUE - 1);
          case LONG ->
              Rows.row(
                  Long.MIN_VALUE,
                  Long.MIN_VALUE + 1,
                  Long.MAX_VALUE - 1,
                  Long.MAX_VALUE,
                  1L << 53,
                  (1L << 53) + 1);
          case FLOAT -> Rows.row(Float.NaN, -0f, 0f, Float.NEGATIVE_INFINITY, Float.MAX_VALUE);
          case DOUBLE -> Rows.row(Double.NaN, -0d, 0d, Double.POSITIVE_INFINITY, -Double.MAX_VALUE);
          case BIG_DECIMAL ->
              Rows.row(new BigDecimal("1.0"), new BigDecimal("1.00"), new BigDecimal("-1e40"));
          case STRING ->
              Rows.row("", "\0", "\u00ff", "\u0100a", "\ud800", "\ud83d\ude00", "\uffff");
          default -> Rows.row(new ByteArray(new byte[0]), new ByteArray(new byte[] {-1}));
        };
    return edges[random.nextInt(edges.length)];
  }
}
