package io.pinotsorted.orderby.segment;

import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.KeyRanges;
import io.pinotsorted.orderby.read.ValueReader;
import java.util.List;
import java.util.Objects;
import org.apache.pinot.core.common.Block;
import org.apache.pinot.core.common.ExplainPlanRows;
import org.apache.pinot.core.common.Operator;
import org.apache.pinot.core.operator.BaseOperator;
import org.apache.pinot.core.operator.ExecutionStatistics;
import org.apache.pinot.core.plan.ExplainInfo;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.SegmentContext;
import org.jspecify.annotations.Nullable;

/**
 * One segment's part in a merge, a batch at a time.
 *
 * <p>Unopened, it holds nothing. {@link #open} acquires the segment and gives the schema, even if
 * no row matches. Then each {@link #nextBatch} gives at least one row or a bound, or null at the
 * end. {@link #close} may be called in any state and any number of times. One thread at a time may
 * use it.
 */
public abstract class SegmentOperator<R extends SegmentReader>
    extends BaseOperator<SegmentOperator.Rows> {
  /** A batch, as the block that Pinot's operators return. */
  public record Rows(Batch batch) implements Block {}

  private final SegmentContext segment;
  private final SegmentLayout layout;
  final SharedState shared;
  private final SegmentLease lease;
  private @Nullable R open;
  private boolean wasOpened;
  private @Nullable ReadSize readSize;
  private KeyRanges wanted = KeyRanges.ALL;
  private boolean passedOver;
  private long docsSkipped;
  private long docsRead;
  private long entriesScanned;

  SegmentOperator(SegmentContext segment, SegmentLayout layout, SharedState shared) {
    this.segment = segment;
    this.layout = layout;
    this.shared = shared;
    this.lease = new SegmentLease(segment.getIndexSegment(), shared.query());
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

  public R open() {
    if (open == null) {
      lease.acquire();
      wasOpened = true;
      open = openReader(segment, wanted);
    }
    return open;
  }

  public boolean wasOpened() {
    return wasOpened;
  }

  public @Nullable Batch nextBatch(ReadSize size) {
    readSize = size.withRows(Math.min(ValueReader.MAX_DOCS, size.rowsLeft()));
    Rows rows = nextBlock();
    return rows == null ? null : rows.batch();
  }

  @Override
  @SuppressWarnings("NullAway") // Pinot's operators end with null, without declaring it.
  protected @Nullable Rows getNextBlock() {
    R reading = Objects.requireNonNull(open, "The segment is not open");
    Batch batch = reading.next(Objects.requireNonNull(readSize), wanted);
    docsSkipped = reading.docsSkipped();
    docsRead = reading.docsRead();
    entriesScanned = reading.entriesScanned();
    return batch == null ? null : new Rows(batch);
  }

  /** Entries that the filter has scanned plus documents whose keys have been read. */
  public long workDone() {
    return entriesScanned + docsRead;
  }

  public void close() {
    R closing = open;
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
    return new ExecutionStatistics(
        docsRead, entriesScanned, docsRead == 0 ? 0 : entriesRead(docsRead), layout.numDocs());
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

  abstract R openReader(SegmentContext context, KeyRanges keys);

  /** The values that were read of so many documents, for Pinot's statistics. */
  abstract long entriesRead(long docs);

  /** How explain names the reading of a sorted segment. */
  final String direction(boolean ascending) {
    return (ascending ? "FORWARDS" : "BACKWARDS") + (layout.mayHoldNulls() ? "+NULLS_APART" : "");
  }
}
