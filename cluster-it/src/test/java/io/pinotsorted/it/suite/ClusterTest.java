package io.pinotsorted.it.suite;

import static org.testng.Assert.assertTrue;
import static org.testng.Assert.fail;

import io.pinotsorted.it.cluster.Answer;
import io.pinotsorted.it.cluster.Await;
import io.pinotsorted.it.cluster.Broker;
import io.pinotsorted.it.cluster.Cluster;
import io.pinotsorted.it.cluster.Probes;
import io.pinotsorted.it.table.Table;
import io.pinotsorted.it.table.TableLoader;
import io.pinotsorted.testkit.Seeds;
import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.testng.annotations.AfterSuite;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.Listeners;

/** Gives a test the shared cluster, and ways to ask it and to see what its servers did. */
@Listeners(Progress.class)
public abstract class ClusterTest {
  static final String SORTED = "/*+ joinOptions(join_strategy='sorted') */";
  static final String NULLS = "SET enableNullHandling = true; ";
  static final String STREAMING =
      "SET sortedSelectionMergeMode = 'ON'; SET streamingSortedMailboxReceive = true; ";
  static final String AUTO = "SET sortedExecution = 'AUTO'; ";
  static final String ON = "SET sortedExecution = 'ON'; ";
  static final String JOINS_MERGED = "sortedJoinsMerged";
  static final String RECEIVES_MERGED = "sortedReceivesMerged";

  private static final Duration SOON = Duration.ofSeconds(20);

  /** Mailboxes that an earlier test has answered for. */
  private static final Set<String> KNOWN_MAILBOXES = new HashSet<>();

  Cluster cluster;
  Broker broker;

  @BeforeClass
  public void connect() throws IOException {
    cluster = chooseCluster();
    broker = cluster.broker();
  }

  Cluster chooseCluster() throws IOException {
    return SharedCluster.get();
  }

  @AfterSuite(alwaysRun = true)
  public void stopCluster() throws IOException {
    LowCapsCluster.stop();
    SharedCluster.stop();
  }

  static String blockSize(int rows) {
    return "SET sortedSelectionMergeBlockSize = %d; SET streamingSortedMailboxReceiveBlockSize = %d; "
        .formatted(rows, rows);
  }

  /**
   * Options that move block boundaries, workers and spills about, and must never change an answer.
   */
  static String harmlessOptions(SplittableRandom random) {
    return blockSize(Seeds.oneOf(random, 1, 2, 7, 10_000))
        + Seeds.oneOf(
            random, "", "", "SET sortedMemoryBytes = 1; ", "SET sortedMemoryBytes = 2000; ")
        + "SET stageParallelism = %d; ".formatted(Seeds.oneOf(random, 1, 1, 2, 3));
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

  /** The rows of a query whose join must have been merged. */
  List<List<Object>> mergedJoin(String sql) throws IOException {
    return rowsShowing(sql, JOINS_MERGED, "SORTED_MERGE_JOIN");
  }

  /** The rows of a query whose receive must have been merged. */
  List<List<Object>> mergedReceive(String sql) throws IOException {
    return rowsShowing(sql, RECEIVES_MERGED, "SORTED_MERGE_RECEIVE");
  }

  /** The rows of a multi-stage query whose groups must have streamed. */
  List<List<Object>> streamedGroups(String sql) throws IOException {
    return rowsShowing(sql, "sortedAggregatesMerged", "SORTED_AGGREGATE");
  }

  String implementationPlan(String sql) throws IOException {
    return broker
        .query(sql.replaceFirst("SELECT", "EXPLAIN IMPLEMENTATION PLAN FOR SELECT"))
        .plan();
  }

  /** The probes of the first two servers. Skips the test if they have none. */
  Probes probes() {
    if (!hasProbes()) {
      throw Skips.because("only local servers can be probed");
    }
    return new Probes(cluster.servers().subList(0, 2));
  }

  long meter(String name) throws IOException {
    return probes().meter(name);
  }

  /** Waits until queries hold no thread, segment, spill file or block, where that can be seen. */
  void assertNothingLeft() throws IOException {
    assertNothingLeft(mailbox -> false);
  }

  /**
   * Pinot never closes a stage that was cancelled before it started, and keeps what was sent to it
   * for five minutes, whatever the plan. {@code neverRead} says which mailboxes may be such.
   */
  void assertNothingLeft(Predicate<String> neverRead) throws IOException {
    if (!hasProbes()) {
      return;
    }
    probes().awaitIdle(SOON);
    Set<String> left = new TreeSet<>();
    try {
      Await.until(
          "no mailbox holds a block",
          SOON,
          () -> {
            left.clear();
            left.addAll(probes().mailboxesWithBlocks());
            left.removeAll(KNOWN_MAILBOXES);
            return left.stream().allMatch(neverRead);
          });
    } catch (IOException e) {
      fail("blocks are left in " + left, e);
    } finally {
      KNOWN_MAILBOXES.addAll(left);
    }
  }

  /** The servers' meters are the proof where they can be read, and otherwise the plan is. */
  List<List<Object>> rowsShowing(String sql, String meter, String planNode) throws IOException {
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
}
