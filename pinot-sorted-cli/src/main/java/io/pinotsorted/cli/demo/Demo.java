package io.pinotsorted.cli.demo;

import io.pinotsorted.cli.embedded.EmbeddedCluster;
import io.pinotsorted.client.OrderedRows;
import io.pinotsorted.client.catalog.Credentials;
import io.pinotsorted.client.run.Session;
import io.pinotsorted.core.config.MergeMode;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import org.apache.pinot.common.datatable.DataTable.MetadataKey;

/** Runs a few queries with the merge off and on, and shows what changes. */
public final class Demo {
  public static final int ROWS_PER_SEGMENT = 50_000;

  private static final int SERVERS = 2;
  private static final String EVENTS = "SELECT ts, customer, action FROM events ";
  private static final String FIRST_PAGE = EVENTS + "ORDER BY ts LIMIT 100000";
  private static final String JOIN =
      """
      SELECT /*+ joinOptions(join_strategy='sorted') */ e.ts, e.action, p.amount
      FROM events e LEFT JOIN payments p ON e.ts = p.ts AND p.amount > 100 ORDER BY e.ts""";

  private record Run(
      long rows,
      long checksum,
      double millis,
      double firstRowMillis,
      Map<String, Long> statistics) {
    boolean agreesWith(Run other) {
      return rows == other.rows && checksum == other.checksum;
    }
  }

  private final PrintWriter out;
  private final int rowsPerSegment;

  public Demo(PrintWriter out, int rowsPerSegment) {
    this.out = out;
    this.rowsPerSegment = rowsPerSegment;
  }

  /** Writes its segments under {@code folder}. Returns whether every pair of answers agreed. */
  public boolean run(Path folder) throws IOException {
    int segments = DemoData.DAYS * DemoData.PARTITIONS;
    out.printf(
        Locale.ROOT,
        "Writing %,d events in %d segments, each sorted on ts, and their payments...%n",
        segments * rowsPerSegment,
        segments);
    Map<String, Path> tables = new DemoData(rowsPerSegment).write(folder);
    try (EmbeddedCluster cluster = EmbeddedCluster.start(tables, SERVERS, out::println);
        Session session = new Session(cluster.catalog(), Credentials.NONE)) {
      out.println(
          "Serving them from " + SERVERS + " Pinot query executors, over gRPC on loopback.");
      out.println("OFF is Pinot's own plan on each server. ON is the streaming merge.");
      boolean agreed = compare(session, "The first 100,000 events", FIRST_PAGE);
      agreed &=
          compare(
              session,
              "The latest purchases",
              EVENTS + "WHERE action = 'buy' ORDER BY ts DESC LIMIT 10000");
      agreed &= compare(session, "Every event, in order", EVENTS + "ORDER BY ts");
      agreed &= compare(session, "A merge join of events and payments", JOIN);
      explain(session, "The plan of the join", JOIN);
      return agreed;
    }
  }

  private boolean compare(Session session, String title, String sql) {
    out.println();
    out.println(title);
    out.print(sql.indent(2));
    out.println("  mode       rows       time   first row   segments opened");
    Run off = show(session, MergeMode.OFF, sql);
    Run on = show(session, MergeMode.ON, sql);
    out.println(on.agreesWith(off) ? "  The answers agree." : "  THE ANSWERS DIFFER.");
    return on.agreesWith(off);
  }

  private Run show(Session session, MergeMode mode, String sql) {
    String text = "SET " + MergeMode.OPTION.name() + "='" + mode + "'; " + sql;
    // The first run pays for compiling the code.
    time(session, text);
    Run run = time(session, text);
    out.printf(
        Locale.ROOT,
        "  %-4s %,10d %,7.0f ms %,8.0f ms   %d of %d%n",
        mode,
        run.rows(),
        run.millis(),
        run.firstRowMillis(),
        run.statistics().get(MetadataKey.NUM_SEGMENTS_MATCHED.getName()),
        run.statistics().get(MetadataKey.NUM_SEGMENTS_QUERIED.getName()));
    return run;
  }

  private static Run time(Session session, String sql) {
    long start = System.nanoTime();
    try (OrderedRows rows = session.query(sql)) {
      boolean more = rows.hasNext();
      long first = System.nanoTime();
      long count = 0;
      long checksum = 0;
      for (; more; more = rows.hasNext()) {
        checksum = checksum * 1_000_003 + Arrays.hashCode(rows.next());
        count++;
      }
      long end = System.nanoTime();
      return new Run(
          count, checksum, (end - start) / 1e6, (first - start) / 1e6, rows.statistics());
    }
  }

  private void explain(Session session, String title, String sql) {
    out.println();
    out.println(title);
    try (OrderedRows rows = session.query("EXPLAIN PLAN FOR " + sql)) {
      rows.forEachRemaining(row -> out.println("  " + row[0]));
    }
  }
}
