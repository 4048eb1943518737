package io.pinotsorted.orderby.narrow;

import static io.pinotsorted.testkit.Seeds.oneOf;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.core.offset.OffsetSearch;
import io.pinotsorted.core.offset.PageBounds;
import io.pinotsorted.core.offset.RowCounts;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.orderby.spi.PageFinder;
import io.pinotsorted.orderby.testing.Feed;
import io.pinotsorted.orderby.testing.TestServer;
import io.pinotsorted.testkit.Seeds;
import io.pinotsorted.testkit.oracle.Answers;
import io.pinotsorted.testkit.oracle.Oracle;
import io.pinotsorted.testkit.oracle.Page;
import io.pinotsorted.testkit.table.Column;
import io.pinotsorted.testkit.table.Column.Storage;
import io.pinotsorted.testkit.table.TestTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.apache.commons.lang3.function.Failable;
import org.apache.pinot.segment.spi.SegmentContext;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.testng.annotations.Test;

/** Servers on threads of their own find a page together, as they do through their mailboxes. */
public class PageSkipTest {
  private static final int LIMIT = 20;

  private final TestServer server = new TestServer();
  private long skippedInAll;

  /** One server's line to the receiver. */
  private record Line(
      SortKey key, long offset, BlockingQueue<RowCounts> up, BlockingQueue<PageBounds> down)
      implements PageFinder {
    @Override
    public PageBounds ask(RowCounts counts) {
      up.add(RowCounts.of(counts.toBytes()));
      return PageBounds.of(Failable.call(down::take).toBytes());
    }
  }

  private record Found(List<List<Object>> page, long skipped, long keysRead) {}

  @Test
  public void onlyTheSegmentOfThePageIsRead() {
    for (boolean byDevice : new boolean[] {false, true}) {
      for (int segments : new int[] {3, 21}) {
        try (TestTable t = Feed.steady(segments, 3000, byDevice, Storage.DICTIONARY)) {
          int offset = 3000 * segments - 500;
          Found found = find(t, 2, new SortKey(0, DataType.LONG, true, true), "ts", "", offset);
          assertEquals(found.page.get(0), Answers.row((long) offset, (long) offset));
          assertEquals(found.keysRead, 2 * 3000);
          assertTrue(offset - found.skipped < 10, "It skipped only " + found.skipped);
        }
      }
    }
  }

  @Test
  public void randomPagesAgreeWithH2() {
    Seeds.forEach(
        12,
        random -> {
          try (TestTable t = Feed.random(random, 2000);
              Oracle oracle = new Oracle()) {
            oracle.load(t);
            for (int i = 0; i < 8; i++) {
              int column = oneOf(random, 1, 1, 1, 0, 2);
              Column by = t.columns().get(column);
              SortKey key = new SortKey(0, by.type(), random.nextBoolean(), random.nextBoolean());
              String where = Feed.where(random);
              List<List<Object>> all = oracle.query(select(key, by.name(), where));
              int offset = 1 + random.nextInt(all.size() + 1 + all.size() / 10);
              Found found = find(t, 1 + random.nextInt(3), key, by.name(), where, offset);
              Answers.assertPage(
                  found.page, all, new Page(0, 1, offset, LIMIT), key + by.name() + where);
              skippedInAll += found.skipped;
            }
          }
        });
    assertTrue(skippedInAll > 50_000, "Only " + skippedInAll + " rows were skipped");
  }

  private static String select(SortKey key, String column, String where) {
    return "SELECT %s, id FROM t%s ORDER BY %s %s NULLS %s"
        .formatted(
            column,
            where,
            column,
            key.ascending() ? "" : "DESC",
            key.nullsLast() ? "LAST" : "FIRST");
  }

  private Found find(
      TestTable t, int servers, SortKey key, String column, String where, int offset) {
    String sql = TestServer.NULLS + select(key, column, where) + " LIMIT " + (offset + LIMIT);
    List<Line> lines = new ArrayList<>();
    List<TestServer.Request> requests = new ArrayList<>();
    List<CompletableFuture<List<Object[]>>> scans = new ArrayList<>();
    for (int i = 0; i < servers; i++) {
      List<SegmentContext> own = new ArrayList<>();
      for (int segment = i; segment < t.segments().size(); segment += servers) {
        own.add(t.segments().get(segment));
      }
      Line line = new Line(key, offset, new LinkedBlockingQueue<>(), new LinkedBlockingQueue<>());
      TestServer.Request request = server.request(t.schema(), own, sql).findingPageWith(line);
      lines.add(line);
      requests.add(request);
      scans.add(
          CompletableFuture.supplyAsync(
              () -> request.stream().rows(), work -> new Thread(work).start()));
    }
    long skipped =
        OffsetSearch.skip(
            new OffsetSearch.Senders() {
              @Override
              public Optional<List<RowCounts>> counts() {
                return Optional.of(
                    lines.stream()
                        .map(
                            it ->
                                Objects.requireNonNull(
                                    Failable.call(() -> it.up.poll(1, TimeUnit.MINUTES))))
                        .toList());
              }

              @Override
              public void tell(PageBounds bounds) {
                lines.forEach(it -> it.down.add(bounds));
              }
            },
            offset);
    List<Object[]> page =
        scans.stream()
            .flatMap(it -> it.join().stream())
            .sorted((a, b) -> key.compare(a[0], b[0]))
            .skip(offset - skipped)
            .limit(LIMIT)
            .toList();
    return new Found(
        Answers.of(page),
        skipped,
        requests.stream().mapToLong(TestServer.Request::docsToNarrow).sum());
  }
}
