package io.pinotsorted.planner.tree;

import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.jspecify.annotations.Nullable;

/** A value that is worked out for each row. Functions have the names that Pinot's plans use. */
public sealed interface Expr {
  /** A column of the input, by position. */
  record Column(int index) implements Expr {}

  /** The value is in its stored form. */
  record Literal(ColumnDataType type, @Nullable Object value) implements Expr {}

  /** The last two are for aggregates and window functions. */
  record Call(
      ColumnDataType type, String name, List<Expr> operands, boolean distinct, boolean ignoresNulls)
      implements Expr {
    public Call(ColumnDataType type, String name, List<Expr> operands) {
      this(type, name, operands, false, false);
    }
  }

  default ColumnDataType typeIn(DataSchema input) {
    if (this instanceof Column column) {
      return input.getColumnDataType(column.index);
    }
    return this instanceof Literal literal ? literal.type : ((Call) this).type;
  }

  /** The operands of a call to this function. Anything else has none. */
  default List<Expr> operandsOf(String function) {
    return this instanceof Call call && call.name.equals(function) ? call.operands : List.of();
  }

  /** Whether every call in it passes a test. */
  default boolean allCalls(Predicate<Call> test) {
    return !(this instanceof Call call)
        || (test.test(call) && call.operands.stream().allMatch(it -> it.allCalls(test)));
  }

  /** Replaces each reference to a column. */
  default Expr substitute(IntFunction<Expr> replacement) {
    if (this instanceof Call call) {
      return new Call(
          call.type,
          call.name,
          call.operands.stream().map(it -> it.substitute(replacement)).toList());
    }
    return this instanceof Column column ? replacement.apply(column.index) : this;
  }
}
