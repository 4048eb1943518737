package io.pinotsorted.core.merge;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.core.error.SortedError;
import io.pinotsorted.core.exchange.Inbox;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.sort.Demand;
import io.pinotsorted.core.sort.SortStream;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.LimitStream;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.core.stream.RowRange;
import io.pinotsorted.testkit.Seeds;
import io.pinotsorted.testkit.stream.Feed;
import io.pinotsorted.testkit.stream.RandomColumn;
import io.pinotsorted.testkit.stream.Rows;
import io.pinotsorted.testkit.stream.ServerFixture;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.testng.annotations.Test;

public class MergeAndSortTest extends ServerFixture {
  /** Rows of two random keys and a unique number. */
  private record Table(List<Object[]> rows, List<SortKey> keys, DataSchema schema) {
    Feed feed(List<Object[]> some, Random random) {
      return Feed.of(some, random).typed(schema);
    }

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
              .toList(),
          Rows.schema(List.of(columns.get(0).type(), columns.get(1).type(), DataType.INT)));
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
          check(
              random,
              table,
              workspace ->
                  new StreamMerge(
                      shares.stream()
                          .map(rows -> table.feed(rows, random).in(table.keys()))
                          .toList(),
                      new KeyOrder(table.keys()),
                      workspace));
        });
  }

  /** Inputs this long and this finely dealt are merged in sweeps. */
  @Test
  public void randomMergesOfInterleavedNumbers() {
    Seeds.forEach(
        60,
        random -> {
          DataType type = Seeds.oneOf(random, DataType.INT, DataType.LONG, DataType.DOUBLE);
          long middle =
              type == DataType.LONG ? Seeds.oneOf(random, 0L, Long.MIN_VALUE, Long.MAX_VALUE) : 0;
          long spread =
              Seeds.oneOf(random, 20L, 5000L, 1L << 30, type == DataType.INT ? 1 : 1L << 60);
          List<Object[]> rows = new ArrayList<>();
          for (int i = 0; i < 4000; i++) {
            // Around an extreme the sum wraps, so keys lie at both ends.
            long key = middle + random.nextLong(-spread, spread);
            Object value =
                switch (type) {
                  case INT -> (Object) (int) key;
                  case LONG -> (Object) key;
                  default -> (Object) (1e12 + key);
                };
            rows.add(Rows.row(random.nextInt(20) == 0 ? null : value, i));
          }
          List<SortKey> keys =
              List.of(new SortKey(0, type, random.nextBoolean(), random.nextBoolean()));
          DataSchema schema = Rows.schema(List.of(type, DataType.INT));
          int inputs = Seeds.oneOf(random, 2, 3, 17);
          Collection<List<Object[]>> shares =
              Rows.sorted(rows, keys).stream()
                  .collect(Collectors.groupingBy(row -> random.nextInt(inputs)))
                  .values();
          int batchRows = Seeds.oneOf(random, 90, 700, 4000);
          check(
              random,
              new Table(rows, keys, schema),
              Seeds.oneOf(random, 300, 10_000),
              workspace ->
                  new StreamMerge(
                      shares.stream()
                          .map(share -> Feed.of(share, batchRows).typed(schema).in(keys))
                          .toList(),
                      new KeyOrder(keys),
                      workspace));
        });
  }

  @Test
  public void randomSorts() {
    Seeds.forEach(
        150,
        random -> {
          Table table = Table.random(random, Seeds.oneOf(random, 3, 300, 2500));
          List<SortKey> given = table.keys().subList(0, random.nextInt(table.keys().size() + 1));
          check(
              random,
              table,
              workspace ->
                  new SortStream(
                      table.feed(Rows.sorted(table.rows(), given), random).in(given),
                      new KeyOrder(table.keys()),
                      workspace));
        });
  }

  @Test
  public void aSortThatIsAskedForFewRowsGivesTheFirst() {
    Seeds.forEach(
        300,
        random -> {
          Table table = Table.random(random, 1500);
          List<SortKey> given = table.keys().subList(0, random.nextInt(table.keys().size()));
          int limit = 1 + random.nextInt(Seeds.oneOf(random, 3, 400));
          Demand demand =
              new Demand() {
                @Override
                public int batchRows() {
                  return 50;
                }

                @Override
                public long rowsLeft() {
                  return limit;
                }
              };
          try (Workspace workspace =
              server.query("sortedMemoryBytes", Seeds.oneOf(random, "0", "20K", "64M"))) {
            KeyOrder order = new KeyOrder(table.keys());
            OrderedStream sort =
                new SortStream(
                    table.feed(Rows.sorted(table.rows(), given), random).in(given),
                    order,
                    demand,
                    workspace);
            List<Object[]> first = Rows.drain(new LimitStream(sort, new RowRange(0, limit)), 50);
            List<Object[]> all = Rows.sorted(table.rows(), table.keys());
            assertEquals(first.size(), Math.min(limit, all.size()));
            for (int i = 0; i < first.size(); i++) {
              Rows.assertInOrder(List.of(first.get(i), all.get(i), first.get(i)), table.keys());
            }
            server.assertNothingHeld();
          }
        });
  }

  @Test
  public void aLimitCountsEveryRowWhateverItIsToldToSkip() {
    Seeds.forEach(
        200,
        random -> {
          List<Object[]> rows = IntStream.range(0, 100).mapToObj(Rows::row).toList();
          int offset = random.nextInt(110);
          int limit = random.nextInt(50);
          OrderedStream page =
              new LimitStream(
                  Feed.of(rows, random).in(List.of(Rows.FIRST_INT)),
                  RowRange.of(offset, limit),
                  7,
                  32);
          Rows.assertSkipsSafely(page, rows.stream().skip(offset).limit(limit).toList(), random);
        });
  }

  @Test
  public void manyOpenSortsShareOneBudget() {
    try (Workspace workspace = server.query("sortedMemoryBytes", "4M")) {
      List<OrderedStream> sorts =
          Stream.<OrderedStream>generate(
                  () ->
                      new SortStream(
                          Feed.generate(50_000, 5000, i -> Rows.row(-i)),
                          Rows.BY_FIRST_INT,
                          workspace))
              .limit(20)
              .toList();
      try (OrderedStream merge = new StreamMerge(sorts, Rows.BY_FIRST_INT, workspace)) {
        assertEquals(Rows.nextRows(merge).get(0), Rows.row(-49_999));
        assertTrue(
            server.resources.memoryInUse() <= 4 << 20, server.resources.memoryInUse() + " bytes");
        assertTrue(workspace.bytesSpilled() > 0);
      }
      server.assertNothingHeld();
    }
  }

  @Test
  public void aSortStaysWithinItsBudgetAndCanBeAbandoned() {
    try (Workspace workspace = server.query("sortedMemoryBytes", "64K")) {
      Feed input = Feed.generate(50_000, 100, i -> Rows.row(-i));
      SortStream sort = new SortStream(input, Rows.BY_FIRST_INT, workspace);
      assertEquals(Rows.nextRows(sort).get(0), Rows.row(-49_999));
      assertTrue(server.resources.diskInUse() > 0);
      sort.close();

      assertTrue(input.isClosed());
      server.assertNothingHeld();
    }
  }

  @Test
  public void aSortOnDiskGivesBatchesOfManyPages() {
    try (Workspace workspace = server.query("sortedMemoryBytes", "256K")) {
      Feed input = Feed.generate(100_000, 100, i -> Rows.row(i * 7919 % 100_000));
      OrderedStream sort = new SortStream(input, Rows.BY_FIRST_INT, workspace);
      int batches = 0;
      while (Rows.nextRows(sort) != null) {
        batches++;
      }

      assertTrue(workspace.bytesSpilled() > 0);
      assertTrue(batches < 100, batches + " batches");
    }
  }

  @Test
  public void aSortThatMayNotSpillFails() {
    try (Workspace workspace = server.query("sortedMemoryBytes", "1K", "sortedSpill", false)) {
      SortStream sort =
          new SortStream(Feed.generate(1000, 10, Rows::row), Rows.BY_FIRST_INT, workspace);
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
      feeds.forEach(feed -> feed.in(List.of(Rows.FIRST_INT)));
      OrderedStream merge = new StreamMerge(feeds, Rows.BY_FIRST_INT, workspace);
      assertEquals(Rows.nextRows(merge).get(0), Rows.row(1));
      assertEquals(Rows.nextRows(merge).get(0), Rows.row(2));
      merge.close();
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
          if (at < rows.size() && !Rows.tie(rows.get(at - 1), rows.get(at), table.keys())) {
            Collections.swap(rows, at - 1, at);
            try (Workspace workspace = server.query()) {
              OrderedStream merge =
                  new Inbox(workspace)
                      .merge(List.of(table.feed(rows, random).asSender("server 7")), order);
              assertFails(
                  SortedError.SORTED_INPUT_OUT_OF_ORDER,
                  () -> Rows.count(merge),
                  "Row " + (at + 1) + " from server 7");
            }
          }
        });
  }

  private void check(Random random, Table table, Function<Workspace, OrderedStream> stream) {
    check(random, table, Seeds.oneOf(random, 1, 2, 7, 10_000), stream);
  }

  private void check(
      Random random, Table table, int blockSize, Function<Workspace, OrderedStream> stream) {
    try (Workspace workspace =
        server.query(
            "streamingSortedMailboxReceiveBlockSize",
            blockSize,
            "sortedMemoryBytes",
            Seeds.oneOf(random, "0", "2K", "40K", "64M"))) {
      List<Object[]> actual = Rows.drain(stream.apply(workspace), blockSize);
      Rows.assertSameRows(actual, table.rows());
      Rows.assertInOrder(actual, table.keys());
      Rows.assertSkipsSafely(stream.apply(workspace), table.rows(), random);
      server.assertNothingHeld();
    }
  }
}
