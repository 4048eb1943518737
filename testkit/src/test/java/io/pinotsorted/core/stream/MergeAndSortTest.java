package io.pinotsorted.core.stream;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertNull;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.core.error.SortedError;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.order.KeyOrder;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.testkit.Seeds;
import io.pinotsorted.testkit.stream.Feed;
import io.pinotsorted.testkit.stream.RandomColumn;
import io.pinotsorted.testkit.stream.Rows;
import io.pinotsorted.testkit.stream.ServerFixture;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.testng.annotations.Test;

public class MergeAndSortTest extends ServerFixture {
  /** Rows of two random keys and a unique number. */
  private record Table(List<Object[]> rows, List<SortKey> keys) {
    static Table random(Random random, int maxRows) {
      List<RandomColumn> columns = List.of(RandomColumn.any(random), RandomColumn.any(random));
      return new Table(
          IntStream.range(0, random.nextInt(maxRows))
              .mapToObj(i -> Rows.row(columns.get(0).next(random), columns.get(1).next(random), i))
              .toList(),
          IntStream.range(0, 1 + random.nextInt(2))
              .mapToObj(
                  i ->
                      new SortKey(
                          i, columns.get(i).type(), random.nextBoolean(), random.nextBoolean()))
              .toList());
    }
  }

  @Test
  public void randomMerges() {
    Seeds.forEach(
        500,
        random -> {
          Table table = Table.random(random, 400);
          List<List<Object[]>> shares =
              Stream.<List<Object[]>>generate(ArrayList::new).limit(1 + random.nextInt(9)).toList();
          int meanRun = Seeds.oneOf(random, 1, 5, 50);
          int share = 0;
          for (Object[] row : Rows.sorted(table.rows(), table.keys())) {
            share = random.nextInt(meanRun) == 0 ? random.nextInt(shares.size()) : share;
            shares.get(share).add(row);
          }
          List<Source> sources =
              shares.stream().map(rows -> new Source("sender", Feed.of(rows, random))).toList();
          check(
              random,
              table,
              workspace -> new StreamMerge(sources, new KeyOrder(table.keys()), workspace));
        });
  }

  @Test
  public void randomSorts() {
    Seeds.forEach(
        150,
        random -> {
          Table table = Table.random(random, Seeds.oneOf(random, 3, 300, 2500));
          Feed input = Feed.of(table.rows(), random);
          check(
              random,
              table,
              workspace -> new ExternalSort(input, new KeyOrder(table.keys()), workspace));
        });
  }

  @Test
  public void aSortStaysWithinItsBudgetAndCanBeAbandoned() {
    try (Workspace workspace = server.query("sortedJoinMemoryBytes", "64K")) {
      Feed input = Feed.generate(50_000, 100, i -> Rows.row(-i));
      ExternalSort sort = new ExternalSort(input, Rows.BY_FIRST_INT, workspace);
      assertEquals(sort.next().get(0), Rows.row(-49_999));
      assertTrue(server.resources.diskInUse() > 0);
      sort.close();
      assertNull(sort.next());
      assertTrue(input.isClosed());
      server.assertNothingHeld();
    }
  }

  @Test
  public void aSortThatMayNotSpillFails() {
    try (Workspace workspace =
        server.query("sortedJoinMemoryBytes", "1K", "sortedJoinSpill", false)) {
      ExternalSort sort =
          new ExternalSort(Feed.generate(1000, 10, Rows::row), Rows.BY_FIRST_INT, workspace);
      assertFails(SortedError.SORTED_MEMORY_LIMIT, sort::next, "a sort");
    }
  }

  @Test
  public void aMergeHandsOverRowsBeforeItReadsMoreAndStopsEarly() {
    List<Feed> feeds =
        List.of(
            Feed.of(Rows.parse("1"), 100),
            Feed.generate(100_000, 100, i -> Rows.row(i + 2)),
            Feed.of(List.of(), 100));
    try (Workspace workspace = server.query()) {
      BlockStream merge =
          new StreamMerge(
              feeds.stream().map(feed -> new Source("sender", feed)).toList(),
              Rows.BY_FIRST_INT,
              workspace);
      assertEquals(merge.next().get(0), Rows.row(1));
      assertEquals(merge.next().get(0), Rows.row(2));
      merge.close();
      assertNull(merge.next());
    }
    assertEquals(feeds.get(1).rowsRead(), 100);
    assertTrue(feeds.stream().allMatch(Feed::isClosed));
  }

  @Test
  public void disorderAnywhereNamesTheSenderAndTheRow() {
    Seeds.forEach(
        300,
        random -> {
          Table table = Table.random(random, 40);
          KeyOrder order = new KeyOrder(table.keys());
          List<Object[]> rows = new ArrayList<>(Rows.sorted(table.rows(), table.keys()));
          int at = 1 + random.nextInt(Math.max(1, rows.size() - 1));
          if (at < rows.size() && order.compare(rows.get(at - 1), rows.get(at)) != 0) {
            Collections.swap(rows, at - 1, at);
            try (Workspace workspace = server.query()) {
              BlockStream merge =
                  new StreamMerge(
                      List.of(new Source("server 7", Feed.of(rows, random))), order, workspace);
              assertFails(
                  SortedError.SORTED_INPUT_OUT_OF_ORDER,
                  () -> Rows.count(merge),
                  "Row " + (at + 1) + " from server 7");
            }
          }
        });
  }

  private void check(Random random, Table table, Function<Workspace, BlockStream> stream) {
    int blockSize = Seeds.oneOf(random, 1, 2, 7, 10_000);
    try (Workspace workspace =
        server.query(
            "streamingSortedMailboxReceiveBlockSize",
            blockSize,
            "sortedJoinMemoryBytes",
            Seeds.oneOf(random, "0", "2K", "40K", "64M"))) {
      List<Object[]> actual = Rows.drain(stream.apply(workspace), blockSize);
      Rows.assertSameRows(actual, table.rows());
      Rows.assertInOrder(actual, table.keys());
      server.assertNothingHeld();
    }
  }
}
