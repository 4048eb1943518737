package io.pinotsorted.client.run;

import io.pinotsorted.client.sql.OutputColumns;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.core.stream.StreamMonitor;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.pinot.common.utils.DataSchema;
import org.jspecify.annotations.Nullable;

/** Hands out a query's rows, and lets go of the query as soon as it ends or fails. */
final class Rows implements BatchedRows {
  private static final @Nullable Object[][] NO_ROWS = {};

  /**
   * Rows of objects are made this many at a time, so that they are still in the cache when they are
   * read.
   */
  private static final int ROWS_AT_ONCE = 512;

  private final OrderedStream batches;
  private final OutputColumns columns;
  private final DataSchema schema;
  private final int[] positions;
  private final KeyOrder order;
  private final Execution execution;
  private Batch batch = Batch.EMPTY;
  private int converted;
  private @Nullable Object[][] rows = NO_ROWS;
  private int position;
  private boolean started;
  private boolean complete;
  private @Nullable RuntimeException failure;

  Rows(OrderedStream batches, KeyOrder order, OutputColumns columns, Execution execution) {
    this.batches = StreamMonitor.watch(batches);
    this.columns = columns;
    this.schema = columns.schema();
    int[] kept = columns.positionsWith(order);
    this.positions = kept;
    this.order =
        new KeyOrder(SortKey.moved(order.keys(), column -> ArrayUtils.indexOf(kept, column)));
    this.execution = execution;
  }

  @Override
  public DataSchema schema() {
    return columns.schema();
  }

  @Override
  public KeyOrder order() {
    return order;
  }

  @Override
  public boolean needsChecksum() {
    return execution.needsChecksum();
  }

  @Override
  public Map<String, Long> statistics() {
    return execution.statistics();
  }

  @Override
  public boolean hasNext() {
    if (position < rows.length) {
      return true;
    }
    if (converted == batch.size()) {
      batch = Objects.requireNonNullElse(nextBatch(), Batch.EMPTY);
      converted = 0;
    }
    if (batch.isEmpty()) {
      return false;
    }
    int end = Math.min(batch.size(), converted + ROWS_AT_ONCE);
    rows = OutputColumns.toExternal(batch.slice(converted, end), schema);
    converted = end;
    position = 0;
    return true;
  }

  @Override
  public @Nullable Object[] next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    return rows[position++];
  }

  @Override
  public @Nullable Batch nextBatch() {
    if (failure != null) {
      throw failure;
    }
    try {
      while (!complete) {
        Batch fetched = batches.next();
        if (fetched == null) {
          execution.confirmEnd();
          end(null);
        } else if (!fetched.isEmpty()) {
          if (!started) {
            execution.confirmStart();
            started = true;
          }
          return fetched.project(positions);
        }
      }
      return null;
    } catch (RuntimeException e) {
      end(e);
      throw e;
    } catch (Error e) {
      end(new IllegalStateException("The query failed earlier", e));
      throw e;
    }
  }

  @Override
  public void close() {
    if (!complete && failure == null) {
      end(new IllegalStateException("The rows were closed before their end"));
    }
  }

  private void end(@Nullable RuntimeException cause) {
    failure = cause;
    complete = cause == null;
    batch = Batch.EMPTY;
    converted = 0;
    rows = NO_ROWS;
    try (execution) {
      batches.close();
    }
  }
}
