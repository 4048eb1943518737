package io.pinotsorted.multistage.plan;

import io.pinotsorted.orderby.segment.Monotone;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.pinot.common.function.FunctionRegistry;
import org.apache.pinot.common.request.context.ExpressionContext;
import org.apache.pinot.common.request.context.RequestContextUtils;
import org.apache.pinot.common.utils.request.RequestUtils;
import org.apache.pinot.query.parser.CalciteRexExpressionParser;
import org.apache.pinot.query.planner.logical.RexExpression;
import org.apache.pinot.query.planner.logical.RexExpression.FunctionCall;
import org.apache.pinot.query.planner.logical.RexExpression.InputRef;
import org.apache.pinot.query.planner.plannode.AggregateNode;
import org.apache.pinot.query.planner.plannode.FilterNode;
import org.apache.pinot.query.planner.plannode.PlanNode;
import org.apache.pinot.query.planner.plannode.ProjectNode;
import org.apache.pinot.query.planner.plannode.TableScanNode;

/** The keys of an aggregate that a leaf computes, as expressions over its table's columns. */
final class ScanKeys {
  private final List<ExpressionContext> keys = new ArrayList<>();
  private final Map<ExpressionContext, Integer> listedValues = new HashMap<>();
  private final Tables tables;
  private final int stage;
  private boolean multiValued;

  /** The aggregate's rows are a {@link LeafSort#isSelection selection}. */
  ScanKeys(AggregateNode aggregate, Tables tables) {
    this.tables = tables;
    this.stage = aggregate.getStageId();
    for (PlanNode node = aggregate; !node.getInputs().isEmpty(); node = node.getInputs().get(0)) {
      if (node instanceof FilterNode filter) {
        Comparisons.conjuncts(List.of(filter.getCondition()))
            .forEach(term -> noteValueList(term, filter));
      }
    }
    for (int column : aggregate.getGroupKeys()) {
      keys.add(resolve(new InputRef(column), aggregate.getInputs().get(0)));
    }
  }

  /** Whether a row may belong to several groups, as under {@code ARRAY_TO_MV}. */
  boolean isMultiValued() {
    return multiValued;
  }

  /** The keys that the table is sorted on, and then those that its segments are cut by. */
  List<Integer> inStoredOrder() {
    return Stream.<BiPredicate<Integer, String>>of(tables::isSortedOn, tables::isCutBy)
        .flatMap(
            holds ->
                IntStream.range(0, keys.size())
                    .filter(
                        key ->
                            Monotone.of(keys.get(key))
                                .filter(it -> holds.test(stage, it.column()))
                                .isPresent())
                    .boxed())
        .distinct()
        .toList();
  }

  /** Finite only if the filter lists the values of every key. */
  double mostGroups() {
    return keys.stream()
        .mapToDouble(
            key -> listedValues.containsKey(key) ? listedValues.get(key) : Double.POSITIVE_INFINITY)
        .reduce(1, (a, b) -> a * b);
  }

  private void noteValueList(RexExpression term, FilterNode filter) {
    if (term instanceof FunctionCall call
        && Set.of("EQUALS", "IN").contains(call.getFunctionName())) {
      List<RexExpression> operands = call.getFunctionOperands();
      if (operands.get(0) instanceof InputRef
          && operands.stream().skip(1).allMatch(RexExpression.Literal.class::isInstance)) {
        listedValues.put(resolve(operands.get(0), filter), operands.size() - 1);
      }
    }
  }

  boolean areInAStarTree() {
    Set<String> columns = new HashSet<>();
    keys.forEach(key -> key.getColumns(columns));
    return tables.hasStarTreeOver(stage, columns);
  }

  private ExpressionContext resolve(RexExpression expression, PlanNode node) {
    if (node instanceof TableScanNode scan) {
      multiValued |= spreadsAnArray(expression);
      return RequestContextUtils.getExpression(
          CalciteRexExpressionParser.toExpression(
              expression,
              scan.getColumns().stream().map(RequestUtils::getIdentifierExpression).toList()));
    }
    return resolve(
        node instanceof ProjectNode project
            ? Expressions.substitute(expression, project.getProjects()::get)
            : expression,
        node.getInputs().get(0));
  }

  private static boolean spreadsAnArray(RexExpression expression) {
    return expression instanceof FunctionCall call
        && (FunctionRegistry.canonicalize(call.getFunctionName()).equals("arraytomv")
            || call.getFunctionOperands().stream().anyMatch(ScanKeys::spreadsAnArray));
  }
}
