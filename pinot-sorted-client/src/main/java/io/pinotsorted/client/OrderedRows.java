package io.pinotsorted.client;

import java.util.Iterator;
import java.util.Map;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.spi.exception.QueryException;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one query, in order, fetched as they are read. For one thread at a time; interrupt
 * that thread to cancel a wait.
 *
 * <p>The result is complete only once {@link #hasNext} has returned false. If a server fails, dies
 * or lacks a segment, it throws Pinot's {@link QueryException} instead, then and on every later
 * call.
 *
 * <p>Each row is a new array that the caller may keep. Its values are null or of the types that
 * Pinot's {@code ColumnDataType.toExternal} gives: {@code Boolean} for BOOLEAN, {@code Timestamp}
 * for TIMESTAMP, {@code byte[]} for BYTES, and an array for a multi-value column.
 */
public interface OrderedRows extends Iterator<@Nullable Object[]>, AutoCloseable {
  /**
   * The name and type of each position in a row. No two names are the same. An expression has the
   * type UNKNOWN if no server had a segment to evaluate it on.
   */
  DataSchema schema();

  /**
   * Counts added up over the servers, under Pinot's names, such as {@code numDocsScanned}. A server
   * reports when its stream ends, so one that was stopped early adds only to {@code
   * numRowsReceived}, {@code numStreams} and {@code numStreamsStopped}.
   */
  Map<String, Long> statistics();

  /** Stops the query on every server. Reading after this is an {@link IllegalStateException}. */
  @Override
  void close();
}
