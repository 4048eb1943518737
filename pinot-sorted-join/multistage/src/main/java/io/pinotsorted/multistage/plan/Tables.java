package io.pinotsorted.multistage.plan;

import io.pinotsorted.core.control.TableSizes;
import io.pinotsorted.multistage.protocol.OperatorNode;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.Stream;
import org.apache.pinot.calcite.rel.hint.PinotHintOptions.TableHintOptions;
import org.apache.pinot.common.config.provider.TableCache;
import org.apache.pinot.query.planner.physical.DispatchablePlanContext;
import org.apache.pinot.query.planner.physical.DispatchablePlanMetadata;
import org.apache.pinot.query.planner.plannode.AggregateNode;
import org.apache.pinot.query.planner.plannode.EnrichedJoinNode;
import org.apache.pinot.query.planner.plannode.JoinNode;
import org.apache.pinot.query.planner.plannode.MailboxReceiveNode;
import org.apache.pinot.query.planner.plannode.PlanNode;
import org.apache.pinot.query.planner.plannode.ProjectNode;
import org.apache.pinot.query.planner.plannode.SetOpNode;
import org.apache.pinot.query.planner.plannode.SortNode;
import org.apache.pinot.query.planner.plannode.TableScanNode;
import org.apache.pinot.query.planner.plannode.UnnestNode;
import org.apache.pinot.query.planner.plannode.ValueNode;
import org.apache.pinot.query.planner.plannode.WindowNode;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.config.table.TableType;
import org.apache.pinot.spi.data.LogicalTableConfig;
import org.apache.pinot.spi.utils.builder.TableNameBuilder;
import org.jspecify.annotations.Nullable;

/** What the broker's table configurations say about the table that a stage scans. */
final class Tables {
  private final Map<Integer, DispatchablePlanMetadata> stages;
  private final TableCache cache;
  private final TableSizes sizes;
  private final IdentityHashMap<PlanNode, Long> mostRows = new IdentityHashMap<>();

  Tables(DispatchablePlanContext context, TableSizes sizes) {
    this.sizes = sizes;
    stages = context.getDispatchablePlanMetadataMap();
    cache = Objects.requireNonNull(context.getPlannerContext().getEnvConfig().getTableCache());
  }

  /** Whether one worker of the stage can be given an offline and a realtime request. */
  boolean mayBeHybrid(int stage) {
    return configs(stage).size() > 1;
  }

  /** Whether the query says that every server holds the stage's whole table. */
  boolean isReplicated(int stage) {
    Map<String, String> hints = metadata(stage).getTableOptions();
    return hints != null && Boolean.parseBoolean(hints.get(TableHintOptions.IS_REPLICATED));
  }

  /**
   * Whether a column of {@code node} is the one that its table is stored in order of. A table that
   * declares no sorted column is taken to be in order of time.
   */
  boolean isSortedColumn(PlanNode node, int column) {
    return isStored(node, column, this::isSortedOn);
  }

  /** The same, or else the one that its segments are cut by, so that each is sorted by itself. */
  boolean isSortedOrCutBy(PlanNode node, int column) {
    return isStored(node, column, (stage, name) -> isSortedOn(stage, name) || isCutBy(stage, name));
  }

  private boolean isStored(PlanNode node, int column, BiPredicate<Integer, String> holds) {
    if (node instanceof TableScanNode scan) {
      return holds.test(node.getStageId(), scan.getColumns().get(column));
    }
    if (node instanceof AggregateNode aggregate) {
      return column < aggregate.getGroupKeys().size()
          && isStored(node.getInputs().get(0), aggregate.getGroupKeys().get(column), holds);
    }
    if (node instanceof MailboxReceiveNode receive) {
      return !receive.getSender().isMultiSend() && isStored(Stages.sentTo(receive), column, holds);
    }
    if (node instanceof SetOpNode) {
      return node.getInputs().stream().allMatch(input -> isStored(input, column, holds));
    }
    if ((node instanceof JoinNode && !(node instanceof EnrichedJoinNode))
        || (node instanceof WindowNode && !(node instanceof OperatorNode))) {
      List<PlanNode> inputs = node.getInputs();
      int firstWidth = inputs.get(0).getDataSchema().size();
      return column < firstWidth
          ? isStored(inputs.get(0), column, holds)
          : inputs.size() > 1 && isStored(inputs.get(1), column - firstWidth, holds);
    }
    int source = Orders.sourceColumn(node, column);
    return source >= 0 && isStored(node.getInputs().get(0), source, holds);
  }

