package io.pinotsorted.multistage.operator;

import io.pinotsorted.core.expression.Arithmetic;
import io.pinotsorted.core.expression.ColumnFunction;
import io.pinotsorted.core.expression.Logic;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.join.spec.Residual;
import io.pinotsorted.multistage.protocol.CarrierNodes;
import io.pinotsorted.multistage.protocol.Rex;
import io.pinotsorted.planner.tree.Orders;
import io.pinotsorted.planner.tree.Schemas;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.pinot.common.function.FunctionInfo;
import org.apache.pinot.common.function.FunctionRegistry;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.query.planner.logical.RexExpression;
import org.apache.pinot.query.planner.logical.RexExpression.FunctionCall;
import org.apache.pinot.query.planner.logical.RexExpression.InputRef;
import org.apache.pinot.query.planner.logical.RexExpression.Literal;
import org.apache.pinot.query.planner.plannode.JoinNode;
import org.apache.pinot.query.runtime.operator.operands.TransformOperand;
import org.apache.pinot.query.runtime.operator.operands.TransformOperandFactory;
import org.apache.pinot.spi.utils.BooleanUtils;
import org.jspecify.annotations.Nullable;

/**
 * Compiles Pinot's expressions to functions of columns that give Pinot's values. Comparisons,
 * logic, numeric casts and arithmetic run as loops. Any other call is Pinot's own, a value at a
 * time.
 */
final class ColumnExpressions {
  private static final Map<String, IntPredicate> COMPARISONS =
      Map.of(
          "EQUALS", sign -> sign == 0,
          "NOT_EQUALS", sign -> sign != 0,
          "LESS_THAN", sign -> sign < 0,
          "LESS_THAN_OR_EQUAL", sign -> sign <= 0,
          "GREATER_THAN", sign -> sign > 0,
          "GREATER_THAN_OR_EQUAL", sign -> sign >= 0);

  /** Two numbers are compared in the later of their types. */
  private static final List<ColumnDataType> NUMBERS =
      List.of(ColumnDataType.INT, ColumnDataType.LONG, ColumnDataType.FLOAT, ColumnDataType.DOUBLE);

  private final DataSchema input;

  private ColumnExpressions(DataSchema input) {
    this.input = input;
  }

  /** The values have the stored form of {@code type}. */
  static ColumnFunction compile(RexExpression expression, DataSchema input, ColumnDataType type) {
    ColumnExpressions compiler = new ColumnExpressions(input);
    ColumnFunction pinots = compiler.byPinot(expression, type);
    if (compiler.typeOf(expression).getStoredType() != type.getStoredType()) {
      return pinots;
    }
    ColumnFunction loops = compiler.compile(expression);
    return batch -> {
      try {
        return loops.apply(batch);
      } catch (RuntimeException e) {
        // Pinot stops an AND at its first false term, and may never meet this error.
        // If it does, the error is then in its words.
        return pinots.apply(batch);
      }
    };
  }

  /** A join's further conditions, which must all hold. */
  static Residual residual(JoinNode join) {
    List<RexExpression> terms = CarrierNodes.residualOf(join);
    DataSchema pair =
        Schemas.pair(
            join.getInputs().get(0).getDataSchema(), join.getInputs().get(1).getDataSchema());
    if (terms.isEmpty()) {
      return Residual.NONE;
    }
    RexExpression all =
        terms.size() == 1 ? terms.get(0) : new FunctionCall(ColumnDataType.BOOLEAN, "AND", terms);
    TransformOperand forOne = TransformOperandFactory.getTransformOperand(all, pair);
    ColumnFunction forMany = compile(all, pair, ColumnDataType.BOOLEAN);
    return new Residual() {
      @Override
      public boolean test(List<@Nullable Object> row) {
        return BooleanUtils.isTrueInternalValue(forOne.apply(row));
      }

      @Override
      public IntPredicate over(Batch pairs) {
        return forMany.holdsFor(pairs);
      }
    };
  }

  private ColumnFunction compile(RexExpression expression) {
    if (expression instanceof InputRef reference) {
      return ColumnFunction.column(reference.getIndex());
    }
    if (expression instanceof Literal literal) {
      return ColumnFunction.constant(literal.getDataType().getStoredType(), literal.getValue());
    }
    FunctionCall call = (FunctionCall) expression;
    List<ColumnDataType> types = call.getFunctionOperands().stream().map(this::typeOf).toList();
    Supplier<List<ColumnFunction>> operands =
        () -> call.getFunctionOperands().stream().map(this::compile).toList();
    if (call.getFunctionName().equals("CASE") && isChoiceOfNumbers(call)) {
      return choice(call);
    }
    return (call.getDataType() == ColumnDataType.BOOLEAN
            ? logic(call.getFunctionName(), types, operands)
            : arithmetic(call, types, operands))
        .orElseGet(() -> byPinot(call, call.getDataType()));
  }

