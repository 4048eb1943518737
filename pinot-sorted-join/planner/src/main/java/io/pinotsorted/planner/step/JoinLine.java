package io.pinotsorted.planner.step;

import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.join.spec.Comparison;
import io.pinotsorted.join.spec.HashSpec;
import io.pinotsorted.join.spec.Interval;
import io.pinotsorted.join.spec.JoinSpec;
import io.pinotsorted.join.spec.JoinType;
import io.pinotsorted.join.spec.Operand;
import io.pinotsorted.join.spec.Side;
import io.pinotsorted.planner.tree.Node;
import io.pinotsorted.planner.tree.Operator;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.collections4.ListUtils;

/** A join's line in an explain: its type, its condition, and how it reads its sides. */
record JoinLine(Node join, List<String> terms) {
  static String of(Node join) {
    Step step = ((Operator.Own) join.operator()).step();
    JoinLine line = new JoinLine(join, new ArrayList<>());
    return step instanceof Step.MergeJoin merge
        ? line.of(merge.spec())
        : line.of((Step.LookupJoin) step);
  }

  private String of(Step.LookupJoin lookup) {
    HashSpec spec = lookup.spec();
    addKeys(spec.leftKeys(), spec.rightKeys(), spec.nullSafeKeys());
    return "SORTED_LOOKUP_JOIN(%s) %s build=%s%s"
        .formatted(
            spec.type(),
            condition(),
            lowerCase(spec.build()),
            lookup.byIndex() ? " (dimension table)" : "");
  }

  private String of(JoinSpec spec) {
    addKeys(spec.leftKeys(), spec.rightKeys(), spec.nullSafeKeys());
    String type = spec.type().name();
    Interval interval = spec.interval();
    if (interval != null) {
      add(interval.lower());
      add(interval.upper());
      type += " INTERVAL";
    }
    if (spec.asofMatch() != null) {
      add(spec.asofMatch());
      type = spec.type() == JoinType.LEFT ? "LEFT_ASOF" : "ASOF";
    }
    List<String> seeking =
        Stream.of(Side.values()).filter(spec::seeks).map(JoinLine::lowerCase).toList();
    return "SORTED_MERGE_JOIN(%s) %s%s%s"
        .formatted(
            type,
            condition(),
            interval == null && spec.asofMatch() == null
                ? ""
                : " merge_order=" + lowerCase(spec.mergeOn()),
            seeking.isEmpty() ? "" : " seeks=" + String.join(",", seeking));
  }

  private List<String> condition() {
    return ((Operator.Own) join.operator()).expressions().isEmpty()
        ? terms
        : ListUtils.union(terms, List.of("residual"));
  }

  private void addKeys(List<SortKey> left, List<SortKey> right, Set<Integer> nullSafe) {
    for (int key = 0; key < left.size(); key++) {
      terms.add(
          name(Side.LEFT, left.get(key).column())
              + (nullSafe.contains(key) ? " IS NOT DISTINCT FROM " : " = ")
              + name(Side.RIGHT, right.get(key).column()));
    }
  }

  private void add(Comparison comparison) {
    String operator =
        switch (comparison.operator()) {
          case LESS -> " < ";
          case LESS_OR_EQUAL -> " <= ";
          case EQUAL -> " = ";
          case GREATER_OR_EQUAL -> " >= ";
          case GREATER -> " > ";
        };
    terms.add(describe(comparison.first()) + operator + describe(comparison.second()));
  }

  private String describe(Operand operand) {
    String column = name(operand.side(), operand.column());
    String offset = operand.offset().toString();
    if (operand.offset().doubleValue() == 0) {
      return column;
    }
    return column + (offset.startsWith("-") ? " - " + offset.substring(1) : " + " + offset);
  }

  private String name(Side side, int column) {
    return lowerCase(side)
        + "."
        + join.inputs().get(side == Side.LEFT ? 0 : 1).schema().getColumnName(column);
  }

  private static String lowerCase(Enum<?> value) {
    return value.name().toLowerCase(Locale.ROOT);
  }
}
