package io.pinotsorted.join.algorithm;

import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.order.KeyOrder;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.OrderedCursor;
import io.pinotsorted.core.stream.Source;
import io.pinotsorted.join.spec.JoinSpec;
import io.pinotsorted.join.spec.Residual;
import io.pinotsorted.join.spec.RowLimit;
import java.util.List;

/** The inputs, the output and the limits of one running join. */
final class JoinContext {
  private static final int WORK_PER_CHECKPOINT = 1 << 13;

  final JoinSpec spec;
  final OrderedCursor left;
  final OrderedCursor right;
  final SortKey leftLead;
  final SortKey rightLead;

  /** All equality keys. */
  final KeyPairs keys;

  /** The equality keys that lead the inputs' order. */
  final KeyPairs mergedKeys;

  final List<String> rightColumns;
  final Residual residual;
  final JoinOutput output;
  final RowQuota quota;
  final Workspace workspace;
  private int work;

  JoinContext(
      JoinSpec spec,
      JoinInput leftInput,
      JoinInput rightInput,
      Residual residual,
      RowLimit rowLimit,
      Workspace workspace) {
    this.spec = spec;
    this.left = cursor(leftInput, spec.leftOrder(), workspace);
    this.right = cursor(rightInput, spec.rightOrder(), workspace);
    this.rightColumns = rightInput.columns();
    this.leftLead = spec.leftOrder().get(0);
    this.rightLead = spec.rightOrder().get(0);
    this.keys = new KeyPairs(spec.leftKeys(), spec.rightKeys());
    this.mergedKeys = spec.mergedKeys() > 0 ? keys : new KeyPairs(List.of(), List.of());
    this.residual = keys.tieMeansEqual() ? residual : withEqualKeys(keys, residual);
    this.output =
        new JoinOutput(
            spec.type(), leftInput.width(), rightInput.width(), workspace.settings().blockSize());
    this.quota = new RowQuota(rowLimit, workspace.settings().spill());
    this.workspace = workspace;
  }

  /** Call it for each step of a loop that may run long without reading or emitting a block. */
  void countWork() {
    if (++work == WORK_PER_CHECKPOINT) {
      work = 0;
      workspace.checkpoint();
    }
  }

  private static OrderedCursor cursor(JoinInput input, List<SortKey> order, Workspace workspace) {
    return new OrderedCursor(
        new Source(input.name(), input.blocks()), new KeyOrder(order), workspace);
  }

  private static Residual withEqualKeys(KeyPairs keys, Residual residual) {
    return (left, right) -> keys.areEqual(left, right) && residual.test(left, right);
  }
}
