package io.pinotsorted.multistage.plan;

import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.join.spec.JoinSpec;
import io.pinotsorted.join.spec.JoinType;
import io.pinotsorted.join.spec.MergeOn;
import io.pinotsorted.multistage.config.MultiStageSettings;
import io.pinotsorted.multistage.config.PlanError;
import io.pinotsorted.multistage.protocol.Collations;
import io.pinotsorted.multistage.protocol.JoinHint;
import io.pinotsorted.multistage.protocol.PrivateField;
import io.pinotsorted.multistage.protocol.SortedJoinNode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.pinot.calcite.rel.logical.PinotRelExchangeType;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.query.planner.logical.RexExpression;
import org.apache.pinot.query.planner.logical.RexExpression.InputRef;
import org.apache.pinot.query.planner.plannode.JoinNode;
import org.apache.pinot.query.planner.plannode.MailboxReceiveNode;
import org.apache.pinot.query.planner.plannode.PlanNode;
import org.apache.pinot.query.planner.plannode.PlanNode.NodeHint;
import org.apache.pinot.query.planner.plannode.ProjectNode;
import org.apache.pinot.spi.data.FieldSpec.DataType;

/** How one join can be merged. Working that out changes nothing in Pinot's plan. */
final class JoinPlan {
  final JoinSide left;
  final JoinSide right;
  final boolean needsOneWorker;

  private final JoinNode join;
  private final JoinHint hint;
  private final JoinType type;
  private final TimeCondition time;
  private final List<KeyPair> keys = new ArrayList<>();
  private final MergeOn mergeOn;

  /** An equality key, and how many of the two tables are stored in order of it. */
  private record KeyPair(int left, int right, DataType type, int sortedSides) {}

  /**
   * The orders to read the inputs in.
   *
   * @param leftOrder may go on past what the join itself needs
   * @param progressColumns the left columns that tell how far the output has come in its order
   */
  record Reading(JoinSpec spec, List<SortKey> leftOrder, List<Integer> progressColumns) {}

  JoinPlan(JoinNode join, JoinHint hint, Tables tables) throws Refusal {
    this.join = join;
    this.hint = hint;
    Optional<MergeOn> chosen = MultiStageSettings.MERGE_ORDER.read(hint.options());
    if (!PrivateField.PLAN_NODE_INPUTS.isAvailable()) {
      throw unsupported(
          "This Pinot build does not let the plugin edit plans; see the broker's log");
    }
    type = typeOf(join);
    left = side(join.getInputs().get(0));
    right = side(join.getInputs().get(1));
    for (int i = 0; i < join.getLeftKeys().size(); i++) {
      keys.add(keyPair(join.getLeftKeys().get(i), join.getRightKeys().get(i), tables));
    }
    keys.sort(Comparator.comparingInt(KeyPair::sortedSides).reversed());
    time = TimeCondition.of(join, left, right, tables);
    if (keys.isEmpty() && time.residual().stream().anyMatch(Expressions::isNeverTrue)) {
      // The planner has folded an empty window away. Two keys that differ say the same.
      keys.add(new KeyPair(constant(left, 0), constant(right, 1), DataType.INT, 0));
    }
    if (keys.isEmpty() && !time.isOnTime()) {
      throw new Refusal(
          PlanError.SORTED_JOIN_NO_KEY,
          "The join has no equality between its sides, and does not bound a numeric or TIMESTAMP"
              + " column of one side above and below by one of the other. Add such a condition");
    }
    needsOneWorker = Placement.needsOneWorker(type, left, right, tables);
    if (keys.isEmpty() || !time.isOnTime()) {
      mergeOn = keys.isEmpty() ? MergeOn.TIME : MergeOn.KEY;
    } else {
      // With nothing to choose by, key order holds less: one window, not one for each key.
      boolean byTime = time.sortedSides() > keys.get(0).sortedSides();
      mergeOn = chosen.orElse(byTime ? MergeOn.TIME : MergeOn.KEY);
    }
  }

  /**
   * Whether each key has one worker on both sides. A row that went to another worker then matches
   * nothing here, and can stand in the input as a watermark.
   */
  boolean hashesBothSides() {
    return !left.send().getKeys().isEmpty() && !right.send().getKeys().isEmpty();
  }

  /** The reading that suits the tables best. */
  Reading natural() {
    JoinSpec spec = spec(List.of());
    return new Reading(spec, spec.leftOrder(), List.of());
  }

