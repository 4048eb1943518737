package io.pinotsorted.multistage.operator;

import io.pinotsorted.core.expression.Arithmetic;
import io.pinotsorted.core.expression.ColumnFunction;
import io.pinotsorted.core.expression.Unnest;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.vector.Vector;
import io.pinotsorted.multistage.plan.Expressions;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.query.planner.logical.RexExpression;
import org.apache.pinot.query.planner.plannode.FilterNode;
import org.apache.pinot.query.planner.plannode.PlanNode;
import org.apache.pinot.query.planner.plannode.ProjectNode;
import org.apache.pinot.query.planner.plannode.UnnestNode;
import org.apache.pinot.query.runtime.operator.ErrorOperator;
import org.apache.pinot.query.runtime.operator.MultiStageOperator;
import org.jspecify.annotations.Nullable;

/** A project, a filter or an unnest, as a function of one batch. */
final class BatchStep {
  private final PlanNode node;
  private final DataSchema input;

  /** The operator that Pinot built. It never runs, but the stage reports its statistics. */
  private final MultiStageOperator reported;

  private @Nullable UnaryOperator<Batch> function;
  private long nanos;

  BatchStep(PlanNode node, MultiStageOperator built) {
    this.node = node;
    this.input = node.getInputs().get(0).getDataSchema();
    this.reported = built;
  }

  /**
   * An operator that could not be built is an error, and one that is part of a leaf is not there.
   */
  static boolean fits(PlanNode node, MultiStageOperator built) {
    return (node instanceof ProjectNode
            || node instanceof FilterNode
            || Expressions.unnestsArrays(node))
        && built.getChildOperators().size() == 1
        && !(built instanceof ErrorOperator);
  }

  Batch apply(Batch batch) {
    if (function == null) {
      function = compile();
    }
    long start = System.nanoTime();
    Batch result = function.apply(batch);
    long reportedMs = TimeUnit.NANOSECONDS.toMillis(nanos);
    nanos += System.nanoTime() - start;
    reported.registerExecution(
        TimeUnit.NANOSECONDS.toMillis(nanos) - reportedMs, result.size(), 0, 0);
    return result;
  }

  private UnaryOperator<Batch> compile() {
    if (node instanceof FilterNode filter) {
      ColumnFunction condition =
          ColumnExpressions.compile(filter.getCondition(), input, ColumnDataType.BOOLEAN);
      return batch -> batch.where(condition.holdsFor(batch));
    }
    if (node instanceof UnnestNode unnest) {
      return compile(unnest);
    }
    List<RexExpression> expressions = ((ProjectNode) node).getProjects();
    return project(i -> ColumnExpressions.compile(expressions.get(i), input, typeOf(i)));
  }

  /** Elements and then the position follow the input's columns, unless the node places them. */
  private UnaryOperator<Batch> compile(UnnestNode node) {
    List<RexExpression> arrays = node.getArrayExprs();
    List<Integer> stated = new ArrayList<>(node.getElementIndexes());
    stated.addAll(Collections.nCopies(arrays.size() - stated.size(), -1));
    if (node.isWithOrdinality()) {
      stated.add(node.getOrdinalityIndex());
    }
    int width = node.getDataSchema().size();
    List<Integer> places = new ArrayList<>();
    int nextFree = input.size();
    for (int place : stated) {
      places.add(place >= 0 && place < width ? place : nextFree++);
    }
    Unnest unnest =
        new Unnest(
            arrays.stream()
                .map(
                    array ->
                        ColumnExpressions.compile(array, input, Expressions.typeOf(array, input)))
                .toList(),
            places.stream()
                .limit(arrays.size())
                .map(place -> place < width ? typeOf(place).getStoredType() : ColumnDataType.OBJECT)
                .toList());
    UnaryOperator<Batch> arrange =
        project(
            column -> {
              int added = places.lastIndexOf(column);
              if (added < 0) {
                return column < input.size()
                    ? ColumnFunction.column(column)
                    : ColumnFunction.constant(typeOf(column).getStoredType(), null);
              }
              ColumnFunction values = ColumnFunction.column(input.size() + added);
              return added < arrays.size()
                  ? values
                  : Arithmetic.convert(values, typeOf(column).getStoredType());
            });
    return batch -> arrange.apply(unnest.apply(batch));
  }

  private UnaryOperator<Batch> project(IntFunction<ColumnFunction> column) {
    List<ColumnFunction> columns =
        IntStream.range(0, node.getDataSchema().size()).mapToObj(column).toList();
    return batch ->
        new Batch(columns.stream().map(it -> it.apply(batch)).toArray(Vector[]::new), batch.size());
  }

  private ColumnDataType typeOf(int column) {
    return node.getDataSchema().getColumnDataType(column);
  }
}
