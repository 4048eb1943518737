package io.pinotsorted.orderby.segment;

import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.KeyRanges;
import io.pinotsorted.orderby.read.ValueReader;
import java.util.List;
import java.util.Objects;
import org.apache.pinot.common.request.context.ExpressionContext;
import org.apache.pinot.core.common.Block;
import org.apache.pinot.core.common.ExplainPlanRows;
import org.apache.pinot.core.common.Operator;
import org.apache.pinot.core.operator.BaseOperator;
import org.apache.pinot.core.operator.ExecutionStatistics;
import org.apache.pinot.core.operator.ExplainAttributeBuilder;
import org.apache.pinot.core.plan.ExplainInfo;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.SegmentContext;
import org.jspecify.annotations.Nullable;

/**
 * One segment's matching documents with their keys, in the query's order, a batch at a time. The
 * other columns are left for {@link OpenSegment#values}, once it is known which rows are emitted.
 *
 * <p>Unopened, it holds nothing. {@link #open} acquires the segment and gives the schema, even if
 * no row matches. Then each {@link #nextBatch} gives at least one row, or null at the end. {@link
 * #close} may be called in any state and any number of times. One thread at a time may use it.
 */
public final class StreamingSelectionOrderByOperator
    extends BaseOperator<StreamingSelectionOrderByOperator.Keys> {
  /** A batch, as the block that Pinot's operators return. */
  public record Keys(Batch batch) implements Block {}

  private static final String EXPLAIN_NAME = "SELECT_ORDERBY_STREAMING";

  private final SegmentContext segment;
  private final QueryContext query;
  private final SegmentLayout layout;
  private final SharedState shared;
  private final SegmentLease lease;
  private @Nullable OpenSegment open;
  private boolean wasOpened;
  private @Nullable ReadSize readSize;
  private KeyRanges wanted = KeyRanges.ALL;
  private boolean passedOver;
  private long docsSkipped;
  private long docsRead;
  private long entriesScanned;
  private long rowsEmitted;

  public StreamingSelectionOrderByOperator(
      SegmentContext segment, SegmentLayout layout, SharedState shared) {
    this.segment = segment;
    this.query = shared.query();
    this.layout = layout;
    this.shared = shared;
    this.lease = new SegmentLease(segment.getIndexSegment(), query);
  }

  public SegmentLayout layout() {
    return layout;
  }

  /** Warns the segment's store that it may be opened soon. */
  public void prefetch() {
    lease.prefetch();
  }

  /** From the next call on, rows with other leading keys may be left out. */
  public void keepOnly(KeyRanges ranges) {
    wanted = ranges;
  }

  /** Its rows are not wanted, so it will never be opened. */
  public void passOver() {
    passedOver = true;
  }

  /** How many documents were not read because their keys were not wanted. */
  public long docsSkipped() {
    return passedOver && !wasOpened ? layout.numDocs() : docsSkipped;
  }

  public OpenSegment open() {
    if (open == null) {
      lease.acquire();
      wasOpened = true;
      open = new OpenSegment(segment, layout, shared, wanted);
    }
    return open;
  }

  public boolean wasOpened() {
    return wasOpened;
  }

  /** The keys, and then the documents. */
  public @Nullable Batch nextBatch(ReadSize size) {
    readSize = size.withRows(Math.min(ValueReader.MAX_DOCS, size.rowsLeft()));
    Keys keys = nextBlock();
    return keys == null ? null : keys.batch();
  }

  @Override
  @SuppressWarnings("NullAway") // Pinot's operators end with null, without declaring it.
  protected @Nullable Keys getNextBlock() {
    OpenSegment reading = Objects.requireNonNull(open, "The segment is not open");
    Batch batch = reading.next(Objects.requireNonNull(readSize), wanted);
    docsSkipped = reading.docsSkipped();
    docsRead = reading.stored().docsRead();
    entriesScanned = reading.stored().entriesScanned();
    return batch == null ? null : new Keys(batch);
  }

  /** Entries that the filter has scanned plus documents whose keys have been read. */
  public long workDone() {
    return entriesScanned + docsRead;
  }

  public void countEmitted(long rows) {
    rowsEmitted += rows;
  }

  public void close() {
    OpenSegment closing = open;
    open = null;
    try {
      if (closing != null) {
        closing.close();
      }
    } finally {
      lease.release();
    }
  }

  @Override
  public IndexSegment getIndexSegment() {
    return segment.getIndexSegment();
  }

  @Override
  public ExecutionStatistics getExecutionStatistics() {
    long entriesRead = 0;
    if (docsRead > 0) {
      SegmentColumns columns = shared.columnsOf(getIndexSegment());
      entriesRead = docsRead * columns.keyColumns() + rowsEmitted * columns.valueColumns();
    }
    return new ExecutionStatistics(docsRead, entriesScanned, entriesRead, layout.numDocs());
  }

  @Override
  public List<Operator<?>> getChildOperators() {
    return open == null ? List.of() : List.of(open.filter().operator());
  }

  /** Explain never calls {@code stop}, so the segment is held only while it is described. */
  @Override
  public void explainPlan(ExplainPlanRows rows, int[] globalId, int parentId) {
    try {
      open();
      super.explainPlan(rows, globalId, parentId);
    } finally {
      close();
    }
  }

  @Override
  public ExplainInfo getExplainInfo() {
    try {
      open();
      return super.getExplainInfo();
    } finally {
      close();
    }
  }

  @Override
  public String toExplainString() {
    return "%s(read:%s,selectList:%s)"
        .formatted(EXPLAIN_NAME, howRead(), String.join(", ", selectList()));
  }

  @Override
  protected String getExplainName() {
    return "SelectOrderbyStreaming";
  }

  @Override
  protected void explainAttributes(ExplainAttributeBuilder attributes) {
    attributes.putString("read", howRead()).putStringList("selectList", selectList());
  }

  private String howRead() {
    if (!layout.isSorted()) {
      return "SORT";
    }
    boolean ascending = Objects.requireNonNull(query.getOrderByExpressions()).get(0).isAsc();
    return (ascending ? "FORWARDS" : "BACKWARDS")
        + (layout.mayHoldNulls() ? "+NULLS_APART" : "")
        + (layout.sortedKeys() < numKeys() ? "+SORT_RUNS" : "");
  }

  private int numKeys() {
    return Objects.requireNonNull(query.getOrderByExpressions()).size();
  }

  private List<String> selectList() {
    return shared.columnsOf(getIndexSegment()).expressions().stream()
        .map(ExpressionContext::toString)
        .toList();
  }
}
