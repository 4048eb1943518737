package io.pinotsorted.multistage;

import static org.apache.pinot.query.runtime.operator.MailboxSendOperator.StatKey.EMITTED_ROWS;
import static org.apache.pinot.query.runtime.operator.MailboxSendOperator.StatKey.SERIALIZED_BYTES;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import io.pinotsorted.multistage.exchange.FlowControl;
import io.pinotsorted.testkit.Eventually;
import io.pinotsorted.testkit.oracle.Answers;
import io.pinotsorted.testkit.stream.AssertingStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import org.apache.pinot.spi.exception.QueryErrorCode;
import org.apache.pinot.spi.exception.QueryException;
import org.testng.Reporter;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Early stops, slow receivers and failures. After each, nothing may be left running. */
public class LifecycleTest extends EngineTestBase {
  private static final String SMALL_BLOCKS = "SET sortedSelectionMergeBlockSize=100; ";
  private static final String SELF_JOIN = "SELECT a.k FROM big a JOIN big b ON a.k = b.k";
  private static final int LEAF_WORKERS = 4;

  @DataProvider
  static Object[][] earlyStops() {
    return new Object[][] {
      {hinted(SELF_JOIN + " LIMIT 10"), 10},
      {hinted(SELF_JOIN + " LIMIT 10", "is_colocated_by_join_keys='true'"), 10},
      // One join worker never gets a row, so only the stop from above can end it.
      {hinted(SELF_JOIN + " WHERE MOD(a.k, 2) = 0 AND MOD(b.k, 2) = 0 LIMIT 10"), 10},
      {hinted(SELF_JOIN + " JOIN big c ON c.k = b.k WHERE a.k < 1000000 LIMIT 10"), 10},
      {hinted("SELECT a.k FROM l a JOIN big b ON a.k = b.k WHERE a.v = 99"), 0},
      {hinted("SELECT a.k FROM tagged a JOIN big b ON a.k = b.k"), 3},
      {hinted(SELF_JOIN + " WHERE MOD(a.k, 2) = 0 ORDER BY a.k LIMIT 10"), 10},
      {hinted(SELF_JOIN + " ORDER BY a.k LIMIT 10"), 10},
      {hinted(SELF_JOIN + " ORDER BY b.k DESC LIMIT 10"), 10},
      {OrderByTest.MERGE + "SELECT k FROM big ORDER BY k LIMIT 10 OFFSET 12000", 10}
    };
  }

  @Test(dataProvider = "earlyStops")
  public void scansStopOnceNothingNeedsThem(String sql, int rows) throws Exception {
    assertEquals(engine.query(SMALL_BLOCKS + sql).rows().size(), rows);
    long sent = engine.sent(EMITTED_ROWS);
    assertTrue(sent < TestData.BIG_ROWS * 3 / 4, sent + " rows were sent");
    Eventually.holds("mailboxes are released", () -> !engine.latestQueryHasOpenMailbox());
  }

  @Test
  public void mailboxesAreReleasedAfterAWholeJoin() throws Exception {
    merged(TINY_BLOCKS + hinted("SELECT a.id FROM l a JOIN r b ON a.k = b.k"));
    Eventually.holds("mailboxes are released", () -> !engine.latestQueryHasOpenMailbox());
  }

  /** The key sends every row to the other server. This test gives the figures in the docs. */
  @Test
  public void aSlowReceiverHoldsItsSendersBack() throws Exception {
    String sql =
        "SET maxRowsInJoin=100000000; SELECT COUNT(*) FROM big a JOIN big b ON a.k + 1 = b.k + 1";
    long all = 2L * TestData.BIG_ROWS;
    assertEquals(sentToStalledJoin(sql, () -> engine.sent(EMITTED_ROWS) == all), all);
    long paced = sentToStalledJoin(hinted(sql), () -> waitingSenders() == LEAF_WORKERS);
    assertTrue(
        paced <= LEAF_WORKERS * FlowControl.WINDOW_BLOCKS * 10_000, paced + " rows were sent");
  }

  @Test
  public void anErrorBelowArrivesUnchanged() {
    String sql = "SELECT CAST(CONCAT(a.s, 'x') AS INT) FROM l a JOIN r b ON a.k = b.k";
    QueryException stock = assertFails(() -> engine.query(sql));
    QueryException merged = assertFails(() -> engine.query(hinted(sql)), "from stage 2");
    assertEquals(merged.getErrorCode(), stock.getErrorCode());
  }

  /** The scan is stopped long before its end, where Pinot would report the loss. */
  @Test
  public void aMissingSegmentFailsAQueryThatStopsEarly() {
    engine.catalog.lostSegment = "r_OFFLINE_2";
    String oneRowBlocks = "SET sortedSelectionMergeBlockSize=1; ";
    for (String sql :
        List.of(
            hinted("SELECT COUNT(*) FROM tagged a JOIN r b ON a.k = b.k"),
            hinted("SELECT a.k FROM l a JOIN r b ON a.k = b.k ORDER BY a.k LIMIT 1"))) {
      QueryException failure = assertFails(() -> engine.query(oneRowBlocks + sql), "r_OFFLINE_2");
      assertEquals(failure.getErrorCode(), QueryErrorCode.SERVER_SEGMENT_MISSING);
    }
  }