  /** A reading whose output is in {@code wanted} order, if there is one. */
  Optional<Reading> yielding(List<SortKey> wanted) {
    if (wanted.isEmpty()) {
      return Optional.empty();
    }
    // In these joins the keys of every output row are equal, or the left ones are padding.
    boolean onRight = type == JoinType.RIGHT && !time.isOnTime();
    if (onRight && wanted.stream().anyMatch(key -> key.column() < left.width())) {
      return Optional.empty();
    }
    List<SortKey> onLeft = new ArrayList<>();
    for (SortKey key : wanted) {
      int column = key.column();
      if (column >= left.width()) {
        column = onRight || type == JoinType.INNER ? leftTwin(column - left.width()) : -1;
      }
      if (column < 0) {
        return Optional.empty();
      }
      onLeft.add(Orders.at(key, column));
    }
    List<SortKey> order = Orders.withoutRepeats(onLeft);
    JoinSpec spec = spec(order);
    List<Integer> progress = onRight ? List.of() : onLeft.stream().map(SortKey::column).toList();
    if ((spec.keepsLeftSequence() || onRight) && Orders.satisfies(spec.leftOrder(), order)) {
      return Optional.of(new Reading(spec, spec.leftOrder(), progress));
    }
    return spec.keepsLeftSequence() && Orders.satisfies(order, spec.leftOrder())
        ? Optional.of(new Reading(spec, order, progress))
        : Optional.empty();
  }

  /** The merge join over inputs in the reading's orders, with the columns that Pinot planned. */
  PlanNode toNode(Reading reading, PlanNode leftInput, PlanNode rightInput) {
    int added = leftInput.getDataSchema().size() - left.width();
    IntFunction<RexExpression> moved =
        column -> new InputRef(column < left.width() ? column : column + added);
    PlanNode merge =
        new SortedJoinNode(
            join,
            hint,
            reading.spec(),
            List.of(leftInput, rightInput),
            time.residual().stream().map(term -> Expressions.substitute(term, moved)).toList(),
            reading.progressColumns());
    int width = join.getDataSchema().size();
    if (merge.getDataSchema().size() == width) {
      return merge;
    }
    return new ProjectNode(
        join.getStageId(),
        join.getDataSchema(),
        NodeHint.EMPTY,
        List.of(merge),
        IntStream.range(0, width).mapToObj(moved).toList());
  }

  /** The keys that lead {@code preferred} come first, in its directions. */
  private JoinSpec spec(List<SortKey> preferred) {
    List<SortKey> leftKeys = new ArrayList<>();
    List<SortKey> rightKeys = new ArrayList<>();
    List<KeyPair> rest = new ArrayList<>(keys);
    for (SortKey key : preferred) {
      List<KeyPair> pairs = rest.stream().filter(pair -> pair.left() == key.column()).toList();
      if (pairs.isEmpty()) {
        break;
      }
      for (KeyPair pair : pairs) {
        leftKeys.add(new SortKey(pair.left(), pair.type(), key.ascending(), key.nullsLast()));
        rightKeys.add(new SortKey(pair.right(), pair.type(), key.ascending(), key.nullsLast()));
      }
      rest.removeAll(pairs);
    }
    for (KeyPair pair : rest) {
      leftKeys.add(new SortKey(pair.left(), pair.type(), true, true));
      rightKeys.add(new SortKey(pair.right(), pair.type(), true, true));
    }
    return new JoinSpec(type, leftKeys, rightKeys, mergeOn, time.interval(), time.asofMatch());
  }

  private int leftTwin(int rightColumn) {
    return keys.stream()
        .filter(pair -> pair.right() == rightColumn)
        .mapToInt(KeyPair::left)
        .findFirst()
        .orElse(-1);
  }

  private KeyPair keyPair(int leftColumn, int rightColumn, Tables tables) throws Refusal {
    ColumnDataType leftType = left.receive().getDataSchema().getColumnDataType(leftColumn);
    ColumnDataType rightType = right.receive().getDataSchema().getColumnDataType(rightColumn);
    Optional<DataType> common = Collations.comparableType(leftType);
    if (common.isEmpty() || !common.equals(Collations.comparableType(rightType))) {
      throw new Refusal(
          PlanError.SORTED_JOIN_NO_KEY,
          "Keys of types %s and %s have no common order. Cast them to one single-value type"
              .formatted(leftType, rightType));
    }
    int sortedSides =
        (left.isSortedColumn(leftColumn, tables) ? 1 : 0)
            + (right.isSortedColumn(rightColumn, tables) ? 1 : 0);
    return new KeyPair(leftColumn, rightColumn, common.get(), sortedSides);
  }

  private static int constant(JoinSide side, int value) {
    return side.columns().require(new RexExpression.Literal(ColumnDataType.INT, value));
  }

  private static JoinSide side(PlanNode input) throws Refusal {
    if (input instanceof MailboxReceiveNode receive
        && receive.getExchangeType() == PinotRelExchangeType.STREAMING) {
      return new JoinSide(receive);
    }
    throw unsupported("Pinot has planned the join inside a table scan");
  }

  private static JoinType typeOf(JoinNode join) throws Refusal {
    return switch (join.getJoinType()) {
      case INNER, ASOF -> JoinType.INNER;
      case LEFT, LEFT_ASOF -> JoinType.LEFT;
      case RIGHT -> JoinType.RIGHT;
      case FULL -> JoinType.FULL;
      case SEMI -> JoinType.SEMI;
      default -> throw unsupported("A join of type " + join.getJoinType() + " cannot be merged");
    };
  }

  private static Refusal unsupported(String cause) {
    return new Refusal(PlanError.SORTED_JOIN_UNSUPPORTED_PLAN, cause);
  }
}
