package io.pinotsorted.multistage.operator;

import io.pinotsorted.core.expression.Arithmetic;
import io.pinotsorted.core.expression.ColumnFunction;
import io.pinotsorted.core.expression.Unnest;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.FlatMappedStream;
import io.pinotsorted.core.vector.Vector;
import io.pinotsorted.multistage.protocol.Rex;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.commons.collections4.IteratorUtils;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.query.planner.logical.RexExpression;
import org.apache.pinot.query.planner.logical.RexExpression.FunctionCall;
import org.apache.pinot.query.planner.plannode.FilterNode;
import org.apache.pinot.query.planner.plannode.PlanNode;
import org.apache.pinot.query.planner.plannode.ProjectNode;
import org.apache.pinot.query.planner.plannode.UnnestNode;
import org.apache.pinot.query.runtime.operator.ErrorOperator;
import org.apache.pinot.query.runtime.operator.MultiStageOperator;
import org.jspecify.annotations.Nullable;

/** A project, a filter or an unnest, as a function of one batch. */
final class BatchStep implements FlatMappedStream.Step {
  private static final int UNNESTED_ROWS = 8192;

  /** An expression may copy a shared value for each row, so it is given no more than this. */
  private static final int COPIED_BYTES = 4 << 20;

  private final PlanNode node;
  private final DataSchema input;

  /** The operator that Pinot built. It never runs, but the stage reports its statistics. */
  private final MultiStageOperator reported;

  private FlatMappedStream.@Nullable Step function;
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
    return (node instanceof ProjectNode || node instanceof FilterNode || Rex.unnestsArrays(node))
        && built.getChildOperators().size() == 1
        && !(built instanceof ErrorOperator);
  }

  @Override
  public Iterator<Batch> flatMap(Batch batch) {
    if (function == null) {
      function = compile();
    }
    return function.flatMap(batch);
  }

  private FlatMappedStream.Step compile() {
    if (node instanceof FilterNode filter) {
      ColumnFunction condition =
          ColumnExpressions.compile(filter.getCondition(), input, ColumnDataType.BOOLEAN);
      return step(
          List.of(filter.getCondition()),
          batch -> {
            int[] rows = condition.rowsOf(batch);
            return batch.keeping(rows, rows.length);
          });
    }
    if (node instanceof UnnestNode unnest) {
      return compile(unnest);
    }
    List<RexExpression> expressions = ((ProjectNode) node).getProjects();
    return step(
        expressions, project(i -> ColumnExpressions.compile(expressions.get(i), input, typeOf(i))));
  }

  private FlatMappedStream.Step step(List<RexExpression> expressions, UnaryOperator<Batch> apply) {
    boolean copies = expressions.stream().anyMatch(BatchStep::makesObjects);
    return batch ->
        reporting(copies ? batch.unsharedSlices(COPIED_BYTES) : List.of(batch).iterator(), apply);
  }

  private static boolean makesObjects(RexExpression expression) {
    return expression instanceof FunctionCall call
        && (!Vector.isPrimitive(call.getDataType().getStoredType())
            || call.getFunctionOperands().stream().anyMatch(BatchStep::makesObjects));
  }

  private Iterator<Batch> reporting(Iterator<Batch> batches, UnaryOperator<Batch> apply) {
    return IteratorUtils.transformedIterator(
        batches,
        batch -> {
          long start = System.nanoTime();
          Batch result = apply.apply(batch);
          long reportedMs = TimeUnit.NANOSECONDS.toMillis(nanos);
          nanos += System.nanoTime() - start;
          reported.registerExecution(
              TimeUnit.NANOSECONDS.toMillis(nanos) - reportedMs, result.size(), 0, 0);
          return result;
        });
  }

  /** Elements and then the position follow the input's columns, unless the node places them. */
  private FlatMappedStream.Step compile(UnnestNode node) {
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
                    array -> ColumnExpressions.compile(array, input, Rex.read(array).typeIn(input)))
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
    return batch -> reporting(unnest.apply(batch, UNNESTED_ROWS), arrange);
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
