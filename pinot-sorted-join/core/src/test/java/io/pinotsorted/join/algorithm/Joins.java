package io.pinotsorted.join.algorithm;

import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.join.spec.Comparison;
import io.pinotsorted.join.spec.Comparison.Operator;
import io.pinotsorted.join.spec.Interval;
import io.pinotsorted.join.spec.JoinSpec;
import io.pinotsorted.join.spec.JoinType;
import io.pinotsorted.join.spec.MergeOn;
import io.pinotsorted.join.spec.Operand;
import io.pinotsorted.join.spec.Residual;
import io.pinotsorted.join.spec.RowLimit;
import io.pinotsorted.join.spec.Side;
import io.pinotsorted.testkit.stream.Feed;
import io.pinotsorted.testkit.stream.Rows;
import java.util.List;
import java.util.function.BiPredicate;
import org.apache.pinot.spi.data.FieldSpec.DataType;

/** Joins of rows that are a key and a time, both INT. */
final class Joins {
  static final List<SortKey> KEY = List.of(Rows.FIRST_INT);
  static final int WIDTH = 2;

  private Joins() {}

  static JoinSpec equi(JoinType type) {
    return JoinSpec.equi(type, KEY, KEY);
  }

  /** Equal keys, and right times within {@code radius} of the left time. */
  static JoinSpec within(JoinType type, long radius, MergeOn mergeOn) {
    Interval interval =
        new Interval(
            new Comparison(
                time(Side.RIGHT, 0), Operator.GREATER_OR_EQUAL, time(Side.LEFT, -radius)),
            new Comparison(time(Side.RIGHT, 0), Operator.LESS_OR_EQUAL, time(Side.LEFT, radius)));
    return JoinSpec.interval(type, KEY, KEY, interval, mergeOn);
  }

  /** The latest right row with the key, at or before the left time. */
  static JoinSpec latest(JoinType type, MergeOn mergeOn) {
    Comparison match =
        new Comparison(time(Side.LEFT, 0), Operator.GREATER_OR_EQUAL, time(Side.RIGHT, 0));
    return JoinSpec.asof(type, KEY, KEY, match, mergeOn);
  }

  /** A condition on two rows, the first of which has {@code leftWidth} columns. */
  static Residual residual(int leftWidth, BiPredicate<Object[], Object[]> condition) {
    return row ->
        condition.test(
            row.subList(0, leftWidth).toArray(), row.subList(leftWidth, row.size()).toArray());
  }

  static MergeJoin open(JoinSpec spec, Feed left, Feed right, Workspace workspace) {
    return open(spec, left, right, Residual.NONE, RowLimit.NONE, workspace);
  }

  static MergeJoin open(
      JoinSpec spec,
      Feed left,
      Feed right,
      Residual residual,
      RowLimit limit,
      Workspace workspace) {
    return new MergeJoin(
        spec,
        new JoinInput(Rows.ints(WIDTH), left.in(spec.leftOrder())),
        new JoinInput(Rows.ints(WIDTH), right.in(spec.rightOrder())),
        residual,
        limit,
        workspace);
  }

  /** Rows whose key and time both count up from 0. */
  static Feed counting(int rows) {
    return Feed.generate(rows, 100, i -> Rows.row(i, i));
  }

  /** Rows of key 1 whose time counts up from 0. */
  static Feed hotKey(int rows) {
    return Feed.generate(rows, 1000, i -> Rows.row(1, i));
  }

  private static Operand time(Side side, long offset) {
    return new Operand(side, 1, DataType.INT, offset);
  }
}
