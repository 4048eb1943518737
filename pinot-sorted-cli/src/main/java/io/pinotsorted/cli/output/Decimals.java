package io.pinotsorted.cli.output;

import io.pinotsorted.client.error.ClientError;
import java.math.BigDecimal;
import org.apache.commons.lang3.StringUtils;

/**
 * Each of Pinot's decimals has its own scale, where a column of Arrow or Parquet has one for all.
 */
public record Decimals(int scale) {
  /** The most that Spark and DuckDB read as a decimal. */
  public static final int PRECISION = 38;

  public static final Decimals DEFAULT = new Decimals(18);

  static final int BYTES = 16;

  /** The same number at this scale. It is never rounded. */
  BigDecimal fit(BigDecimal value, String column) {
    BigDecimal bare = value.stripTrailingZeros();
    long wholeDigits = bare.signum() == 0 ? 0 : (long) bare.precision() - bare.scale();
    if (bare.scale() > scale || wholeDigits > PRECISION - scale) {
      throw ClientError.SORTED_DECIMAL_OVERFLOW.exception(
          "%s holds %s, which does not fit DECIMAL(%d, %d). Give another --decimal-scale, or cast the column to STRING"
              .formatted(column, StringUtils.abbreviate(value.toString(), 60), PRECISION, scale));
    }
    return bare.setScale(scale);
  }
}
