package io.pinotsorted.planner.join;

import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.join.spec.Comparison;
import io.pinotsorted.join.spec.Interval;
import io.pinotsorted.join.spec.JoinSpec;
import io.pinotsorted.join.spec.JoinType;
import io.pinotsorted.join.spec.MergeOn;
import io.pinotsorted.join.spec.Operand;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.IntUnaryOperator;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/** Chooses the orders in which a join reads its inputs. Every choice gives the same rows. */
public final class JoinOrders {
  private final JoinType type;
  private final List<KeyPair> keys;
  private final @Nullable Interval interval;
  private final @Nullable Comparison asofMatch;

  /** The best for the tables first. */
  private final List<MergeOn> candidates;

  /** An equality between a column of each side. If it is {@code nullSafe}, a null equals a null. */
  public record KeyPair(
      int left, DataType leftType, int right, DataType rightType, boolean nullSafe) {
    public KeyPair(int left, DataType leftType, int right, DataType rightType) {
      this(left, leftType, right, rightType, false);
    }
  }

  /**
   * One way to read the inputs.
   *
   * @param leftOrder may go on past what the join itself needs
   * @param outputOrder the order that was asked for, key by key, on left columns that have its
   *     values; none if only right columns have them
   */
  public record AccessPath(JoinSpec spec, List<SortKey> leftOrder, List<SortKey> outputOrder) {
    /** The same reading, once each side's columns have moved. */
    public AccessPath onColumns(IntUnaryOperator left, IntUnaryOperator right) {
      return new AccessPath(
          spec.onColumns(left, right),
          SortKey.moved(leftOrder, left),
          SortKey.moved(outputOrder, left));
    }
  }

  /** Whether two columns of the joined row are known to be equal in every row. */
  @FunctionalInterface
  public interface Equality {
    boolean holds(int column, int other);
  }

  /**
   * There must be a key, an interval or an ASOF match. {@code hinted} is the user's choice, if any.
   */
  public JoinOrders(
      JoinType type,
      List<KeyPair> keys,
      @Nullable Interval interval,
      @Nullable Comparison asofMatch,
      @Nullable MergeOn hinted,
      StoredColumns stored) {
    this.type = type;
    this.interval = interval;
    this.asofMatch = asofMatch;
    ToIntFunction<KeyPair> sortedSides = pair -> stored.sortedSides(pair.left(), pair.right());
    this.keys = keys.stream().sorted(Comparator.comparingInt(sortedSides).reversed()).toList();
    Comparison time = interval != null ? interval.lower() : asofMatch;
    if (time == null || keys.isEmpty()) {
      candidates = List.of(time == null ? MergeOn.KEY : MergeOn.TIME);
    } else if (hinted != null) {
      candidates = List.of(hinted);
    } else {
      // With nothing to choose by, key order holds less: one window, not one for each key.
      boolean byTime = stored.sortedSides(time) > sortedSides.applyAsInt(this.keys.get(0));
      candidates = byTime ? List.of(MergeOn.TIME, MergeOn.KEY) : List.of(MergeOn.KEY, MergeOn.TIME);
    }
  }

  /** The reading that suits the tables best. */
  public AccessPath natural() {
    JoinSpec spec = spec(candidates.get(0), List.of());
    return new AccessPath(spec, spec.leftOrder(), List.of());
  }

  /** The natural reading, and then those of an equi join that lead with another key. */
  public List<AccessPath> inAnyOrder() {
    Stream<AccessPath> others =
        keys.stream()
            .filter(pair -> interval == null && asofMatch == null)
            .map(
                pair ->
                    spec(
                        MergeOn.KEY,
                        List.of(new SortKey(pair.left(), pair.leftType(), true, true))))
            .map(spec -> new AccessPath(spec, spec.leftOrder(), List.of()));
    return Stream.concat(Stream.of(natural()), others).distinct().toList();
  }

  /**
   * A reading whose output is in {@code wanted} order with no sort, if there is one.
   *
   * @param wanted over the joined row, whose first {@code leftWidth} columns are the left side's
   */
  public Optional<AccessPath> yielding(List<SortKey> wanted, int leftWidth) {
    return yielding(wanted, leftWidth, (column, other) -> false);
  }

