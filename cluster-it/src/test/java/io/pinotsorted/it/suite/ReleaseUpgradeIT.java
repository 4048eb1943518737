package io.pinotsorted.it.suite;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;

import io.pinotsorted.it.cluster.Answer;
import io.pinotsorted.it.cluster.Await;
import io.pinotsorted.it.cluster.Broker;
import io.pinotsorted.it.cluster.Jvm;
import io.pinotsorted.it.cluster.LocalCluster;
import io.pinotsorted.it.cluster.Node;
import io.pinotsorted.it.cluster.NodeSetup;
import io.pinotsorted.it.cluster.Rerun;
import io.pinotsorted.it.table.Table;
import io.pinotsorted.it.table.TableLoader;
import io.pinotsorted.testkit.oracle.Answers;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.testng.annotations.Listeners;
import org.testng.annotations.Test;

/**
 * A cluster goes from the last release to this build, a node at a time. While nodes differ, a query
 * is answered or fails by name. With servers first, each under AUTO is answered.
 */
@Listeners(Progress.class)
public class ReleaseUpgradeIT {
  private static final int ROWS_A_SERVER = 20_000;
  private static final long ROWS = 2L * ROWS_A_SERVER;
  private static final String OPTIONS =
      ClusterTest.blockSize(100) + "SET sortedMemoryBytes = '64K'; ";
  private static final String SELECT = "SELECT " + ClusterTest.SORTED;

  /** Each server has one parity of the keys, so senders have many watermarks to send. */
  private static final Map<String, List<List<Object>>> QUERIES =
      Map.of(
          SELECT + " COUNT(*) FROM t a JOIN t b ON a.k = b.k",
          Answers.parse("" + ROWS),
          "SET timeoutMs = 600000; " + SELECT + " COUNT(*) FROM t a LEFT JOIN t b ON a.k = b.v",
          Answers.parse("" + ROWS),
          SELECT
              + " a.k, b.k FROM t a JOIN t b ON a.k = b.k AND a.v + b.v < 8 ORDER BY a.k LIMIT 2",
          Answers.parse("39996,39996 39997,39997"),
          SELECT + " COUNT(*) FROM t a JOIN t b ON b.k BETWEEN a.k AND a.k + 1",
          Answers.parse("" + (2 * ROWS - 1)),
          SELECT + " COUNT(*) FROM t a ASOF JOIN t b MATCH_CONDITION(a.k > b.k) ON true",
          Answers.parse("" + (ROWS - 1)),
          ClusterTest.STREAMING + "SELECT k FROM t ORDER BY k DESC LIMIT 2 OFFSET 20000",
          Answers.parse("19999 19998"),
          ClusterTest.AUTO
              + "SELECT k, SUM(v), SUMLONG(v), MAX(v) FROM t GROUP BY k ORDER BY k LIMIT 2",
          Answers.parse("0,39999,39999,39999 1,39998,39998,39998"),
          ClusterTest.AUTO + "SELECT k, SUM(v) OVER (ORDER BY k) FROM t ORDER BY k LIMIT 2",
          Answers.parse("0,39999 1,79997"));

  @Test
  public void everyStepGivesRightAnswersOrANamedError() throws IOException {
    String jar = System.getProperty("cluster.releasedJar");
    if (jar == null) {
      throw Skips.because(
          "ReleaseUpgradeIT needs the last release's pinot-sorted-all.jar, as -Dcluster.releasedJar");
    }
    NodeSetup released = NodeSetup.PLUGIN.withJar(Path.of(jar).toAbsolutePath());
    try (LocalCluster cluster = LocalCluster.start(Jvm.quickStart(), released)) {
      Table table = LargeTables.keyAndValue("t");
      for (int server : new int[] {0, 1}) {
        table.segment(
            server,
            ROWS_A_SERVER,
            i -> new Object[] {2 * i + server, (int) ROWS - 1 - 2 * i - server});
      }
      new TableLoader(cluster).load(table);
      Broker oldBroker = cluster.broker();
      Broker newBroker = new Broker(cluster.startBroker(NodeSetup.PLUGIN).http());
      assertEquals(refused(oldBroker), List.of());
      for (Node server : cluster.servers()) {
        assertFalse(refused(newBroker.allowing(Rerun.AS_PINOTS)).isEmpty());
        server.restart(NodeSetup.PLUGIN);
        for (String query : refused(oldBroker.allowing(Rerun.AS_PINOTS))) {
          assertFalse(query.startsWith(ClusterTest.AUTO), query);
        }
      }
      assertEquals(refused(newBroker), List.of());
    }
  }

  private static List<String> refused(Broker broker) throws IOException {
    Await.until(
        "both servers answer",
        () -> {
          Answer answer =
              broker.query("SET timeoutMs = 5000; SELECT COUNT(*) FROM t a JOIN t b ON a.k = b.k");
          return !answer.failed() && answer.rows().equals(Answers.parse("" + ROWS));
        });

    List<String> refused = new ArrayList<>();
    for (Map.Entry<String, List<List<Object>>> query : QUERIES.entrySet()) {
      Answer answer = broker.query(OPTIONS + query.getKey());
      if (answer.failed()) {
        ClusterTest.assertFails(answer, "SORTED_PROTOCOL_MISMATCH");
        refused.add(query.getKey());
      } else {
        assertEquals(answer.rows(), query.getValue(), query.getKey());
      }
    }
    return refused;
  }
}
