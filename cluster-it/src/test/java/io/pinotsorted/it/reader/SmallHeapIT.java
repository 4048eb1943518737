package io.pinotsorted.it.reader;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.cli.embedded.EmbeddedCluster;
import io.pinotsorted.cli.embedded.ProcessToken;
import io.pinotsorted.cli.files.ScratchFolder;
import io.pinotsorted.client.OrderedRows;
import io.pinotsorted.client.run.Session;
import io.pinotsorted.it.cluster.Await;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.testng.SkipException;
import org.testng.annotations.AfterClass;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.Test;

/**
 * Large exports and joins through the command, with two embedded servers and all in 256 MB of heap.
 * Every row is checked. {@code -Dlarge.dir=DIR} turns it on, and keeps its 250 MB of segments
 * there.
 */
public class SmallHeapIT {
  private static final String HINT = "SELECT /*+ joinOptions(join_strategy='sorted') */ ";
  private static final int ROWS = 3_000_000;
  private static final int SYMBOLS = 100;

  private Path data;
  private ScratchFolder scratch;
  private Installation installation;

  @BeforeClass
  void install() throws IOException {
    String folder = System.getProperty("large.dir");
    if (folder == null) {
      throw new SkipException("Takes minutes and 250 MB of disk; run it with -Dlarge.dir=DIR");
    }
    data = Path.of(folder).toAbsolutePath();
    scratch = new ScratchFolder();
    installation = new Installation(scratch.path());
  }

  @AfterClass(alwaysRun = true)
  void remove() {
    if (scratch != null) {
      scratch.close();
    }
  }

  @Test
  public void export() throws Exception {
    String table = table("events", 50_000_000, 50, 1);
    run(
        "SELECT k, v, s FROM events ORDER BY k",
        50_000_000,
        i -> i + "," + i % SYMBOLS + ",s" + i % 7,
        table);
  }

  /** The files' rows are checked at a smaller size, by DuckDB. */
  @Test
  public void typedExports() throws Exception {
    String table = table("events", 50_000_000, 50, 1);
    for (String format : List.of("parquet", "arrow")) {
      Path folder = scratch.newFolder();
      Process command =
          installation.start(
              "-Xmx256m",
              "query",
              "--servers=2",
              "--format=" + format,
              "--output=" + folder,
              "SELECT k, v, s FROM events ORDER BY k",
              table);
      assertEquals(command.waitFor(), 0, installation.errors());
      assertTrue(
          installation.errors().matches("50,000,000 rows in .*\n.* 50 parts\n"),
          installation.errors());
      System.out.print(format + ": " + installation.errors());
      FileUtils.deleteDirectory(folder.toFile());
    }
  }

  @Test
  public void equiJoin() throws Exception {
    run(
        HINT + "a.k, b.v FROM a JOIN b ON a.k = b.k",
        ROWS / 2,
        i -> 2 * i + "," + i % SYMBOLS,
        a(),
        b());
  }

  @Test
  public void hotKeyOnTheBufferedSide() throws Exception {
    // Rows of one key come in any order, so each says only that it matched.
    run(
        HINT + "a.k, hot.k FROM a JOIN hot ON a.k = hot.k",
        2_000_000,
        i -> "0,0",
        a(),
        table("hot", 2_000_000, 4, 0));
  }

  /** Each key of a is within the window of exactly one of b's, which are the even numbers. */
  @Test
  public void intervalJoin() throws Exception {
    run(
        HINT + "a.k, b.k FROM a JOIN b ON b.k BETWEEN a.k - 1 AND a.k",
        ROWS,
        i -> i + "," + (i - i % 2),
        a(),
        b());
  }

  @Test
  public void asofJoin() throws Exception {
    String sql = HINT + "a.k, b.k FROM a LEFT ASOF JOIN b MATCH_CONDITION(a.k >= b.k) ON a.v = b.v";
    run(
        sql,
        ROWS,
        i -> {
          long row = i / 2 - Math.floorMod(i / 2 - i, SYMBOLS);
          return i + "," + (row < 0 ? "" : 2 * row);
        },
        a(),
        b());
  }

  /**
   * In this process, because only the servers know how much they had read when they were stopped.
   */
  @Test
  public void aJoinWithALimitReadsLittle() throws Exception {
    a();
    b();
    String key = "pinot.server.query.executor.plan.maker.class";
    System.setProperty(key, CountingPlanMaker.class.getName());
    try (EmbeddedCluster cluster =
            EmbeddedCluster.start(
                Map.of("a", data.resolve("a"), "b", data.resolve("b")), 2, note -> {});
        Session session = new Session(cluster.catalog(), ProcessToken.CREDENTIALS)) {
      OrderedRows rows = session.query(HINT + "a.k, b.v FROM a JOIN b ON a.k = b.k LIMIT 10");
      for (long i = 0; i < 10; i++) {
        assertEquals(rows.next()[0], 2 * i);
      }
      // The worst case: the servers get as far ahead as they can before they are stopped.
      Thread.sleep(2000);
      assertFalse(rows.hasNext());
      Await.until(
          "the servers stop",
          () -> cluster.servers().stream().allMatch(s -> s.runningQueries() == 0));
      long read = CountingPlanMaker.DOCUMENTS_READ.get();
      System.out.printf("LIMIT 10 read %,d of %,d rows%n", read, 2 * ROWS);
      assertTrue(
          read >= rows.statistics().get("numRowsReceived") && read < 2 * ROWS / 50, read + " rows");
    } finally {
      System.clearProperty(key);
    }
  }

  private String a() throws IOException {
    return table("a", ROWS, 10, 1);
  }

  private String b() throws IOException {
    return table("b", ROWS, 10, 2);
  }

  /**
   * Row i has the key {@code i * step}. The segments are dealt the rows in turn, so all overlap.
   */
  private String table(String name, int rows, int segments, long step) throws IOException {
    Path folder = data.resolve(name);
    for (int i = 0; i < segments; i++) {
      int segment = i;
      if (!Files.exists(folder.resolve(name + "_" + i))) {
        Tables.writeSegment(
            folder,
            name + "_" + i,
            rows / segments,
            position -> {
              int row = position * segments + segment;
              return new Object[] {row * step, row % SYMBOLS, "s" + row % 7};
            });
      }
    }
    return "--table=" + name + "=" + folder;
  }

  private void run(String sql, long rows, LongFunction<String> lineAt, String... tables)
      throws Exception {
    Stream<String> arguments =
        Stream.concat(Stream.of("query", "--servers=2", "--format=csv", sql), Stream.of(tables));
    Process command = installation.start("-Xmx256m", arguments.toArray(String[]::new));
    long count = 0;
    try (BufferedReader lines = command.inputReader(UTF_8)) {
      lines.readLine();
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        assertEquals(line, lineAt.apply(count++));
      }
    }
    assertEquals(command.waitFor(), 0, installation.errors());
    assertEquals(count, rows);
    System.out.print(sql + "\n  " + installation.errors());
  }
}
