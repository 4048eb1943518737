package io.pinotsorted.join.spec;

/**
 * Pinot's {@code maxRowsInJoin} and {@code joinOverflowMode}: the most right rows that a join holds
 * in memory. Further rows spill. With spilling off they fail the query or, if {@code breaks}, end
 * the right input there, which gives a partial answer.
 */
public record RowLimit(int maxRows, boolean breaks) {
  public static final RowLimit NONE = new RowLimit(Integer.MAX_VALUE, false);
}
