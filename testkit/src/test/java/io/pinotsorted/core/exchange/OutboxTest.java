package io.pinotsorted.core.exchange;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.BatchRows;
import io.pinotsorted.core.stream.KeyRanges;
import io.pinotsorted.testkit.Seeds;
import io.pinotsorted.testkit.stream.AssertingStream;
import io.pinotsorted.testkit.stream.Feed;
import io.pinotsorted.testkit.stream.Rows;
import io.pinotsorted.testkit.stream.ServerFixture;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.testng.annotations.Test;

/** The receivers act whenever the sender would sleep, so no test needs a second thread. */
public class OutboxTest extends ServerFixture {
  private static final int WINDOW = 3;

  /** Two receivers, of the even keys and of the odd. */
  private static final class Exchange implements Outbox.Wait {
    final List<List<Batch>> received = List.of(new ArrayList<>(), new ArrayList<>());
    final int[] unread = new int[2];
    final Outbox outbox;
    Runnable whenWaiting = this::readAll;

    Exchange(Feed input, Workspace workspace) {
      this(input, new Outbox.Terms(WINDOW, null, false), workspace);
    }

    Exchange(Feed input, Outbox.Terms terms, Workspace workspace) {
      outbox =
          new Outbox(
              input.in(List.of(Rows.FIRST_INT)),
              Routing.byHash(2, batch -> Routing.hashCodes(batch, List.of(0))),
              terms,
              this,
              workspace);
    }

    void run() {
      for (Batch[] parts = outbox.next(); parts != null; parts = outbox.next()) {
        for (int lane = 0; lane < parts.length; lane++) {
          if (parts[lane] != null) {
            received.get(lane).add(parts[lane]);
            assertTrue(++unread[lane] <= WINDOW, "sent past the window");
          }
        }
      }
    }

    void readAll() {
      for (int lane = 0; lane < unread.length; lane++) {
        outbox.receiver(lane).onRead(unread[lane]);
        unread[lane] = 0;
      }
    }

    List<Object[]> rows(int lane) {
      return received.get(lane).stream().flatMap(batch -> new BatchRows(batch).stream()).toList();
    }

    @Override
    public void await() {
      whenWaiting.run();
    }

    @Override
    public void ring() {}
  }

  @Test
  public void eachReceiverGetsEveryRowThatItOwnsAndWants() {
    Seeds.forEach(
        300,
        random -> {
          List<Object[]> rows =
              random
                  .ints(1 + random.nextInt(400), 0, 200)
                  .sorted()
                  .mapToObj(key -> Rows.row(key))
                  .toList();
          List<KeyRanges> seeks =
              Stream.generate(() -> Rows.randomRanges(Rows.FIRST_INT, rows, random))
                  .limit(2)
                  .toList();
          try (Workspace workspace = server.query()) {
            Outbox.Terms terms =
                new Outbox.Terms(
                    WINDOW, random.nextBoolean() ? values -> {} : null, random.nextBoolean());
            Exchange exchange = new Exchange(Feed.of(rows, random), terms, workspace);
            exchange.whenWaiting =
                () -> {
                  int lane = random.nextInt(2);
                  exchange.outbox.receiver(lane).onWanted(seeks.get(lane));
                  exchange.outbox.receiver(lane).onFilter(seeks.get(lane));
                  exchange.readAll();
                };
            exchange.run();
            for (int owner : List.of(0, 1)) {
              Predicate<Object[]> wanted = row -> Rows.isWanted(seeks.get(owner), row[0]);
              Rows.assertInOrder(exchange.rows(owner), List.of(Rows.FIRST_INT));
              Rows.assertSameRows(
                  exchange.rows(owner).stream().filter(wanted).toList(),
                  rows.stream().filter(wanted).filter(row -> (int) row[0] % 2 == owner).toList());
            }
          }
        });
  }

