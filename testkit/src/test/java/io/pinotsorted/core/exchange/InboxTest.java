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
import io.pinotsorted.core.stream.BlockStream;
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
      BlockStream stream = inbox.add(wanted).blocks();
      inbox.add(other);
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
      BlockStream stream = inbox.interleave(senders);
      for (int sender : new int[] {2, 2, 0, 1}) {
        senders.get(sender).send(Rows.parse("" + sender));
        assertEquals(stream.next().get(0), Rows.row(sender));
      }
      senders.forEach(Mailbox::end);
      assertNull(stream.next());
      assertNull(inbox.interleave(List.of()).next());
    }
  }

  @Test(timeOut = 30_000)
  public void aFailureOfAnotherSenderEndsTheWaitUnwrapped() {
    try (Workspace workspace = server.query()) {
      Inbox inbox = new Inbox(workspace);
      Mailbox failing = new Mailbox(inbox);
      BlockStream merge = inbox.merge(List.of(new Mailbox(inbox), failing), Rows.BY_FIRST_INT);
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
      assertThrows(IllegalStateException.class, inbox.add(new Mailbox(inbox)).blocks()::next);
    }
  }

  @Test
  public void anInterruptEndsAWaitAndIsKept() {
    try (Workspace workspace = server.query()) {
      Inbox inbox = new Inbox(workspace);
      Thread.currentThread().interrupt();
      assertFails(SortedError.SORTED_CANCELLED, inbox.add(new Mailbox(inbox)).blocks()::next);
      assertTrue(Thread.interrupted());
    }
  }

  @Test(timeOut = 30_000)
  public void stoppingWaitsForEverySendersEnd() throws InterruptedException {
    try (Workspace workspace = server.query()) {
      Inbox inbox = new Inbox(workspace);
      Mailbox sender = new Mailbox(inbox);
      BlockStream stream = inbox.add(sender).blocks();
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
