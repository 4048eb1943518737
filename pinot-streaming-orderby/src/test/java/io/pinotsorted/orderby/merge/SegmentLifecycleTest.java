package io.pinotsorted.orderby.merge;

import static io.pinotsorted.orderby.testing.TestServer.ON;
import static io.pinotsorted.orderby.testing.TestServer.SINGLE_STAGE;
import static io.pinotsorted.testkit.table.TestTable.range;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertThrows;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.orderby.testing.Answer;
import io.pinotsorted.orderby.testing.SegmentWatch;
import io.pinotsorted.orderby.testing.TestServer;
import io.pinotsorted.testkit.table.TestTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.pinot.core.common.Operator;
import org.apache.pinot.spi.exception.QueryErrorCode;
import org.apache.pinot.spi.query.QueryThreadContext;
import org.testng.annotations.AfterClass;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.Test;

/** However a query ends, each segment that it took is released exactly once. */
public class SegmentLifecycleTest {
  private static final String EVERYTHING = "SELECT k FROM t ORDER BY k LIMIT 99999";
  private static final List<String> ALL = List.of("t_0", "t_1", "t_2", "t_3");

  private final TestServer server = new TestServer();
  private TestTable table;

  @BeforeClass
  public void writeTwoOverlappingPairs() {
    table = TestTable.ofInts("k");
    table.sealed(range(1, 100)).sealed(range(5, 105));
    table.sealed(range(201, 300)).sealed(range(205, 305));
  }

  @AfterClass
  public void deleteTable() {
    table.close();
  }

  @Test
  public void drainedSegmentsAreReleasedBeforeTheQueryEnds() {
    SegmentWatch watch = new SegmentWatch(table);
    List<List<String>> releasedAtBlock = new ArrayList<>();
    Answer answer =
        request(watch, EVERYTHING)
            .afterBlock(block -> releasedAtBlock.add(watch.got("release")))
            .stream();
    assertEquals(answer.rows().size(), 402);
    assertTrue(releasedAtBlock.contains(List.of("t_0", "t_1")), releasedAtBlock.toString());
    assertEquals(watch.got("acquire"), ALL);
    watch.assertAllReleasedOnce();
  }

  @Test
  public void limitLeavesLaterSegmentsUnacquired() {
    SegmentWatch watch = new SegmentWatch(table);
    assertEquals(
        request(watch, "SELECT k FROM t ORDER BY k LIMIT 6").stream().text(), "1 2 3 4 5 5");
    assertEquals(watch.got("acquire"), List.of("t_0", "t_1"));
    watch.assertAllReleasedOnce();
  }

  @Test
  public void singleStagePathReleasesToo() {
    SegmentWatch watch = new SegmentWatch(table);
    Answer answer =
        request(watch, SINGLE_STAGE + "SELECT k FROM t ORDER BY k DESC LIMIT 2").collect();
    assertEquals(answer.text(), "305 304");
    assertEquals(watch.got("acquire"), List.of("t_3"));
    watch.assertAllReleasedOnce();
  }

  @Test
  public void stoppingTwiceReleasesOnce() {
    SegmentWatch watch = new SegmentWatch(table);
    request(watch, EVERYTHING)
        .afterPlanning(
            plan -> {
              Operator<?> root = plan.getPlanNode().run();
              var combine =
                  (StreamingSelectionOrderByCombineOperator) root.getChildOperators().get(0);
              assertEquals(combine.nextBlock().getNumRows(), 10);
              combine.stop();
              combine.stop();
              assertEquals(combine.nextBlock().getNumRows(), 0);
              assertEquals(watch.got("acquire"), List.of("t_0", "t_1"));
              watch.assertAllReleasedOnce();
            })
        .stream();
  }

  @Test
  public void explainKeepsNothing() {
    SegmentWatch watch = new SegmentWatch(table);
    request(watch, "EXPLAIN PLAN FOR " + EVERYTHING).explain();
    assertFalse(watch.got("acquire").isEmpty());
    watch.assertAllReleasedOnce();
  }

