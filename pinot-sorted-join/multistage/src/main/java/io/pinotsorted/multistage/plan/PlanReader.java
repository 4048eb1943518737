package io.pinotsorted.multistage.plan;

import static java.util.Objects.requireNonNull;

import io.pinotsorted.core.stream.RowRange;
import io.pinotsorted.core.window.Frame;
import io.pinotsorted.join.set.SetOperation;
import io.pinotsorted.join.spec.JoinType;
import io.pinotsorted.multistage.protocol.CarrierNodes;
import io.pinotsorted.multistage.protocol.Collations;
import io.pinotsorted.multistage.protocol.Rex;
import io.pinotsorted.planner.statistics.Table;
import io.pinotsorted.planner.tree.Node;
import io.pinotsorted.planner.tree.Operator;
import io.pinotsorted.planner.tree.Orders;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.apache.commons.collections4.ListUtils;
import org.apache.commons.collections4.MapUtils;
import org.apache.commons.lang3.EnumUtils;
import org.apache.pinot.calcite.rel.hint.PinotHintOptions;
import org.apache.pinot.calcite.rel.logical.PinotRelExchangeType;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.config.QueryOptionsUtils;
import org.apache.pinot.query.planner.logical.RexExpression;
import org.apache.pinot.query.planner.physical.DispatchablePlanContext;
import org.apache.pinot.query.planner.plannode.AggregateNode;
import org.apache.pinot.query.planner.plannode.EnrichedJoinNode;
import org.apache.pinot.query.planner.plannode.FilterNode;
import org.apache.pinot.query.planner.plannode.JoinNode;
import org.apache.pinot.query.planner.plannode.MailboxReceiveNode;
import org.apache.pinot.query.planner.plannode.MailboxSendNode;
import org.apache.pinot.query.planner.plannode.PlanNode;
import org.apache.pinot.query.planner.plannode.ProjectNode;
import org.apache.pinot.query.planner.plannode.SetOpNode;
import org.apache.pinot.query.planner.plannode.SortNode;
import org.apache.pinot.query.planner.plannode.TableScanNode;
import org.apache.pinot.query.planner.plannode.UnnestNode;
import org.apache.pinot.query.planner.plannode.ValueNode;
import org.apache.pinot.query.planner.plannode.WindowNode;
import org.apache.pinot.spi.utils.builder.TableNameBuilder;

/** Translates Pinot's plan to the planner's. Each node keeps Pinot's own as its origin. */
final class PlanReader {
  private static final int PINOTS_MAX_ROWS_IN_WINDOW = 1 << 20;

  private final DispatchablePlanContext context;
  private final Map<String, Table> tables;

  /** By stage, as a spool has several readers. */
  private final Map<Integer, Node> sent = new HashMap<>();

  private PlanReader(DispatchablePlanContext context, Map<String, Table> tables) {
    this.context = context;
    this.tables = tables;
  }

  static Node read(
      PlanNode root,
      DispatchablePlanContext context,
      Function<Collection<String>, Map<String, Table>> catalog) {
    List<String> names =
        context.getDispatchablePlanMetadataMap().values().stream()
            .flatMap(it -> it.getScannedTables().stream())
            .toList();
    return new PlanReader(context, catalog.apply(names)).read(root);
  }

  private Node read(PlanNode node) {
    List<Node> inputs = new ArrayList<>();
    if (node instanceof MailboxReceiveNode receive) {
      if (!sent.containsKey(receive.getSenderStageId())) {
        sent.put(receive.getSenderStageId(), read(receive.getSender().getInputs().get(0)));
      }
      inputs.add(sent.get(receive.getSenderStageId()));
    }
    for (PlanNode input : node.getInputs()) {
      inputs.add(read(input));
    }
    return node instanceof EnrichedJoinNode fused
        ? takenApart(fused, inputs)
        : new Node(operatorOf(node), node.getDataSchema(), inputs, node.getStageId(), node);
  }

  private Operator operatorOf(PlanNode node) {
    DataSchema schema = node.getDataSchema();
    if (node instanceof TableScanNode scan) {
      String name =
          requireNonNull(context.getDispatchablePlanMetadataMap().get(node.getStageId()))
              .getScannedTables()
              .get(0);
      Map<String, String> hint = hintOf(node, PinotHintOptions.TABLE_HINT_OPTIONS);
      return new Operator.Scan(
          TableNameBuilder.extractRawTableName(name),
          requireNonNull(tables.get(name)),
          scan.getColumns(),
          !hint.isEmpty(),
          Boolean.parseBoolean(hint.get(PinotHintOptions.TableHintOptions.IS_REPLICATED)));
    } else if (node instanceof FilterNode filter) {
      return new Operator.Filter(Rex.read(filter.getCondition()));
    } else if (node instanceof ProjectNode project) {
      return new Operator.Project(Rex.read(project.getProjects()));
    } else if (node instanceof UnnestNode unnest) {
      return new Operator.Unnest(
          Rex.unnestsArrays(unnest),
          ListUtils.union(unnest.getElementIndexes(), List.of(unnest.getOrdinalityIndex())));
    } else if (node instanceof JoinNode join) {
      return joinOf(join);
    } else if (node instanceof AggregateNode aggregate) {
      return groupsOf(aggregate);
    } else if (node instanceof WindowNode window) {
      return windowOf(window);
    } else if (node instanceof SetOpNode set) {
      return new Operator.SetOp(
          set.getSetOpType() == SetOpNode.SetOpType.MINUS
              ? SetOperation.Kind.EXCEPT
              : SetOperation.Kind.valueOf(set.getSetOpType().name()),
          set.isAll());
    } else if (node instanceof SortNode sort) {
      return new Operator.Sort(
          Collations.toKeys(sort.getCollations(), schema),
          rangeOf(sort.getOffset(), sort.getFetch()));
    } else if (node instanceof MailboxReceiveNode receive) {
      return exchangeOf(receive);
    }
    return new Operator.Values(((ValueNode) node).getLiteralRows().size());
  }

