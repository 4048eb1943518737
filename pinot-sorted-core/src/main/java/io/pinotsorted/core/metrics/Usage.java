package io.pinotsorted.core.metrics;

/**
 * What an operator gave and took. Each is a sum over the operator's workers.
 *
 * @param nanos includes the time of its inputs
 */
public record Usage(long rows, long nanos, long peakMemoryBytes, long spilledBytes) {
  public static final Usage NONE = new Usage(0, 0, 0, 0);

  /** Adds up the parts of one operator, from any thread. */
  public static final class Counter {
    private Usage total = NONE;

    public void addRows(long rows, long nanos) {
      add(new Usage(rows, nanos, 0, 0));
    }

    public void addBytes(long peakMemoryBytes, long spilledBytes) {
      add(new Usage(0, 0, peakMemoryBytes, spilledBytes));
    }

    public synchronized Usage total() {
      return total;
    }

    private synchronized void add(Usage more) {
      total = total.plus(more);
    }
  }

  public Usage plus(Usage other) {
    return new Usage(
        rows + other.rows,
        nanos + other.nanos,
        peakMemoryBytes + other.peakMemoryBytes,
        spilledBytes + other.spilledBytes);
  }
}
