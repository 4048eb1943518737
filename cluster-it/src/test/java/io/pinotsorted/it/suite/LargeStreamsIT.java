package io.pinotsorted.it.suite;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.testng.Assert.assertEquals;

import io.pinotsorted.it.cluster.Jvm;
import io.pinotsorted.it.cluster.LocalCluster;
import io.pinotsorted.it.cluster.NodeSetup;
import io.pinotsorted.it.reader.Installation;
import io.pinotsorted.it.table.Table;
import io.pinotsorted.it.table.TableLoader;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.LongFunction;
import org.testng.annotations.AfterClass;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.Listeners;
import org.testng.annotations.Test;

/**
 * Results far larger than any heap on their way: 512 MB on each node, and 256 MB in the command.
 * Every row is checked. {@code -Dlarge.dir=DIR} turns it on, and keeps its segments there.
 */
@Listeners(Progress.class)
public class LargeStreamsIT {
  private static final int ROWS = 50_000_000;
  private static final int SEGMENTS = 50;
  private static final int ROWS_A_KEY = 5;

  private LocalCluster cluster;
  private Installation command;

  /** Row i has the key {@code i / 5}. The segments are dealt the rows in turn, so all overlap. */
  @BeforeClass
  public void start() throws IOException {
    String folder = System.getProperty("large.dir");
    if (folder == null) {
      throw Skips.because("it takes minutes; run it with -Dlarge.dir=DIR");
    }
    cluster =
        LocalCluster.start(
            Jvm.withFlags("-Xmx512m", "-XX:+UseG1GC", "-XX:+ExitOnOutOfMemoryError"),
            NodeSetup.PLUGIN);
    Table table = LargeTables.keyAndValue("fifty").raw("v");
    for (int i = 0; i < SEGMENTS; i++) {
      int segment = i;
      table.segment(
          segment % 2,
          ROWS / SEGMENTS,
          n -> new Object[] {(n * SEGMENTS + segment) / ROWS_A_KEY, n * SEGMENTS + segment});
    }
    new TableLoader(cluster, Files.createDirectories(Path.of(folder, "archives"))).load(table);
    command = new Installation(Files.createDirectory(cluster.sharedFolder().resolve("command")));
  }

  @AfterClass(alwaysRun = true)
  public void stop() {
    if (cluster != null) {
      cluster.close();
    }
  }

  @Test
  public void fiftyMillionRowsOfAWindow() throws Exception {
    run(
        "SELECT k, v, ROW_NUMBER() OVER (PARTITION BY k ORDER BY v) FROM fifty ORDER BY k, v",
        ROWS,
        i -> i / ROWS_A_KEY + "," + i + "," + (i % ROWS_A_KEY + 1));
  }

  @Test
  public void tenMillionGroups() throws Exception {
    run(
        "SELECT k, COUNT(*), MIN(v) FROM fifty GROUP BY k ORDER BY k",
        ROWS / ROWS_A_KEY,
        k -> k + "," + ROWS_A_KEY + "," + k * ROWS_A_KEY);
  }

  private void run(String sql, long rows, LongFunction<String> lineAt) throws Exception {
    Process export =
        command.start(
            "-Xmx256m", "query", "--format=csv", "--controller=" + cluster.controller().url(), sql);
    long count = 0;
    try (BufferedReader lines = export.inputReader(UTF_8)) {
      lines.readLine();
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        assertEquals(line, lineAt.apply(count++));
      }
    }
    assertEquals(export.waitFor(), 0, command.errors());
    assertEquals(count, rows);
    System.out.print(sql + "\n  " + command.errors());
  }
}
