package io.pinotsorted.core.window;

import static java.util.Objects.requireNonNull;

import io.pinotsorted.core.expression.Arithmetic;
import io.pinotsorted.core.expression.ColumnFunction;
import io.pinotsorted.core.order.KeyPrefix;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.vector.NumberVector;
import io.pinotsorted.core.vector.Vector;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.jspecify.annotations.Nullable;

/**
 * A window's calls, as <em>lanes</em>: each has an argument, and a calculator in every partition.
 * Most calls are one lane; an average is two.
 */
final class Functions {
  private final List<Lane> lanes = new ArrayList<>();

  /** Over a batch of the lanes' results. */
  private final List<ColumnFunction> results = new ArrayList<>();

  /**
   * @param loop if there is one, gives the results for whole partitions from their arguments
   * @param running if there is one, does so for partitions that are mixed
   */
  private record Lane(
      ColumnFunction argument,
      ColumnDataType type,
      Function<WindowMemory, Calculator> calculator,
      @Nullable BiFunction<WholePartitions, Vector, Vector> loop,
      @Nullable Supplier<RunningLoop> running) {}

  Functions(List<WindowCall> calls) {
    calls.forEach(call -> results.add(converted(resultOf(call), call.type())));
  }

  int numLanes() {
    return lanes.size();
  }

  ColumnDataType[] laneTypes() {
    return lanes.stream().map(Lane::type).toArray(ColumnDataType[]::new);
  }

  Calculator newCalculator(int lane, WindowMemory windowMemory) {
    return lanes.get(lane).calculator().apply(windowMemory);
  }

  Vector[] argumentsOf(Batch rows) {
    return lanes.stream().map(lane -> lane.argument().apply(rows)).toArray(Vector[]::new);
  }

  boolean areRunningLoops() {
    return lanes.stream().allMatch(lane -> lane.running() != null);
  }

  List<RunningLoop> newRunningLoops() {
    return lanes.stream().map(lane -> requireNonNull(lane.running()).get()).toList();
  }

  boolean areLoops() {
    return lanes.stream().allMatch(lane -> lane.loop() != null);
  }

  /** As the other, if all {@link #areLoops}. */
  Batch withResults(Batch rows, WholePartitions partitions) {
    return withResults(
        rows,
        lanes.stream()
            .map(it -> requireNonNull(it.loop()).apply(partitions, it.argument().apply(rows)))
            .toArray(Vector[]::new));
  }

  /** The rows, and then a column for each call. */
  Batch withResults(Batch rows, Vector[] ofLanes) {
    Batch batch = new Batch(ofLanes, rows.size());
    return rows.withColumns(results.stream().map(it -> it.apply(batch)).toArray(Vector[]::new));
  }

  private ColumnFunction resultOf(WindowCall call) {
    return switch (call.kind()) {
      case ROW_NUMBER, RANK, DENSE_RANK ->
          counting(
              windowMemory -> new Rank(call.kind()),
              (rows, none) -> rows.rank(call.kind()),
              () -> new RunningLoop.Ranks(call.kind()));
      case NTILE ->
          counting(
              windowMemory -> new Tiles((Integer) requireNonNull(call.constant())), null, null);
      case COUNT -> count(call);
      case SUM ->
          switch (call.type()) {
            case LONG -> sum(call, ColumnDataType.LONG, Combination.SUM_OF_LONGS);
            case BIG_DECIMAL -> sum(call, ColumnDataType.BIG_DECIMAL, Combination.SUM_OF_DECIMALS);
            default -> sum(call, ColumnDataType.DOUBLE, Combination.SUM);
          };
      case AVG -> quotient(sum(call, ColumnDataType.DOUBLE, Combination.SUM), count(call));
      case MIN -> choosing(call, Combination.firstIn(order(call, true)));
      case MAX -> choosing(call, Combination.firstIn(order(call, false)));
      case BOOL_AND -> choosing(call, Combination.logic(0));
      case BOOL_OR -> choosing(call, Combination.logic(1));
      case FIRST -> choosing(call, Combination.FIRST);
      case LAST -> choosing(call, Combination.LAST);
      case FIRST_NOT_NULL -> choosing(call, Combination.skippingNulls(Combination.FIRST));
      case LAST_NOT_NULL -> choosing(call, Combination.skippingNulls(Combination.LAST));
    };
  }

