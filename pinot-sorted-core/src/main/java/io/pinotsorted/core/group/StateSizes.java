package io.pinotsorted.core.group;

import static io.pinotsorted.core.group.StateSize.UNBOUNDED;
import static io.pinotsorted.core.group.StateSize.fixed;
import static io.pinotsorted.core.group.StateSize.growing;
import static java.util.Objects.requireNonNull;

import java.util.List;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.pinot.core.query.aggregation.function.AggregationFunction;
import org.jspecify.annotations.Nullable;

/**
 * The size of the state of each of Pinot's functions, from its parameters. Most have no getter, so
 * they are read from the fields of Pinot 1.5.1.
 */
final class StateSizes {
  /** A hash table or a bitmap with nothing in it. */
  private static final int EMPTY_SET = 320;

  /** The first hash tables of a theta or tuple sketch and of its union. */
  private static final int EMPTY_THETA = 3000;

  /** Those tables grow eightfold, when they are half full. */
  private static final int THETA_PER_VALUE = 128;

  private static final StateSize SET = growing(EMPTY_SET, 24, UNBOUNDED).keepingText();

  private StateSizes() {}

  /** {@code ofWholeNumbers} is false if the first argument is known to be anything else. */
  static StateSize of(AggregationFunction<?, ?> function, boolean ofWholeNumbers) {
    return switch (function.getType()) {
      case DISTINCTCOUNTHLL, DISTINCTCOUNTHLLMV -> fixed(hll(function));
      case DISTINCTCOUNTRAWHLL, DISTINCTCOUNTRAWHLLMV ->
          fixed(hll(part(function, "_distinctCountHLLAggregationFunction")));
      case DISTINCTCOUNTHLLPLUS, DISTINCTCOUNTHLLPLUSMV -> fixed(hllPlus(function));
      case DISTINCTCOUNTRAWHLLPLUS, DISTINCTCOUNTRAWHLLPLUSMV ->
          fixed(hllPlus(part(function, "_distinctCountHLLPlusAggregationFunction")));
      case DISTINCTCOUNTULL, DISTINCTCOUNTRAWULL -> fixed(power(function, "_p"));
      case FASTHLL -> fixed(EMPTY_SET).keepingText();
      case DISTINCTCOUNTSMARTHLL -> smart(function, hll(function));
      case DISTINCTCOUNTSMARTHLLPLUS -> smart(function, hllPlus(function));
      case DISTINCTCOUNTSMARTULL -> smart(function, power(function, "_p"));
      case PERCENTILESMARTTDIGEST ->
          smart(function, StateSize.ofDigest((double) number(function, "_compression")));
      case PERCENTILETDIGEST, PERCENTILETDIGESTMV -> digest(function);
      case PERCENTILERAWTDIGEST, PERCENTILERAWTDIGESTMV ->
          digest(part(function, "_percentileTDigestAggregationFunction"));
      case PERCENTILEKLL, PERCENTILEKLLMV, PERCENTILERAWKLL, PERCENTILERAWKLLMV -> {
        long k = number(function, "_kValue");
        yield growing(EMPTY_SET + Double.BYTES * k, 24, 32 * k);
      }
      case PERCENTILEEST, PERCENTILEESTMV, PERCENTILERAWEST, PERCENTILERAWESTMV ->
          growing(EMPTY_SET, 128, 1 << 19);
      case DISTINCTCOUNTTHETASKETCH, DISTINCTCOUNTRAWTHETASKETCH ->
          theta(function, 1 + ((List<?>) part(function, "_filterEvaluators")).size());
      // A summary for each hash makes a tuple sketch as large as three plain ones.
      case DISTINCTCOUNTTUPLESKETCH,
          DISTINCTCOUNTRAWINTEGERSUMTUPLESKETCH,
          SUMVALUESINTEGERSUMTUPLESKETCH,
          AVGVALUEINTEGERSUMTUPLESKETCH ->
          theta(function, 3);
      case DISTINCTCOUNTCPCSKETCH, DISTINCTCOUNTRAWCPCSKETCH ->
          growing(2 * EMPTY_SET, 96, 12 * power(function, "_lgNominalEntries"));
      case IDSET -> idSet(function, ofWholeNumbers);
      case HISTOGRAM ->
          fixed((long) Double.BYTES * ((double[]) part(function, "_bucketEdges")).length);
      // The result is padded with so many decimal digits.
      case SUMPRECISION -> fixed(EMPTY_SET + number(function, "_scale") / 2);
      case MINSTRING, MAXSTRING, ANYVALUE, FIRSTWITHTIME, LASTWITHTIME -> fixed(0).keepingText();
      case SUMARRAYLONG, SUMARRAYDOUBLE -> growing(0, Long.BYTES, 0);
      case DISTINCTCOUNTBITMAP, DISTINCTCOUNTBITMAPMV -> growing(EMPTY_SET, 64, UNBOUNDED);
      case PERCENTILE, PERCENTILEMV, ARRAYAGG, LISTAGG, STUNION -> SET;
      case DISTINCTCOUNT, DISTINCTSUM, DISTINCTAVG -> SET;
      case DISTINCTCOUNTMV, DISTINCTSUMMV, DISTINCTAVGMV -> SET;
      case MODE, FREQUENTLONGSSKETCH, FREQUENTSTRINGSSKETCH ->
          growing(2 * EMPTY_SET, 48, UNBOUNDED).keepingText();
      case FUNNELMAXSTEP,
          FUNNELMATCHSTEP,
          FUNNELCOMPLETECOUNT,
          FUNNELSTEPDURATIONSTATS,
          FUNNELEVENTSFUNCTIONEVAL ->
          growing(EMPTY_SET, 48, UNBOUNDED).keepingText();
      default -> fixed(0);
    };
  }

