package io.pinotsorted.cli.demo;

import io.pinotsorted.client.OrderedRows;
import io.pinotsorted.client.run.BatchedRows;
import io.pinotsorted.client.run.Session;
import io.pinotsorted.client.wire.Statistics;
import io.pinotsorted.core.memory.Resources;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.BatchRows;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.LimitStream;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.core.stream.RowRange;
import io.pinotsorted.join.algorithm.JoinInput;
import io.pinotsorted.join.algorithm.LookupJoin;
import io.pinotsorted.join.spec.HashSpec;
import io.pinotsorted.join.spec.JoinType;
import io.pinotsorted.join.spec.Residual;
import io.pinotsorted.join.spec.RowLimit;
import io.pinotsorted.join.spec.Side;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.jspecify.annotations.Nullable;

/**
 * Shows that a limit stops the reading even above a join to a small table. It is a broker that
 * plans such a join, and the demo has none, so this wires the operator as a server does.
 */
record LookupDemo(Session session, PrintWriter out) {
  private static final int LIMIT = 100;
  private static final String SQL =
      """
      SELECT e.ts, e.customer, c.country FROM events e JOIN customers c ON e.customer = c.customer
      WHERE c.country = 'PT' ORDER BY e.ts DESC LIMIT 100""";
  private static final String EVENTS = "SELECT ts, customer FROM events ORDER BY ts DESC";
  private static final String CUSTOMERS =
      "SELECT customer, country FROM customers WHERE country = 'PT' ORDER BY customer";
  private static final HashSpec ON_CUSTOMER =
      new HashSpec(
          JoinType.INNER,
          List.of(new SortKey(1, DataType.INT, true, true)),
          List.of(new SortKey(0, DataType.INT, true, true)),
          Set.of(),
          Side.RIGHT);

  /** Returns whether its answer is that of a join which reads everything. */
  boolean run() {
    out.println();
    out.println("A lookup join, which keeps the events' order. A broker plans it under AUTO");
    out.print(SQL.indent(2));
    List<Long> times = new ArrayList<>();
    long eventsSent;
    Resources resources = Resources.shared(new PinotConfiguration());
    try (BatchedRows events = session.query(EVENTS);
        BatchedRows customers = session.query(CUSTOMERS);
        Workspace workspace = resources.open(this, Map.of(), () -> {});
        OrderedStream joined =
            new LimitStream(
                new LookupJoin(
                    ON_CUSTOMER,
                    inputOf(customers),
                    inputOf(events),
                    Residual.NONE,
                    RowLimit.NONE,
                    workspace),
                RowRange.of(0, LIMIT))) {
      for (Batch batch = joined.next(); batch != null; batch = joined.next()) {
        new BatchRows(batch).forEach(row -> times.add((Long) row[0]));
      }
      eventsSent = events.statistics().getOrDefault(Statistics.ROWS_RECEIVED, 0L);
    }
    out.printf(Locale.ROOT, "  %d rows, after %,d events.%n", times.size(), eventsSent);
    boolean agrees = times.equals(byPlainLoop());
    out.println(
        agrees
            ? "  A plain loop over Pinot's own sort of all events agrees."
            : "  THE ANSWERS DIFFER.");
    return agrees;
  }

  private List<@Nullable Object> byPlainLoop() {
    Set<@Nullable Object> wanted = new HashSet<>();
    List<@Nullable Object> times = new ArrayList<>();
    try (OrderedRows customers = session.query(CUSTOMERS);
        OrderedRows events = session.query("SET sortedExecution = 'OFF'; " + EVENTS)) {
      customers.forEachRemaining(row -> wanted.add(row[0]));
      events.forEachRemaining(
          row -> {
            if (times.size() < LIMIT && wanted.contains(row[1])) {
              times.add(row[0]);
            }
          });
    }
    return times;
  }

  private static JoinInput inputOf(BatchedRows rows) {
    return new JoinInput(
        rows.schema(),
        new OrderedStream() {
          @Override
          public KeyOrder order() {
            return rows.order();
          }

          @Override
          public @Nullable Batch next() {
            return rows.nextBatch();
          }

          @Override
          public void close() {
            rows.close();
          }
        });
  }
}
