package io.pinotsorted.core.window;

import io.pinotsorted.core.vector.Vector;

/** A {@code ROWS} frame. It holds the values between its start and the latest row, at most. */
final class RowsFrame implements Calculator {
  private final Frame frame;
  private final SlidingFold fold;

  /** Where the frame ends before the current row: the values that it has yet to reach. */
  private final ValueBuffer ahead;

  // Counts of the partition's rows.
  private long seen;
  private long reached;
  private long answered;

  RowsFrame(Frame frame, Combination combination, Vector whenEmpty, WindowMemory windowMemory) {
    this.frame = frame;
    boolean slides = !frame.reachesTheStart() && frame.first() < frame.last();
    this.fold = new SlidingFold(combination, whenEmpty, slides, windowMemory);
    this.ahead = new ValueBuffer(whenEmpty.storedType(), windowMemory);
  }

  @Override
  public void add(Vector values, int row, ValueBuffer results) {
    seen++;
    if (frame.last() >= 0) {
      reach(values, row);
    } else {
      ahead.add(values, row);
      if (ahead.size() > -frame.last()) {
        int index = ahead.seek(ahead.first());
        reach(ahead.vector(), index);
        ahead.drop(1);
      }
    }
    if (seen > answered + frame.last()) {
      answer(results);
    }
  }

  @Override
  public void endPartition(ValueBuffer results) {
    while (answered < seen) {
      answer(results);
    }
    seen = 0;
    reached = 0;
    answered = 0;
    fold.clear();
    ahead.clear();
  }

  @Override
  public void close() {
    fold.close();
    ahead.close();
  }

  private void reach(Vector values, int index) {
    if (reached++ >= answered + frame.first()) {
      fold.enter(values, index);
    }
  }

  private void answer(ValueBuffer results) {
    fold.give(results, 1);
    answered++;
    if (reached - fold.size() < answered + frame.first()) {
      fold.leave(1);
    }
  }
}
