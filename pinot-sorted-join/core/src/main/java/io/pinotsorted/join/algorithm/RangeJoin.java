package io.pinotsorted.join.algorithm;

import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.range.RangeOperator;
import io.pinotsorted.core.range.Ranges;
import io.pinotsorted.core.sort.BatchSort;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.ForwardingStream;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.MappedStream;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.join.spec.JoinSpec;
import io.pinotsorted.join.spec.JoinType;
import io.pinotsorted.join.spec.Residual;
import io.pinotsorted.join.spec.RowLimit;
import io.pinotsorted.join.spec.Side;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.LongAccumulator;
import org.jspecify.annotations.Nullable;

/**
 * An equi join of inputs that are ranged on its keys: a {@link HashJoin} for each range. Under a
 * hot key it is a {@link MergeJoin}, which streams the left rows and spills the right.
 */
final class RangeJoin extends ForwardingStream implements JoinStream {
  private final Operator operator;

  RangeJoin(
      JoinSpec spec,
      JoinInput left,
      JoinInput right,
      Residual residual,
      RowLimit rowLimit,
      KeyOrder order,
      Workspace workspace) {
    this(new Operator(spec, List.of(left, right), residual, rowLimit, order, workspace));
  }

  private RangeJoin(Operator operator) {
    super(
        new Ranges(
            operator.sides.stream()
                .map(
                    side ->
                        MappedStream.in(
                            side.rows().order().first(operator.spec.leftKeys().size()),
                            side.rows()))
                .toList(),
            operator,
            operator.order,
            operator.workspace));
    this.operator = operator;
  }

  @Override
  public @Nullable Batch next() {
    return input.next();
  }

  @Override
  public void expectReadToEnd() {
    operator.readToEnd = true;
  }

  @Override
  public boolean rowLimitReached() {
    return false;
  }

  @Override
  public long peakRowsHeld() {
    return operator.peakRowsHeld();
  }

  private static final class Operator implements RangeOperator {
    private final JoinSpec spec;
    private final List<JoinInput> sides;
    private final Residual residual;
    private final RowLimit rowLimit;
    private final KeyOrder order;
    private final Workspace workspace;
    private final AtomicLongArray unmatched = new AtomicLongArray(2);
    private final LongAccumulator peak = new LongAccumulator(Math::max, 0);
    private @Nullable JoinStream hotKey;
    private boolean readToEnd;

    Operator(
        JoinSpec spec,
        List<JoinInput> sides,
        Residual residual,
        RowLimit rowLimit,
        KeyOrder order,
        Workspace workspace) {
      this.spec = spec;
      this.sides = sides;
      this.residual = residual;
      this.rowLimit = rowLimit;
      this.order = order;
      this.workspace = workspace;
    }

    @Override
    public Iterator<Batch> apply(List<List<Batch>> rows) {
      List<Batch> left = orNoRows(rows, 0);
      List<Batch> right = orNoRows(rows, 1);
      HashJoin join = HashJoin.of(spec.hashed(), left, right, residual);
      peak.accumulate(join.largestGroup());
      long leftRows = left.stream().mapToLong(Batch::size).sum();
      long rightRows = right.stream().mapToLong(Batch::size).sum();
      // Only a side that is much the larger can gain from a seek.
      unmatched.addAndGet(0, leftRows > 2 * rightRows ? join.unmatched(Side.LEFT) : 0);
      unmatched.addAndGet(1, rightRows > 2 * leftRows ? join.unmatched(Side.RIGHT) : 0);
      if (order.isNone() || !join.fansOut(workspace)) {
        return join.rows(KeyOrder.NONE, workspace);
      }
      Batch all = Batch.concat(left);
      return HashJoin.of(
              spec.hashed(), List.of(all.pick(BatchSort.all(all, order))), right, residual)
          .rows(order.sorted(), workspace);
    }

    @Override
    public OrderedStream applyToHotKey(List<OrderedStream> rows) {
      peak.accumulate(peakRowsHeld());
      hotKey =
          JoinStream.of(
              spec,
              new JoinInput(sides.get(0).schema(), rows.get(0)),
              new JoinInput(sides.get(1).schema(), rows.get(1)),
              residual,
              rowLimit,
              KeyOrder.NONE,
              workspace);
      return hotKey;
    }

    @Override
    public int guideOf(int input) {
      return spec.seeks(input == 0 ? Side.LEFT : Side.RIGHT) ? 1 - input : UNGUIDED;
    }

    /** A semi join's right side is a subquery, which often has few keys however large it is. */
    @Override
    public boolean awaitsGuide(int input) {
      return readToEnd && input == 0 && spec.type() == JoinType.SEMI;
    }

    @Override
    public long unmatched(int input) {
      return unmatched.get(input);
    }

    long peakRowsHeld() {
      return Math.max(peak.get(), hotKey == null ? 0 : hotKey.peakRowsHeld());
    }

    private List<Batch> orNoRows(List<List<Batch>> rows, int side) {
      return rows.get(side).isEmpty() ? List.of(sides.get(side).noRows()) : rows.get(side);
    }
  }
}