  /** Pinot plans every {@code SUM} with one, for the groups that have no value. */
  private boolean isChoiceOfNumbers(FunctionCall call) {
    List<RexExpression> operands = call.getFunctionOperands();
    return NUMBERS.contains(call.getDataType())
        && operands.size() % 2 == 1
        && IntStream.range(0, operands.size())
            .allMatch(
                i ->
                    isCondition(i, call)
                        ? typeOf(operands.get(i)) == ColumnDataType.BOOLEAN
                        : isNull(operands.get(i)) || typeOf(operands.get(i)) == call.getDataType());
  }

  private ColumnFunction choice(FunctionCall call) {
    List<ColumnFunction> conditions = new ArrayList<>();
    List<ColumnFunction> values = new ArrayList<>();
    for (RexExpression operand : call.getFunctionOperands()) {
      (isCondition(conditions.size() + values.size(), call) ? conditions : values)
          .add(
              isNull(operand)
                  ? ColumnFunction.constant(call.getDataType(), null)
                  : compile(operand));
    }
    return Logic.firstOf(conditions, values);
  }

  private static boolean isCondition(int operand, FunctionCall choice) {
    return operand % 2 == 0 && operand < choice.getFunctionOperands().size() - 1;
  }

  private static boolean isNull(RexExpression operand) {
    return operand instanceof Literal literal && literal.getValue() == null;
  }

  private static Optional<ColumnFunction> logic(
      String name, List<ColumnDataType> types, Supplier<List<ColumnFunction>> operands) {
    IntPredicate accepts = COMPARISONS.get(name);
    if (accepts != null) {
      return comparison(accepts, types, operands.get());
    }
    boolean ofTruths = types.stream().allMatch(ColumnDataType.BOOLEAN::equals);
    return Optional.ofNullable(
        switch (name) {
          case "AND" -> ofTruths ? Logic.and(operands.get()) : null;
          case "OR" -> ofTruths ? Logic.or(operands.get()) : null;
          case "NOT" -> ofTruths ? Logic.not(operands.get().get(0)) : null;
          case "IS_TRUE" -> ofTruths ? Logic.isTrue(operands.get().get(0)) : null;
          case "IS_NOT_TRUE" -> ofTruths ? Logic.not(Logic.isTrue(operands.get().get(0))) : null;
          case "IS_NULL" -> Logic.isNull(operands.get().get(0));
          case "IS_NOT_NULL" -> Logic.not(Logic.isNull(operands.get().get(0)));
          default -> null;
        });
  }

  private static Optional<ColumnFunction> comparison(
      IntPredicate accepts, List<ColumnDataType> types, List<ColumnFunction> operands) {
    if (NUMBERS.containsAll(types)) {
      ColumnDataType common = Collections.max(types, Comparator.comparingInt(NUMBERS::indexOf));
      return Optional.of(
          Logic.compare(
              Arithmetic.convert(operands.get(0), common),
              Arithmetic.convert(operands.get(1), common),
              common.toDataType(),
              accepts));
    }
    return Orders.comparableType(types.get(0))
        .filter(type -> types.get(0) == types.get(1))
        .map(type -> Logic.compare(operands.get(0), operands.get(1), type, accepts));
  }

  private static Optional<ColumnFunction> arithmetic(
      FunctionCall call, List<ColumnDataType> types, Supplier<List<ColumnFunction>> operands) {
    ColumnDataType type = call.getDataType();
    if (!NUMBERS.contains(type) || types.isEmpty() || !NUMBERS.contains(types.get(0))) {
      return Optional.empty();
    }
    if (call.getFunctionName().equals("CAST")) {
      return call.getFunctionOperands().get(1) instanceof Literal target
              && type.name().equals(target.getValue())
          ? Optional.of(Arithmetic.convert(operands.get().get(0), type))
          : Optional.empty();
    }
    FunctionInfo function =
        FunctionRegistry.lookupFunctionInfo(
            FunctionRegistry.canonicalize(call.getFunctionName()),
            types.toArray(new ColumnDataType[0]));
    // A function of another plugin's may be in a class loader that this one cannot link to.
    return NUMBERS.containsAll(types)
            && function != null
            && function.getClazz().getName().startsWith(FunctionRegistry.class.getPackageName())
        ? Arithmetic.call(function.getMethod(), operands.get())
            .map(result -> Arithmetic.convert(result, type))
        : Optional.empty();
  }

  private ColumnFunction byPinot(RexExpression expression, ColumnDataType type) {
    return ColumnFunction.byRow(
        type.getStoredType(),
        TransformOperandFactory.getTransformOperand(expression, input)::apply);
  }

  private ColumnDataType typeOf(RexExpression expression) {
    return expression instanceof FunctionCall call
        ? call.getDataType()
        : Rex.read(expression).typeIn(input);
  }
}
