package io.pinotsorted.join.algorithm;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertThrows;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.core.exchange.Inbox;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.join.spec.JoinSpec;
import io.pinotsorted.join.spec.JoinType;
import io.pinotsorted.join.spec.Residual;
import io.pinotsorted.join.spec.RowLimit;
import io.pinotsorted.testkit.stream.Mailbox;
import io.pinotsorted.testkit.stream.Rows;
import io.pinotsorted.testkit.stream.ServerFixture;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.Test;

/**
 * Two servers send both sides of a self join to two workers through bounded queues, each on its own
 * thread. A row goes to the worker that its key's parity names.
 */
public class ExchangeDeadlockTest extends ServerFixture {
  private static final int KEYS = 20_000;
  private static final int BLOCK = 20;
  private static final List<SortKey> KEY = List.of(Rows.FIRST_INT);

  private final List<Mailbox> mailboxes = new ArrayList<>();
  private final List<Workspace> workspaces = new ArrayList<>();
  private ExecutorService threads;

  /** Says which server has a key of a side. */
  private interface Placement {
    int serverOf(int side, int key);
  }

  @BeforeMethod
  public void startThreads() {
    threads = Executors.newCachedThreadPool();
    mailboxes.clear();
    workspaces.clear();
  }

  @AfterMethod(alwaysRun = true)
  public void stopThreads() throws InterruptedException {
    threads.shutdownNow();
    assertTrue(threads.awaitTermination(30, TimeUnit.SECONDS));
    workspaces.forEach(Workspace::close);
  }

  @Test
  public void withoutABacklogSkewHangs() throws InterruptedException {
    List<Future<Long>> workers = start(Inbox::withoutBacklog, (side, key) -> key % 2, "64M");
    // Each of the four senders ends up stuck on one full mailbox, and nothing moves again.
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(30);
    while (fullMailboxes() < 4 && System.nanoTime() < deadline) {
      Thread.sleep(10);
    }
    assertThrows(TimeoutException.class, () -> workers.get(0).get(1, TimeUnit.SECONDS));
    assertFalse(workers.get(1).isDone());
    assertEquals(fullMailboxes(), 4);
  }

  @Test
  public void withABacklogSkewGivesEveryRow() throws Exception {
    assertEveryRow(start(Inbox::new, (side, key) -> key % 2, "64M"));
    assertEquals(spilled(), 0);
  }

  @Test
  public void theBacklogSpills() throws Exception {
    assertEveryRow(start(Inbox::new, (side, key) -> key % 2, "8K"));
    assertTrue(spilled() > 0);
  }

  @Test
  public void sidesThatAreSkewedInOppositeWaysGiveEveryRow() throws Exception {
    assertEveryRow(start(Inbox::new, (side, key) -> (key + side) % 2, "8K"));
  }

  @Test
  public void skewThatComesAndGoesGivesEveryRow() throws Exception {
    assertEveryRow(start(Inbox::new, (side, key) -> (key + key / (700 + 400 * side)) % 2, "8K"));
  }

  private static void assertEveryRow(List<Future<Long>> workers) throws Exception {
    for (Future<Long> worker : workers) {
      assertEquals(worker.get(60, TimeUnit.SECONDS).longValue(), KEYS / 2);
    }
  }

  private long fullMailboxes() {
    return mailboxes.stream().filter(Mailbox::isFull).count();
  }

  private long spilled() {
    return workspaces.stream().mapToLong(Workspace::bytesSpilled).sum();
  }

  private List<Future<Long>> start(
      Function<Workspace, Inbox> newInbox, Placement placement, String memory) {
    List<Future<Long>> workers = new ArrayList<>();
    for (int worker = 0; worker < 2; worker++) {
      Workspace workspace = server.query("sortedMemoryBytes", memory);
      workspaces.add(workspace);
      Inbox inbox = newInbox.apply(workspace);
      List<JoinInput> sides = new ArrayList<>();
      for (int side = 0; side < 2; side++) {
        List<Mailbox> senders = List.of(new Mailbox(inbox), new Mailbox(inbox));
        mailboxes.addAll(senders);
        sides.add(new JoinInput(Rows.ints(1), inbox.merge(senders, Rows.BY_FIRST_INT)));
      }
      JoinSpec spec = JoinSpec.equi(JoinType.INNER, KEY, KEY);
      MergeJoin join =
          new MergeJoin(spec, sides.get(0), sides.get(1), Residual.NONE, RowLimit.NONE, workspace);
      workers.add(threads.submit(() -> Rows.count(join)));
    }
    for (int sender = 0; sender < 4; sender++) {
      int side = sender / 2;
      int host = sender % 2;
      List<Mailbox> targets = List.of(mailboxes.get(sender), mailboxes.get(4 + sender));
      threads.submit(() -> send(key -> placement.serverOf(side, key) == host, targets));
    }
    return workers;
  }

  private static Void send(IntPredicate hasKey, List<Mailbox> workers) throws InterruptedException {
    for (int from = 0; from < KEYS; from += BLOCK) {
      for (int worker = 0; worker < 2; worker++) {
        int parity = worker;
        List<Object[]> block =
            IntStream.range(from, from + BLOCK)
                .filter(hasKey.and(key -> key % 2 == parity))
                .mapToObj(Rows::row)
                .toList();
        if (!block.isEmpty()) {
          workers.get(worker).send(block);
        }
      }
    }
    workers.forEach(Mailbox::end);
    return null;
  }
}
