package io.pinotsorted.orderby.merge;

import io.pinotsorted.core.memory.MemoryLease;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.merge.Selection;
import io.pinotsorted.core.parallel.WorkerPool;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.Key;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.KeyRanges;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.core.vector.ValueSize;
import io.pinotsorted.orderby.read.RowsThatFit;
import io.pinotsorted.orderby.segment.SegmentLayout;
import io.pinotsorted.orderby.segment.SharedState;
import io.pinotsorted.orderby.segment.StreamingSelectionOrderByOperator;
import io.pinotsorted.orderby.spi.FirstRows;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.pinot.common.request.context.OrderByExpressionContext;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.core.operator.blocks.results.SelectionResultsBlock;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.jspecify.annotations.Nullable;

/**
 * A server's segments as one ordered stream. A {@link RowSelector} selects rows by their keys, if
 * any, and {@link RowFetch} reads the other columns. The first batches are small and made one at a
 * time, for a reader who stops early. After them the merge runs a few batches ahead, while workers
 * fetch and encode.
 */
final class SegmentMerge implements OrderedStream {
  private static final int FIRST_BATCH = 256;
  private static final int BATCHES_MADE_ALONE = 2;
  private static final int MOST_BATCHES_AHEAD = 8;
  private static final int BATCHES_ON_THEIR_WAY = 16;

  private final QueryContext query;
  private final boolean ranged;
  private final int blockSize;
  private final BlockFormat format;
  private final SchemaCheck schemas;
  private final WorkerPool workers;
  private final Workspace workspace;
  private final MemoryLease memory;
  private final RowSelector merge;
  private final UnaryOperator<Selection> prune;
  private final Deque<Fetching> ahead = new ArrayDeque<>();
  private @Nullable Batch last;
  private @Nullable SelectionResultsBlock lastBlock;
  private int nextSize = FIRST_BATCH;
  private long rowBytes;
  private long bytesKept;
  private long batchesMade;

  /** {@code drained} are the segments that have no rows after these. */
  private record Fetching(Key bound, List<SegmentInput> drained, WorkerPool.Task<Fetched> task) {}

  /** It has only the first of the selected rows if all would have been too many bytes. */
  private record Fetched(Selection rows, Batch batch, long bytes, SelectionResultsBlock block) {}

  SegmentMerge(
      MergeSpec spec,
      List<StreamingSelectionOrderByOperator> leaves,
      BlockFormat format,
      SchemaCheck schemas,
      Workspace workspace,
      KeyRanges wanted) {
    this.query = spec.query();
    List<OrderByExpressionContext> orderBy = SegmentLayout.orderBy(query);
    this.ranged = format == BlockFormat.RANGES && !orderBy.isEmpty();
    this.blockSize =
        ranged || orderBy.isEmpty() ? Workspace.rangeRows(spec.blockSize()) : spec.blockSize();
    this.format = format;
    this.schemas = schemas;
    this.workers = workspace.workers();
    this.workspace = workspace;
    this.memory = new MemoryLease(workspace);
    if (orderBy.isEmpty()) {
      this.merge = new SegmentsInTurn(leaves, spec, schemas, workspace);
    } else {
      // A key and its document.
      FrontierMerge.ScanSpec keys =
          new FrontierMerge.ScanSpec(
              orderBy.get(0), false, SharedState.rowsWanted(query), 2L * ValueSize.SLOT);
      this.merge = new FrontierMerge(leaves, spec, keys, schemas, workspace, wanted);
    }
    FirstRows first = ranged ? spec.firstRows() : null;
    this.prune =
        first != null && SupersededRows.apply(first, query)
            ? new SupersededRows(first.by(), query, leaves)::dropFrom
            : UnaryOperator.identity();
    this.rowBytes = (long) ValueSize.SLOT * schemas.schema().size();
  }

  @Override
  public KeyOrder order() {
    return ranged ? merge.order().ranged() : merge.order();
  }