  @Test
  public void readerThatFailsEndsTheQuery() {
    SegmentWatch watch = new SegmentWatch(table);
    Answer answer =
        request(watch, EVERYTHING)
            .afterBlock(
                block -> {
                  throw new IllegalStateException("reader gone");
                })
            .stream();
    assertFailedEarly(answer, QueryErrorCode.INTERNAL, "reader gone", watch);
  }

  @Test
  public void cancellationEndsTheQuery() {
    SegmentWatch watch = new SegmentWatch(table);
    Answer answer =
        request(watch, EVERYTHING)
            .afterBlock(
                block ->
                    QueryThreadContext.get()
                        .getExecutionContext()
                        .terminate(QueryErrorCode.QUERY_CANCELLATION, "by the user"))
            .stream();
    assertFailedEarly(answer, QueryErrorCode.QUERY_CANCELLATION, "by the user", watch);
  }

  @Test
  public void deadlineEndsTheQuery() {
    SegmentWatch watch = new SegmentWatch(table);
    TestServer.Request request = request(watch, EVERYTHING);
    Answer answer = request.afterBlock(block -> request.query().setEndTimeMs(1)).stream();
    assertFailedEarly(answer, QueryErrorCode.EXECUTION_TIMEOUT, "Timing out", watch);
  }

  @Test
  public void interruptEndsTheQuery() {
    SegmentWatch watch = new SegmentWatch(table);
    Answer answer =
        request(watch, EVERYTHING).afterBlock(block -> Thread.currentThread().interrupt()).stream();
    Thread.interrupted();
    assertFailedEarly(answer, QueryErrorCode.INTERNAL, "Interrupted", watch);
  }

  @Test
  public void failureOfOneSegmentNamesIt() {
    SegmentWatch watch =
        new SegmentWatch(table, failing("t_2", "acquire", new IllegalStateException("lost disk")));
    Answer answer = request(watch, EVERYTHING).stream();
    assertFailedEarly(answer, QueryErrorCode.QUERY_EXECUTION, "segment t_2", watch);
  }

  @Test
  public void errorReleasesOnBothPaths() {
    BiConsumer<String, String> fault = failing("t_2", "acquire", new InternalError("mapped file"));
    SegmentWatch streamed = new SegmentWatch(table, fault);
    assertFailedEarly(
        request(streamed, EVERYTHING).stream(), QueryErrorCode.INTERNAL, "mapped file", streamed);
    SegmentWatch collected = new SegmentWatch(table, fault);
    assertThrows(InternalError.class, request(collected, SINGLE_STAGE + EVERYTHING)::collect);
    assertEquals(collected.got("release"), ALL);
    collected.assertAllReleasedOnce();
  }

  @Test
  public void failedReleaseDoesNotKeepTheOthers() {
    SegmentWatch watch =
        new SegmentWatch(table, failing("t_0", "release", new IllegalStateException("stuck")));
    assertEquals(request(watch, "SELECT k FROM t ORDER BY k LIMIT 6").stream().rows().size(), 6);
    assertEquals(watch.got("release"), ALL);
    watch.assertAllReleasedOnce();
  }

  private TestServer.Request request(SegmentWatch watch, String sql) {
    TestServer.Request request =
        server.request(table.schema(), watch.segments(), ON + TestServer.blockSize(10) + sql);
    request.query().setEnablePrefetch(true);
    return request;
  }

  private static BiConsumer<String, String> failing(String name, String call, Throwable failure) {
    return (segment, method) -> {
      if (segment.equals(name) && method.equals(call)) {
        ExceptionUtils.rethrow(failure);
      }
    };
  }

  private static void assertFailedEarly(
      Answer answer, QueryErrorCode code, String text, SegmentWatch watch) {
    assertEquals(answer.errors().keySet(), Set.of(code.getId()), answer.errors().toString());
    assertTrue(answer.errors().get(code.getId()).contains(text), answer.errors().toString());
    assertTrue(answer.rowsSoFar().size() < 402);
    assertFalse(watch.got("acquire").isEmpty());
    watch.assertAllReleasedOnce();
  }
}
