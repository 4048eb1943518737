package io.pinotsorted.core.exchange;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertNotNull;
import static org.testng.Assert.assertNull;
import static org.testng.Assert.assertSame;
import static org.testng.Assert.assertThrows;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import io.pinotsorted.core.error.SortedError;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.Key;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.testkit.stream.AssertingStream;
import io.pinotsorted.testkit.stream.Mailbox;
import io.pinotsorted.testkit.stream.Rows;
import io.pinotsorted.testkit.stream.ServerFixture;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.testng.annotations.Test;

public class InboxTest extends ServerFixture {
  @Test
  public void nothingIsParkedWithoutAStall() throws InterruptedException {
    try (Workspace workspace = server.query()) {
      Inbox inbox = new Inbox(workspace);
      Mailbox wanted = new Mailbox(inbox);
      Mailbox other = new Mailbox(inbox);
      OrderedStream stream = inbox.merge(List.of(wanted), KeyOrder.NONE);
      inbox.merge(List.of(other), KeyOrder.NONE);
      other.send(Rows.parse("1"));
      wanted.send(Rows.parse("2"));
      wanted.end();
      Rows.assertSameRows(Rows.drain(stream, 1), Rows.parse("2"));
      assertNotNull(other.poll());
    }
  }

  @Test
  public void interleavingTakesWhicheverSenderIsReady() throws InterruptedException {
    try (Workspace workspace = server.query()) {
      Inbox inbox = new Inbox(workspace);
      List<Mailbox> senders = List.of(new Mailbox(inbox), new Mailbox(inbox), new Mailbox(inbox));
      OrderedStream stream = inbox.merge(senders, KeyOrder.NONE);
      for (int sender : new int[] {2, 2, 0, 1}) {
        senders.get(sender).send(Rows.parse("" + sender));
        assertEquals(Rows.nextRows(stream).get(0), Rows.row(sender));
      }
      senders.forEach(Mailbox::end);
      assertNull(stream.next());
      assertNull(inbox.merge(List.of(), KeyOrder.NONE).next());
    }
  }

  @Test(timeOut = 30_000)
  public void aBoundThatWasTakenEarlyFollowsItsRows() throws Exception {
    try (Workspace workspace = server.query()) {
      Inbox inbox = new Inbox(workspace);
      Mailbox slow = new Mailbox(inbox);
      Mailbox eager = new Mailbox(inbox);
      OrderedStream first = inbox.merge(List.of(slow), Rows.BY_FIRST_INT);
      OrderedStream second = AssertingStream.of(inbox.merge(List.of(eager), Rows.BY_FIRST_INT));
      Thread sender =
          new Thread(
              () -> {
                try {
                  for (int key = 0; key < 10; key++) {
                    eager.send(Rows.parse("" + key));
                  }
                  eager.send(Batch.watermark(Key.of(50)));
                  slow.end();
                } catch (InterruptedException e) {
                  slow.fail(new IllegalStateException(e));
                }
              });
      sender.start();
      assertNull(first.next());
      int rows = 0;
      for (Batch batch = second.next(); (int) batch.bound().get(0) < 50; batch = second.next()) {
        rows += batch.size();
      }
      assertEquals(rows, 10);
    }
  }

  @Test(timeOut = 30_000)
  public void aFailureOfAnotherSenderEndsTheWaitUnwrapped() {
    try (Workspace workspace = server.query()) {
      Inbox inbox = new Inbox(workspace);
      Mailbox failing = new Mailbox(inbox);
      OrderedStream merge = inbox.merge(List.of(new Mailbox(inbox), failing), Rows.BY_FIRST_INT);
      IllegalStateException failure = new IllegalStateException("the server is gone");
      failing.fail(failure);
      assertSame(expectThrows(IllegalStateException.class, merge::next), failure);
    }
  }

  @Test(timeOut = 30_000)
  public void theCheckpointEndsAWaitForASilentSender() {
    AtomicInteger calls = new AtomicInteger();
    Runnable deadline =
        () -> {
          if (calls.incrementAndGet() == 3) {
            throw new IllegalStateException("timed out");
          }
        };
    try (Workspace workspace = server.resources.open("query", Map.of(), deadline)) {
      Inbox inbox = Inbox.withoutBacklog(workspace);
      assertThrows(
          IllegalStateException.class,
          inbox.merge(List.of(new Mailbox(inbox)), KeyOrder.NONE)::next);
    }
  }

  @Test
  public void anInterruptEndsAWaitAndIsKept() {
    try (Workspace workspace = server.query()) {
      Inbox inbox = new Inbox(workspace);
      Thread.currentThread().interrupt();
      assertFails(
          SortedError.SORTED_CANCELLED,
          inbox.merge(List.of(new Mailbox(inbox)), KeyOrder.NONE)::next);
      assertTrue(Thread.interrupted());
    }
  }

  @Test(timeOut = 30_000)
  public void stoppingWaitsForEverySendersEnd() throws InterruptedException {
    try (Workspace workspace = server.query()) {
      Inbox inbox = new Inbox(workspace);
      Mailbox sender = new Mailbox(inbox);
      OrderedStream stream = inbox.merge(List.of(sender), KeyOrder.NONE);
      sender.send(Rows.parse("1"));
      stream.close();
      assertTrue(sender.isStopped());
      assertNull(stream.next());
      Thread waiter = new Thread(inbox::stopAndAwait);
      waiter.start();
      waiter.join(100);
      assertTrue(waiter.isAlive());
      sender.end();
      waiter.join();
    }
  }
}
