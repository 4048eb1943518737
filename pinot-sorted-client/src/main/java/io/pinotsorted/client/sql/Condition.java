package io.pinotsorted.client.sql;

import io.pinotsorted.join.spec.Comparison;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A test on a pair of rows, in SQL's three-valued logic. */
sealed interface Condition {
  /** Null is unknown. The arguments are those of {@link Value#read}. */
  @Nullable Boolean test(List<@Nullable Object> row, int rightStart);

  /** The terms that must all hold. */
  default List<Condition> conjuncts() {
    return List.of(this);
  }

  record Compare(Value first, Comparison.Operator operator, Value second) implements Condition {
    @Override
    public @Nullable Boolean test(List<@Nullable Object> row, int rightStart) {
      Object a = first.read(row, rightStart);
      Object b = second.read(row, rightStart);
      if (a == null || b == null) {
        return null;
      }
      int order = Value.compare(a, b);
      if (order == 0) {
        return !operator.isStrict();
      }
      return order < 0 ? !operator.boundsBelow() : !operator.boundsAbove();
    }

    boolean spansBothSides() {
      return first.column() != null
          && second.column() != null
          && first.column().side() != second.column().side();
    }

    Comparison toComparison() {
      return new Comparison(first.toOperand(), operator, second.toOperand());
    }
  }

  record IsNull(Value value) implements Condition {
    @Override
    public Boolean test(List<@Nullable Object> row, int rightStart) {
      return value.read(row, rightStart) == null;
    }
  }

  record Not(Condition term) implements Condition {
    @Override
    public @Nullable Boolean test(List<@Nullable Object> row, int rightStart) {
      Boolean holds = term.test(row, rightStart);
      return holds == null ? null : !holds;
    }
  }

  /** AND. With no terms it is true. */
  record All(List<Condition> terms) implements Condition {
    /** OR, by De Morgan's law, which holds with unknowns too. */
    static Condition anyOf(List<Condition> terms) {
      return new Not(new All(terms.stream().<Condition>map(Not::new).toList()));
    }

    @Override
    public @Nullable Boolean test(List<@Nullable Object> row, int rightStart) {
      Boolean all = true;
      for (Condition term : terms) {
        Boolean holds = term.test(row, rightStart);
        if (holds == null) {
          all = null;
        } else if (!holds) {
          return false;
        }
      }
      return all;
    }

    boolean holds(List<@Nullable Object> row, int rightStart) {
      return Objects.equals(test(row, rightStart), true);
    }

    @Override
    public List<Condition> conjuncts() {
      return terms.stream().flatMap(term -> term.conjuncts().stream()).toList();
    }
  }
}
