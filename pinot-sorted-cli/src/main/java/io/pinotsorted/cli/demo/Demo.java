package io.pinotsorted.cli.demo;

import io.pinotsorted.cli.embedded.EmbeddedCluster;
import io.pinotsorted.cli.embedded.ProcessToken;
import io.pinotsorted.client.OrderedRows;
import io.pinotsorted.client.run.Session;
import io.pinotsorted.client.sql.Statement;
import io.pinotsorted.core.config.MergeMode;
import io.pinotsorted.core.config.SortedExecution;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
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

  private static final String LAST_HOURS =
      """
      SELECT DATETRUNC('HOUR', ts) AS bucket, COUNT(*)
      FROM events GROUP BY 1 ORDER BY 1 DESC LIMIT 12""";
  private static final String LAST_MOMENTS =
      "SELECT ts, SUM(amount) FROM payments GROUP BY ts ORDER BY ts DESC LIMIT 1000";

  /** Each mode runs for this long, or this often, before it is timed. */
  private static final Duration WARM_UP = Duration.ofMillis(1500);

  private static final int MOST_WARM_UP_RUNS = 50;
  private static final int TIMED_RUNS = 3;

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
        "Writing %,d events in %d segments, each sorted on ts, their payments and their customers...%n",
        segments * rowsPerSegment,
        segments);
    Map<String, Path> tables = new DemoData(rowsPerSegment).write(folder);
    try (EmbeddedCluster cluster = EmbeddedCluster.start(tables, SERVERS, out::println);
        Session session = new Session(cluster.catalog(), ProcessToken.CREDENTIALS)) {
      out.println(
          "Serving them from " + SERVERS + " Pinot query executors, over gRPC on loopback.");
      out.println("OFF is Pinot's own plan on each server. ON is the streaming merge.");
      Function<String, OrderedRows> engine =
          sql -> {
            Statement statement = Statement.parse(sql);
            return statement.isAggregate()
                ? cluster.aggregate(statement)
                : session.query(statement);
          };
      boolean agreed = compare(engine, "The first 100,000 events", FIRST_PAGE);
      agreed &=
          compare(
              engine,
              "The latest purchases",
              EVENTS + "WHERE action = 'buy' ORDER BY ts DESC LIMIT 10000");
      agreed &= compare(engine, "Every event, in order", EVENTS + "ORDER BY ts");
      agreed &= compare(engine, "A merge join of events and payments", JOIN);
      agreed &= compare(engine, "The last twelve hours", LAST_HOURS);
      agreed &= compareWithRaisedCap(engine, "The latest of many groups", LAST_MOMENTS);
      agreed &= new LookupDemo(session, out).run();
      explain(session, "The plan of the merge join", JOIN);
      return agreed;
    }
  }

  private boolean compare(Function<String, OrderedRows> engine, String title, String sql) {
    heading(title, sql);
    Run off = show(engine, MergeMode.OFF, sql);
    Run on = show(engine, MergeMode.ON, sql);
    out.println(on.agreesWith(off) ? "  The answers agree." : "  THE ANSWERS DIFFER.");
    return on.agreesWith(off);
  }

  /** For a query with more groups in a segment than Pinot keeps. */
  private boolean compareWithRaisedCap(
      Function<String, OrderedRows> engine, String title, String sql) {
    heading(title, sql);
    Run off = show(engine, MergeMode.OFF, sql);
    Run on = show(engine, MergeMode.ON, sql);
    Run uncapped = time(engine, "SET numGroupsLimit = 10000000; " + inMode(MergeMode.OFF, sql));
    if (!off.agreesWith(uncapped)) {
      out.println("  OFF is wrong: Pinot has dropped the groups past its numGroupsLimit.");
    }
    out.println(
        on.agreesWith(uncapped)
            ? "  ON agrees with Pinot once that cap is raised."
            : "  THE ANSWERS DIFFER.");
    return on.agreesWith(uncapped);
  }

  private void heading(String title, String sql) {
    out.println();
    out.println(title);
    out.print(sql.indent(2));
    out.println("  mode       rows       time   first row   segments opened");
  }

  private static String inMode(MergeMode mode, String sql) {
    return "SET " + SortedExecution.OPTION.name() + "='" + mode + "'; " + sql;
  }

  /** The median of a few runs, once the code has been compiled. */
  private Run show(Function<String, OrderedRows> engine, MergeMode mode, String sql) {
    String text = inMode(mode, sql);
    long warm = System.nanoTime() + WARM_UP.toNanos() * rowsPerSegment / ROWS_PER_SEGMENT;
    for (int runs = 0; runs < MOST_WARM_UP_RUNS && System.nanoTime() < warm; runs++) {
      time(engine, text);
    }
    Run run =
        Stream.generate(() -> time(engine, text))
            .limit(TIMED_RUNS)
            .sorted(Comparator.comparingDouble(Run::millis))
            .toList()
            .get(TIMED_RUNS / 2);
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

  private static Run time(Function<String, OrderedRows> engine, String sql) {
    long start = System.nanoTime();
    try (OrderedRows rows = engine.apply(sql)) {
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
