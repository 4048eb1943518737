package io.pinotsorted.orderby.merge;

import io.pinotsorted.core.group.Aggregate;
import io.pinotsorted.core.memory.MemoryLease;
import io.pinotsorted.core.vector.ValueSize;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ExecutorService;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.core.data.table.Key;
import org.apache.pinot.core.data.table.Record;
import org.apache.pinot.core.data.table.SimpleIndexedTable;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.spi.query.QueryExecutionContext.QueryType;
import org.apache.pinot.spi.query.QueryThreadContext;
import org.jspecify.annotations.Nullable;

/**
 * Whole groups in Pinot's own table, which keeps the top ones. Each group is counted before its
 * states are made. A state that is far larger than its bytes is made only while Pinot looks at it.
 */
final class GroupRecords extends SimpleIndexedTable {
  private static final int ENTRY_BYTES = 112;

  /** Pinot writes an answer to a buffer that doubles, and then copies it to another. */
  static final int COPIES_TO_SEND = 3;

  private static final int INITIAL_CAPACITY = 16;

  /** A state stays serialised if that saves this much. Less would not repay reading it twice. */
  private static final int WORTH_KEEPING_SERIALISED = 2 << 10;

  private final List<Aggregate> aggregates;
  private final MemoryLease memory;
  private final boolean mayStaySerialised;
  private long heapBytes;
  private long sentBytes;

  /** It keeps the {@code keep} top groups. If {@code finishesEach}, they have final results. */
  GroupRecords(
      DataSchema schema,
      boolean finishesEach,
      QueryContext query,
      List<Aggregate> aggregates,
      int keep,
      ExecutorService pool,
      MemoryLease memory) {
    super(
        schema,
        finishesEach,
        query,
        keep,
        keep,
        (int) Math.min(Integer.MAX_VALUE, 2L * keep),
        INITIAL_CAPACITY,
        pool);
    this.aggregates = aggregates;
    this.memory = memory;
    // Pinot finishes a row in place, its multi-stage leaf takes all rows at once, and its trimming
    // holds each row's results.
    this.mayStaySerialised =
        !GroupBlocks.givesFinalResults(query)
            && QueryThreadContext.get().getExecutionContext().getQueryType() != QueryType.MSE
            && (keep == Integer.MAX_VALUE
                || aggregates.stream().noneMatch(Aggregate::hasLargeResults));
  }

  /** The keys, and then each aggregate's partial result. */
  void add(Object[] row) {
    long own = ENTRY_BYTES + ValueSize.ofBoxedRow(row.length);
    long keys = 0;
    for (int key = 0; key < _numKeyColumns; key++) {
      keys += sizeOf(row[key]);
    }
    long partials = 0;
    long states = 0;
    long results = 0;
    for (int i = 0; i < aggregates.size(); i++) {
      Object partial = row[_numKeyColumns + i];
      long state = partial instanceof Number ? 0 : aggregates.get(i).stateBytes(partial);
      partials += sizeOf(partial);
      states += state;
      results += aggregates.get(i).hasLargeResults() ? state : 0;
    }
    boolean serialised = mayStaySerialised && states > 2 * partials + WORTH_KEEPING_SERIALISED;
    Group group =
        new Group(
            row,
            serialised,
            own + keys + (_hasFinalInput ? results : serialised ? partials : states),
            keys + (_hasFinalInput ? Math.min(results, 2 * partials) : partials));
    count(group);
    memory.pinOnly(heapBytes + COPIES_TO_SEND * sentBytes + states);
    if (!serialised) {
      readBack(row);
    }
    upsert(new Key(Arrays.copyOf(row, _numKeyColumns)), group);
  }

  @Override
  protected void resize() {
    super.resize();
    heapBytes = 0;
    sentBytes = 0;
    _lookupMap.values().forEach(group -> count((Group) group));
  }

  /** The box of a number is counted with its row. */
  private static long sizeOf(@Nullable Object value) {
    return value instanceof Number && !(value instanceof BigDecimal)
        ? ValueSize.SLOT
        : ValueSize.of(value);
  }

  private void count(Group group) {
    heapBytes += group.heap;
    sentBytes += group.sent;
  }

  private Object[] readBack(Object[] row) {
    for (int i = 0; i < aggregates.size(); i++) {
      Aggregate aggregate = aggregates.get(i);
      Object state = aggregate.toIntermediate(row[_numKeyColumns + i]);
      row[_numKeyColumns + i] =
          _hasFinalInput ? aggregate.function().extractFinalResult(state) : state;
    }
    return row;
  }

  private final class Group extends Record {
    private final boolean serialised;
    private final long heap;
    private final long sent;

    Group(Object[] row, boolean serialised, long heap, long sent) {
      super(row);
      this.serialised = serialised;
      this.heap = heap;
      this.sent = sent;
    }

    @Override
    public Object[] getValues() {
      return serialised ? readBack(super.getValues().clone()) : super.getValues();
    }
  }
}
