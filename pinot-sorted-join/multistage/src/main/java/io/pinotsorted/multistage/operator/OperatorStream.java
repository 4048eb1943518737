package io.pinotsorted.multistage.operator;

import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.BatchRows;
import io.pinotsorted.core.stream.Key;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.KeyRanges;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.multistage.exchange.RelayedError;
import java.util.List;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.query.runtime.blocks.ErrorMseBlock;
import org.apache.pinot.query.runtime.blocks.MseBlock;
import org.apache.pinot.query.runtime.operator.MultiStageOperator;
import org.jspecify.annotations.Nullable;

/** A child operator's blocks. Only its parent may stop it, so closing this does nothing. */
final class OperatorStream implements OrderedStream {
  private final MultiStageOperator operator;
  private final ColumnDataType[] storedTypes;
  private final KeyOrder order;
  private final boolean keepsBounds;
  private @Nullable Batch readAhead;
  private boolean gaveRows;
  private boolean ended;

  /** The plan says that the operator's rows are in {@code order}. */
  OperatorStream(MultiStageOperator operator, DataSchema schema, KeyOrder order) {
    this(operator, schema, order, order.isRanged());
  }

  private OperatorStream(
      MultiStageOperator operator, DataSchema schema, KeyOrder order, boolean keepsBounds) {
    this.operator = operator;
    this.storedTypes = schema.getStoredColumnDataTypes();
    this.order = order;
    this.keepsBounds = keepsBounds;
  }

  /** Batches with their bounds, which Pinot's own operators would drop. */
  static OperatorStream withBounds(StreamOperator operator, DataSchema schema) {
    operator.emitWatermarks();
    return new OperatorStream(operator, schema, operator.outputOrder(), true);
  }

  @Override
  public KeyOrder order() {
    return order;
  }

  @Override
  public @Nullable Batch next() {
    Batch batch = readAhead != null ? readAhead : read();
    readAhead = null;
    return batch;
  }

  @Override
  public void keepOnly(KeyRanges wanted) {
    if (operator instanceof StreamOperator own) {
      own.keepOnly(wanted);
    }
  }

  @Override
  public void close() {}

  /** Has the operator produce its first block now. */
  void prime() {
    readAhead = next();
  }

  boolean hasGivenRows() {
    return gaveRows;
  }

  boolean hasEnded() {
    return ended;
  }

  void skipToEnd() {
    while (!ended) {
      next();
    }
  }

  private @Nullable Batch read() {
    if (ended) {
      return null;
    }
    MseBlock block = operator.nextBlock();
    if (block instanceof MseBlock.Data data) {
      gaveRows = true;
      List<Object[]> rows = data.asRowHeap().getRows();
      Batch batch = BatchRows.toBatch(rows, storedTypes);
      // Where a leaf leaves ranges to Pinot's own plan, that sorts them.
      return !keepsBounds
          ? batch.withBound(Key.START)
          : rows instanceof BatchRows ? batch : batch.withBound(order.sorted().reachedBy(batch));
    }
    ended = true;
    if (block instanceof ErrorMseBlock error) {
      throw new RelayedError(error);
    }
    return null;
  }
}
