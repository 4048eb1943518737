package io.pinotsorted.core.window;

/**
 * The rows that a function sees, as offsets from the current one.
 *
 * @param ofPeers whether it is a {@code RANGE} frame, in which 0 stands for all rows that tie with
 *     the current one. Such a frame has no other offsets
 * @param first negative for {@code PRECEDING}, or {@code -UNBOUNDED}
 * @param last positive for {@code FOLLOWING}, or {@link #UNBOUNDED}
 */
public record Frame(boolean ofPeers, long first, long last) {
  /** Further than any partition reaches, and yet safe to add to a row's number. */
  public static final long UNBOUNDED = 1L << 61;

  public static final Frame WHOLE = rows(-UNBOUNDED, UNBOUNDED);

  public Frame {
    if (first > last || (ofPeers && (first % UNBOUNDED != 0 || last % UNBOUNDED != 0))) {
      throw new IllegalArgumentException("No such frame: %d to %d".formatted(first, last));
    }
  }

  public static Frame rows(long first, long last) {
    return new Frame(false, first, last);
  }

  public boolean reachesTheStart() {
    return first == -UNBOUNDED;
  }

  public boolean reachesTheEnd() {
    return last == UNBOUNDED;
  }

  /** The same rows, when the partition is read backwards. */
  Frame reversed() {
    return new Frame(ofPeers, -last, -first);
  }
}