  boolean isSortedOn(int stage, String column) {
    return configs(stage).stream()
        .anyMatch(config -> column.equalsIgnoreCase(sortedColumn(config)));
  }

  /** Segments are taken to be cut by time, whatever each is sorted on. */
  boolean isCutBy(int stage, String column) {
    return configs(stage).stream()
        .anyMatch(
            config -> column.equalsIgnoreCase(config.getValidationConfig().getTimeColumnName()));
  }

  boolean hasStarTreeOver(int stage, Set<String> columns) {
    return configs(stage).stream()
        .flatMap(config -> Stream.ofNullable(config.getIndexingConfig().getStarTreeIndexConfigs()))
        .flatMap(List::stream)
        .anyMatch(tree -> tree.getDimensionsSplitOrder().containsAll(columns));
  }

  /** About how many rows a node gives at least: those of a table that it passes on whole. */
  long leastRows(PlanNode node) {
    if (node instanceof TableScanNode) {
      return rows(node.getStageId()).orElse(0);
    }
    if (node instanceof MailboxReceiveNode receive) {
      return leastRows(Stages.sentTo(receive));
    }
    return node instanceof ProjectNode || node instanceof WindowNode
        ? leastRows(node.getInputs().get(0))
        : 0;
  }

  /** About how many it gives at most. */
  long mostRows(PlanNode node) {
    if (!mostRows.containsKey(node)) {
      mostRows.put(node, countMostRows(node));
    }
    return Objects.requireNonNull(mostRows.get(node));
  }

  private long countMostRows(PlanNode node) {
    if (node instanceof TableScanNode) {
      return rows(node.getStageId()).orElse(Long.MAX_VALUE);
    }
    if (node instanceof MailboxReceiveNode receive) {
      return mostRows(Stages.sentTo(receive));
    }
    if (node instanceof ValueNode values) {
      return values.getLiteralRows().size();
    }
    if (node instanceof AggregateNode aggregate && aggregate.getGroupKeys().isEmpty()) {
      return 1;
    }
    if (node instanceof SetOpNode) {
      return (long) node.getInputs().stream().mapToDouble(this::mostRows).sum();
    }
    long below =
        node.getInputs().size() == 1 && !(node instanceof UnnestNode)
            ? mostRows(node.getInputs().get(0))
            : Long.MAX_VALUE;
    return node instanceof SortNode sort && sort.getFetch() >= 0
        ? Math.min(below, sort.getFetch())
        : below;
  }

  /** A logical table has more parts than those whose configs stand for it. */
  private OptionalLong rows(int stage) {
    List<OptionalLong> parts =
        configs(stage).stream().map(config -> sizes.rows(config.getTableName())).toList();
    return metadata(stage).getLogicalTableRouteInfo() == null
            && parts.stream().allMatch(OptionalLong::isPresent)
        ? OptionalLong.of(parts.stream().mapToLong(OptionalLong::getAsLong).sum())
        : OptionalLong.empty();
  }

  private static @Nullable String sortedColumn(TableConfig config) {
    List<String> declared = config.getIndexingConfig().getSortedColumn();
    return declared == null || declared.isEmpty()
        ? config.getValidationConfig().getTimeColumnName()
        : declared.get(0);
  }

  /** At most one for each table type. */
  private List<TableConfig> configs(int stage) {
    List<@Nullable String> names = new ArrayList<>();
    for (String table : metadata(stage).getScannedTables()) {
      LogicalTableConfig logical =
          metadata(stage).getLogicalTableRouteInfo() == null
              ? null
              : cache.getLogicalTableConfig(table);
      if (logical != null) {
        names.add(logical.getRefOfflineTableName());
        names.add(logical.getRefRealtimeTableName());
      } else if (TableNameBuilder.getTableTypeFromTableName(table) != null) {
        names.add(table);
      } else {
        for (TableType type : TableType.values()) {
          names.add(TableNameBuilder.forType(type).tableNameWithType(table));
        }
      }
    }
    return names.stream()
        .filter(Objects::nonNull)
        .map(cache::getTableConfig)
        .filter(Objects::nonNull)
        .toList();
  }

  private DispatchablePlanMetadata metadata(int stage) {
    return Objects.requireNonNull(stages.get(stage));
  }
}
