package io.pinotsorted.planner.step;

import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.RowRange;
import io.pinotsorted.core.window.WindowSpec;
import io.pinotsorted.planner.tree.Expr;
import io.pinotsorted.planner.tree.Node;
import io.pinotsorted.planner.tree.Operator;
import java.util.List;
import java.util.StringJoiner;
import org.apache.pinot.common.utils.DataSchema;

/** The lines of {@code EXPLAIN IMPLEMENTATION PLAN} for the plugin's operators. */
public final class Explain {
  private Explain() {}

  /** The node is one of the plugin's, or a paced exchange. */
  public static String line(Node node) {
    if (node.operator() instanceof Operator.Exchange exchange) {
      KeyOrder order = ((Operator.Own) node.input().operator()).step().order();
      String distribution =
          exchange.distribution() == Operator.Exchange.Distribution.LOCAL
              ? "SINGLETON"
              : exchange.distribution() + "_DISTRIBUTED";
      return order.isNone()
          ? "PACED_RECEIVE(%s)".formatted(distribution)
          : "SORTED_MERGE_RECEIVE(%s)%s%s"
              .formatted(distribution, keys(order.keys(), node.schema()), ranges(order));
    }
    Step step = ((Operator.Own) node.operator()).step();
    return step instanceof Step.MergeJoin || step instanceof Step.LookupJoin
        ? JoinLine.of(node)
        : name(step, node) + ranges(step.order());
  }

  private static String name(Step step, Node node) {
    String order = keys(step.order().keys(), node.schema());
    if (step instanceof Step.Scan scan) {
      return (scan.order().isNone()
              ? "COLUMNAR_SCAN"
              : scan.hybrid() ? "HYBRID_MERGE" : "SORTED_SCAN")
          + order;
    }
    if (step instanceof Step.GroupScan scan) {
      return "SORTED_AGGREGATE(SCAN)" + order + rows(new RowRange(0, scan.request().limit()));
    }
    if (step instanceof Step.Sort sort) {
      return (sort.presorted() > 0 ? "RANGE_SORT" : "SPILLING_SORT") + order + rows(sort.range());
    }
    if (step instanceof Step.Send send) {
      return "PACED_SEND"
          + rows(send.range())
          + (send.filterColumn() < 0 ? "" : " AFTER KEYS")
          + (send.countedOffset() == 0 ? "" : " AFTER COUNTS");
    }
    if (step instanceof Step.Receive receive) {
      return "STREAMING"
          + (receive.range().equals(RowRange.ALL) ? " ALL ROWS" : rows(receive.range()));
    }
    if (step instanceof Step.Output output) {
      return output.keepsColumns() ? "KEEP_COLUMNS" : "MAKE_ROWS";
    }
    if (step instanceof Step.Groups groups) {
      return groups(groups) + order;
    }
    if (step instanceof Step.Window window) {
      return window(window, node);
    }
    if (step instanceof Step.SetOp set) {
      return "SORTED_" + set.operation().kind() + (set.operation().all() ? "(ALL)" : "") + order;
    }
    return step instanceof Step.KeepMailboxes ? "KEEP_MAILBOXES" : "COUNT_RESULT";
  }

  private static String groups(Step.Groups groups) {
    if (groups.half() == Step.Groups.Half.PARTIAL_FOR_PINOT) {
      return "COLUMNAR_AGGREGATE";
    }
    return groups.order().isNone()
        ? "HASH_AGGREGATE(%s)".formatted(groups.half())
        : "SORTED_AGGREGATE(%s)".formatted(groups.sortedKeys() == 0 ? "HASH" : groups.half());
  }

  private static String window(Step.Window window, Node node) {
    WindowSpec spec = window.shape();
    Expr first = ((Operator.Own) node.operator()).expressions().get(0);
    return "SORTED_WINDOW(%s%s)%s%s"
        .formatted(
            spec.interleaved() ? "INTERLEAVED" : "CONSECUTIVE",
            window.lastRank() < 0
                ? ""
                : ", %s <= %d".formatted(((Expr.Call) first).name(), window.lastRank()),
            spec.partition().isEmpty()
                ? ""
                : " partition=" + keys(spec.partition(), node.schema()).strip(),
            spec.order().isEmpty() ? "" : " order=" + keys(spec.order(), node.schema()).strip());
  }

  /** As in an {@code ORDER BY}, after a space: {@code [symbol, ts DESC NULLS LAST]}. */
  static String keys(List<SortKey> keys, DataSchema schema) {
    StringJoiner terms = new StringJoiner(", ", " [", "]").setEmptyValue("");
    for (SortKey key : keys) {
      String nulls = key.nullsLast() ? " NULLS LAST" : " NULLS FIRST";
      terms.add(
          schema.getColumnName(key.column())
              + (key.ascending() ? "" : " DESC")
              + (key.nullsLast() == key.ascending() ? "" : nulls));
    }
    return terms.toString();
  }

  private static String ranges(KeyOrder order) {
    return order.isRanged() ? " in ranges" : "";
  }

  private static String rows(RowRange range) {
    return (range.end() == Long.MAX_VALUE ? "" : " LIMIT " + (range.end() - range.start()))
        + (range.start() == 0 ? "" : " OFFSET " + range.start());
  }
}
