package io.pinotsorted.core.window;

import io.pinotsorted.core.vector.ValueTally;
import io.pinotsorted.core.vector.Vector;
import java.util.Arrays;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;

/** One partition's calculators, and those of its results that have not been taken yet. */
final class Partition {
  private final ValueBuffer[] results;
  private final boolean givesObjects;
  private final long batchBytes;
  private Calculator[] calculators;
  private long peers = -1;
  private long rowsAdded;
  private long rowsTaken;

  /** Rows that are yet to be shown to it, but which its calculators have seen. */
  private long repeats;

  Partition(Functions functions, WindowMemory windowMemory) {
    ColumnDataType[] types = functions.laneTypes();
    givesObjects = !Arrays.stream(types).allMatch(Vector::isPrimitive);
    batchBytes = windowMemory.workspace.batchBytes();
    results = new ValueBuffer[types.length];
    Arrays.setAll(results, lane -> new ValueBuffer(types[lane], windowMemory));
    calculators = new Calculator[types.length];
    Arrays.setAll(calculators, lane -> functions.newCalculator(lane, windowMemory));
  }

  /**
   * Rows that tie in the window's order have the same {@code peersId}. Returns whether it is new.
   */
  boolean add(Vector[] arguments, int row, long peersId) {
    if (repeats > 0) {
      repeats--;
      return false;
    }
    boolean startsPeers = peersId != peers;
    peers = peersId;
    rowsAdded++;
    for (int lane = 0; lane < calculators.length; lane++) {
      if (startsPeers) {
        calculators[lane].endPeers(results[lane]);
      }
      calculators[lane].add(arguments[lane], row, results[lane]);
    }
    return startsPeers;
  }

  void endPeers() {
    for (int lane = 0; lane < calculators.length; lane++) {
      calculators[lane].endPeers(results[lane]);
    }
  }

  /** It can then serve the next partition, whose results queue behind these. */
  void end() {
    for (int lane = 0; lane < calculators.length; lane++) {
      calculators[lane].endPeers(results[lane]);
      calculators[lane].endPartition(results[lane]);
    }
  }

  /** For how many more rows every result is known. */
  long numReady() {
    long ready = Long.MAX_VALUE;
    for (ValueBuffer lane : results) {
      ready = Math.min(ready, lane.size());
    }
    return ready;
  }

  /**
   * Moves the oldest results to a range of each lane's vector, and returns where it stopped.
   * Results may be far larger than their rows, so it stops once {@code taken} has grown to a batch.
   */
  int take(Vector[] lanes, int from, int to, ValueTally taken) {
    int step = givesObjects ? 1 : to - from;
    int end = from;
    while (end < to && !taken.exceeds(batchBytes)) {
      for (int lane = 0; lane < lanes.length; lane++) {
        results[lane].moveTo(lanes[lane], end, end + step);
      }
      if (givesObjects) {
        taken.addRow(lanes, end);
      }
      end += step;
    }
    rowsTaken += end - from;
    return end;
  }

  /**
   * After {@link #end}, goes on where another partition stopped. Those of its rows whose results
   * were not taken must be added again first.
   */
  void resume(Partition stopped) {
    for (int lane = 0; lane < results.length; lane++) {
      for (ValueBuffer theirs = stopped.results[lane]; theirs.size() > 0; theirs.drop(1)) {
        int index = theirs.seek(theirs.first());
        results[lane].add(theirs.vector(), index);
      }
    }
    Calculator[] own = calculators;
    calculators = stopped.calculators;
    stopped.calculators = own;
    peers = stopped.peers;
    repeats = stopped.rowsAdded - stopped.rowsTaken;
    stopped.close();
  }

  void close() {
    for (int lane = 0; lane < results.length; lane++) {
      calculators[lane].close();
      results[lane].close();
    }
  }
}
