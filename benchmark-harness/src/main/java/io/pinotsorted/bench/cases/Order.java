package io.pinotsorted.bench.cases;

import io.pinotsorted.bench.data.Events;

/** The orders of the selection cases. Nulls count as greatest, which is Pinot's default. */
public enum Order {
  ASC(true, 0),
  DESC(false, 0),
  TWO_KEYS(true, 1),
  MIXED(false, 1);

  /** Stands for a null {@code ts}: later than any other. */
  static final long NULL_TIME = 1L << 44;

  private final boolean ascending;
  private final int valWeight;

  Order(boolean ascending, int valWeight) {
    this.ascending = ascending;
    this.valWeight = valWeight;
  }

  String sql(boolean withNulls) {
    String nulls = ascending ? " NULLS LAST" : " NULLS FIRST";
    return (ascending ? "ts" : "ts DESC") + (withNulls ? nulls : "") + ", val".repeat(valWeight);
  }

  /** A number that ascends with the order and is equal exactly for rows that tie. */
  long rank(long time, int val) {
    return (ascending ? time : -time) * Events.VAL_RANGE + (long) valWeight * val;
  }
}
