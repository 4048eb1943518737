package io.pinotsorted.planner.statistics;

import io.pinotsorted.core.protocol.SegmentColumn;
import io.pinotsorted.core.vector.ValueSize;
import java.util.List;
import java.util.function.ToDoubleFunction;
import org.apache.commons.lang3.math.IEEE754rUtils;

/**
 * What is believed of one column's values, and of how its table stores them.
 *
 * @param distinct how many values its rows are drawn from. A filter on another column leaves it as
 *     it is
 * @param present the most of those that its rows can have, however often a join repeats them
 * @param min as a {@link SegmentColumn#position}; NaN if it is not known
 * @param bytes what a value takes in memory
 * @param sorted the share of the table's rows that lie in segments sorted on it
 * @param spread the share of its whole range that one segment covers. It is small if the table is
 *     cut by it
 */
public record ColumnStatistics(
    double distinct,
    double present,
    double min,
    double max,
    double bytes,
    double sorted,
    double spread) {
  public static final ColumnStatistics UNKNOWN =
      new ColumnStatistics(Double.POSITIVE_INFINITY, Double.NaN, Double.NaN, ValueSize.SLOT, 0, 1);

  private static final int HALVINGS = 40;

  /** Of a whole table. */
  public ColumnStatistics(
      double distinct, double min, double max, double bytes, double sorted, double spread) {
    this(distinct, Double.POSITIVE_INFINITY, min, max, bytes, sorted, spread);
  }

  /** From the records of some of a table's {@code segments}. */
  static ColumnStatistics of(List<SegmentColumn> sample, int segments) {
    double rows = mean(sample, SegmentColumn::rows);
    double min =
        sample.stream()
            .mapToDouble(SegmentColumn::min)
            .filter(Double::isFinite)
            .min()
            .orElse(Double.NaN);
    double max =
        sample.stream()
            .mapToDouble(SegmentColumn::max)
            .filter(Double::isFinite)
            .max()
            .orElse(Double.NaN);
    double spread =
        mean(
            sample,
            it -> max > min && it.max() >= it.min() ? (it.max() - it.min()) / (max - min) : 1);
    double overlap = Math.max(1, spread * segments);
    double each = mean(sample, SegmentColumn::distinct);
    double distinct = drawn(domainOf(each, rows), rows * overlap) * segments / overlap;
    // Rows share the texts of a dictionary.
    double text =
        mean(sample, it -> it.bytes() == 0 ? 0 : ValueSize.of("") + it.bytes()) * each / rows;
    return new ColumnStatistics(
        distinct,
        min,
        max,
        ValueSize.SLOT + text,
        mean(sample, it -> it.sorted() ? it.rows() : 0) / rows,
        overlap / segments);
  }

  /** How many different values so many draws from {@code domain} give. */
  public static double drawn(double domain, double draws) {
    return Double.isInfinite(domain) ? draws : -domain * Math.expm1(-draws / domain);
  }

  public ColumnStatistics withDistinct(double count) {
    return new ColumnStatistics(Math.max(1, count), present, min, max, bytes, sorted, spread);
  }

  ColumnStatistics among(double rows) {
    return new ColumnStatistics(distinct, Math.min(present, rows), min, max, bytes, sorted, spread);
  }

  ColumnStatistics within(double least, double greatest) {
    return new ColumnStatistics(distinct, present, least, greatest, bytes, sorted, spread);
  }

  public ColumnStatistics laidOut(double sortedShare, double segmentsShare) {
    return new ColumnStatistics(distinct, present, min, max, bytes, sortedShare, segmentsShare);
  }

  /** Once more rows are added, which make up a {@code share} of all. */
  ColumnStatistics with(ColumnStatistics more, double share) {
    return new ColumnStatistics(
        Math.max(distinct, more.distinct),
        IEEE754rUtils.min(min, more.min),
        IEEE754rUtils.max(max, more.max),
        bytes + share * (more.bytes - bytes),
        sorted + share * (more.sorted - sorted),
        spread + share * (more.spread - spread));
  }

  /** The inverse of {@link #drawn}. */
  private static double domainOf(double distinct, double draws) {
    if (distinct >= draws) {
      return Double.POSITIVE_INFINITY;
    }
    double low = distinct;
    double high = draws * draws;
    for (int i = 0; i < HALVINGS; i++) {
      double middle = Math.sqrt(low * high);
      if (drawn(middle, draws) < distinct) {
        low = middle;
      } else {
        high = middle;
      }
    }
    return low;
  }

  private static double mean(List<SegmentColumn> sample, ToDoubleFunction<SegmentColumn> figure) {
    return sample.stream().mapToDouble(figure).average().orElseThrow();
  }
}
