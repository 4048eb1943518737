package io.pinotsorted.orderby.merge;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.core.memory.Resources;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.metrics.Usage;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.parallel.WorkerPool;
import io.pinotsorted.core.stream.Key;
import io.pinotsorted.core.stream.KeyRanges;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.orderby.segment.SegmentLayout;
import io.pinotsorted.orderby.segment.SharedState;
import io.pinotsorted.orderby.segment.StreamingSelectionOrderByOperator;
import io.pinotsorted.orderby.spi.SeekSource;
import io.pinotsorted.orderby.testing.TestServer;
import io.pinotsorted.testkit.Seeds;
import io.pinotsorted.testkit.random.RandomSegments;
import io.pinotsorted.testkit.random.RandomValues;
import io.pinotsorted.testkit.random.ValueRange;
import io.pinotsorted.testkit.stream.Rows;
import io.pinotsorted.testkit.table.Column;
import io.pinotsorted.testkit.table.Column.Storage;
import io.pinotsorted.testkit.table.TestTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.segment.spi.SegmentContext;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.apache.pinot.spi.query.QueryThreadContext;
import org.testng.annotations.AfterClass;
import org.testng.annotations.Test;

/** The segment merge leaves out only rows that it was told to, and does not read those. */
public class SegmentSkipTest {
  private static final String EVERY_ROW = " LIMIT " + Integer.MAX_VALUE;

  private static final String BY_K = "SELECT k FROM t ORDER BY k" + EVERY_ROW;

  private final ExecutorService pool =
      QueryThreadContext.contextAwareExecutorService(Executors.newFixedThreadPool(2));
  private final Resources resources = Resources.start(new PinotConfiguration());

  @AfterClass
  public void stopPool() {
    pool.shutdownNow();
  }

  @Test
  public void randomSkipsLoseNoRowThatIsWanted() {
    Seeds.forEach(
        12,
        random -> {
          Storage storage = Seeds.oneOf(random, Storage.DICTIONARY, Storage.RAW);
          try (TestTable table =
              new TestTable(
                  Column.of("k", DataType.INT, storage),
                  Column.of("v", DataType.INT, Storage.INVERTED),
                  Column.of("w", DataType.INT))) {
            for (int segment = 0; segment < 4; segment++) {
              table.sealed(randomRows(random));
            }
            for (int query = 0; query < 12; query++) {
              int filter = random.nextInt(4);
              String where =
                  List.of("", "WHERE v = 1", "WHERE w < 2", "WHERE v = 1 AND w < 2").get(filter);
              String order =
                  Seeds.oneOf(random, "k", "k DESC", "k NULLS FIRST", "k DESC NULLS LAST")
                      + Seeds.oneOf(random, "", ", v");
              List<Object[]> expected =
                  table.rows().stream()
                      .filter(
                          row ->
                              (filter % 2 == 0 || row[1].equals(1))
                                  && (filter < 2 || (int) row[2] < 2))
                      .toList();
              String sql = "SELECT k, v, w FROM t " + where + " ORDER BY " + order + EVERY_ROW;
              merge(
                  table,
                  sql,
                  1 + random.nextInt(300),
                  merge -> Rows.assertSkipsSafely(merge, expected, random));
            }
          }
        });
  }

  @Test
  public void aSkipSearchesItsSegmentAndOpensNoneThatEndBefore() {
    try (TestTable table = TestTable.ofInts("k")) {
      for (int first = 0; first < 80_000; first += 20_000) {
        table.sealed(TestTable.range(first, first + 19_999));
      }
      for (boolean up : List.of(true, false)) {
        int target = up ? 55_000 : 25_000;
        List<StreamingSelectionOrderByOperator> leaves =
            merge(
                table,
                "SELECT k FROM t ORDER BY k " + (up ? "ASC" : "DESC") + EVERY_ROW,
                100,
                merge -> {
                  // The asserting wrapper swallows some skips, at each of two levels.
                  for (int i = 0;
                      i < 9
                          && !Rows.nextRows(skipped(merge, target)).stream()
                              .anyMatch(row -> row[0].equals(target));
                      i++) {
                    assertTrue(i < 8, "never got there");
                  }
                });
        assertTrue(
            leaves.stream().mapToLong(StreamingSelectionOrderByOperator::workDone).sum() < 5000);
        assertEquals(
            leaves.stream().filter(StreamingSelectionOrderByOperator::wasOpened).count(), 2);
      }
    }
  }

  /** A join above another asks for such a skip before nearly every batch. */
  @Test
  public void aSkipThatComesTooLateLeavesBatchesLarge() {
    try (TestTable table = TestTable.ofInts("k")) {
      table.sealed(TestTable.range(0, 49_999));
      merge(
          table,
          "SELECT k FROM t ORDER BY k" + EVERY_ROW,
          10_000,
          merge -> {
            int batches = 0;
            while (Rows.nextRows(merge) != null) {
              merge.keepOnly(KeyRanges.from(merge.order(), Key.of(++batches)));
            }
            assertTrue(batches < 15, batches + " batches");
          });
    }
  }

  @Test
  public void keysThatWereReadAheadOfASeekAreDropped() {
    try (TestTable table = TestTable.ofInts("k").sealed(TestTable.range(0, 99_999))) {
      merge(
          table,
          BY_K,
          10_000,
          merge -> {
            for (int i = 0; i < 4; i++) {
              Rows.nextRows(merge);
            }
            merge.keepOnly(Rows.points(99_999));
            // With one worker, two batches are being fetched already.
            Rows.nextRows(merge);
            Rows.nextRows(merge);
            Rows.assertSameRows(Rows.drain(merge, 10_000), Rows.parse("99999"));
          });
    }
  }

