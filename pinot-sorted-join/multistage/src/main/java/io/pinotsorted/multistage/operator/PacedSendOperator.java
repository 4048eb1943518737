package io.pinotsorted.multistage.operator;

import io.pinotsorted.core.memory.Resources;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.stream.BlockStream;
import io.pinotsorted.multistage.exchange.FlowControl;
import io.pinotsorted.multistage.protocol.PacedSendMark;
import java.util.List;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.query.runtime.operator.MultiStageOperator;
import org.apache.pinot.query.runtime.plan.OpChainExecutionContext;
import org.jspecify.annotations.Nullable;

/**
 * Feeds Pinot's send no faster than its receivers read, and ends the stage once all have stopped.
 */
final class PacedSendOperator extends StepOperator {
  /** Pinot splits a block of more values than this, and the pieces would not be counted. */
  private static final int MAX_VALUES_PER_BLOCK = 4 * 1024 * 1024 / Long.BYTES;

  private final PacedSendMark mark;
  private final DataSchema schema;
  private @Nullable FlowControl pace;

  PacedSendOperator(
      OpChainExecutionContext context,
      Resources resources,
      DataSchema schema,
      PacedSendMark mark,
      MultiStageOperator child) {
    super(context, resources, schema, child);
    this.mark = mark;
    this.schema = schema;
  }

  @Override
  BlockStream open(Workspace workspace) {
    FlowControl opened = new FlowControl(_context, mark, schema, () -> abandon(this));
    pace = opened;
    // A join's progress may name a key that a hashed receiver owns, which no watermark may.
    if (mark.watermarks() && mark.hashKeys().isEmpty()) {
      relayJoinProgress(getChildOperators().get(0), opened);
    }
    int maxRows = Math.max(1, MAX_VALUES_PER_BLOCK / Math.max(1, schema.size()));
    BlockStream blocks =
        new RangeStream(input, mark.range(), Math.min(maxRows, workspace.settings().blockSize()));
    return new BlockStream() {
      @Override
      public @Nullable List<@Nullable Object[]> next() {
        List<@Nullable Object[]> rows = blocks.next();
        if (rows != null) {
          opened.admit(rows);
        }
        return opened.allStopped() ? null : rows;
      }

      @Override
      public void close() {
        blocks.close();
      }
    };
  }

  @Override
  public void close() {
    super.close();
    if (pace != null) {
      pace.close();
    }
  }

  @Override
  public String toExplainString() {
    return "PACED_SEND";
  }

  /** A join worker that finds no matches must not hold up the merge above it. */
  private void relayJoinProgress(MultiStageOperator operator, FlowControl to) {
    if (operator instanceof MergeJoinOperator join) {
      join.reportProgress(mark.order(), schema.size(), to::promise);
    } else {
      operator.getChildOperators().forEach(child -> relayJoinProgress(child, to));
    }
  }
}
