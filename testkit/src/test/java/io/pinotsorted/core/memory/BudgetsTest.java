package io.pinotsorted.core.memory;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertNull;
import static org.testng.Assert.assertSame;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.core.error.SortedError;
import io.pinotsorted.core.spill.RowBuffer;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.testkit.stream.Rows;
import io.pinotsorted.testkit.stream.Server;
import io.pinotsorted.testkit.stream.ServerFixture;
import java.io.IOException;
import java.util.Collections;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.apache.pinot.spi.exception.QueryException;
import org.testng.annotations.Test;

public class BudgetsTest extends ServerFixture {
  @Test
  public void theThreadsOfOneQueryShareItsBudget() {
    Map<String, String> options = Map.of("sortedMemoryBytes", "60");
    try (Workspace first = server.resources.open("one", options, () -> {});
        Workspace second = server.resources.open("one", options, () -> {});
        Workspace otherQuery = server.resources.open("two", options, () -> {})) {
      assertTrue(new MemoryLease(first).tryHold(40));
      assertFalse(new MemoryLease(second).tryHold(21));
      assertTrue(new MemoryLease(otherQuery).tryHold(60));
      first.close();
      assertTrue(new MemoryLease(second).tryHold(60));
    }
  }

  @Test
  public void theServersLimitIsNamedWhenItIsTheOneReached() throws IOException {
    try (Server small =
            new Server("sorted.server.spill.bytes", 100, "sorted.server.memory.bytes", 10);
        Workspace spilling = small.query();
        Workspace other = small.query();
        Workspace inMemory = small.query("sortedSpill", false)) {
      spilling.newFile().append(new byte[100], 100);
      assertFails(
          SortedError.SORTED_SPILL_LIMIT,
          () -> other.newFile().append(new byte[1], 1),
          "100 bytes (pinot.server.query.executor.sorted.server.spill.bytes)");
      assertFails(
          SortedError.SORTED_MEMORY_LIMIT,
          () -> new RowBuffer(inMemory, "rows", 10, 100).add(hundredFrom(0)),
          "sorted.server.memory.bytes");
    }
  }

  @Test
  public void aHolderThatOutlivesItsWorkspaceTakesNothing() {
    Workspace workspace = server.query();
    RowBuffer buffer = new RowBuffer(workspace, "rows", 5, 100);
    IntStream.range(0, 10).forEach(i -> buffer.add(hundredFrom(i)));
    workspace.close();
    workspace.close();
    buffer.close();
    server.assertNothingHeld();
    assertFails(SortedError.SORTED_CANCELLED, () -> buffer.add(hundredFrom(0)));
  }

  @Test
  public void theServersBudgetsHoldUnderManyQueries() throws Exception {
    int queries = 32;
    long memory = 256 << 10;
    long disk = 1 << 20;
    ExecutorService threads = Executors.newFixedThreadPool(queries);
    try (Server shared =
        new Server("sorted.server.memory.bytes", memory, "sorted.server.spill.bytes", disk)) {
      AtomicInteger refused = new AtomicInteger();
      CyclicBarrier allFilled = new CyclicBarrier(queries);
      Callable<Void> query =
          () -> {
            try (Workspace workspace = shared.query()) {
              RowBuffer buffer =
                  new RowBuffer(workspace, "rows", Integer.MAX_VALUE, RowBuffer.SMALL_PAGE_BYTES);
              boolean filled = fill(buffer, 70_000);
              refused.addAndGet(filled ? 0 : 1);
              allFilled.await(60, TimeUnit.SECONDS);
              assertTrue(shared.resources.memoryInUse() <= memory);
              assertTrue(shared.resources.diskInUse() <= disk);
              for (int i = 0; filled && i < 70_000; i++) {
                int row = buffer.seek(i);
                assertEquals(buffer.batch().column(0).get(row), i);
              }
            }
            return null;
          };
      for (Future<Void> result : threads.invokeAll(Collections.nCopies(queries, query))) {
        result.get();
      }
      // A query needs over 81,000 bytes even on disk, so no more than 15 fit.
      assertTrue(refused.get() >= queries - 15, refused + " were refused");
    } finally {
      threads.shutdownNow();
    }
  }

