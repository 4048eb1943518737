package io.pinotsorted.core.window;

import io.pinotsorted.core.vector.NumberVector;
import io.pinotsorted.core.vector.Vector;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;

/** A {@code RANGE} frame. It holds values only if it runs from the current peers to the end. */
final class PeersFrame implements Calculator {
  private final Frame frame;
  private final SlidingFold fold;

  /** The size of each group of peers that waits for the partition's end. */
  private final ValueBuffer waiting;

  private long peers;

  PeersFrame(Frame frame, Combination combination, Vector whenEmpty, WindowMemory windowMemory) {
    this.frame = frame;
    boolean slides = frame.reachesTheEnd() && !frame.reachesTheStart();
    this.fold = new SlidingFold(combination, whenEmpty, slides, windowMemory);
    this.waiting = new ValueBuffer(ColumnDataType.LONG, windowMemory);
  }

  @Override
  public void add(Vector values, int row, ValueBuffer results) {
    fold.enter(values, row);
    peers++;
  }

  @Override
  public void endPeers(ValueBuffer results) {
    if (peers > 0 && frame.reachesTheEnd()) {
      waiting.addNumber(peers);
    } else if (peers > 0) {
      answer(peers, results);
    }
    peers = 0;
  }

  @Override
  public void endPartition(ValueBuffer results) {
    for (; waiting.size() > 0; waiting.drop(1)) {
      int index = waiting.seek(waiting.first());
      answer(((NumberVector) waiting.vector()).values()[index], results);
    }
    fold.clear();
  }

  @Override
  public void close() {
    fold.close();
    waiting.close();
  }

  private void answer(long rows, ValueBuffer results) {
    fold.give(results, rows);
    if (!frame.reachesTheStart()) {
      fold.leave(rows);
    }
  }
}