  @Test
  public void anErrorInTheResidualStopsTheScans() {
    assertFails(
        () -> engine.query(hinted(SELF_JOIN + " AND CAST(CONCAT(a.v, b.v, 'x') AS INT) > 0")),
        "from stage 1");
  }

  @Test
  public void aBadOptionIsNamed() {
    assertFails(
        () -> engine.query("SET streamingSortedMailboxReceiveBlockSize=0; " + hinted(SELF_JOIN)),
        "SORTED_BAD_OPTION: streamingSortedMailboxReceiveBlockSize is '0'");
  }

  @Test
  public void disorderNamesTheSender() {
    tamper(
        rows -> {
          List<Object[]> reversed = new ArrayList<>(rows);
          Collections.reverse(reversed);
          return reversed;
        });
    AssertingStream.suspendDuring(
        () ->
            assertFails(
                () -> engine.query(hinted(SELF_JOIN + " ORDER BY a.k LIMIT 100")),
                "SORTED_INPUT_OUT_OF_ORDER",
                "from worker",
                "127.0.0.1"));
  }

  @Test
  public void aJoinThatWaitsForRowsTimesOut() {
    CountDownLatch gate = new CountDownLatch(1);
    tamper(rows -> after(gate, rows));
    try {
      QueryException failure =
          assertFails(() -> engine.query("SET timeoutMs=1000; " + hinted(SELF_JOIN)));
      assertEquals(failure.getErrorCode(), QueryErrorCode.EXECUTION_TIMEOUT, failure.getMessage());
    } finally {
      gate.countDown();
    }
  }

  @Test
  public void aJoinThatWaitsForRowsCanBeCancelled() throws Exception {
    CountDownLatch never = new CountDownLatch(1);
    CountDownLatch scanning = new CountDownLatch(LEAF_WORKERS);
    tamper(
        rows -> {
          scanning.countDown();
          return after(never, rows);
        });
    Future<?> query = inBackground(hinted(SELF_JOIN));
    scanning.await();
    Eventually.holds("the broker knows the query", engine::cancelLatest);
    Throwable failure = expectThrows(ExecutionException.class, query::get).getCause();
    assertEquals(
        ((QueryException) failure).getErrorCode(),
        QueryErrorCode.QUERY_CANCELLATION,
        failure.getMessage());
  }

  /** The plan has mailboxes of ours, of Pinot's aggregate and sort, and of the broker. */
  @Test
  public void aQueryOutlivesTheTimeThatPinotGivesAMailbox() throws Exception {
    String sql = "SELECT a.k, COUNT(*) FROM l a JOIN r b ON a.k = b.k GROUP BY a.k ORDER BY 2, 1";
    CountDownLatch gate = new CountDownLatch(1);
    tamper(rows -> after(gate, rows));
    engine.expireMailboxesAfter(Duration.ofSeconds(3));
    try {
      Future<TestEngine.Result> query = inBackground(hinted(sql));
      Thread.sleep(5_000);
      engine.evictMailboxes();
      gate.countDown();
      Answers.assertSameInAnyOrder(query.get().rows(), engine.oracle.query(sql));
    } finally {
      gate.countDown();
      engine.expireMailboxesAfter(Duration.ofMinutes(5));
    }
  }

  private long sentToStalledJoin(String sql, BooleanSupplier settled) throws Exception {
    CountDownLatch gate = new CountDownLatch(1);
    CountDownLatch stalled = new CountDownLatch(1);
    engine.setOperators(
        new Interference(
            engine.pluginOperators,
            () -> {
              stalled.countDown();
              after(gate, sql);
            },
            rows -> rows));
    Future<TestEngine.Result> query = inBackground(sql);
    long rows;
    try {
      stalled.await();
      Eventually.holds("the senders have gone as far as they will", settled);
      rows = engine.sent(EMITTED_ROWS);
      Reporter.log(
          "Unread: %,d rows, %,d bytes, for %s".formatted(rows, engine.sent(SERIALIZED_BYTES), sql),
          true);
    } finally {
      gate.countDown();
    }
    assertEquals(query.get().rows(), Answers.parse("" + TestData.BIG_ROWS));
    return rows;
  }

  private static long waitingSenders() {
    return Thread.getAllStackTraces().values().stream()
        .filter(
            stack ->
                Arrays.stream(stack).anyMatch(frame -> frame.getClassName().endsWith(".Signal")))
        .count();
  }

  private void tamper(UnaryOperator<List<Object[]>> onLeafBlock) {
    engine.setOperators(new Interference(engine.pluginOperators, () -> {}, onLeafBlock));
  }

  private Future<TestEngine.Result> inBackground(String sql) {
    FutureTask<TestEngine.Result> task = new FutureTask<>(() -> engine.query(sql));
    new Thread(task).start();
    return task;
  }

  private static <T> T after(CountDownLatch gate, T value) {
    try {
      gate.await();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return value;
  }
}
