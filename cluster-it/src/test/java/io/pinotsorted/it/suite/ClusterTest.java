package io.pinotsorted.it.suite;

import static org.testng.Assert.assertTrue;

import io.pinotsorted.it.cluster.Answer;
import io.pinotsorted.it.cluster.Await;
import io.pinotsorted.it.cluster.Broker;
import io.pinotsorted.it.cluster.Cluster;
import io.pinotsorted.it.cluster.Http;
import io.pinotsorted.it.cluster.Node;
import io.pinotsorted.it.table.Table;
import io.pinotsorted.it.table.TableLoader;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.testng.annotations.AfterSuite;
import org.testng.annotations.BeforeClass;

/** Gives a test the shared cluster, and ways to ask it and to see what its servers did. */
public abstract class ClusterTest {
  static final String SORTED = "/*+ joinOptions(join_strategy='sorted') */";
  static final String NULLS = "SET enableNullHandling = true; ";
  static final String STREAMING =
      "SET sortedSelectionMergeMode = 'ON'; SET streamingSortedMailboxReceive = true; ";
  static final String JOINS_MERGED = "sortedJoinsMerged";
  static final String RECEIVES_MERGED = "sortedReceivesMerged";

  private static final Duration SOON = Duration.ofSeconds(20);

  Cluster cluster;
  Broker broker;

  @BeforeClass
  public void connect() throws IOException {
    cluster = SharedCluster.get();
    broker = cluster.broker();
  }

  @AfterSuite(alwaysRun = true)
  public void stopCluster() throws IOException {
    SharedCluster.stop();
  }

  static String blockSize(int rows) {
    return "SET sortedSelectionMergeBlockSize = %d; SET streamingSortedMailboxReceiveBlockSize = %d; "
        .formatted(rows, rows);
  }

  static String sortedWith(String moreOptions) {
    return "/*+ joinOptions(join_strategy='sorted', " + moreOptions + ") */";
  }

  static void assertFails(Answer answer, String... parts) {
    assertTrue(answer.failed(), "no error from: " + answer.sql());
    for (String part : parts) {
      assertContains(answer.errors(), part);
    }
  }

  static void assertContains(String text, String part) {
    assertTrue(text.contains(part), "no '" + part + "' in:\n" + text + "\n");
  }

  void load(Table... tables) throws IOException {
    new TableLoader(cluster).load(tables);
  }

  List<List<Object>> rows(String sql) throws IOException {
    return broker.query(sql).rows();
  }

  Future<Answer> inBackground(String sql) {
    FutureTask<Answer> answer = new FutureTask<>(() -> broker.query(sql));
    new Thread(answer).start();
    return answer;
  }

  /** The rows of a query whose join must have been merged. */
  List<List<Object>> mergedJoin(String sql) throws IOException {
    return rowsShowing(sql, JOINS_MERGED, "SORTED_MERGE_JOIN");
  }

  /** The rows of a query whose receive must have been merged. */
  List<List<Object>> mergedReceive(String sql) throws IOException {
    return rowsShowing(sql, RECEIVES_MERGED, "SORTED_MERGE_RECEIVE");
  }

  String implementationPlan(String sql) throws IOException {
    return broker
        .query(sql.replaceFirst("SELECT", "EXPLAIN IMPLEMENTATION PLAN FOR SELECT"))
        .plan();
  }

  /** A meter of the plugin, summed over the first two servers. */
  long meter(String name) throws IOException {
    return probed("/meters", name);
  }

  /** Waits until no thread of the first two servers is in a query, where they can be probed. */
  void assertNothingLeftRunning() throws IOException {
    if (hasProbes()) {
      Await.until("no thread is in a query", SOON, () -> probed("/resources", "queryThreads") == 0);
    }
  }

  static Http probeOf(Node server) {
    return server.probe().orElseThrow(() -> Skips.because("only local servers can be probed"));
  }

  /** The servers' meters are the proof where they can be read, and otherwise the plan is. */
  private List<List<Object>> rowsShowing(String sql, String meter, String planNode)
      throws IOException {
    if (!hasProbes()) {
      assertContains(implementationPlan(sql), planNode);
      return rows(sql);
    }
    long before = meter(meter);
    List<List<Object>> rows = rows(sql);
    assertTrue(meter(meter) > before, meter + " did not rise for: " + sql);
    return rows;
  }

  private boolean hasProbes() {
    return cluster.servers().get(0).probe().isPresent();
  }

  private long probed(String path, String name) throws IOException {
    long sum = 0;
    for (Node server : cluster.servers().subList(0, 2)) {
      sum += probeOf(server).get(path).path(name).asLong();
    }
    return sum;
  }
}
