package io.pinotsorted.core.expression;

import io.pinotsorted.core.order.KeyPrefix;
import io.pinotsorted.core.vector.NumberVector;
import java.lang.invoke.LambdaMetafactory;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;
import java.util.function.LongBinaryOperator;
import java.util.function.LongUnaryOperator;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;

/** Functions of numbers. A null argument gives null. */
public final class Arithmetic {
  private static final Map<Method, Object> OPERATORS = new ConcurrentHashMap<>();

  private Arithmetic() {}

  /** Converts between INT, LONG, FLOAT and DOUBLE as Java's casts do. */
  public static ColumnFunction convert(ColumnFunction input, ColumnDataType type) {
    return batch -> convert((NumberVector) input.apply(batch), type, batch.size());
  }

  public static NumberVector convert(NumberVector input, ColumnDataType type, int size) {
    ColumnDataType from = input.storedType();
    if (from == type) {
      return input;
    }
    boolean widens =
        (from == ColumnDataType.INT && type == ColumnDataType.LONG)
            || (from == ColumnDataType.FLOAT && type == ColumnDataType.DOUBLE);
    long[] source = input.values();
    long[] values = widens ? source : new long[size];
    boolean whole = input.isWhole();
    if (!widens && whole && type == ColumnDataType.DOUBLE) {
      for (int i = 0; i < size; i++) {
        values[i] = KeyPrefix.ofDouble((double) source[i]);
      }
    } else if (!widens) {
      for (int i = 0; i < size; i++) {
        values[i] =
            switch (type) {
              case INT -> whole ? (int) source[i] : (int) KeyPrefix.toDouble(source[i]);
              case LONG -> (long) KeyPrefix.toDouble(source[i]);
              default ->
                  KeyPrefix.ofDouble(
                      whole ? (float) source[i] : (float) KeyPrefix.toDouble(source[i]));
            };
      }
    }
    return new NumberVector(type, values).withNullsOf(input, size);
  }

  /**
   * Calls a static method from one or two longs to a long, or from doubles to a double, with no
   * reflection for each value. Empty if the method is of any other kind.
   */
  public static Optional<ColumnFunction> call(Method method, List<ColumnFunction> arguments) {
    Class<?> number = method.getReturnType();
    int count = arguments.size();
    if (!Modifier.isStatic(method.getModifiers())
        || (number != long.class && number != double.class)
        || (count != 1 && count != 2)
        || !List.of(method.getParameterTypes()).equals(Collections.nCopies(count, number))) {
      return Optional.empty();
    }
    ColumnDataType type = number == long.class ? ColumnDataType.LONG : ColumnDataType.DOUBLE;
    LongBinaryOperator operator = onPrefixes(OPERATORS.computeIfAbsent(method, Arithmetic::link));
    ColumnFunction first = convert(arguments.get(0), type);
    ColumnFunction second = convert(arguments.get(count - 1), type);
    return Optional.of(
        batch -> {
          NumberVector a = (NumberVector) first.apply(batch);
          NumberVector b = count == 1 ? a : (NumberVector) second.apply(batch);
          int size = batch.size();
          NumberVector result =
              new NumberVector(type, size).withNullsOf(a, size).withNullsOf(b, size);
          long[] values = result.values();
          long[] xs = a.values();
          long[] ys = b.values();
          for (int i = 0; i < size; i++) {
            values[i] = result.isNull(i) ? 0 : operator.applyAsLong(xs[i], ys[i]);
          }
          return result;
        });
  }

  private static LongBinaryOperator onPrefixes(Object operator) {
    if (operator instanceof LongUnaryOperator unary) {
      return (a, b) -> unary.applyAsLong(a);
    } else if (operator instanceof DoubleUnaryOperator unary) {
      return (a, b) -> KeyPrefix.ofDouble(unary.applyAsDouble(KeyPrefix.toDouble(a)));
    } else if (operator instanceof DoubleBinaryOperator binary) {
      return (a, b) ->
          KeyPrefix.ofDouble(binary.applyAsDouble(KeyPrefix.toDouble(a), KeyPrefix.toDouble(b)));
    }
    return (LongBinaryOperator) operator;
  }

  /** What a method reference to it would be. */
  private static Object link(Method method) {
    boolean whole = method.getReturnType() == long.class;
    Class<?> kind =
        method.getParameterCount() == 1
            ? (whole ? LongUnaryOperator.class : DoubleUnaryOperator.class)
            : (whole ? LongBinaryOperator.class : DoubleBinaryOperator.class);
    try {
      MethodHandles.Lookup lookup = MethodHandles.lookup();
      MethodHandle target = lookup.unreflect(method);
      return LambdaMetafactory.metafactory(
              lookup,
              whole ? "applyAsLong" : "applyAsDouble",
              MethodType.methodType(kind),
              target.type(),
              target,
              target.type())
          .getTarget()
          .invoke();
    } catch (Throwable e) {
      throw new IllegalStateException("Cannot call " + method, e);
    }
  }
}
