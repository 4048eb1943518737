package io.pinotsorted.multistage.plan;

import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.join.plan.JoinOptions;
import io.pinotsorted.join.plan.JoinOrders;
import io.pinotsorted.join.plan.JoinOrders.KeyPair;
import io.pinotsorted.join.plan.JoinOrders.Reading;
import io.pinotsorted.join.spec.JoinSpec;
import io.pinotsorted.join.spec.JoinType;
import io.pinotsorted.join.spec.MergeOn;
import io.pinotsorted.multistage.config.PlanError;
import io.pinotsorted.multistage.protocol.Collations;
import io.pinotsorted.multistage.protocol.JoinHint;
import io.pinotsorted.multistage.protocol.PrivateField;
import io.pinotsorted.multistage.protocol.SortedJoinNode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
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
final class MergeableJoin {
  final JoinSide left;
  final JoinSide right;
  final boolean needsOneWorker;
  final JoinNode join;

  private final JoinHint hint;
  private final Tables tables;

  private final TimeCondition time;
  private final JoinOrders orders;

  /** If it {@code mayTryAllPairs}, a join with nothing to merge on is one group of equal keys. */
  MergeableJoin(JoinNode join, JoinHint hint, Tables tables, boolean mayTryAllPairs)
      throws Refusal {
    this.join = join;
    this.hint = hint;
    this.tables = tables;
    Optional<MergeOn> chosen = JoinOptions.MERGE_ORDER.read(hint.options());
    if (!PrivateField.PLAN_NODE_INPUTS.isAvailable()) {
      throw unsupported(
          "This Pinot build does not let the plugin edit plans; see the broker's log");
    }
    JoinType type = typeOf(join);
    left = side(join.getInputs().get(0));
    right = side(join.getInputs().get(1));
    List<KeyPair> keys = new ArrayList<>();
    for (int i = 0; i < join.getLeftKeys().size(); i++) {
      keys.add(keyPair(join.getLeftKeys().get(i), join.getRightKeys().get(i)));
    }

    time = TimeCondition.of(join, left, right, tables);
    if (keys.isEmpty() && time.residual().stream().anyMatch(Expressions::isNeverTrue)) {
      // The planner has folded an empty window away. Two keys that differ say the same.
      keys.add(new KeyPair(constant(left, 0), DataType.INT, constant(right, 1), DataType.INT));
    }
    if (keys.isEmpty() && !time.isOnTime() && mayTryAllPairs) {
      keys.add(new KeyPair(constant(left, 0), DataType.INT, constant(right, 0), DataType.INT));
    }
    if (keys.isEmpty() && !time.isOnTime()) {
      throw new Refusal(
          PlanError.SORTED_JOIN_NO_KEY,
          "The join has no equality between its sides, and does not bound a numeric or TIMESTAMP"
              + " column of one side above and below by one of the other. Add such a condition");
    }
    needsOneWorker = Placement.needsOneWorker(type, left, right, tables);
    orders =
        new JoinOrders(
            type,
            keys,
            time.interval(),
            time.asofMatch(),
            chosen.orElse(null),
            JoinSide.stored(left, right, tables));
  }

  /** The reading that suits the tables best. */
  Reading natural() {
    return orders.natural();
  }

  /** A reading whose output is in {@code wanted} order, if there is one. */
  Optional<Reading> yielding(List<SortKey> wanted) {
    int[] groups = EqualColumns.of(join);
    return orders.yielding(
        wanted, left.width(), (a, b) -> Math.max(a, b) < groups.length && groups[a] == groups[b]);
  }

  /** Rewrites one side to give some of its columns in an order. */
  interface Inputs {
    /** {@code order} is over the {@code kept} columns. */
    PlanNode of(JoinSide side, int[] kept, List<SortKey> order, boolean ranged, boolean awaitsKeys);
  }

  /**
   * The merge join, with the columns that Pinot planned. Those that are not {@code read} are not
   * sent to it, unless it needs them itself, and come out null.
   */
  PlanNode toNode(Reading planned, BitSet read, boolean rangesWillDo, Inputs inputs) {
    BitSet used = Expressions.columnsIn(time.residual());
    used.or(read);
    BitSet usedOnLeft = used.get(0, left.width());
    planned.spec().leftKeys().forEach(key -> usedOnLeft.set(key.column()));
    BitSet usedOnRight = used.get(left.width(), left.width() + right.width());
    planned.spec().rightKeys().forEach(key -> usedOnRight.set(key.column()));
    int[] leftKept = left.needed(usedOnLeft, planned.leftOrder());
    int[] rightKept = right.needed(usedOnRight, planned.spec().rightOrder());
    Reading reading =
        planned.onColumns(
            column -> Arrays.binarySearch(leftKept, column),
            column -> Arrays.binarySearch(rightKept, column));
    IntFunction<RexExpression> moved =
        column -> {
          boolean isLeft = column < left.width();
          int place =
              isLeft
                  ? Arrays.binarySearch(leftKept, column)
                  : Arrays.binarySearch(rightKept, column - left.width());
          return place < 0
              ? new RexExpression.Literal(join.getDataSchema().getColumnDataType(column), null)
              : new InputRef(isLeft ? place : leftKept.length + place);
        };
    boolean keysFirst = sendsKeysFirst(planned);
    boolean ranged = rangesWillDo && !time.isOnTime() && !keysFirst;
    PlanNode merge =
        new SortedJoinNode(
            join,
            hint,
            reading.spec(),
            List.of(
                inputs.of(left, leftKept, reading.leftOrder(), ranged, keysFirst),
                inputs.of(right, rightKept, reading.spec().rightOrder(), ranged, false)),
            time.residual().stream().map(term -> Expressions.substitute(term, moved)).toList(),
            new KeyOrder(reading.outputOrder(), ranged),
            keysFirst);
    List<RexExpression> columns =
        IntStream.range(0, join.getDataSchema().size()).mapToObj(moved).toList();
    return columns.equals(Expressions.firstColumns(merge.getDataSchema().size()))
        ? merge
        : new ProjectNode(
            join.getStageId(), join.getDataSchema(), NodeHint.EMPTY, List.of(merge), columns);
  }

  /**
   * Pinot would put a semi join's keys into its left table's filter. A scan of a sorted column does
   * as well by seeking, but any other would have read all its rows by then, so it waits for the
   * keys.
   */
  private boolean sendsKeysFirst(Reading reading) {
    JoinSpec spec = reading.spec();
    PlanNode rows = left.columns().toNode();
    return spec.type() == JoinType.SEMI
        && spec.mergedKeys() > 0
        && LeafSort.isSelection(rows)
        && !tables.isSortedColumn(rows, spec.leftKeys().get(0).column());
  }

  private KeyPair keyPair(int leftColumn, int rightColumn) throws Refusal {
    ColumnDataType leftType = left.receive().getDataSchema().getColumnDataType(leftColumn);
    ColumnDataType rightType = right.receive().getDataSchema().getColumnDataType(rightColumn);
    Optional<DataType> common = Collations.comparableType(leftType);
    if (common.isEmpty() || !common.equals(Collations.comparableType(rightType))) {
      throw new Refusal(
          PlanError.SORTED_JOIN_NO_KEY,
          "Keys of types %s and %s have no common order. Cast them to one single-value type"
              .formatted(leftType, rightType));
    }
    return new KeyPair(leftColumn, common.get(), rightColumn, common.get());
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
