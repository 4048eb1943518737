package io.pinotsorted.core.sort;

/** What the reader of a sort will take. It is asked afresh each time. */
public interface Demand {
  /** The most rows that the next batch may have. */
  int batchRows();

  /** The most rows that will be taken from now on. It never grows. */
  long rowsLeft();

  static Demand allRows(int batchRows) {
    return firstRows(Long.MAX_VALUE, batchRows);
  }

  static Demand firstRows(long count, int batchRows) {
    return new Demand() {
      @Override
      public int batchRows() {
        return batchRows;
      }

      @Override
      public long rowsLeft() {
        return count;
      }
    };
  }
}
