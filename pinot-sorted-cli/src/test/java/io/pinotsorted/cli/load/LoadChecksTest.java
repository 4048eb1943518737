package io.pinotsorted.cli.load;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.apache.pinot.segment.spi.memory.PinotDataBuffer;
import org.testng.annotations.Test;

/** The load tests are worth only as much as their checks, so these make each check fail. */
public class LoadChecksTest {
  private static final Selection ALL = Selection.everything(1);
  private static final Row A = row(10, 0, 0);
  private static final Row B = row(20, 0, 1);
  private static final Row C = row(30, 0, 2);

  @Test
  public void anUnchangedTableHasOneAnswer() {
    History history = holding(false, A, B, C);
    History.Start start = history.start();
    ALL.check(List.of(A, B, C), true, history.since(start));
    ALL.check(List.of(A, B), false, history.since(start));

    rejects("is missing", history, start, true, A, B);
    rejects("is missing", history, start, false, A, C);
    rejects("out of order", history, start, true, A, C, B);
    rejects("came twice", history, start, true, A, B, B, C);
    rejects("is not there", history, start, true, A, B, new Row(30L, C.id(), 0, 0, "changed"));
  }

  @Test
  public void aReplacedSegmentIsSeenAsOldOrNewButNeverMixed() {
    History history = holding(false, A, B);
    History.Start start = history.start();
    List<Row> newer = List.of(row(11, 1, 0), row(21, 1, 1));
    history.replace(0, newer);
    ALL.check(List.of(A, B), true, history.since(start));
    ALL.check(newer, true, history.since(start));

    rejects("is not there", history, start, true, A, newer.get(1));
    rejects("is not there", history, history.start(), true, A, B);
  }

  @Test
  public void aDroppedSegmentMayBeMissedOnlyWithAnError() {
    History history = holding(false, A);
    History.Start start = history.start();
    history.drop(0);
    ALL.check(List.of(), false, history.since(start));

    rejects("is missing", history, start, true);
  }

  @Test
  public void anOverwrittenRowMayComeOnlyInAQueryThatBeganBefore() {
    History history = holding(true, A, B);
    History.Start start = history.start();
    Row overwriting = new Row(30L, C.id(), A.pk(), 0, "");
    history.append(overwriting);
    ALL.check(List.of(A, B), true, history.since(start));
    ALL.check(List.of(B, overwriting), true, history.since(start));

    rejects("is not there", history, history.start(), true, A, B, overwriting);
    rejects("is missing", history, history.start(), true, B);
  }

  @Test
  public void leftoversAreFound() throws Exception {
    Leftovers leftovers = new Leftovers();
    Semaphore end = new Semaphore(0);
    new Thread(end::acquireUninterruptibly, "stray").start();
    List<ByteBuffer> held =
        Stream.generate(() -> ByteBuffer.allocateDirect(1)).limit(2000).toList();
    try (PinotDataBuffer ignored = PinotDataBuffer.allocateDirect(1, ByteOrder.BIG_ENDIAN, "")) {
      List<String> found = leftovers.find();
      assertEquals(found.size(), 3, found.toString());
    } finally {
      end.release();
      Reference.reachabilityFence(held);
    }
  }

  private static void rejects(
      String why, History history, History.Start start, boolean complete, Row... rows) {
    AssertionError error =
        expectThrows(
            AssertionError.class, () -> ALL.check(List.of(rows), complete, history.since(start)));
    assertTrue(error.getMessage().contains(why), error.getMessage());
  }

  private static History holding(boolean upsert, Row... rows) {
    History history = new History(upsert);
    history.replace(0, List.of(rows));
    return history;
  }

  private static Row row(long ts, int edition, int doc) {
    return Row.random(new SplittableRandom(ts), ts, 0, edition, doc);
  }
}
