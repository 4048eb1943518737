package io.pinotsorted.orderby.plan;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import io.pinotsorted.orderby.segment.SharedState;
import io.pinotsorted.orderby.testing.TestServer;
import io.pinotsorted.testkit.table.TestTable;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.core.common.Operator;
import org.apache.pinot.core.operator.BaseOperator;
import org.apache.pinot.core.operator.ExecutionStatistics;
import org.apache.pinot.core.operator.InstanceResponseOperator;
import org.apache.pinot.core.operator.blocks.results.SelectionResultsBlock;
import org.apache.pinot.core.operator.streaming.StreamingInstanceResponseOperator;
import org.apache.pinot.core.operator.streaming.StreamingSelectionOnlyCombineOperator;
import org.apache.pinot.core.plan.GlobalPlanImplV0;
import org.apache.pinot.core.plan.InstanceResponsePlanNode;
import org.apache.pinot.core.plan.Plan;
import org.apache.pinot.core.query.executor.ResultsBlockStreamer;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.segment.spi.SegmentContext;
import org.apache.pinot.spi.query.QueryThreadContext;
import org.testng.annotations.AfterClass;
import org.testng.annotations.Test;

/** Scans of more rows than an int counts. */
public class LongScanTest {
  private static final String NO_LIMIT = " LIMIT " + Integer.MAX_VALUE;
  private static final int DOCS = 1 << 14;
  private static final int COPIES = (1 << 17) + 1;
  private static final int BLOCK = 1 << 30;

  private final TestTable table = TestTable.ofInts("k").sealed(DOCS, i -> TestTable.row(7));
  private final ExecutorService pool =
      QueryThreadContext.contextAwareExecutorService(Executors.newFixedThreadPool(2));

  @AfterClass
  public void close() {
    pool.shutdownNow();
    table.close();
  }

  @Test
  public void aMergeTakesTheGreatestLimitForNone() {
    assertEquals(
        SharedState.rowsWanted(query("SELECT k FROM t ORDER BY k" + NO_LIMIT)), Long.MAX_VALUE);
    assertEquals(
        SharedState.rowsWanted(query("SELECT k FROM t ORDER BY k LIMIT 2147483646 OFFSET 5")),
        2147483651L);
  }

  @Test
  public void onlyAnUnlimitedScanOfSoManyRowsIsAtRisk() {
    assertTrue(LongScan.applies(copies(COPIES), query("SELECT k FROM t" + NO_LIMIT)));
    assertFalse(LongScan.applies(copies(COPIES - 2), query("SELECT k FROM t" + NO_LIMIT)));
    assertFalse(LongScan.applies(copies(COPIES), query("SELECT k FROM t LIMIT 10")));
    assertFalse(LongScan.applies(copies(COPIES), query("SELECT COUNT(*) FROM t" + NO_LIMIT)));
  }

  @Test
  public void pinotsScanStopsAndTheUncutOneDoesNot() throws Exception {
    QueryContext query = query("SELECT k FROM t" + NO_LIMIT);
    AtomicLong rows = new AtomicLong();
    ResultsBlockStreamer counter = block -> rows.addAndGet(block.getNumRows());
    try (QueryThreadContext ignored = QueryThreadContext.openForMseTest()) {
      Plan stock = pinotsPlanOfThreeBlocks(query, counter);
      stock.execute();
      assertEquals(rows.getAndSet(0), 2L * BLOCK);
      LongScan.uncut(stock, List.of(), query, pool, counter).execute();
      assertEquals(rows.get(), 3L * BLOCK);
    }
  }

  @Test
  public void aScanThatPinotHasPrunedByLimitIsRefused() {
    QueryContext query = query("SELECT k FROM t" + NO_LIMIT);
    String error =
        expectThrows(RuntimeException.class, () -> LongScan.requireUnpruned(query)).getMessage();
    assertTrue(error.contains("SORTED_BAD_CONFIG"), error);
  }

  @SuppressWarnings("rawtypes") // As in Pinot's signature.
  private Plan pinotsPlanOfThreeBlocks(QueryContext query, ResultsBlockStreamer streamer) {
    return new GlobalPlanImplV0(
        new InstanceResponsePlanNode(null, List.of(), List.of(), query) {
          @Override
          public InstanceResponseOperator run() {
            List<Operator> scans =
                Stream.<Operator>generate(() -> new OneBlock(query)).limit(3).toList();
            return new StreamingInstanceResponseOperator(
                new StreamingSelectionOnlyCombineOperator(scans, query, pool),
                List.of(),
                List.of(),
                streamer,
                query);
          }
        });
  }

  private QueryContext query(String sql) {
    return new TestServer().request(table, sql).query();
  }

  private List<SegmentContext> copies(int count) {
    return Collections.nCopies(count, table.segments().get(0));
  }

  private static final class OneBlock extends BaseOperator<SelectionResultsBlock> {
    private SelectionResultsBlock block;

    OneBlock(QueryContext query) {
      DataSchema schema =
          new DataSchema(new String[] {"k"}, new ColumnDataType[] {ColumnDataType.INT});
      block =
          new SelectionResultsBlock(schema, Collections.nCopies(BLOCK, TestTable.row(7)), query);
    }

    @Override
    protected SelectionResultsBlock getNextBlock() {
      SelectionResultsBlock given = block;
      block = null;
      return given;
    }

    @Override
    public ExecutionStatistics getExecutionStatistics() {
      return new ExecutionStatistics(BLOCK, 0, BLOCK, BLOCK);
    }

    @Override
    public List<Operator<?>> getChildOperators() {
      return List.of();
    }

    @Override
    public String toExplainString() {
      return "ONE_BLOCK";
    }
  }
}