  @Test
  public void aReceiverWithNoRowsLearnsHowFarTheSenderHasCome() {
    try (Workspace workspace = server.query()) {
      Exchange exchange = new Exchange(Feed.generate(1000, 10, i -> Rows.row(2 * i)), workspace);
      exchange.run();
      List<Batch> bounds = exchange.received.get(1);
      assertTrue(bounds.stream().allMatch(Batch::isEmpty));
      assertTrue((int) bounds.get(bounds.size() - 1).bound().get(0) > 1900);
    }
  }

  @Test
  public void aLongRunOfLargeBatchesIsGatheredIntoFewerMessages() {
    try (Workspace workspace = server.query()) {
      Exchange exchange = new Exchange(Feed.generate(400_000, 2000, Rows::row), workspace);
      exchange.run();

      List<Batch> messages = exchange.received.get(1);
      assertEquals(messages.get(0).size(), 1000);
      assertTrue(messages.size() < 30, messages.size() + " messages for 200 batches");
      assertEquals(
          exchange.rows(1).stream().map(row -> row[0]).toList(),
          IntStream.range(0, 200_000).mapToObj(i -> 2 * i + 1).toList());
    }
  }

  @Test
  public void aSenderThatIsReadToItsEndStartsWithLargeMessagesThatGrowOnceSomeAreRead() {
    assertEquals(
        messagesWhenReadToEnd(Feed.generate(36_000, 2000, Rows::row)),
        List.of(4000, 4000, 4000, 6000));
  }

  @Test
  public void itGathersSmallBatchesOnlyWhileEachAddsMuch() {
    assertEquals(
        messagesWhenReadToEnd(Feed.generate(1100, 100, Rows::row)), List.of(400, 50, 50, 50));
  }

  private List<Integer> messagesWhenReadToEnd(Feed input) {
    try (Workspace workspace = server.query()) {
      Exchange exchange = new Exchange(input, new Outbox.Terms(WINDOW, null, true), workspace);
      exchange.run();
      return exchange.received.get(1).stream().map(Batch::size).toList();
    }
  }

  @Test
  public void theInputIsReadNoFurtherThanTheWindowOnceAllHaveStopped() {
    Feed input = Feed.generate(1000, 10, i -> Rows.row(i));
    try (Workspace workspace = server.query()) {
      Exchange exchange = new Exchange(input, workspace);
      exchange.whenWaiting =
          () -> {
            assertFalse(exchange.outbox.receiver(0).onStop());
            assertTrue(exchange.outbox.receiver(1).onStop());
          };
      exchange.run();
    }
    assertEquals(input.rowsRead(), 10 * (WINDOW + 1));
  }

  @Test
  public void boundsAlonePaceASenderWhoseRowsNobodyWants() {
    Feed input = Feed.generate(1000, 10, i -> Rows.row(2 * i));
    try (Workspace workspace = server.query()) {
      Exchange exchange = new Exchange(input, workspace);
      exchange.outbox.receiver(0).onStop();
      exchange.whenWaiting = exchange.outbox.receiver(1)::onStop;
      exchange.run();
    }
    assertEquals(input.rowsRead(), 10 * (WINDOW + 1));
  }

  @Test
  public void aSenderThatAwaitsKeysReadsNothingElse() throws Exception {
    Feed input = Feed.generate(1000, 10, i -> Rows.row(i));
    try (Workspace workspace = server.query()) {
      Exchange exchange =
          new Exchange(input, new Outbox.Terms(WINDOW, input::keepOnly, false), workspace);
      exchange.whenWaiting =
          () -> {
            assertEquals(input.rowsRead(), 0);
            exchange.outbox.receiver(0).onFilter(Rows.points(40, 700));
            exchange.outbox.receiver(1).onFilter(Rows.points(41));
          };
      AssertingStream.passingSkipsOn(Executors.callable(exchange::run));
      Rows.assertSameRows(exchange.rows(0), Rows.parse("40 700"));
      Rows.assertSameRows(exchange.rows(1), Rows.parse("41"));
    }
    assertEquals(input.rowsRead(), 3);
  }
}
