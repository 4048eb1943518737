package io.pinotsorted.client.run;

import io.pinotsorted.client.OrderedRows;
import io.pinotsorted.client.sql.OutputColumns;
import io.pinotsorted.core.stream.BlockStream;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import org.apache.pinot.common.utils.DataSchema;
import org.jspecify.annotations.Nullable;

/** Hands out a query's rows one by one, and lets go of the query as soon as it ends or fails. */
final class Rows implements OrderedRows {
  private final BlockStream blocks;
  private final OutputColumns projection;
  private final Execution execution;
  private List<@Nullable Object[]> block = List.of();
  private int position;
  private boolean complete;
  private @Nullable RuntimeException failure;

  Rows(BlockStream blocks, OutputColumns projection, Execution execution) {
    this.blocks = blocks;
    this.projection = projection;
    this.execution = execution;
  }

  @Override
  public DataSchema schema() {
    return projection.schema();
  }

  @Override
  public Map<String, Long> statistics() {
    return execution.statistics();
  }

  @Override
  public boolean hasNext() {
    while (position == block.size() && !complete) {
      fetch();
    }
    return position < block.size();
  }

  @Override
  public @Nullable Object[] next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    return projection.apply(block.get(position++));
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
      List<@Nullable Object[]> fetched = blocks.next();
      if (fetched == null) {
        end(null);
      } else {
        block = fetched;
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
    block = List.of();
    position = 0;
    try (execution) {
      blocks.close();
    }
  }
}
