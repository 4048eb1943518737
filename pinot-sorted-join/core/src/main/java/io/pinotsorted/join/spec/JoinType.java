package io.pinotsorted.join.spec;

/** Which rows a join emits. ASOF is {@link #INNER} and LEFT ASOF is {@link #LEFT}. */
public enum JoinType {
  INNER,
  LEFT,
  RIGHT,
  FULL,
  /** Each left row that has a match, once, with no right columns. */
  SEMI;

  /** Whether a side's rows come out even if they match nothing. */
  public boolean pads(Side side) {
    return side == Side.LEFT ? padsLeftRows() : padsRightRows();
  }

  public boolean padsLeftRows() {
    return this == LEFT || this == FULL;
  }

  public boolean padsRightRows() {
    return this == RIGHT || this == FULL;
  }
}
