package io.pinotsorted.it.suite;

import static io.pinotsorted.testkit.oracle.Answers.parse;
import static io.pinotsorted.testkit.oracle.Answers.row;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.it.cluster.Answer;
import io.pinotsorted.it.cluster.Await;
import io.pinotsorted.it.cluster.Cluster;
import io.pinotsorted.it.cluster.Node;
import io.pinotsorted.it.cluster.Probes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import org.apache.commons.io.FileUtils;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.Test;

/** Joins that outgrow their memory: they spill, or fail by name, and leave no file either way. */
public class SpillIT extends ClusterTest {
  static final String TINY_MEMORY = "SET sortedMemoryBytes = 100000; ";

  private static final String SPILLED = "sortedBytesSpilled";

  /** Three rows against one key that has every row of {@code flat}. */
  private static final String HOT_KEY =
      "SELECT "
          + SORTED
          + " COUNT(*), SUM(CAST(b.v AS BIGINT))"
          + " FROM (SELECT * FROM flat WHERE v < 3) a JOIN flat b ON a.k = b.k";

  private static final long ROWS = LargeTables.ROWS;
  private static final List<List<Object>> HOT_ANSWER =
      List.of(row(3 * ROWS, 3 * ROWS * (ROWS - 1) / 2));

  @BeforeClass
  public void loadTables() throws IOException {
    LargeTables.load();
  }

  @AfterMethod
  public void nothingIsLeft() throws IOException {
    assertNothingLeft();
  }

  @Test
  public void aHotKeySpills() throws IOException {
    assertSpills(HOT_KEY, HOT_ANSWER);
  }

  @Test
  public void aWideWindowSpills() throws IOException {
    assertSpills(
        "SELECT "
            + SORTED
            + " COUNT(*), MAX(b.v) FROM (SELECT * FROM parity WHERE k < 3) a JOIN parity b"
            + " ON b.k BETWEEN a.k AND a.k + 99999",
        parse("300000,100001"));
  }

  @Test
  public void anInputThatMustBeSortedSpills() throws IOException {
    assertSpills(
        "SELECT "
            + SORTED
            + " COUNT(*) FROM parity a"
            + " JOIN (SELECT k, COUNT(*) AS n FROM parity WHERE k < 50000 GROUP BY k) b"
            + " ON a.k = b.k + b.n",
        parse("50000"));
  }

  @Test
  public void theDiskBudgetIsALimit() throws IOException {
    assertFails(
        broker.query(TINY_MEMORY + "SET sortedSpillBytes = 200000; " + HOT_KEY),
        "SORTED_SPILL_LIMIT",
        "sortedSpillBytes");
  }

  @Test
  public void withoutSpillingMemoryAndRowsAreLimits() throws IOException {
    String off = "SET sortedSpill = false; ";
    String fewRows = off + "SET maxRowsInJoin = 1000; ";
    assertFails(broker.query(off + TINY_MEMORY + HOT_KEY), "SORTED_MEMORY_LIMIT");
    assertFails(broker.query(fewRows + HOT_KEY), "SORTED_JOIN_ROW_LIMIT");

    Answer partial = broker.query(fewRows + "SET joinOverflowMode = 'BREAK'; " + HOT_KEY);
    assertTrue((Long) partial.rows().get(0).get(0) < 3 * ROWS);
    assertTrue(partial.json().path("maxRowsInJoinReached").asBoolean(), partial.json().toString());
  }

  @Test
  public void noQueryRaisesAServersCeiling() throws IOException {
    for (String option :
        List.of(
            "sortedMemoryBytes",
            "sortedSpillBytes",
            "sortedSelectionMergeBlockSize",
            "streamingSortedMailboxReceiveBlockSize")) {
      long tooMuch = option.endsWith("Bytes") ? 1L << 50 : 1L << 30;
      assertFails(
          broker.query("SET " + option + " = " + tooMuch + "; " + HOT_KEY),
          "SORTED_BAD_OPTION",
          option);
    }
  }

  @Test
  public void anUnusableFolderFailsOnlyTheQueriesThatSpill() throws IOException {
    List<Path> folders = new ArrayList<>();
    for (Node server : probes().servers()) {
      folders.add(spillFolder(cluster, server));
    }
    try {
      // A file in the folder's place, since permissions do not stop a superuser.
      for (Path folder : folders) {
        FileUtils.deleteDirectory(folder.toFile());
        Files.createFile(folder);
      }
      assertFails(broker.query(TINY_MEMORY + HOT_KEY), "SORTED_SPILL_FAILED", "spill.dir");
      assertEquals(
          mergedJoin("SELECT " + SORTED + " COUNT(*) FROM parity a JOIN parity b ON a.k = b.k"),
          List.of(row(ROWS)));
    } finally {
      for (Path folder : folders) {
        Files.deleteIfExists(folder);
      }
    }
    assertSpills(HOT_KEY, HOT_ANSWER);
  }

  /** Pinot's join reads its right side first, so the left has sent all and is never read. */
  @Test
  public void aFailureLeavesNoBlockAtPinotsReceives() throws IOException {
    String sql =
        "SELECT * FROM (SELECT k FROM parity WHERE k < 3) x CROSS JOIN (" + HOT_KEY + ") y";
    assertFails(
        broker.query(TINY_MEMORY + "SET sortedSpill = false; " + sql), "SORTED_MEMORY_LIMIT");
    assertNothingLeft();
  }

  @Test
  public void cancellingClosesTheFilesOfARunningJoin() throws Exception {
    Probes probes = probes();
    if (!Files.isDirectory(Path.of("/proc/self/fd"))) {
      throw Skips.because("open spill files are counted in Linux's /proc");
    }
    Future<Answer> answer =
        broker.inBackground(
            TINY_MEMORY + "SET clientQueryId = 'spiller'; " + LargeTables.endlessJoin("flat"));
    Await.until("the join spills", () -> probes.held("spillFiles") > 0 || answer.isDone());
    broker.cancel("spiller");
    assertFails(answer.get(), "ancel");
  }

  static Path spillFolder(Cluster cluster, Node server) {
    return cluster.sharedFolder().resolve("server-" + cluster.servers().indexOf(server) + "/spill");
  }

  private void assertSpills(String sql, List<List<Object>> answer) throws IOException {
    long before = meter(SPILLED);
    assertEquals(mergedJoin(TINY_MEMORY + sql), answer);
    assertNothingLeft();
    assertTrue(meter(SPILLED) > before, "nothing was spilled for: " + sql);
    for (Node server : probes().servers()) {
      String[] names = spillFolder(cluster, server).toFile().list();
      assertEquals(names == null ? List.of() : List.of(names), List.of());
    }
  }
}
