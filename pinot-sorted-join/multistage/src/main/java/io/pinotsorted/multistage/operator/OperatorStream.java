package io.pinotsorted.multistage.operator;

import io.pinotsorted.core.stream.BlockStream;
import io.pinotsorted.multistage.exchange.RelayedError;
import java.util.List;
import org.apache.pinot.query.runtime.blocks.ErrorMseBlock;
import org.apache.pinot.query.runtime.blocks.MseBlock;
import org.apache.pinot.query.runtime.operator.MultiStageOperator;
import org.jspecify.annotations.Nullable;

/** A child operator's blocks. Only its parent may stop it, so closing this does nothing. */
final class OperatorStream implements BlockStream {
  private final MultiStageOperator operator;
  private @Nullable List<@Nullable Object[]> readAhead;
  private boolean gaveRows;
  private boolean ended;

  OperatorStream(MultiStageOperator operator) {
    this.operator = operator;
  }

  @Override
  public @Nullable List<@Nullable Object[]> next() {
    List<@Nullable Object[]> rows = readAhead != null ? readAhead : read();
    readAhead = null;
    return rows;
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

  private @Nullable List<@Nullable Object[]> read() {
    if (ended) {
      return null;
    }
    MseBlock block = operator.nextBlock();
    if (block instanceof MseBlock.Data data) {
      gaveRows = true;
      return data.asRowHeap().getRows();
    }
    ended = true;
    if (block instanceof ErrorMseBlock error) {
      throw new RelayedError(error);
    }
    return null;
  }
}