  @Test
  public void scatteredKeysOpenOnlyTheirSegmentsAndReadLittle() {
    try (TestTable table = TestTable.ofInts("k")) {
      for (int first = 0; first < 100_000; first += 20_000) {
        table.sealed(TestTable.range(first, first + 19_999));
      }
      List<StreamingSelectionOrderByOperator> leaves =
          assertKeeps(
              table, Rows.points(7, 9000, 60_001, 79_999), Rows.parse("7 9000 60001 79999"));
      assertEquals(leaves.stream().filter(StreamingSelectionOrderByOperator::wasOpened).count(), 2);
      assertTrue(
          leaves.stream().mapToLong(StreamingSelectionOrderByOperator::workDone).sum() < 200);
      assertTrue(
          leaves.stream().mapToLong(StreamingSelectionOrderByOperator::docsSkipped).sum() > 99_000);
    }
  }

  @Test
  public void anUnsortedSegmentFindsListedKeysOfAnyType() {
    Seeds.forEach(
        30,
        random -> {
          DataType type =
              Seeds.oneOf(
                  random,
                  DataType.INT,
                  DataType.LONG,
                  DataType.DOUBLE,
                  DataType.STRING,
                  DataType.BYTES,
                  DataType.BIG_DECIMAL);
          RandomValues values = ValueRange.of(type, -20, 40).withNulls(0.1);
          try (TestTable table =
              new TestTable(
                  Column.of("k", type, Seeds.oneOf(random, Storage.DICTIONARY, Storage.RAW)))) {
            table
                .sealed(RandomSegments.rows(random, 100, List.of(values)))
                .sealed(RandomSegments.rows(random, 100, List.of(values)));
            List<Object[]> all = new ArrayList<>();
            merge(table, BY_K, 100, merge -> all.addAll(Rows.drain(merge, 100)));
            KeyRanges wanted = Rows.randomRanges(new SortKey(0, type, true, true), all, random);
            assertKeeps(
                table, wanted, all.stream().filter(row -> Rows.isWanted(wanted, row[0])).toList());
          }
        });
  }

  @Test
  public void anUnsortedSegmentSortsOnlyTheListedKeys() {
    try (TestTable table = TestTable.ofInts("k").sealed(50_000, i -> Rows.row(i * 7 % 50_000))) {
      List<StreamingSelectionOrderByOperator> leaves =
          assertKeeps(table, Rows.points(5, 40_000), Rows.parse("5 40000"));
      assertEquals(leaves.get(0).getExecutionStatistics().getNumDocsScanned(), 2);
    }
  }

  @Test
  public void underALimitNothingIsSkipped() {
    try (TestTable table = TestTable.ofInts("k").sealed(TestTable.range(0, 999))) {
      merge(
          table,
          "SELECT k FROM t ORDER BY k LIMIT 500",
          10,
          merge -> Rows.assertSkipsSafely(merge, TestTable.range(0, 499), new Random(1)));
    }
  }

  private static OrderedStream skipped(OrderedStream stream, int key) {
    stream.skipTo(Key.of(key));
    return stream;
  }

  /** Most are sorted, and some have nulls. */
  private static List<Object[]> randomRows(Random random) {
    int from = random.nextInt(1000);
    IntStream keys = random.ints(1 + random.nextInt(900), from, from + 1 + random.nextInt(600));
    int nulls = random.nextInt(4) == 0 ? 20 : 0;
    List<Object[]> rows = new ArrayList<>();
    for (int key : (random.nextInt(4) == 0 ? keys : keys.sorted()).toArray()) {
      rows.add(Rows.row(rows.size() < nulls ? null : key, random.nextInt(3), random.nextInt(4)));
    }
    return rows;
  }

  private List<StreamingSelectionOrderByOperator> assertKeeps(
      TestTable table, KeyRanges wanted, List<Object[]> expected) {
    return merge(
        table, BY_K, 100, wanted, merge -> Rows.assertSameRows(Rows.drain(merge, 100), expected));
  }

  private List<StreamingSelectionOrderByOperator> merge(
      TestTable table, String sql, int blockSize, Consumer<OrderedStream> reader) {
    return merge(table, sql, blockSize, KeyRanges.ALL, reader);
  }

  private List<StreamingSelectionOrderByOperator> merge(
      TestTable table,
      String sql,
      int blockSize,
      KeyRanges atFirst,
      Consumer<OrderedStream> reader) {
    QueryContext query = new TestServer().request(table, TestServer.NULLS + sql).query();
    List<SegmentLayout> layouts =
        SegmentLayout.of(
            table.segments().stream().map(SegmentContext::getIndexSegment).toList(), query);
    SharedState shared = new SharedState(query, layouts, null, resources);
    List<StreamingSelectionOrderByOperator> leaves =
        IntStream.range(0, layouts.size())
            .mapToObj(
                i ->
                    new StreamingSelectionOrderByOperator(
                        table.segments().get(i), layouts.get(i), shared))
            .toList();
    MergeSpec spec =
        new MergeSpec(
            query,
            table.segments(),
            layouts,
            blockSize,
            pool,
            resources,
            SeekSource.NONE,
            /* firstRows= */ null,
            /* joinFilter= */ null,
            new Usage.Counter(),
            () -> null);
    WorkerPool workers = new WorkerPool(pool, 1);
    try (QueryThreadContext thread = QueryThreadContext.openForSseTest();
        Workspace workspace = shared.start()) {
      reader.accept(
          new SegmentMerge(
              spec,
              leaves,
              BlockFormat.ROWS,
              new SchemaCheck(),
              workspace.withWorkers(workers),
              atFirst));
    } finally {
      workers.close();
      leaves.forEach(StreamingSelectionOrderByOperator::close);
    }
    return leaves;
  }
}
