package io.pinotsorted.join.algorithm;

import io.pinotsorted.core.memory.MemoryLease;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.Cursor;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.join.spec.JoinSpec;
import io.pinotsorted.join.spec.Residual;
import io.pinotsorted.join.spec.RowLimit;
import java.util.List;
import java.util.function.IntPredicate;
import org.apache.pinot.common.utils.DataSchema;

/** The inputs, the output and the limits of one running join. */
final class JoinContext {
  private static final int WORK_PER_CHECKPOINT = 1 << 13;

  final JoinSpec spec;
  final Cursor left;
  final Cursor right;
  final DataSchema rightSchema;

  /** All equality keys. */
  final KeyPairs keys;

  /** The equality keys that lead the inputs' order. */
  final KeyPairs mergedKeys;

  final JoinOutput output;
  final RowQuota quota;
  final Workspace workspace;

  final Residual residual;
  final Lookahead leftPreview;
  final Lookahead rightPreview;
  private final JoinedRow pair;
  private final int orderKeys;
  private int work;

  JoinContext(
      JoinSpec spec,
      JoinInput leftInput,
      JoinInput rightInput,
      Residual residual,
      RowLimit rowLimit,
      Workspace workspace) {
    MemoryLease batches = new MemoryLease(workspace);
    this.spec = spec;
    this.leftPreview = preview(leftInput, spec.leftOrder(), workspace);
    this.rightPreview = preview(rightInput, spec.rightOrder(), workspace);
    this.left = new Cursor(leftPreview, batches);
    this.right = new Cursor(rightPreview, batches);
    this.rightSchema = rightInput.schema();
    this.keys = new KeyPairs(spec.leftKeys(), spec.rightKeys(), spec.nullSafeKeys());
    this.mergedKeys = spec.mergedKeys() > 0 ? keys : new KeyPairs(List.of(), List.of());
    this.output = new JoinOutput(spec.type(), leftInput.schema(), rightSchema, workspace);
    this.quota = new RowQuota(rowLimit, workspace.settings().spill());
    this.workspace = workspace;
    this.residual = residual;
    this.pair =
        new JoinedRow(leftInput.schema().size(), leftInput.schema().size() + rightSchema.size());
    this.orderKeys = spec.leftOrder().size();
  }

  /** Whether the input's head, be it a row or a bound, has every key that the join compares. */
  boolean hasHead(Cursor input) {
    return input.headKeys() >= orderKeys;
  }

  /** Whether rows that tie in the inputs' order, or that the index finds, are sure to match. */
  boolean everyPairMatches() {
    return residual == Residual.NONE && keys.tieMeansEqual();
  }

  /** Tests the left input's row against a right row that matches it as far as order can tell. */
  boolean matches(Batch batch, int row) {
    return (keys.tieMeansEqual() || keys.areEqual(left.batch(), left.row(), batch, row))
        && (residual == Residual.NONE
            || residual.test(pair.of(left.batch(), left.row(), batch, row)));
  }

  /** Which of some joined rows pass a condition, which may be slow to test. */
  IntPredicate passing(Residual condition, Batch pairs) {
    IntPredicate passes = condition.over(pairs);
    return row -> {
      countWork();
      return passes.test(row);
    };
  }

  /** Call it for each step of a loop that may run long without reading or emitting a batch. */
  void countWork() {
    if (++work == WORK_PER_CHECKPOINT) {
      work = 0;
      workspace.checkpoint();
    }
  }

  private static Lookahead preview(JoinInput input, List<SortKey> order, Workspace workspace) {
    if (input.rows().order().commonKeys(new KeyOrder(order)) < order.size()) {
      throw new IllegalArgumentException(
          "The join needs the order " + order + ", not " + input.rows().order());
    }
    return new Lookahead(input.rows(), workspace);
  }
}
