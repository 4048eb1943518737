package io.pinotsorted.it.suite;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.cli.files.ScratchFolder;
import io.pinotsorted.it.cluster.Answer;
import io.pinotsorted.it.cluster.Jvm;
import io.pinotsorted.it.cluster.LocalCluster;
import io.pinotsorted.it.cluster.NodeSetup;
import io.pinotsorted.it.cluster.Probes;
import io.pinotsorted.it.cluster.Rerun;
import io.pinotsorted.it.reader.Installation;
import io.pinotsorted.it.table.Table;
import io.pinotsorted.it.table.TableLoader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.function.BiPredicate;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.spi.data.DimensionFieldSpec;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.testng.annotations.AfterClass;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Listeners;
import org.testng.annotations.Test;

/**
 * Queries that would hold gigabytes if memory were counted in rows: eight at once on servers with
 * 512 MB, and through the command in 256 MB. Also ten million groups. {@code -Dlarge.dir=DIR} turns
 * it on, and keeps its segments there.
 */
@Listeners(Progress.class)
public class SmallServersIT {
  private static final int AT_ONCE = 8;
  private static final long KEYS = 40_000_000;
  private static final long GROUPS = 10_000_000;
  private static final int MANY_COLUMNS = 1000;
  private static final String TEXT = "x".repeat(100_000);
  private static final String JOIN =
      "SELECT " + ClusterTest.SORTED + " a.k, a.v FROM unsorted a JOIN %s b ON a.k = b.k LIMIT 10";

  private Path data;
  private LocalCluster cluster;

  /** A query, the tables that it reads, and a check of each of its ten rows by position. */
  private record Case(String sql, List<String> tables, BiPredicate<Integer, List<Object>> isRight) {
    @Override
    public String toString() {
      return sql;
    }
  }

  @BeforeClass
  public void start() throws IOException {
    String folder = System.getProperty("large.dir");
    if (folder == null) {
      throw Skips.because(
          "SmallServersIT takes minutes and 1 GB of disk; run it with -Dlarge.dir=DIR");
    }
    data = Path.of(folder).toAbsolutePath().resolve("small-servers");
    cluster =
        LocalCluster.start(
            Jvm.withFlags("-Xmx512m", "-XX:+ExitOnOutOfMemoryError"), NodeSetup.PLUGIN);
    for (Table table : List.of(unsorted(), few(), longText(), manyColumns(), visits())) {
      new TableLoader(cluster, data.resolve(table.name())).load(table);
    }
  }

  @AfterClass(alwaysRun = true)
  public void stop() {
    if (cluster != null) {
      cluster.close();
    }
  }

  @DataProvider
  public Object[] cases() {
    BiPredicate<Integer, List<Object>> stored =
        (i, row) -> row.get(0).equals(keyOf((Long) row.get(1)));
    return new Object[] {
      new Case(
          JOIN.formatted("few"),
          List.of("unsorted", "few"),
          stored.and((i, row) -> (Long) row.get(0) % 80 == 0)),
      new Case(JOIN.formatted("unsorted"), List.of("unsorted"), stored),
      new Case(
          "SELECT id, body FROM long_text ORDER BY id LIMIT 10 OFFSET 10000",
          List.of("long_text"),
          (i, row) -> row.equals(List.of(10_000L + i, (10_000 + i) + TEXT))),
      new Case(
          "SELECT * FROM many_columns ORDER BY id LIMIT 10 OFFSET 40000",
          List.of("many_columns"),
          (i, row) ->
              row.get(MANY_COLUMNS - 1).equals(40_000L + i)
                  && row.get(7).equals((40_007L + i) % 1000))
    };
  }

  @Test(dataProvider = "cases")
  public void eightAtOnceOnSmallServers(Case query) throws Exception {
    // Two cores need more than Pinot's ten seconds to move eight gigabytes. No budget is changed.
    String sql = "SET timeoutMs = 300000; " + ClusterTest.STREAMING + query.sql();
    long start = System.nanoTime();
    List<Future<Answer>> answers = new ArrayList<>();
    for (int i = 0; i < AT_ONCE; i++) {
      answers.add(cluster.broker().inBackground(sql));
    }
    for (Future<Answer> answer : answers) {
      check(query, answer.get().rows());
    }
    System.out.printf(
        "%d at once took %,d ms: %s%n", AT_ONCE, (System.nanoTime() - start) / 1_000_000, query);
    new Probes(cluster.servers()).awaitIdle(Duration.ofSeconds(60));
    try (Stream<Path> logs = Files.list(cluster.logs())) {
      for (Path log : logs.toList()) {
        assertFalse(Files.readString(log).contains("OutOfMemoryError"), log.toString());
      }
    }
  }