  /**
   * The same, where an order on a column is also had by ordering on a key or time that equals it.
   */
  public Optional<AccessPath> yielding(List<SortKey> wanted, int leftWidth, Equality equality) {
    if (wanted.isEmpty()) {
      return Optional.of(natural());
    }
    // In this join the keys of every output row are equal, or the left ones are padding.
    boolean onRight = type == JoinType.RIGHT && interval == null && asofMatch == null;
    List<SortKey> onLeft = new ArrayList<>();
    for (SortKey asked : wanted) {
      SortKey key = onOwnColumn(asked, leftWidth, equality);
      Optional<SortKey> twin =
          key.column() < leftWidth
              ? Optional.of(key).filter(left -> !onRight)
              : leftTwin(key, key.column() - leftWidth)
                  .filter(left -> onRight || type == JoinType.INNER);
      if (twin.isEmpty()) {
        return Optional.empty();
      }
      onLeft.add(twin.get());
    }
    return candidates.stream()
        .flatMap(mergeOn -> path(mergeOn, onLeft, onRight).stream())
        .findFirst();
  }

  private Optional<AccessPath> path(MergeOn mergeOn, List<SortKey> onLeft, boolean onRight) {
    List<SortKey> order = KeyOrder.withoutRepeats(onLeft);
    JoinSpec spec = spec(mergeOn, order);
    if ((spec.keepsLeftSequence() || onRight) && KeyOrder.satisfies(spec.leftOrder(), order)) {
      return Optional.of(new AccessPath(spec, spec.leftOrder(), onRight ? List.of() : onLeft));
    }
    if (!spec.keepsLeftSequence() || !KeyOrder.satisfies(order, spec.leftOrder())) {
      return Optional.empty();
    }
    List<SortKey> further =
        order.subList(KeyOrder.withoutRepeats(spec.leftOrder()).size(), order.size());
    return Optional.of(
        new AccessPath(
            spec, Stream.concat(spec.leftOrder().stream(), further.stream()).toList(), onLeft));
  }

  /** The keys that lead {@code preferred} come first, in its directions. */
  private JoinSpec spec(MergeOn mergeOn, List<SortKey> preferred) {
    List<SortKey> leftKeys = new ArrayList<>();
    List<SortKey> rightKeys = new ArrayList<>();
    Set<Integer> nullSafe = new HashSet<>();
    BiConsumer<KeyPair, SortKey> add =
        (pair, direction) -> {
          if (pair.nullSafe()) {
            nullSafe.add(leftKeys.size());
          }
          leftKeys.add(direction.at(pair.left(), pair.leftType()));
          rightKeys.add(direction.at(pair.right(), pair.rightType()));
        };
    List<KeyPair> rest = new ArrayList<>(keys);
    for (SortKey key : preferred) {
      List<KeyPair> pairs = rest.stream().filter(pair -> pair.left() == key.column()).toList();
      if (pairs.isEmpty()) {
        break;
      }
      pairs.forEach(pair -> add.accept(pair, key));
      rest.removeAll(pairs);
    }
    rest.forEach(pair -> add.accept(pair, new SortKey(0, pair.leftType(), true, true)));
    return new JoinSpec(type, leftKeys, rightKeys, mergeOn, interval, asofMatch, nullSafe);
  }

  private SortKey onOwnColumn(SortKey key, int leftWidth, Equality equality) {
    List<SortKey> own = new ArrayList<>();
    keys.forEach(pair -> own.add(key.at(pair.left(), pair.leftType())));
    Comparison time = interval != null ? interval.lower() : asofMatch;
    Operand leftTime = time == null ? null : time.rightFirst().second();
    // A time that was added to the left side for the join is no column of the joined row.
    if (leftTime != null && leftTime.column() < leftWidth) {
      own.add(key.at(leftTime.column(), leftTime.storedType()));
    }
    keys.forEach(pair -> own.add(key.at(leftWidth + pair.right(), pair.rightType())));
    return own.stream()
        .filter(it -> equality.holds(key.column(), it.column()))
        .findFirst()
        .orElse(key);
  }

  private Optional<SortKey> leftTwin(SortKey key, int rightColumn) {
    return keys.stream()
        .filter(pair -> pair.right() == rightColumn)
        .map(pair -> key.at(pair.left(), pair.leftType()))
        .findFirst();
  }
}