  /** The first batch may be empty, but it always comes. */
  @Override
  public @Nullable Batch next() {
    boolean alone = batchesMade < BATCHES_MADE_ALONE || workers.maxWorkers() == 0;
    int depth = alone ? 1 : depthWithWorkers();
    while (ahead.size() < depth && (!merge.isDone() || batchesMade + ahead.size() == 0)) {
      ahead.add(start(select(), ranged ? merge.bound() : Key.START, merge.takeDrained(), alone));
    }
    Fetching first = ahead.poll();
    if (first == null) {
      return null;
    }
    Fetched fetched = workers.join(first.task());
    finish(first, fetched.rows(), fetched.batch().size());
    account(fetched);
    last = fetched.batch();
    lastBlock = fetched.block();
    return fetched.batch();
  }

  /** A batch of this stream as its reader wants it. The latest has been encoded already. */
  @SuppressWarnings("ReferenceEquality")
  SelectionResultsBlock encode(Batch batch) {
    return lastBlock != null && last == batch
        ? lastBlock
        : format.build(batch, schemas.schema(), query);
  }

  @Override
  public void skipTo(Key key) {
    merge.skipTo(key);
  }

  /**
   * What lies past the last range will probably be dropped too, so batches start small again. A
   * skip that the scan has already passed says nothing of the kind.
   */
  @Override
  public void keepOnly(KeyRanges wanted) {
    boolean isPassed = wanted.suits(order()) && wanted.wantsAllFrom(merge.bound());
    merge.keepOnly(wanted);
    if (!isPassed) {
      nextSize = Math.max(FIRST_BATCH, wanted.size() / BATCHES_ON_THEIR_WAY);
    }
  }

  /** Segments are left to their owner, which must first wait for the workers. */
  @Override
  public void close() {
    memory.releaseAll();
  }

  /** Tiny batches take less time than waking a worker, so it must find more of them waiting. */
  private int depthWithWorkers() {
    return blockSize < FIRST_BATCH
        ? MOST_BATCHES_AHEAD
        : Math.min(2 * workers.maxWorkers() + 1, MOST_BATCHES_AHEAD);
  }

  private Selection select() {
    workspace.checkpoint();
    int size =
        (int)
            Math.min(Math.min(nextSize, blockSize), Math.max(1, workspace.batchBytes() / rowBytes));
    nextSize =
        (int)
            Math.min(
                format.isInColumns() && !order().isNone()
                    ? nextSize + nextSize / 4L
                    : 4L * nextSize,
                blockSize);
    return merge.select(size, ranged, true);
  }

  private Fetching start(Selection rows, Key bound, List<SegmentInput> drained, boolean alone) {
    Supplier<Fetched> work = () -> fetch(prune.apply(rows), bound);
    return new Fetching(bound, drained, alone ? WorkerPool.doNow(work) : workers.start(work));
  }

  private Fetched fetch(Selection rows, Key bound) {
    workspace.checkpoint();
    DataSchema schema = schemas.schema();
    // Twice the aim, so that rows a little wider than the last are not read again.
    return new RowsThatFit()
        .read(
            rows.size(),
            2 * workspace.batchBytes(),
            (count, maxBytes) -> {
              RowFetch fetch = new RowFetch(schema, order().size(), maxBytes);
              Batch batch = fetch.read(count == rows.size() ? rows : rows.range(0, count));
              if (batch == null) {
                return null;
              }
              // A part of a range is sorted, so its last row is a bound.
              batch =
                  batch.withBound(
                      ranged && count < rows.size() ? merge.order().reachedBy(batch) : bound);
              return new Fetched(rows, batch, fetch.bytes(), format.build(batch, schema, query));
            });
  }

  private void finish(Fetching fetching, Selection selected, int rowsFetched) {
    Selection rows = selected;
    if (rowsFetched < rows.size()) {
      ahead.addFirst(
          start(rows.range(rowsFetched, rows.size()), fetching.bound(), fetching.drained(), false));
      rows = rows.range(0, rowsFetched);
    } else {
      fetching.drained().forEach(SegmentInput::release);
    }
    for (Selection.Slice slice : rows.slices()) {
      RowFetch.leafOf(slice).countEmitted(slice.size());
    }
  }

  private void account(Fetched fetched) {
    batchesMade++;
    if (!fetched.batch().isEmpty()) {
      rowBytes = Math.max(1, fetched.bytes() / fetched.batch().size());
    }
    long blockBytes = format.bytes(fetched.batch(), fetched.bytes());
    bytesKept = format == BlockFormat.KEPT_ROWS ? bytesKept + blockBytes : blockBytes;
    memory.pinOnly(bytesKept + ahead.size() * blockBytes);
  }
}
