package io.pinotsorted.join.spec;

/** The order in which a join on time reads its inputs. The answer is the same in both. */
public enum MergeOn {
  /** By time alone, with a window or a latest row for each equality key. */
  TIME,
  /** By the equality keys and then time, with one window or latest row. */
  KEY
}
