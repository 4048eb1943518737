package io.pinotsorted.client.run;

import io.pinotsorted.client.OrderedRows;
import io.pinotsorted.client.sql.JoinPlan;
import io.pinotsorted.client.sql.OutputColumns;
import io.pinotsorted.client.sql.Scan;
import io.pinotsorted.client.sql.SelectionPlan;
import io.pinotsorted.client.sql.Statement;
import io.pinotsorted.client.wire.CallGroup;
import io.pinotsorted.client.wire.ScanStreams;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.sort.SortStream;
import io.pinotsorted.core.stream.FilterStream;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.LimitStream;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.core.stream.RowRange;
import io.pinotsorted.join.algorithm.JoinInput;
import io.pinotsorted.join.algorithm.MergeJoin;
import io.pinotsorted.join.spec.Residual;
import io.pinotsorted.join.spec.RowLimit;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.pinot.common.utils.DataSchema;

/** One running query: wires its plan's streams together, and owns what they hold. */
final class Execution implements AutoCloseable {
  private static final String BYTES_SPILLED = "numBytesSpilled";

  private final Statement statement;
  private final CallGroup calls;
  private final Workspace workspace;

  Execution(Statement statement, CallGroup calls, Workspace workspace) {
    this.statement = statement;
    this.calls = calls;
    this.workspace = workspace;
  }

  OrderedRows select(SelectionPlan plan) {
    if (statement.explain()) {
      Explain explain = new Explain(calls, statement);
      explain.addScan(1, plan.scan(), statement.rowsNeeded());
      return explained(explain);
    }
    ScanStreams streams = new ScanStreams(calls, plan.scan(), statement.rowsNeeded());
    DataSchema schema = streams.awaitSchema();
    OutputColumns projection = OutputColumns.leading(plan.names(), schema);
    return page(
        streams.merge(schema, plan.scan().order(schema), workspace), projection, calls::drain);
  }

  OrderedRows join(JoinPlan plan) {
    if (statement.explain()) {
      Explain explain = new Explain(calls, statement);
      int depth = 1;
      for (String step : plan.steps()) {
        explain.add(depth++, step);
      }
      explain.addScan(depth, plan.left(), Statement.NO_LIMIT);
      explain.addScan(depth, plan.right(), Statement.NO_LIMIT);
      return explained(explain);
    }
    calls.expectEarlyStop();
    OrderedStream rows =
        new MergeJoin(
            plan.spec(),
            input(plan.left(), plan.leftOrder()),
            input(plan.right(), plan.spec().rightOrder()),
            plan.residual(),
            RowLimit.NONE,
            KeyOrder.NONE,
            workspace);
    if (plan.filter() != Residual.NONE) {
      rows = new FilterStream(rows, batch -> batch.where(plan.filter().over(batch)));
    }
    if (plan.sort() != null) {
      rows = new SortStream(rows, plan.sort(), workspace);
    }
    return page(rows, plan.projection(), calls::stopAndVerify);
  }

  Map<String, Long> statistics() {
    Map<String, Long> counts = new TreeMap<>(calls.statistics().snapshot());
    counts.put(BYTES_SPILLED, workspace.bytesSpilled());
    return Collections.unmodifiableMap(counts);
  }

  @Override
  public void close() {
    calls.close();
    workspace.close();
  }

  /** The join's order may name a column twice, where the scan's never does. */
  private JoinInput input(Scan scan, List<SortKey> order) {
    ScanStreams streams =
        new ScanStreams(calls, scan, statement.limit() == 0 ? 0 : Statement.NO_LIMIT);
    return new JoinInput(
        scan.declaredSchema(),
        streams.merge(scan.declaredSchema(), new KeyOrder(order), workspace));
  }

  private OrderedRows page(OrderedStream rows, OutputColumns projection, Runnable confirm) {
    return new Rows(
        new LimitStream(rows, RowRange.of(statement.offset(), statement.limit())),
        confirm,
        projection,
        this);
  }

  private OrderedRows explained(Explain explain) {
    return new Rows(
        explain, () -> {}, OutputColumns.leading(List.of("plan"), Explain.SCHEMA), this);
  }
}
