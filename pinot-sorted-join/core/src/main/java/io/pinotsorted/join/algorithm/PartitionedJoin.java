package io.pinotsorted.join.algorithm;

import io.pinotsorted.core.exchange.HashRanges;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.sort.SortStream;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.ForwardingStream;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.MappedStream;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.join.spec.HashSpec;
import io.pinotsorted.join.spec.JoinSpec;
import io.pinotsorted.join.spec.JoinType;
import io.pinotsorted.join.spec.Residual;
import io.pinotsorted.join.spec.RowLimit;
import io.pinotsorted.join.spec.Side;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.jspecify.annotations.Nullable;

/**
 * A hash join whose build side does not fit. Both sides become {@link HashRanges}, which spill, and
 * are joined a range at a time. That loses the probe side's order, so the rows are sorted again if
 * they are to have it.
 */
final class PartitionedJoin extends ForwardingStream implements JoinStream {
  private final JoinStream join;

  /**
   * It reads all of the build side at once, as other workers may be waiting for the same senders.
   */
  PartitionedJoin(
      HashSpec spec,
      JoinInput build,
      JoinInput probe,
      Residual residual,
      RowLimit rowLimit,
      KeyOrder order,
      Workspace workspace) {
    this(
        spec.build() == Side.LEFT ? new Layout(spec, build, probe) : new Layout(spec, probe, build),
        residual,
        rowLimit,
        order,
        workspace);
  }

  private PartitionedJoin(
      Layout layout, Residual residual, RowLimit rowLimit, KeyOrder order, Workspace workspace) {
    this(
        layout.join(residual, rowLimit, workspace),
        layout.ownColumns(layout.spec.type() != JoinType.SEMI),
        order,
        workspace);
  }

  private PartitionedJoin(JoinStream join, int[] columns, KeyOrder order, Workspace workspace) {
    super(
        inOrder(
            new MappedStream(
                MappedStream.withoutOrder(join), KeyOrder.NONE, rows -> rows.project(columns)),
            order,
            workspace));
    this.join = join;
  }

  @Override
  public @Nullable Batch next() {
    return input.next();
  }

  @Override
  public boolean rowLimitReached() {
    return join.rowLimitReached();
  }

  @Override
  public long peakRowsHeld() {
    return join.peakRowsHeld();
  }

  private static OrderedStream inOrder(OrderedStream rows, KeyOrder order, Workspace workspace) {
    return order.isNone()
        ? rows
        : MappedStream.in(order, new SortStream(rows, order.sorted(), workspace));
  }

  /** Each side's rows with a partition's number in front, which is one more key. */
  private record Layout(HashSpec spec, JoinInput left, JoinInput right) {
    JoinStream join(Residual residual, RowLimit rowLimit, Workspace workspace) {
      JoinSpec numbered =
          JoinSpec.equi(
                  spec.type(),
                  HashRanges.keysAfterPartition(spec.leftKeys()),
                  HashRanges.keysAfterPartition(spec.rightKeys()))
              .withNullSafeKeys(
                  spec.nullSafeKeys().stream().map(key -> key + 1).collect(Collectors.toSet()));
      return JoinStream.of(
          numbered,
          inRanges(Side.LEFT, left, workspace),
          inRanges(Side.RIGHT, right, workspace),
          residual == Residual.NONE ? residual : residual.on(ownColumns(true)),
          rowLimit,
          KeyOrder.NONE,
          workspace);
    }

    /** The columns of a joined row that are no partition's number. */
    int[] ownColumns(boolean ofBothSides) {
      int leftWidth = left.schema().size();
      return IntStream.rangeClosed(
              1, ofBothSides ? leftWidth + 1 + right.schema().size() : leftWidth)
          .filter(column -> column != leftWidth + 1)
          .toArray();
    }

    private JoinInput inRanges(Side side, JoinInput input, Workspace workspace) {
      HashRanges ranges =
          new HashRanges(input.rows(), spec.keys(side), /* alone= */ false, workspace);
      if (side == spec.build()) {
        ranges.fill();
      }
      DataSchema schema = input.schema();
      return new JoinInput(
          new DataSchema(
              ArrayUtils.addFirst(schema.getColumnNames(), "partition"),
              ArrayUtils.addFirst(schema.getColumnDataTypes(), ColumnDataType.INT)),
          ranges);
    }
  }
}
