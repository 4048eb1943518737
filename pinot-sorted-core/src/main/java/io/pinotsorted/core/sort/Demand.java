package io.pinotsorted.core.sort;

/** What the reader of a sort will take. It is asked afresh each time. */
public interface Demand {
  /** The most rows that the next batch may have. */
  int batchRows();

  /** The most rows that will be taken from now on. It never grows. */
  long rowsLeft();

  /** Of rows that tie on the keys that they came sorted on, the most that will be of use. */
  default long rowsPerRun() {
    return Long.MAX_VALUE;
  }

  static Demand firstOfEachRun(long count, int batchRows) {
    return new Fixed(batchRows, Long.MAX_VALUE, count);
  }

  static Demand allRows(int batchRows) {
    return firstRows(Long.MAX_VALUE, batchRows);
  }

  static Demand firstRows(long count, int batchRows) {
    return new Fixed(batchRows, count, Long.MAX_VALUE);
  }

  /** A demand that never changes. */
  record Fixed(int batchRows, long rowsLeft, long rowsPerRun) implements Demand {}
}