  private static Operator joinOf(JoinNode join) {
    JoinType type =
        switch (join.getJoinType()) {
          case INNER, ASOF -> JoinType.INNER;
          case LEFT, LEFT_ASOF -> JoinType.LEFT;
          default -> EnumUtils.getEnum(JoinType.class, join.getJoinType().name());
        };
    RexExpression match = join.getMatchCondition();
    return new Operator.Join(
        type,
        join.getLeftKeys(),
        join.getRightKeys(),
        Rex.read(join.getNonEquiConditions()),
        match == null ? null : Rex.read(match),
        CarrierNodes.hintOf(join));
  }

  private static Operator groupsOf(AggregateNode node) {
    Map<String, String> hint = hintOf(node, PinotHintOptions.AGGREGATE_HINT_OPTIONS);
    return new Operator.GroupBy(
        switch (node.getAggType()) {
          case LEAF -> Operator.GroupBy.Half.FIRST;
          case INTERMEDIATE -> Operator.GroupBy.Half.MIDDLE;
          case FINAL -> Operator.GroupBy.Half.LAST;
          case DIRECT -> Operator.GroupBy.Half.BOTH;
        },
        node.getGroupKeys(),
        Rex.readCalls(node.getAggCalls()),
        node.getFilterArgs(),
        node.isLeafReturnFinalResult(),
        node.getLimit(),
        Boolean.parseBoolean(hint.get(PinotHintOptions.AggregateOptions.IS_ENABLE_GROUP_TRIM))
            || hint.containsKey(PinotHintOptions.AggregateOptions.MSE_MIN_GROUP_TRIM_SIZE));
  }

  /** Pinot writes an unbounded end of a frame as the least or greatest int. */
  private Operator windowOf(WindowNode node) {
    String hinted =
        hintOf(node, PinotHintOptions.WINDOW_HINT_OPTIONS)
            .get(PinotHintOptions.WindowHintOptions.MAX_ROWS_IN_WINDOW);
    Integer stated = QueryOptionsUtils.getMaxRowsInWindow(context.getPlannerContext().getOptions());
    return new Operator.Window(
        Orders.ascending(node.getDataSchema(), node.getKeys()),
        Collations.toKeys(node.getCollations(), node.getDataSchema()),
        Rex.readCalls(node.getAggCalls()),
        node.getWindowFrameType() == WindowNode.WindowFrameType.RANGE,
        node.getLowerBound() == Integer.MIN_VALUE ? -Frame.UNBOUNDED : node.getLowerBound(),
        node.getUpperBound() == Integer.MAX_VALUE ? Frame.UNBOUNDED : node.getUpperBound(),
        hinted != null
            ? Integer.parseInt(hinted)
            : Objects.requireNonNullElse(stated, PINOTS_MAX_ROWS_IN_WINDOW));
  }

  private static Operator exchangeOf(MailboxReceiveNode receive) {
    MailboxSendNode send = receive.getSender();
    Operator.Exchange.Kind kind =
        receive.getExchangeType() != PinotRelExchangeType.STREAMING
            ? Operator.Exchange.Kind.FILTER
            : send.isMultiSend()
                ? Operator.Exchange.Kind.SPOOL
                : receive.isSort() ? Operator.Exchange.Kind.SORTING : Operator.Exchange.Kind.PLAIN;
    return new Operator.Exchange(
        kind,
        requireNonNull(
            MapUtils.invertMap(CarrierNodes.DISTRIBUTIONS).get(send.getDistributionType())),
        send.getKeys(),
        send.getHashFunction(),
        send.isPrePartitioned(),
        false);
  }

  /** Undoes Pinot's fusing of a hash join with the filters, projects and limit above it. */
  private static Node takenApart(EnrichedJoinNode fused, List<Node> inputs) {
    Node node =
        new Node(joinOf(fused), fused.getJoinResultSchema(), inputs, fused.getStageId(), fused);
    for (EnrichedJoinNode.FilterProjectRex step : fused.getFilterProjectRexes()) {
      EnrichedJoinNode.FilterProjectRex.ProjectAndResultSchema project =
          step.getProjectAndResultSchema();
      node =
          project == null
              ? node.then(new Operator.Filter(Rex.read(requireNonNull(step.getFilter()))))
              : node.then(
                  new Operator.Project(Rex.read(project.getProject())), project.getSchema());
    }
    RowRange range = rangeOf(fused.getOffset(), fused.getFetch());
    return range.equals(RowRange.ALL) ? node : node.then(new Operator.Sort(List.of(), range));
  }

  private static RowRange rangeOf(int offset, int fetch) {
    return RowRange.of(Math.max(offset, 0), fetch < 0 ? Long.MAX_VALUE : fetch);
  }

  private static Map<String, String> hintOf(PlanNode node, String name) {
    return node.getNodeHint().getHintOptions().getOrDefault(name, Map.of());
  }
}