  @Test
  public void batchesInFlightCountButLeaveHalfOfTheBudget() {
    try (Workspace workspace = server.query("sortedMemoryBytes", "1M")) {
      MemoryLease inFlight = new MemoryLease(workspace);
      MemoryLease holder = new MemoryLease(workspace);
      inFlight.pin(256 << 10);
      assertFalse(holder.tryHold((768 << 10) + 1));
      inFlight.pin(2 << 20);
      assertEquals(server.resources.memoryInUse(), (2 << 20) + (256 << 10));
      assertFalse(holder.tryHold((512 << 10) + 1));
      assertTrue(holder.tryHold(512 << 10));
    }
  }

  @Test
  public void whatCannotSpillFailsItsQueryBeforeTheHeapRunsOut() {
    long third = Runtime.getRuntime().maxMemory() / 3;
    try (Workspace first = server.query()) {
      new MemoryLease(first).pin(third);
      try (Workspace second = server.query()) {
        assertFails(
            SortedError.SORTED_MEMORY_LIMIT,
            () -> new MemoryLease(second).pin(third),
            "half of the heap");
      }
      assertEquals(server.resources.memoryInUse(), third);
    }
  }

  @Test
  public void cachesGetMemoryOnlyWhileHalfIsFree() {
    try (Workspace workspace = server.query("sortedMemoryBytes", "1M")) {
      CacheLease caches = new CacheLease(workspace, false);
      assertTrue(caches.tryTake(400 << 10));
      assertFalse(caches.tryTake(200 << 10));
      caches.giveBack(400 << 10);
      assertTrue(caches.tryTake(200 << 10));
    }
  }

  @Test
  public void cachesShareOneCopyOfAShortTextWhileMemoryLasts() {
    try (Workspace workspace = server.query("sortedMemoryBytes", "1M")) {
      CacheLease caches = new CacheLease(workspace, false);
      TextDictionary texts = caches.textsOf("a");
      assertEquals(texts.entryOf("x"), new TextDictionary.Entry(1, "x"));
      assertEquals(texts.entryOf("y"), new TextDictionary.Entry(2, "y"));
      assertEquals(caches.textsOf("a").entryOf("z"), new TextDictionary.Entry(3, "z"));
      assertSame(caches.textsOf("a").entryOf("X".toLowerCase(Locale.ROOT)).text(), "x");
      assertEquals(texts.entries().get(3), "z");
      assertNull(texts.entryOf("ab".repeat(99)));
      assertFalse(takesAll(texts, 8000));
      assertFalse(takesAll(caches.textsOf("b"), 1000));
    }
  }

  private static boolean takesAll(TextDictionary texts, int count) {
    return IntStream.range(0, count).allMatch(n -> texts.entryOf("text " + n) != null);
  }

  @Test
  public void aServersTwoEnginesShareOneSetOfBudgets() {
    PinotConfiguration config = new PinotConfiguration(Map.of("sorted.server.memory.bytes", "3M"));
    assertSame(Resources.shared(config.clone()), Resources.shared(config));
  }

  private static Batch hundredFrom(int first) {
    return Rows.ofInts(IntStream.range(first, first + 100).mapToObj(Rows::row).toList());
  }

  private static boolean fill(RowBuffer buffer, int rows) {
    try {
      IntStream.range(0, rows / 100).forEach(i -> buffer.add(hundredFrom(100 * i)));
      return true;
    } catch (QueryException e) {
      assertTrue(e.getMessage().startsWith("SORTED_SPILL_LIMIT"), e.getMessage());
      return false;
    }
  }
}
