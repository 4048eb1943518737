package io.pinotsorted.multistage.operator;

import io.pinotsorted.join.budget.JoinResources;
import io.pinotsorted.join.budget.Workspace;
import io.pinotsorted.join.stream.BlockStream;
import io.pinotsorted.multistage.exchange.Pace;
import io.pinotsorted.multistage.marks.PacedSendMark;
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
  private final int maxRows;

  PacedSendOperator(
      OpChainExecutionContext context,
      JoinResources resources,
      DataSchema schema,
      PacedSendMark mark,
      MultiStageOperator child) {
    super(context, resources, schema, child);
    this.mark = mark;
    this.maxRows = Math.max(1, MAX_VALUES_PER_BLOCK / Math.max(1, schema.size()));
  }

  @Override
  BlockStream open(Workspace workspace) {
    Pace pace = new Pace(_context, mark, () -> abandon(this));
    BlockStream blocks =
        new RangeStream(input, mark.range(), Math.min(maxRows, workspace.settings().blockSize()));
    return new BlockStream() {
      @Override
      public @Nullable List<@Nullable Object[]> next() {
        List<@Nullable Object[]> rows = blocks.next();
        if (rows != null) {
          pace.admit(rows);
        }
        return pace.allStopped() ? null : rows;
      }

      @Override
      public void close() {
        blocks.close();
      }
    };
  }

  @Override
  public String toExplainString() {
    return "PACED_SEND";
  }
}
