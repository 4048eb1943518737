package io.pinotsorted.orderby.merge;

import static io.pinotsorted.orderby.testing.TestServer.ON;
import static io.pinotsorted.testkit.table.TestTable.row;
import static org.apache.pinot.common.datatable.DataTable.MetadataKey.NUM_DOCS_SCANNED;
import static org.apache.pinot.common.datatable.DataTable.MetadataKey.NUM_ENTRIES_SCANNED_IN_FILTER;
import static org.apache.pinot.common.datatable.DataTable.MetadataKey.NUM_ENTRIES_SCANNED_POST_FILTER;
import static org.apache.pinot.common.datatable.DataTable.MetadataKey.NUM_SEGMENTS_MATCHED;
import static org.apache.pinot.common.datatable.DataTable.MetadataKey.NUM_SEGMENTS_PROCESSED;
import static org.apache.pinot.common.datatable.DataTable.MetadataKey.THREAD_MEM_ALLOCATED_BYTES;
import static org.apache.pinot.common.datatable.DataTable.MetadataKey.TOTAL_DOCS;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.core.metrics.SortedMeter;
import io.pinotsorted.orderby.testing.Answer;
import io.pinotsorted.orderby.testing.TestServer;
import io.pinotsorted.testkit.table.TestTable;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.pinot.spi.accounting.ThreadResourceUsageProvider;
import org.testng.annotations.AfterClass;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.Test;

/** The merge reads little more than it sends, as the statistics and meters show. */
public class LazinessTest {
  private static final int ROWS = 20_000;

  private final TestServer server = new TestServer();
  private TestTable table;

  /**
   * Three segments: disjoint on k, all tied on same, and unsorted on v and on its copy with nulls.
   */
  @BeforeClass
  public void writeTable() {
    table = TestTable.ofInts("k", "same", "v", "gaps");
    for (int first = 0; first < 3 * ROWS; first += ROWS) {
      table.sealed(
          IntStream.range(first, first + ROWS)
              .mapToObj(k -> row(k, 1, k % 7, k % 5 == 0 ? null : k % 7))
              .toList());
    }
  }

  @AfterClass
  public void deleteTable() {
    table.close();
  }

  @Test
  public void segmentsPastTheLimitAreCountedButNotOpened() {
    long merged = SortedMeter.SORTED_QUERIES_MERGED.count();
    long opened = SortedMeter.SORTED_SEGMENTS_OPENED.count();
    long skipped = SortedMeter.SORTED_SEGMENTS_SKIPPED.count();
    long read = SortedMeter.SORTED_ROWS_READ.count();
    Answer answer = run("SELECT k, v FROM t ORDER BY k LIMIT " + ROWS);
    assertEquals(answer.stat(NUM_SEGMENTS_PROCESSED), 3);
    assertEquals(answer.stat(NUM_SEGMENTS_MATCHED), 1);
    assertEquals(answer.stat(NUM_DOCS_SCANNED), ROWS);
    assertEquals(answer.stat(NUM_ENTRIES_SCANNED_POST_FILTER), 2 * ROWS);
    assertEquals(answer.stat(TOTAL_DOCS), 3 * ROWS);
    assertEquals(SortedMeter.SORTED_QUERIES_MERGED.count() - merged, 1);
    assertEquals(SortedMeter.SORTED_SEGMENTS_OPENED.count() - opened, 1);
    assertEquals(SortedMeter.SORTED_SEGMENTS_SKIPPED.count() - skipped, 2);
    assertEquals(SortedMeter.SORTED_ROWS_READ.count() - read, ROWS);
  }

  @Test
  public void tiedSegmentsStayClosedUnderOneKeyOnly() {
    assertEquals(run("SELECT k FROM t ORDER BY same LIMIT 100").stat(NUM_SEGMENTS_MATCHED), 1);
    Answer twoKeys = run("SELECT k FROM t ORDER BY same DESC, k DESC LIMIT 1");
    assertEquals(twoKeys.text(), "1,59999");
    assertEquals(twoKeys.stat(NUM_SEGMENTS_MATCHED), 3);
  }

  @Test
  public void scansStopWithTheQueryWhicheverWayItReads() {
    for (String direction : List.of("ASC", "DESC")) {
      for (String filter :
          List.of("v = 3", "gaps < 3", "gaps <> 3 AND v > 1", "v = 3 AND k <> 50 AND k <> 59000")) {
        Answer answer = run("SELECT k FROM t WHERE %s ORDER BY k %s".formatted(filter, direction));
        assertEquals(answer.rows().size(), 10);
        long scanned = answer.stat(NUM_ENTRIES_SCANNED_IN_FILTER);
        assertTrue(scanned > 0 && scanned < 1000, filter + " " + direction + ": " + scanned);
      }
    }
  }

  @Test
  public void otherColumnsAreReadOnlyForEmittedRows() {
    Answer answer = run("SELECT k, same FROM t ORDER BY v LIMIT 5");
    assertEquals(answer.stat(NUM_ENTRIES_SCANNED_POST_FILTER), answer.stat(NUM_DOCS_SCANNED) + 10);
  }

  @Test
  public void blocksStartSmallAndGrowToTheBlockSize() {
    assertEquals(
        run("SELECT k FROM t ORDER BY k LIMIT 25000 OFFSET 500").blockSizes(),
        List.of(256, 1024, 4096, 10_000, 10_000, 124));
  }

  @Test
  public void schemaIsSentEvenWithNoRows() {
    Answer answer = run("SELECT v FROM t WHERE v > 100 ORDER BY k");
    assertEquals(answer.blockSizes(), List.of(0));
    assertEquals(answer.schema().toString(), "[k(INT),v(INT)]");
    assertEquals(answer.stat(NUM_SEGMENTS_MATCHED), 0);
  }

  @Test
  public void reportedUsageCoversEveryBlock() {
    ThreadResourceUsageProvider.setThreadMemoryMeasurementEnabled(true);
    try {
      Answer answer = run("SET maxExecutionThreads = 1; SELECT k FROM t ORDER BY k LIMIT 60000");
      // Each row is at least an array and a boxed number.
      assertTrue(answer.stat(THREAD_MEM_ALLOCATED_BYTES) > 32L * answer.rows().size());
    } finally {
      ThreadResourceUsageProvider.setThreadMemoryMeasurementEnabled(false);
    }
  }

  private Answer run(String sql) {
    return server.stream(table, ON + TestServer.NULLS + sql);
  }
}