  @DataProvider
  public Object[][] tenMillion() {
    String sums = "SELECT %s, COUNT(*) n, SUM(v) total FROM visits GROUP BY %<s";
    String totals = "SELECT COUNT(*), MIN(n), MAX(n), SUM(total) FROM (" + sums + ")";
    List<Long> whole = List.of(GROUPS, 2L, 2L, GROUPS * (2 * GROUPS - 1));
    String top = sums.formatted("k") + " ORDER BY total DESC LIMIT 1";
    String windows =
        "SELECT COUNT(*), SUM(tile), MIN(rest), MAX(rest) FROM (SELECT NTILE(2) OVER w tile,"
            + " COUNT(v) OVER (w ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING) rest"
            + " FROM visits WHERE v < %d WINDOW w AS (%s))";
    List<Long> ofPartition = List.of(GROUPS, GROUPS * 3 / 2, 1L, GROUPS);
    return new Object[][] {
      {true, ClusterTest.AUTO + windows.formatted(GROUPS, "ORDER BY k, v"), ofPartition},
      {
        true,
        ClusterTest.ON + windows.formatted(GROUPS, "PARTITION BY v < 0 ORDER BY scattered, v"),
        ofPartition
      },
      {true, ClusterTest.AUTO + totals.formatted("k"), whole},
      {true, ClusterTest.ON + totals.formatted("scattered"), whole},
      {true, ClusterTest.AUTO + top, List.of(GROUPS - 1, 2L, 4 * GROUPS - 3)},
      {false, ClusterTest.AUTO + top, List.of(GROUPS - 1, 2L, 4.0 * GROUPS - 3)},
    };
  }

  @Test(dataProvider = "tenMillion")
  public void tenMillionGroupsOrRowsOfOnePartition(
      boolean multiStage, String query, List<Number> row) throws IOException {
    String sql = "SET timeoutMs = 300000; " + query;
    long start = System.nanoTime();
    // In the single-stage engine, servers trim groups that are ordered by an aggregate.
    Answer answer =
        multiStage
            ? cluster.broker().query(sql)
            : cluster.broker().allowing(Rerun.EXACT).querySingleStage(sql);
    System.out.printf("Took %,d ms: %s%n", (System.nanoTime() - start) / 1_000_000, query);
    assertEquals(answer.rows(), List.of(row));
  }

  @Test(dataProvider = "cases")
  public void throughTheCommand(Case query) throws Exception {
    List<String> arguments =
        new ArrayList<>(List.of("query", "--servers=2", "--format=csv", query.sql()));
    query.tables().forEach(table -> arguments.add("--table=" + table + "=" + data.resolve(table)));
    try (ScratchFolder scratch = new ScratchFolder()) {
      Installation installation = new Installation(scratch.path());
      Process command =
          installation.start(
              "-Xmx256m -XX:+ExitOnOutOfMemoryError", arguments.toArray(String[]::new));
      List<List<Object>> rows =
          command
              .inputReader()
              .lines()
              .skip(1)
              .map(
                  line ->
                      Stream.of(line.split(","))
                          .<Object>map(
                              cell ->
                                  StringUtils.isNumeric(cell) ? (Object) Long.valueOf(cell) : cell)
                          .toList())
              .toList();
      assertEquals(command.waitFor(), 0, installation.errors());
      check(query, rows);
      System.out.print(query + "\n  " + installation.errors());
    }
  }

  private static void check(Case query, List<List<Object>> rows) {
    assertEquals(Set.copyOf(rows).size(), 10);
    for (int i = 0; i < rows.size(); i++) {
      assertTrue(query.isRight().test(i, rows.get(i)), "row " + i + " of " + query);
    }
  }

  /** Every key below {@link #KEYS} once, scattered over every segment. */
  private static long keyOf(long row) {
    return row * 24_723_961 % KEYS;
  }

  private static Table unsorted() {
    Table table =
        new Table("unsorted")
            .column("k", DataType.LONG)
            .column("v", DataType.LONG)
            .raw("k")
            .raw("v");
    for (int i = 0; i < 40; i++) {
      long first = i * 1_000_000L;
      table.segment(i % 2, 1_000_000, row -> new Object[] {keyOf(first + row), first + row});
    }
    return table;
  }

  private static Table few() {
    return new Table("few")
        .column("k", DataType.LONG)
        .sortedOn("k")
        .segment(0, (int) KEYS / 80, row -> new Object[] {80L * row});
  }

  /** Each key is in two segments of one server, which are sorted on {@code k} alone. */
  private static Table visits() {
    Table table = new Table("visits").sortedOn("k");
    Stream.of("k", "scattered", "v").forEach(name -> table.column(name, DataType.LONG).raw(name));
    for (int i = 0; i < 20; i++) {
      long first = i;
      table.segment(
          i / 10,
          (int) GROUPS / 10,
          row -> {
            long v = 20L * row + first;
            return new Object[] {v / 2, keyOf(v / 2), v};
          });
    }
    return table;
  }

  private static Table longText() {
    FieldSpec body = new DimensionFieldSpec("body", DataType.STRING, true);
    body.setMaxLength(2 * TEXT.length());
    return interleaved(
        new Table("long_text").column("id", DataType.INT).column(body).raw("body"),
        20_000,
        id -> new Object[] {id, id + TEXT});
  }

  private static Table manyColumns() {
    Table table = new Table("many_columns").column("id", DataType.INT);
    for (int column = 1; column < MANY_COLUMNS; column++) {
      table.column("c%03d".formatted(column - 1), DataType.INT);
    }
    return interleaved(
        table,
        80_000,
        id ->
            IntStream.range(0, MANY_COLUMNS)
                .mapToObj(column -> column == 0 ? id : (id + column - 1) % 1000)
                .toArray());
  }

  /** Eight segments, which are dealt the ids in turn. */
  private static Table interleaved(Table table, int rows, IntFunction<Object[]> rowOf) {
    for (int i = 0; i < 8; i++) {
      int segment = i;
      table.segment(i % 2, rows / 8, row -> rowOf.apply(8 * row + segment));
    }
    return table.sortedOn("id");
  }
}
