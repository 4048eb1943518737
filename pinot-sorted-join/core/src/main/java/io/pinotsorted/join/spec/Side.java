package io.pinotsorted.join.spec;

/** One input of a join. */
public enum Side {
  LEFT,
  RIGHT
}
