package io.pinotsorted.orderby.segment;

import io.pinotsorted.core.sort.Demand;

/**
 * How much of a segment's keys to read next.
 *
 * @param batchRows the most rows in the batch
 * @param objectBytes the most that the text, bytes or decimals of one key may take, unless in one
 *     row
 * @param rowsLeft the most rows that the query will take from now on; it never grows
 */
public record ReadSize(int batchRows, long objectBytes, long rowsLeft) implements Demand {
  /** The same, with no more than {@code rows} in the batch. */
  public ReadSize withRows(long rows) {
    return rows >= batchRows ? this : new ReadSize((int) rows, objectBytes, rowsLeft);
  }
}
