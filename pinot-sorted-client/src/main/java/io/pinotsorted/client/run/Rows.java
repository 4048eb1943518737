package io.pinotsorted.client.run;

import io.pinotsorted.client.OrderedRows;
import io.pinotsorted.client.sql.OutputColumns;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.core.stream.StreamMonitor;
import java.util.Map;
import java.util.NoSuchElementException;
import org.apache.pinot.common.utils.DataSchema;
import org.jspecify.annotations.Nullable;

/** Hands out a query's rows one by one, and lets go of the query as soon as it ends or fails. */
final class Rows implements OrderedRows {
  private final OrderedStream batches;
  private final Runnable confirm;
  private final OutputColumns columns;
  private final Execution execution;
  private Batch batch = Batch.EMPTY;
  private int position;
  private boolean complete;
  private @Nullable RuntimeException failure;

  /** {@code confirm} runs before the end is reported, and throws if rows may have been missed. */
  Rows(OrderedStream batches, Runnable confirm, OutputColumns columns, Execution execution) {
    this.batches = StreamMonitor.watch(batches);
    this.confirm = confirm;
    this.columns = columns;
    this.execution = execution;
  }

  @Override
  public DataSchema schema() {
    return columns.schema();
  }

  @Override
  public Map<String, Long> statistics() {
    return execution.statistics();
  }

  @Override
  public boolean hasNext() {
    while (position == batch.size() && !complete) {
      fetch();
    }
    return position < batch.size();
  }

  @Override
  public @Nullable Object[] next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    return columns.rowAt(batch, position++);
  }

  @Override
  public void close() {
    if (!complete && failure == null) {
      end(new IllegalStateException("The rows were closed before their end"));
    }
  }

  private void fetch() {
    if (failure != null) {
      throw failure;
    }
    try {
      Batch fetched = batches.next();
      if (fetched == null) {
        confirm.run();
        end(null);
      } else {
        batch = fetched;
        position = 0;
      }
    } catch (RuntimeException e) {
      end(e);
      throw e;
    } catch (Error e) {
      end(new IllegalStateException("The query failed earlier", e));
      throw e;
    }
  }

  private void end(@Nullable RuntimeException cause) {
    failure = cause;
    complete = cause == null;
    batch = Batch.EMPTY;
    position = 0;
    try (execution) {
      batches.close();
    }
  }
}