  private ColumnFunction counting(
      Function<WindowMemory, Calculator> calculator,
      @Nullable BiFunction<WholePartitions, Vector, Vector> loop,
      @Nullable Supplier<RunningLoop> running) {
    Vector unused = Vector.allocate(ColumnDataType.LONG, 0);
    return lane(new Lane(rows -> unused, ColumnDataType.LONG, calculator, loop, running));
  }

  private ColumnFunction count(WindowCall call) {
    ColumnFunction ones =
        rows -> {
          long[] counts = new long[rows.size()];
          if (call.column() < 0) {
            Arrays.fill(counts, call.constant() == null ? 0 : 1);
          } else {
            Vector values = rows.column(call.column());
            Arrays.setAll(counts, row -> values.isNull(row) ? 0 : 1);
          }
          return new NumberVector(ColumnDataType.LONG, counts);
        };
    return folding(call.frame(), ones, ColumnDataType.LONG, Combination.COUNT, 0L);
  }

  private ColumnFunction sum(WindowCall call, ColumnDataType type, Combination addition) {
    return folding(call.frame(), argument(call, type), type, addition, null);
  }

  private ColumnFunction choosing(WindowCall call, Combination choice) {
    return folding(
        call.frame(), argument(call, call.type()), call.type(), choice, call.whenEmpty());
  }

  private ColumnFunction folding(
      Frame frame,
      ColumnFunction argument,
      ColumnDataType type,
      Combination combination,
      @Nullable Object whenEmpty) {
    Vector empty = Vector.allocate(type, 1);
    empty.set(0, whenEmpty);
    return lane(
        new Lane(
            argument,
            type,
            windowMemory ->
                frame.ofPeers()
                    ? new PeersFrame(frame, combination, empty, windowMemory)
                    : new RowsFrame(frame, combination, empty, windowMemory),
            WholePartitions.folds(frame, combination)
                ? (rows, values) -> rows.fold(values, frame, combination, empty)
                : null,
            RunningLoop.of(frame, combination, empty)));
  }

  private ColumnFunction lane(Lane lane) {
    lanes.add(lane);
    return ColumnFunction.column(lanes.size() - 1);
  }

  private static ColumnFunction argument(WindowCall call, ColumnDataType type) {
    return call.column() < 0
        ? ColumnFunction.constant(type, call.constant())
        : converted(ColumnFunction.column(call.column()), type);
  }

  private static SortKey order(WindowCall call, boolean ascending) {
    return new SortKey(0, call.type().toDataType(), ascending, true);
  }

  private static ColumnFunction quotient(ColumnFunction sum, ColumnFunction count) {
    return lanes -> {
      NumberVector sums = (NumberVector) sum.apply(lanes);
      NumberVector counts = (NumberVector) count.apply(lanes);
      long[] means = new long[lanes.size()];
      Arrays.setAll(means, row -> KeyPrefix.ofDouble(sums.getDouble(row) / counts.getDouble(row)));
      return new NumberVector(ColumnDataType.DOUBLE, means).withNullsOf(sums, means.length);
    };
  }

  /** Between kinds of numbers. */
  private static ColumnFunction converted(ColumnFunction input, ColumnDataType type) {
    return rows -> {
      Vector values = input.apply(rows);
      if (values instanceof NumberVector numbers && Vector.isPrimitive(type)) {
        return Arithmetic.convert(numbers, type, rows.size());
      }
      if (values.storedType() == type) {
        return values;
      }
      Vector result = Vector.allocate(type, rows.size());
      for (int row = 0; row < rows.size(); row++) {
        Number value = (Number) values.get(row);
        boolean toDecimal = value != null && type == ColumnDataType.BIG_DECIMAL;
        result.set(row, toDecimal ? new BigDecimal(String.valueOf(value)) : value);
      }
      return result;
    };
  }
}
