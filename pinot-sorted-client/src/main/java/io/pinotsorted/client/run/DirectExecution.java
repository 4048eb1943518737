package io.pinotsorted.client.run;

import io.pinotsorted.client.sql.JoinPlan;
import io.pinotsorted.client.sql.OutputColumns;
import io.pinotsorted.client.sql.Scan;
import io.pinotsorted.client.sql.SelectionPlan;
import io.pinotsorted.client.sql.Statement;
import io.pinotsorted.client.wire.CallGroup;
import io.pinotsorted.client.wire.ScanStreams;
import io.pinotsorted.client.wire.Statistics;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.sort.SortStream;
import io.pinotsorted.core.stream.FilterStream;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.core.stream.RowRange;
import io.pinotsorted.join.algorithm.Changelog;
import io.pinotsorted.join.algorithm.JoinInput;
import io.pinotsorted.join.algorithm.MergeJoin;
import io.pinotsorted.join.spec.Residual;
import io.pinotsorted.join.spec.RowLimit;
import java.math.BigDecimal;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.pinot.common.utils.DataSchema;
import org.jspecify.annotations.Nullable;

/** A query that is read straight from the servers. It wires its plan's streams together. */
final class DirectExecution implements Execution {

  private final Statement statement;
  private final CallGroup calls;
  private final Workspace workspace;
  private final @Nullable Resume resume;

  /**
   * {@code resume} is given for an export, whose first rows are kept even if the query then fails.
   */
  DirectExecution(
      Statement statement, @Nullable Resume resume, CallGroup calls, Workspace workspace) {
    this.resume = resume;
    this.statement = statement;
    this.calls = calls;
    this.workspace = workspace;
  }

  BatchedRows select(SelectionPlan plan) {
    if (statement.explain()) {
      Explain explain = new Explain(calls, statement);
      explain.addScan(1, plan.scan(), statement.rowsNeeded());
      return explained(explain);
    }
    if (resume != null) {
      calls.expectEarlyStop();
    }
    // Rows that have been added before the last key must not use up a server's limit.
    boolean fromStart = resume == null || resume.isStart();
    ScanStreams streams =
        new ScanStreams(
            calls, plan.scan(), fromStart ? statement.rowsNeeded() : Statement.NO_LIMIT);
    DataSchema schema = streams.awaitSchema();
    OutputColumns projection = OutputColumns.leading(plan.names(), schema);
    KeyOrder order = plan.scan().order(schema);
    return page(streams.merge(schema, order, workspace), order, projection);
  }

  BatchedRows join(JoinPlan plan) {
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
    JoinInput left = input(plan.left(), plan.leftOrder());
    JoinInput right = input(plan.right(), plan.spec().rightOrder());
    BigDecimal earlyFire = plan.earlyFire();
    OrderedStream rows =
        earlyFire == null
            ? new MergeJoin(
                plan.spec(), left, right, plan.residual(), RowLimit.NONE, KeyOrder.NONE, workspace)
            : new Changelog(plan.spec(), left, right, plan.residual(), earlyFire, workspace);
    if (plan.filter() != Residual.NONE) {
      Residual filter =
          earlyFire == null ? plan.filter() : row -> plan.filter().test(row.subList(1, row.size()));
      rows = new FilterStream(rows, batch -> batch.where(filter.over(batch)));
    }
    return page(
        plan.sorts() ? new SortStream(rows, plan.order(), workspace) : rows,
        plan.order(),
        plan.projection());
  }

  /** A server that lacks a segment would say so only at the end of its scan. */
  @Override
  public void confirmStart() {
    if (resume != null) {
      calls.verify();
    }
  }

  @Override
  public void confirmEnd() {
    calls.finish();
  }

  @Override
  public Map<String, Long> statistics() {
    Map<String, Long> counts = new TreeMap<>(calls.statistics().snapshot());
    counts.put(Statistics.BYTES_SPILLED, workspace.bytesSpilled());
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

  private BatchedRows page(OrderedStream rows, KeyOrder order, OutputColumns projection) {
    RowRange range = RowRange.of(statement.offset(), statement.limit());
    return new Rows(
        Objects.requireNonNullElse(resume, Resume.START).rest(rows, order, range),
        order,
        projection,
        this);
  }

  private BatchedRows explained(Explain explain) {
    return new Rows(
        explain, KeyOrder.NONE, OutputColumns.leading(List.of("plan"), Explain.SCHEMA), this);
  }
}
