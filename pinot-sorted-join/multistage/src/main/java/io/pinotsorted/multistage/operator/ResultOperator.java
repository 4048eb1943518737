package io.pinotsorted.multistage.operator;

import io.pinotsorted.core.memory.MemoryLease;
import io.pinotsorted.core.memory.Resources;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.vector.ValueSize;
import io.pinotsorted.multistage.protocol.CarrierNodes;
import java.util.List;
import java.util.Map;
import org.apache.pinot.common.datablock.DataBlock;
import org.apache.pinot.common.datatable.StatMap;
import org.apache.pinot.query.planner.plannode.WindowNode;
import org.apache.pinot.query.runtime.blocks.MseBlock;
import org.apache.pinot.query.runtime.blocks.SerializedDataBlock;
import org.apache.pinot.query.runtime.operator.MultiStageOperator;
import org.apache.pinot.query.runtime.plan.MultiStageQueryStats;
import org.apache.pinot.query.runtime.plan.OpChainExecutionContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Counts each block of a result before the broker makes rows of it. Pinot's caps used to end a
 * runaway join, and without them it would fill the broker's heap.
 */
final class ResultOperator extends MultiStageOperator {
  private static final Logger LOGGER = LoggerFactory.getLogger(ResultOperator.class);

  private final WindowNode node;
  private final MultiStageOperator child;
  private final Resources resources;
  private @Nullable Workspace workspace;
  private @Nullable MemoryLease memory;

  ResultOperator(
      OpChainExecutionContext context,
      Resources resources,
      WindowNode node,
      MultiStageOperator child) {
    super(context);
    this.node = node;
    this.resources = resources;
    this.child = child;
  }

  @Override
  protected MseBlock getNextBlock() {
    MseBlock block = child.nextBlock();
    if (!(block instanceof MseBlock.Data data)) {
      return block;
    }
    if (memory == null) {
      workspace = resources.open(this, Map.of(), () -> {});
      memory = new MemoryLease(workspace);
    }
    SerializedDataBlock serialized = data.asSerialized();
    DataBlock rows = serialized.getDataBlock();
    // Rows share the texts of their block. Bytes are written in hex, and a decimal as text.
    memory.pin(
        rows.getNumberOfRows() * ValueSize.ofBoxedRow(rows.getNumberOfColumns())
            + ValueSize.of(rows.getStringDictionary())
            + (rows.getVarSizeData() == null ? 0 : 2 * rows.getVarSizeData().size()));
    return serialized;
  }

  @Override
  public void close() {
    if (workspace != null) {
      workspace.close();
    }
    super.close();
  }

  @Override
  public List<MultiStageOperator> getChildOperators() {
    return List.of(child);
  }

  @Override
  public Type getOperatorType() {
    return child.getOperatorType();
  }

  @Override
  public StatMap<?> copyStatMaps() {
    return child.copyStatMaps();
  }

  @Override
  protected MultiStageQueryStats calculateUpstreamStats() {
    return CarrierNodes.reported(node, StepOperator.statisticsBelow(child, _context.getStageId()));
  }

  @Override
  public void registerExecution(long time, int rows, long allocatedBytes, long gcTimeMs) {}

  @Override
  protected Logger logger() {
    return LOGGER;
  }

  @Override
  public String toExplainString() {
    return "COUNT_RESULT";
  }
}
