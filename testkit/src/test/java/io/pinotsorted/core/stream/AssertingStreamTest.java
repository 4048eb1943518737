package io.pinotsorted.core.stream;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertNull;
import static org.testng.Assert.assertThrows;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.testkit.stream.AssertingStream;
import io.pinotsorted.testkit.stream.Feed;
import io.pinotsorted.testkit.stream.Rows;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.pinot.spi.exception.QueryException;
import org.testng.annotations.Test;

/** The wrapper that guards every stream in the tests can itself fail. */
public class AssertingStreamTest {
  private static final List<SortKey> KEY = List.of(Rows.FIRST_INT);

  @Test
  public void everyOperatorsInputIsWrapped() {
    assertTrue(StreamMonitor.watch(Feed.of(List.of(), 1)) instanceof AssertingStream);
  }

  @Test
  public void aRowBeforeAnEarlierOneIsCaught() {
    for (int batchSize : new int[] {1, 3}) {
      assertThrows(
          AssertionError.class, () -> Rows.count(Feed.of(Rows.parse("1 3 2"), batchSize).in(KEY)));
    }
  }

  @Test
  public void aBrokenPromiseIsCaught() {
    OrderedStream promising =
        new ForwardingStream(Feed.of(Rows.parse("1 2"), 1).in(KEY)) {
          @Override
          public Batch next() {
            return input.next().withBound(Key.of(5));
          }
        };
    assertTrue(
        expectThrows(AssertionError.class, () -> Rows.count(promising))
            .getMessage()
            .contains("earlier row or bound"));
  }

  @Test
  public void rangedRowsMayComeInAnySequenceButNotBeforeABound() {
    assertEquals(Rows.count(ranged("3 1 2 9 4 5", 4)), 6);
    assertThrows(AssertionError.class, () -> Rows.count(ranged("3 1 2 9 3 5", 4)));
  }

  @Test
  public void theProductsOwnCheckAgrees() {
    OrderCheck check = new OrderCheck("a sender", Rows.BY_FIRST_INT.ranged());
    check.check(Rows.ofInts(Rows.parse("3 1 7")).withBound(Key.of(4)));
    check.check(Rows.ofInts(Rows.parse("9 4")));
    Batch late = Rows.ofInts(Rows.parse("8 3 5"));
    String message = expectThrows(QueryException.class, () -> check.check(late)).getMessage();
    assertTrue(message.startsWith("SORTED_INPUT_OUT_OF_ORDER: Row 7 from a sender"), message);
  }

  private static OrderedStream ranged(String rows, int bound) {
    return new ForwardingStream(Feed.of(Rows.parse(rows), 3)) {
      @Override
      public KeyOrder order() {
        return Rows.BY_FIRST_INT.ranged();
      }

      @Override
      public Batch next() {
        Batch batch = input.next();
        return batch == null ? null : batch.withBound(Key.of(bound));
      }
    };
  }

  @Test
  public void aReaderThatGoesOnAfterTheEndOrACloseIsCaught() {
    OrderedStream ended = AssertingStream.of(Feed.of(List.of(), 1));
    assertNull(ended.next());
    assertThrows(AssertionError.class, ended::next);
    OrderedStream closed = AssertingStream.of(Feed.of(Rows.parse("1"), 1).in(KEY));
    closed.close();
    assertThrows(AssertionError.class, () -> closed.skipTo(Key.of(1)));
  }

  @Test
  public void skipsAreSometimesIgnoredAndSometimesHonoured() {
    Set<Object> firstRows = new HashSet<>();
    for (int turn = 0; turn < 3; turn++) {
      OrderedStream stream = AssertingStream.of(Feed.of(Rows.parse("1 2 3"), 3).in(KEY));
      stream.skipTo(Key.of(3));
      firstRows.add(Rows.nextRows(stream).get(0)[0]);
    }
    assertEquals(firstRows, Set.of(1, 3));
  }
}
