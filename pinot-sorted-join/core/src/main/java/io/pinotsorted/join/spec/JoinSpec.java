package io.pinotsorted.join.spec;

import io.pinotsorted.core.order.SortKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/**
 * A join, with the order that it needs of each input and the orders that its output keeps.
 *
 * <p>Equality keys come as two lists that pair up by position. A pair may have any direction and
 * null order, the same on both sides, and types that {@link #canCompare}.
 *
 * @param interval the bounds of an interval join
 * @param asofMatch the match condition of an ASOF join, with the right side's operand first
 * @param nullSafeKeys in an equi join, the positions of the keys on which a null matches a null
 */
public record JoinSpec(
    JoinType type,
    List<SortKey> leftKeys,
    List<SortKey> rightKeys,
    MergeOn mergeOn,
    @Nullable Interval interval,
    @Nullable Comparison asofMatch,
    Set<Integer> nullSafeKeys) {
  public JoinSpec {
    require(
        nullSafeKeys.isEmpty() || (interval == null && asofMatch == null),
        "Only an equi join has null-safe keys");
    leftKeys = List.copyOf(leftKeys);
    rightKeys = List.copyOf(rightKeys);
    require(leftKeys.size() == rightKeys.size(), "The sides have different numbers of keys");
    for (int i = 0; i < leftKeys.size(); i++) {
      SortKey left = leftKeys.get(i);
      SortKey right = rightKeys.get(i);
      require(
          canCompare(left.storedType(), right.storedType())
              && left.ascending() == right.ascending()
              && left.nullsLast() == right.nullsLast(),
          "The keys " + left + " and " + right + " are not in the same order");
    }
    if (asofMatch != null) {
      asofMatch = asofMatch.rightFirst();
      require(interval == null, "An ASOF join has no interval");
      require(
          type == JoinType.INNER || type == JoinType.LEFT, "There is no ASOF " + type + " join");
      require(isAsofMatch(asofMatch), "Not a match condition: " + asofMatch);
    } else if (interval == null) {
      require(!leftKeys.isEmpty() && mergeOn == MergeOn.KEY, "An equi join merges on a key");
    }
  }

  /** Keys match by {@code equals}, and a null key matches nothing. */
  public static JoinSpec equi(JoinType type, List<SortKey> leftKeys, List<SortKey> rightKeys) {
    return new JoinSpec(type, leftKeys, rightKeys, MergeOn.KEY, null, null, Set.of());
  }

  /** The same equi join, in which a null matches a null on the keys at these positions. */
  public JoinSpec withNullSafeKeys(Set<Integer> positions) {
    return new JoinSpec(type, leftKeys, rightKeys, mergeOn, interval, asofMatch, positions);
  }

  /** An equi join as a hash join whose probe side is one that it keeps, if it keeps any. */
  public HashSpec hashed() {
    return new HashSpec(
        type, leftKeys, rightKeys, nullSafeKeys, type == JoinType.RIGHT ? Side.LEFT : Side.RIGHT);
  }

  /** The keys may be none. Time is read ascending, with nulls last. */
  public static JoinSpec interval(
      JoinType type,
      List<SortKey> leftKeys,
      List<SortKey> rightKeys,
      Interval interval,
      MergeOn mergeOn) {
    return new JoinSpec(type, leftKeys, rightKeys, mergeOn, interval, null, Set.of());
  }

  /**
   * Each left row takes the nearest right row that satisfies {@code match}. The keys may be none,
   * and null keys match each other. A join that looks forward in time reads time
   * <em>descending</em>, so that it too needs only the row last seen for each key.
   */
  public static JoinSpec asof(
      JoinType type,
      List<SortKey> leftKeys,
      List<SortKey> rightKeys,
      Comparison match,
      MergeOn mergeOn) {
    return new JoinSpec(type, leftKeys, rightKeys, mergeOn, null, match, Set.of());
  }

  /** Whether {@code match} is an inequality between a plain column of each side. */
  public static boolean isAsofMatch(Comparison match) {
    return match.spansBothSides()
        && match.operator() != Comparison.Operator.EQUAL
        && !match.first().hasOffset()
        && !match.second().hasOffset()
        && canCompare(match.first().storedType(), match.second().storedType());
  }

  /** Whether values of two stored types share an order without a cast. */
  public static boolean canCompare(DataType left, DataType right) {
    return SortKey.isComparable(left) && SortKey.widen(left) == SortKey.widen(right);
  }

  /** The same join, once each side's columns have moved. */
  public JoinSpec onColumns(IntUnaryOperator left, IntUnaryOperator right) {
    UnaryOperator<Comparison> moved =
        bound -> new Comparison(bound.first().at(right), bound.operator(), bound.second().at(left));
    return new JoinSpec(
        type,
        SortKey.moved(leftKeys, left),
        SortKey.moved(rightKeys, right),
        mergeOn,
        interval == null
            ? null
            : new Interval(moved.apply(interval.lower()), moved.apply(interval.upper())),
        asofMatch == null ? null : moved.apply(asofMatch),
        nullSafeKeys);
  }

  /** The order in which the left input must arrive. */
  public List<SortKey> leftOrder() {
    if (interval != null) {
      return withTime(leftKeys, interval.leftTime());
    }
    return asofMatch == null
        ? leftKeys
        : withTime(leftKeys, towards(asofMatch, asofMatch.second()));
  }

  /** The order in which the right input must arrive. */
  public List<SortKey> rightOrder() {
    if (interval != null) {
      return withTime(rightKeys, interval.rightTime());
    }
    return asofMatch == null
        ? rightKeys
        : withTime(rightKeys, towards(asofMatch, asofMatch.first()));
  }

  /**
   * Whether output rows follow the sequence of their left rows, spilled or not. Any order that the
   * left input has beyond {@link #leftOrder} then survives too.
   */
  public boolean keepsLeftSequence() {
    return !type.padsRightRows();
  }

  /** Every order that the output is sure to be in, over the columns of the joined row. */
  public List<List<SortKey>> outputOrders(int leftWidth) {
    List<List<SortKey>> orders = new ArrayList<>();
    if (keepsLeftSequence()) {
      orders.add(leftOrder());
    }
    boolean equi = interval == null && asofMatch == null;
    if (mergedKeys() > 0 && (type == JoinType.INNER || (type == JoinType.RIGHT && equi))) {
      orders.add(
          rightKeys.stream()
              .map(
                  key ->
                      new SortKey(
                          leftWidth + key.column(),
                          key.storedType(),
                          key.ascending(),
                          key.nullsLast()))
              .toList());
    }
    return orders;
  }

  /**
   * Whether a side is told which of its rows the other can match. One whose unmatched rows are kept
   * is not. Nor is the right side of an ASOF join on time, where any row may be some key's nearest.
   * Seeks name no null, so there are none on a null-safe key.
   */
  public boolean seeks(Side side) {
    if (nullSafeKeys.contains(0)) {
      return false;
    }
    return side == Side.LEFT
        ? !type.padsLeftRows()
        : !type.padsRightRows() && (asofMatch == null || mergedKeys() > 0);
  }

  /** How many equality keys lead the inputs' orders: all of them, or none. */
  public int mergedKeys() {
    return mergeOn == MergeOn.KEY ? leftKeys.size() : 0;
  }

  private List<SortKey> withTime(List<SortKey> keys, SortKey time) {
    return Stream.concat(keys.stream().limit(mergedKeys()), Stream.of(time)).toList();
  }

  /** The direction in which right rows that match a left row come before it. */
  private static SortKey towards(Comparison match, Operand time) {
    return new SortKey(time.column(), time.storedType(), match.operator().boundsAbove(), true);
  }

  private static void require(boolean condition, String problem) {
    if (!condition) {
      throw new IllegalArgumentException(problem);
    }
  }
}
