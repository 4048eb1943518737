package io.pinotsorted.join.spec;

/** One term of a join's condition: {@code first operator second}. */
public record Comparison(Operand first, Operator operator, Operand second) {
  /** How the operands compare. */
  public enum Operator {
    LESS,
    LESS_OR_EQUAL,
    EQUAL,
    GREATER_OR_EQUAL,
    GREATER;

    /** The operator that says the same with its operands swapped. */
    public Operator mirrored() {
      return switch (this) {
        case LESS -> GREATER;
        case LESS_OR_EQUAL -> GREATER_OR_EQUAL;
        case EQUAL -> EQUAL;
        case GREATER_OR_EQUAL -> LESS_OR_EQUAL;
        case GREATER -> LESS;
      };
    }

    public boolean isStrict() {
      return this == LESS || this == GREATER;
    }

    /** Whether it fails for every first operand below the second. */
    public boolean boundsBelow() {
      return this != LESS && this != LESS_OR_EQUAL;
    }

    /** Whether it fails for every first operand above the second. */
    public boolean boundsAbove() {
      return mirrored().boundsBelow();
    }
  }

  public boolean spansBothSides() {
    return first.side() != second.side();
  }

  /** The same condition, with the right side's operand first. */
  public Comparison rightFirst() {
    return first.side() == Side.RIGHT
        ? this
        : new Comparison(/* first= */ second, operator.mirrored(), /* second= */ first);
  }
}
