package io.pinotsorted.join.spec;

/** One input of a join. */
public enum Side {
  LEFT,
  RIGHT;

  /** Among a join's inputs. */
  public int position() {
    return this == LEFT ? 0 : 1;
  }

  public Side other() {
    return this == LEFT ? RIGHT : LEFT;
  }
}