  /** Six registers to an int. */
  private static long hll(Object function) {
    return 2 * power(function, "_log2m") / 3 + StateSize.OVERHEAD;
  }

  /** The sparse form has a list and a buffer, and holds them while it makes the registers. */
  private static long hllPlus(Object function) {
    long registers = power(function, "_p");
    return (number(function, "_sp") > 0 ? 5 * registers : 2 * registers / 3) + EMPTY_SET;
  }

  private static StateSize digest(Object function) {
    return fixed(StateSize.ofDigest((double) number(function, "_compressionFactor")));
  }

  private static StateSize smart(Object function, long sketch) {
    long threshold = number(function, "_threshold");
    return SET.becoming(
        sketch,
        FieldUtils.getField(function.getClass(), "_dictIdCardinalityThreshold", true) == null
            ? threshold
            : Math.min(threshold, number(function, "_dictIdCardinalityThreshold")));
  }

  private static StateSize theta(Object function, long sketches) {
    // A full table, for the union and for each sketch that waits to join it.
    double tables = 1.0 + number(function, "_accumulatorThreshold");
    return growing(
        sketches * EMPTY_THETA,
        sketches * THETA_PER_VALUE,
        (long) (tables * sketches * 2 * Long.BYTES * number(function, "_nominalEntries")));
  }

  /**
   * Whole numbers go in a bitmap, until a merge finds it too large. Others go in a Bloom filter.
   */
  private static StateSize idSet(Object function, boolean ofWholeNumbers) {
    double bitsEach = -Math.log((Double) part(function, "_fpp")) / Math.pow(Math.log(2), 2);
    long filter =
        (long)
            Math.min(
                UNBOUNDED,
                Math.abs(bitsEach) * number(function, "_expectedInsertions") / Byte.SIZE);
    int threshold = (Integer) part(function, "_sizeThresholdInBytes");
    return ofWholeNumbers && threshold > 0
        ? growing(EMPTY_SET, 224, UNBOUNDED).becoming(filter, threshold / Integer.BYTES)
        : fixed(EMPTY_SET + filter);
  }

  private static long power(Object function, String exponent) {
    return 1L << Math.min(number(function, exponent), Integer.SIZE);
  }

  /** Pinot itself refuses a negative one. */
  private static long number(Object function, String field) {
    return read(function, field) instanceof Number number ? Math.abs(number.longValue()) : 0;
  }

  private static Object part(Object function, String field) {
    return requireNonNull(read(function, field));
  }

  private static @Nullable Object read(Object function, String field) {
    try {
      return FieldUtils.readField(function, field, true);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }
}
