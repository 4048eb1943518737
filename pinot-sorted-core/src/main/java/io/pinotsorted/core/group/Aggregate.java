package io.pinotsorted.core.group;

import io.pinotsorted.core.memory.MemoryLease;
import io.pinotsorted.core.vector.ValueSize;
import io.pinotsorted.core.vector.Vector;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.apache.pinot.common.CustomObject;
import org.apache.pinot.common.request.context.ExpressionContext;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.core.query.aggregation.function.AggregationFunction;
import org.apache.pinot.core.query.aggregation.function.AggregationFunction.SerializedIntermediateResult;
import org.apache.pinot.segment.local.customobject.ThetaSketchAccumulator;
import org.apache.pinot.segment.spi.AggregationFunctionType;
import org.apache.pinot.spi.utils.ByteArray;
import org.jspecify.annotations.Nullable;

/**
 * One of Pinot's aggregation functions, and the column that carries its partial results.
 *
 * <p>A number or a text travels as itself. A set or a sketch travels in Pinot's serialised form,
 * because Pinot's merge changes its arguments, whereas a batch is immutable, is counted in bytes,
 * and may be spilled or sent.
 */
public final class Aggregate {
  /**
   * The first two need all of a segment's rows of a group in one piece. The others are halves of
   * one function, or belong to the time series engine.
   */
  private static final Set<AggregationFunctionType> LEFT_TO_PINOT =
      EnumSet.of(
          AggregationFunctionType.SEGMENTPARTITIONEDDISTINCTCOUNT,
          AggregationFunctionType.FUNNELCOUNT,
          AggregationFunctionType.PINOTPARENTAGGEXPRMIN,
          AggregationFunctionType.PINOTPARENTAGGEXPRMAX,
          AggregationFunctionType.PINOTCHILDAGGEXPRMIN,
          AggregationFunctionType.PINOTCHILDAGGEXPRMAX,
          AggregationFunctionType.EXPRMIN,
          AggregationFunctionType.EXPRMAX,
          AggregationFunctionType.TIMESERIESAGGREGATE);

  /** From this size on, a group's state outweighs the rows that a group usually has. */
  static final int HEAVY_STATE_BYTES = 2 << 10;

  /** To write a state out, Pinot and the plugin hold up to so many further copies of it. */
  static final int COPIES_TO_WRITE = 4;

  private final AggregationFunction<Object, ?> function;
  private final StateSize size;
  private final @Nullable Fold fold;
  private final ColumnDataType intermediateType;
  private final boolean serialised;

  @SuppressWarnings("unchecked") // It is only ever given its own intermediate results.
  public Aggregate(AggregationFunction<?, ?> function) {
    this.function = (AggregationFunction<Object, ?>) function;
    this.size = StateSizes.of(function, true);
    this.fold = Fold.of(function.getType());
    this.intermediateType = function.getIntermediateResultColumnType();
    // ANY_VALUE claims to be text until it has seen a row.
    this.serialised =
        intermediateType == ColumnDataType.OBJECT
            || function.getType() == AggregationFunctionType.ANYVALUE;
  }

  public static boolean isSupported(AggregationFunctionType type) {
    return !LEFT_TO_PINOT.contains(type);
  }

  /** Whether the plugin works it out over columns. */
  public static boolean isFolded(AggregationFunctionType type) {
    return Fold.of(type) != null;
  }

  public static boolean areFolded(List<Aggregate> aggregates) {
    return aggregates.stream().allMatch(it -> it.fold != null);
  }

  public AggregationFunction<Object, ?> function() {
    return function;
  }

  /** The type that Pinot's own blocks declare for a partial result. */
  public ColumnDataType intermediateType() {
    return intermediateType;
  }

  public ColumnDataType partialType() {
    return serialised ? ColumnDataType.BYTES : intermediateType.getStoredType();
  }

  /** The heap that a group's state takes before it has any value, as its parameters decide. */
  public long leastStateBytes() {
    return size.fixed();
  }

  /** Whether states are so large that their number must be held down, however few their rows. */
  public static boolean areHeavy(List<Aggregate> aggregates) {
    return aggregates.stream().mapToLong(Aggregate::leastStateBytes).sum() >= HEAVY_STATE_BYTES;
  }

  /** The most heap that {@link #toIntermediate} will take for a partial result. */
  public long stateBytes(@Nullable Object partial) {
    return serialised && partial != null
        ? size.ofPartial(((ByteArray) partial).getBytes())
        : ValueSize.of(partial);
  }

  /** Whether a final result may be as large as its state, or even keep that state alive. */
  public boolean hasLargeResults() {
    return serialised && !function.getFinalResultColumnType().isNumber();
  }

  StateSize size() {
    return size;
  }

  boolean isSerialised() {
    return serialised;
  }

  /** A partial result as Pinot's function takes it. An object is new, and so may be merged into. */
  public @Nullable Object toIntermediate(@Nullable Object partial) {
    if (!serialised || partial == null) {
      return partial;
    }
    byte[] bytes = ((ByteArray) partial).getBytes();
    int length = bytes.length - Integer.BYTES;
    return function.deserializeIntermediateResult(
        new CustomObject(
            ByteBuffer.wrap(bytes).getInt(length), ByteBuffer.wrap(Arrays.copyOf(bytes, length))));
  }

  public @Nullable Object toPartial(@Nullable Object intermediate) {
    if (!serialised || intermediate == null) {
      return intermediate;
    }
    SerializedIntermediateResult written =
        function.serializeIntermediateResult(compacted(intermediate));
    return new ByteArray(
        ByteBuffer.allocate(written.getBytes().length + Integer.BYTES)
            .put(written.getBytes())
            .putInt(written.getType())
            .array());
  }

  /** A theta sketch in its updatable form is large, and once read back it cannot be written. */
  private static Object compacted(Object intermediate) {
    if (intermediate instanceof ThetaSketchAccumulator sketches) {
      ThetaSketchAccumulator compact = new ThetaSketchAccumulator();
      compact.apply(sketches.getResult().compact());
      return compact;
    }
    return intermediate instanceof List<?> list
            && !list.isEmpty()
            && list.get(0) instanceof ThetaSketchAccumulator
        ? list.stream().map(Aggregate::compacted).toList()
        : intermediate;
  }

  /** The partial result of no rows. */
  Vector ofNoRows() {
    Vector partial = Vector.allocate(partialType(), 1);
    partial.set(
        0, toPartial(function.extractAggregationResult(function.createAggregationResultHolder())));
    return partial;
  }

  /** {@code sample} tells the types of the arguments. */
  Collector newCollector(Arguments sample) {
    List<ExpressionContext> inputs = function.getInputExpressions();
    if (fold == null || !(inputs.isEmpty() || fold.takes(sample.typeOf(inputs.get(0))))) {
      return new PinotCollector(this, sample);
    }
    // Pinot's function knows whether a group with no value has a null or a number.
    Object ofNoRows = function.extractGroupByResult(function.createGroupByResultHolder(1, 1), 0);
    return new FoldCollector(fold, inputs.isEmpty() ? null : inputs.get(0), ofNoRows == null);
  }

  Combiner newCombiner(MemoryLease memory) {
    return fold == null
        ? new PinotCombiner(this, memory)
        : new FoldedNumbers(fold.ofPartials(), true, true);
  }
}
