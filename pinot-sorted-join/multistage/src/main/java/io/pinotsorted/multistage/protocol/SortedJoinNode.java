package io.pinotsorted.multistage.protocol;

import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.join.spec.Comparison;
import io.pinotsorted.join.spec.Interval;
import io.pinotsorted.join.spec.JoinSpec;
import io.pinotsorted.join.spec.Operand;
import io.pinotsorted.join.spec.Side;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.query.planner.logical.RexExpression;
import org.apache.pinot.query.planner.plannode.JoinNode;
import org.apache.pinot.query.planner.plannode.PlanNode;

/**
 * A join that the broker has prepared for merging. Servers merge on this mark and never on the
 * user's hint, which also reaches them in plans that nobody prepared. Its strategy is HASH even for
 * ASOF, because Pinot garbles the stage statistics of any other.
 */
public final class SortedJoinNode extends JoinNode {
  private static final String NAME = "sortedMergeJoin";

  private final JoinSpec spec;

  /**
   * Replaces {@code stock}.
   *
   * @param residual over the columns of both {@code inputs}
   * @param outputOrder the order that the join's reader wants, on left columns; or none
   * @param keysFirst whether the left input's senders wait for the right input's keys
   */
  public SortedJoinNode(
      JoinNode stock,
      JoinHint hint,
      JoinSpec spec,
      List<PlanNode> inputs,
      List<RexExpression> residual,
      KeyOrder outputOrder,
      boolean keysFirst) {
    super(
        stock.getStageId(),
        stock.getJoinType().projectsRight() ? pairSchema(inputs) : inputs.get(0).getDataSchema(),
        hint.withoutStrategy()
            .toNodeHint()
            .with(
                Protocol.HINT, Protocol.mark(NAME, SpecText.encode(spec, outputOrder, keysFirst))),
        inputs,
        stock.getJoinType(),
        spec.leftKeys().stream().map(SortKey::column).toList(),
        spec.rightKeys().stream().map(SortKey::column).toList(),
        Stream.concat(Stream.of(MissingPluginGuard.CALL), residual.stream()).toList(),
        JoinStrategy.HASH);
    this.spec = spec;
  }

  public static Optional<JoinSpec> specOf(JoinNode node) {
    return Protocol.read(node, NAME).map(SpecText::decode);
  }

  public static KeyOrder outputOrderOf(JoinNode node) {
    return new KeyOrder(
        SpecText.decodeOutputOrder(Protocol.read(node, NAME).orElseThrow()),
        Protocol.isRanged(node));
  }

  public static boolean sendsKeysFirst(JoinNode node) {
    return Boolean.parseBoolean(Protocol.read(node, NAME).orElseThrow().get(SpecText.KEYS_FIRST));
  }

  public static List<RexExpression> residualOf(JoinNode node) {
    List<RexExpression> conditions = node.getNonEquiConditions();
    return conditions.subList(1, conditions.size());
  }

  /** The columns of the left input, then those of the right. */
  public static DataSchema pairSchema(List<PlanNode> inputs) {
    List<DataSchema> sides = inputs.stream().map(PlanNode::getDataSchema).toList();
    return new DataSchema(
        sides.stream().flatMap(side -> Stream.of(side.getColumnNames())).toArray(String[]::new),
        sides.stream()
            .flatMap(side -> Stream.of(side.getColumnDataTypes()))
            .toArray(ColumnDataType[]::new));
  }

  @Override
  public String explain() {
    List<String> terms = new ArrayList<>();
    for (int i = 0; i < getLeftKeys().size(); i++) {
      terms.add(name(0, getLeftKeys().get(i)) + " = " + name(1, getRightKeys().get(i)));
    }
    Interval interval = spec.interval();
    if (interval != null) {
      terms.add(describe(interval.lower()));
      terms.add(describe(interval.upper()));
    }
    if (spec.asofMatch() != null) {
      terms.add(describe(spec.asofMatch()));
    }
    if (!residualOf(this).isEmpty()) {
      terms.add("residual");
    }
    String order = " merge_order=" + spec.mergeOn().name().toLowerCase(Locale.ROOT);
    List<String> seeking =
        Stream.of(Side.values())
            .filter(spec::seeks)
            .map(side -> side.name().toLowerCase(Locale.ROOT))
            .toList();
    return "SORTED_MERGE_JOIN(%s%s) %s%s%s"
        .formatted(
            getJoinType(),
            interval == null ? "" : " INTERVAL",
            terms,
            interval == null && spec.asofMatch() == null ? "" : order,
            seeking.isEmpty() ? "" : " seeks=" + String.join(",", seeking));
  }

  private String describe(Comparison comparison) {
    String operator =
        switch (comparison.operator()) {
          case LESS -> " < ";
          case LESS_OR_EQUAL -> " <= ";
          case EQUAL -> " = ";
          case GREATER_OR_EQUAL -> " >= ";
          case GREATER -> " > ";
        };
    return describe(comparison.first()) + operator + describe(comparison.second());
  }

  private String describe(Operand operand) {
    String column =
        switch (operand.side()) {
          case LEFT -> name(0, operand.column());
          case RIGHT -> name(1, operand.column());
        };
    String offset = operand.offset().toString();
    if (operand.offset().doubleValue() == 0) {
      return column;
    }
    return column + (offset.startsWith("-") ? " - " + offset.substring(1) : " + " + offset);
  }

  private String name(int input, int column) {
    return (input == 0 ? "left." : "right.")
        + getInputs().get(input).getDataSchema().getColumnName(column);
  }
}
