package io.pinotsorted.core.order;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.DoubleUnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import org.apache.commons.lang3.EnumUtils;
import org.apache.pinot.common.function.DateTimeUtils;
import org.apache.pinot.common.function.FunctionRegistry;
import org.apache.pinot.common.function.TimeZoneKey;
import org.apache.pinot.common.request.context.ExpressionContext;
import org.apache.pinot.common.request.context.FunctionContext;
import org.apache.pinot.spi.data.DateTimeFieldSpec.TimeFormat;
import org.apache.pinot.spi.data.DateTimeFormatSpec;
import org.apache.pinot.spi.data.DateTimeGranularitySpec;
import org.joda.time.DateTimeZone;
import org.jspecify.annotations.Nullable;

/**
 * An expression that never falls as one column rises, such as a time bucket. That holds only while
 * nothing overflows and no clock goes back across a bucket's start, so it is judged for each
 * segment's range of values.
 *
 * @param reach from the greatest magnitude of the column to that of the result; NaN if a step might
 *     overflow
 * @param zone the one whose clock changes might break the order
 * @param unitMillis how long the column's unit is, if there is a zone
 * @param unsettledMillis how long after a clock change the expression may fall at any value
 */
public record Monotone(
    String column,
    DoubleUnaryOperator reach,
    @Nullable DateTimeZone zone,
    double unitMillis,
    long unsettledMillis) {
  private static final double SAFE_LONG = 0x1p62;

  /** About 3,000 years, so that calendars are in range and clock changes are few enough to try. */
  private static final double SAFE_MILLIS = 1e14;

  private static final double YEAR_MILLIS = 366 * 86_400_000d;
  private static final Pattern EPOCH =
      Pattern.compile("(to|from)epoch(seconds|minutes|hours|days)(|rounded|bucket)");

  public static Optional<Monotone> of(ExpressionContext expression) {
    try {
      return Optional.ofNullable(parse(expression));
    } catch (RuntimeException e) {
      // Pinot reports the bad argument when it builds the function.
      return Optional.empty();
    }
  }

  /**
   * Values of the column, ascending from {@code min} to {@code max}. If the expression does not
   * fall across these, it falls nowhere between them. Empty if no such values are known.
   */
  public List<Number> valuesToTry(Number min, Number max) {
    double magnitude = Math.max(Math.abs(min.doubleValue()), Math.abs(max.doubleValue()));
    if (!(reach.applyAsDouble(magnitude) < SAFE_LONG) || isUnsettled(min, max)) {
      return List.of();
    }
    List<Number> values = new ArrayList<>(List.of(min));
    if (zone != null) {
      clockChanges(zone, min.longValue(), max.longValue())
          .filter(value -> value > min.doubleValue() && value < max.doubleValue())
          .sorted()
          .forEach(values::add);
    }
    values.add(max);
    return values;
  }

  private boolean isUnsettled(Number min, Number max) {
    if (zone == null || unsettledMillis == 0) {
      return false;
    }
    long from = (long) (min.doubleValue() * unitMillis) - unsettledMillis;
    long change = zone.nextTransition(from);
    return change > from && change <= max.doubleValue() * unitMillis + 2;
  }

  /** The column's values on both sides of each. */
  private LongStream clockChanges(DateTimeZone clock, long min, long max) {
    LongStream.Builder around = LongStream.builder();
    long step = (long) Math.max(1, 1 / unitMillis);
    long at = (long) (min * unitMillis) - 2;
    for (long next = clock.nextTransition(at);
        next > at && next <= max * unitMillis + 2;
        next = clock.nextTransition(at)) {
      long value = (long) (next / unitMillis);
      LongStream.rangeClosed(-2, 2).forEach(offset -> around.add(value + offset * step));
      at = next;
    }
    return around.build();
  }

  private static @Nullable Monotone parse(ExpressionContext expression) {
    if (expression.getIdentifier() != null) {
      return new Monotone(expression.getIdentifier(), magnitude -> magnitude, null, 1, 0);
    }
    if (expression.getFunction() == null) {
      return null;
    }
    Call call = new Call(expression.getFunction());
    Monotone operand = parse(call.operand());
    DoubleUnaryOperator step = operand == null ? null : call.reach();
    if (operand == null || step == null) {
      return null;
    }
    DoubleUnaryOperator reach =
        operand.reach.andThen(it -> it < SAFE_LONG ? step.applyAsDouble(it) : Double.NaN);
    DateTimeZone zone = call.zone();
    if (zone == null || zone.isFixed()) {
      return new Monotone(
          operand.column, reach, operand.zone, operand.unitMillis, operand.unsettledMillis);
    }
    // Only of the column itself is it known which values are at a clock change.
    return call.operand().getIdentifier() == null
        ? null
        : new Monotone(operand.column, reach, zone, call.inputMillis(), call.unsettledMillis());
  }

  /** A function, all but one of whose arguments are constants. */
  private static final class Call {
    private final String name;
    private final List<ExpressionContext> arguments;
    private final int operand;

    Call(FunctionContext function) {
      name = FunctionRegistry.canonicalize(function.getFunctionName());
      arguments = function.getArguments();
      operand = arguments.size() > 1 && arguments.get(0).getLiteral() != null ? 1 : 0;
    }

    ExpressionContext operand() {
      return arguments.get(operand);
    }

    /** Null unless the function never falls as its operand rises. */
    @Nullable DoubleUnaryOperator reach() {
      if (arguments.stream()
              .filter(it -> it.getLiteral() == null || it.getLiteral().isNull())
              .count()
          != 1) {
        return null;
      }
      boolean binary = arguments.size() == 2;
      return switch (name) {
        case "plus", "add" -> binary ? shifted(number(1 - operand)) : null;
        case "times", "mult" -> binary ? scaled(number(1 - operand)) : null;
        case "datetrunc" ->
            operand == 1 ? viaMillis(arguments.size() > 4 ? millis(text(4)) : inputMillis()) : null;
        case "datebin" -> operand == 1 ? viaMillis(1) : null;
        default -> operand == 0 ? reachOfFirst(binary) : null;
      };
    }

    private @Nullable DoubleUnaryOperator reachOfFirst(boolean binary) {
      return switch (name) {
        case "floor", "ceil", "ceiling" -> arguments.size() == 1 ? shifted(1) : null;
        case "minus", "sub" -> binary ? shifted(number(1)) : null;
        case "divide", "div", "intdiv" -> binary ? scaled(1 / number(1)) : null;
        case "round" -> binary && number(1) >= 1 ? shifted(0) : null;
        case "cast" -> cast(text(1).toUpperCase(Locale.ROOT));
        case "timeconvert" -> viaMillis(millis(text(2)));
        case "datetimeconvert" -> isEpoch(1) && isEpoch(2) ? viaMillis(formatMillis(2)) : null;
        default -> epoch(EPOCH.matcher(name));
      };
    }

    private @Nullable DoubleUnaryOperator epoch(Matcher parts) {
      if (!parts.matches() || (arguments.size() > 1 && number(1) < 1)) {
        return null;
      }
      double unit =
          millis(parts.group(2)) * (parts.group(3).equals("bucket") ? Math.floor(number(1)) : 1);
      return scaled(parts.group(1).equals("to") ? 1 / unit : unit);
    }

    @Nullable DateTimeZone zone() {
      if (name.equals("datetrunc") && arguments.size() > 3) {
        return DateTimeUtils.getChronology(TimeZoneKey.getTimeZoneKey(text(3))).getZone();
      }
      return name.equals("datetimeconvert") && arguments.size() > 4
          ? DateTimeZone.forID(text(4))
          : null;
    }

    /**
     * For a bucket of several units Pinot sets the local clock back to the bucket's start, which
     * may then be read under the offset of either side of a change.
     */
    long unsettledMillis() {
      if (!name.equals("datetimeconvert")) {
        return 0;
      }
      DateTimeGranularitySpec bucket = new DateTimeGranularitySpec(text(3));
      return bucket.getSize() == 1 ? 0 : bucket.granularityToMillis() + TimeUnit.DAYS.toMillis(2);
    }

    double inputMillis() {
      return switch (name) {
        case "datetrunc" -> arguments.size() > 2 ? millis(text(2)) : 1;
        case "timeconvert" -> millis(text(1));
        case "datetimeconvert" -> formatMillis(1);
        default -> 1;
      };
    }

    private DoubleUnaryOperator viaMillis(double outputMillis) {
      double input = inputMillis();
      return it ->
          it * input < SAFE_MILLIS ? (it * input + YEAR_MILLIS) / outputMillis : Double.NaN;
    }

    private static @Nullable DoubleUnaryOperator cast(String type) {
      return switch (type) {
        case "INT", "INTEGER" -> it -> it < Integer.MAX_VALUE ? it : Double.NaN;
        case "LONG", "BIGINT", "TIMESTAMP", "FLOAT", "DOUBLE" -> shifted(0);
        default -> null;
      };
    }

    private static DoubleUnaryOperator shifted(double by) {
      return it -> it + Math.abs(by);
    }

    private static @Nullable DoubleUnaryOperator scaled(double by) {
      return by > 0 ? it -> it * by + 1 : null;
    }

    /** Weeks, months and years are not units of the JDK's, and count as days. */
    private static double millis(String unit) {
      return EnumUtils.getEnumIgnoreCase(TimeUnit.class, unit, TimeUnit.DAYS).toNanos(1) / 1e6;
    }

    private boolean isEpoch(int argument) {
      return new DateTimeFormatSpec(text(argument)).getTimeFormat()
          != TimeFormat.SIMPLE_DATE_FORMAT;
    }

    private double formatMillis(int argument) {
      DateTimeFormatSpec format = new DateTimeFormatSpec(text(argument));
      return format.getColumnSize() * millis(format.getColumnDateTimeTransformUnit().name());
    }

    private String text(int argument) {
      return arguments.get(argument).getLiteral().getStringValue();
    }

    private double number(int argument) {
      return arguments.get(argument).getLiteral().getDoubleValue();
    }
  }
}
