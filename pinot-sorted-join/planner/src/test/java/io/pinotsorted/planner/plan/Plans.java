package io.pinotsorted.planner.plan;

import io.pinotsorted.core.stream.RowRange;
import io.pinotsorted.core.vector.ValueSize;
import io.pinotsorted.join.spec.JoinType;
import io.pinotsorted.planner.config.JoinHint;
import io.pinotsorted.planner.config.MultiStageSettings;
import io.pinotsorted.planner.config.PlanSettings;
import io.pinotsorted.planner.control.QueryReport;
import io.pinotsorted.planner.statistics.ColumnStatistics;
import io.pinotsorted.planner.statistics.Dimension;
import io.pinotsorted.planner.statistics.Table;
import io.pinotsorted.planner.step.Explain;
import io.pinotsorted.planner.tree.Expr;
import io.pinotsorted.planner.tree.Node;
import io.pinotsorted.planner.tree.Nodes;
import io.pinotsorted.planner.tree.Operator;
import io.pinotsorted.planner.tree.Orders;
import io.pinotsorted.planner.tree.Schemas;
import io.pinotsorted.planner.tree.Selections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.collections4.ListUtils;
import org.apache.commons.collections4.MapUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;

/** Builds plans as Pinot would make them, and prints what the planner makes of those. */
final class Plans {
  private Plans() {}

  /**
   * A table in 20 segments, whose columns are all LONG. Each is its name and its number of values,
   * as {@code device:2000}. A mark after the name says that segments are sorted on it ({@code ^}),
   * or also cut by it ({@code ^^}).
   */
  static Node table(long rows, int servers, String... columns) {
    Map<String, ColumnStatistics> statistics = new LinkedHashMap<>();
    for (String column : columns) {
      double values = Double.parseDouble(StringUtils.substringAfter(column, ":"));
      statistics.put(
          column.split("[:^]")[0],
          new ColumnStatistics(
              values,
              0,
              values,
              ValueSize.SLOT,
              column.contains("^") ? 1 : 0,
              column.contains("^^") ? 0.05 : 1));
    }
    List<String> names = List.copyOf(statistics.keySet());
    return new Node(
        new Operator.Scan(
            "t",
            new Table(rows, 20, servers, statistics, List.of(), false, Dimension.NONE),
            names,
            false,
            false),
        longs(names),
        List.of(),
        0,
        null);
  }

  static Node below(Node rows, String column, long bound) {
    return rows.then(
        new Operator.Filter(
            call("LESS_THAN", column(rows, column), new Expr.Literal(ColumnDataType.LONG, bound))));
  }

  static Node join(
      JoinType type, Node left, String leftKey, Node right, String rightKey, String... hint) {
    List<Integer> leftKeys = List.of(position(left, leftKey));
    List<Integer> rightKeys = List.of(position(right, rightKey));
    JoinHint hinted = new JoinHint(hint.length == 0 ? Map.of() : Map.of(hint[0], hint[1]));
    return join(
        new Operator.Join(type, leftKeys, rightKeys, List.of(), null, hinted),
        hashed(left, leftKeys),
        hashed(right, rightKeys));
  }

  /** One whose condition has no plain equality. {@code on} is given the joined rows. */
  static Node nestedLoop(Node left, Node right, Function<Node, Expr> on) {
    Node[] sides = {
      sent(left, Operator.Exchange.Kind.PLAIN, Operator.Exchange.Distribution.RANDOM, List.of()),
      sent(right, Operator.Exchange.Kind.PLAIN, Operator.Exchange.Distribution.BROADCAST, List.of())
    };
    Node pairs =
        join(
            new Operator.Join(JoinType.INNER, List.of(), List.of(), List.of(), null, JoinHint.NONE),
            sides);
    return join(
        new Operator.Join(
            JoinType.INNER, List.of(), List.of(), List.of(on.apply(pairs)), null, JoinHint.NONE),
        sides);
  }

  /** {@code column IN (keys)}, which Pinot makes a filter of the scan. */
  static Node in(Node scan, String column, Node keys) {
    return join(
        new Operator.Join(
            JoinType.SEMI,
            List.of(position(scan, column)),
            List.of(0),
            List.of(),
            null,
            JoinHint.NONE),
        scan,
        sent(
            keys,
            Operator.Exchange.Kind.FILTER,
            Operator.Exchange.Distribution.BROADCAST,
            List.of()));
  }

  /** A count for each value of the keys. If it is {@code direct}, Pinot finds no shuffle needed. */
  static Node count(Node rows, boolean direct, String... keys) {
    List<Expr.Call> calls = List.of(new Expr.Call(ColumnDataType.LONG, "COUNT", List.of()));
    DataSchema schema = longs(ListUtils.union(List.of(keys), List.of("n")));
    List<Integer> first = IntStream.range(0, keys.length).boxed().toList();
    List<Integer> columns = Stream.of(keys).map(key -> position(rows, key)).toList();
    return rows.then(
            new Operator.GroupBy(
                Operator.GroupBy.Half.FIRST, columns, calls, List.of(-1), false, 0, false),
            schema)
        .then(
            new Operator.Exchange(
                Operator.Exchange.Kind.PLAIN,
                Operator.Exchange.Distribution.HASH,
                first,
                "",
                direct,
                false))
        .then(
            new Operator.GroupBy(
                Operator.GroupBy.Half.LAST, first, calls, List.of(-1), false, 0, false));
  }

  /** {@code ORDER BY} these columns, all descending. */
  static Node latest(Node rows, int limit, String... columns) {
    Operator sort =
        new Operator.Sort(
            Stream.of(columns)
                .map(it -> Orders.key(rows.schema(), position(rows, it), false, false))
                .toList(),
            RowRange.of(0, limit));
    return hashed(rows.then(sort), List.of()).then(sort);
  }

  static Expr call(String name, Expr... operands) {
    return new Expr.Call(ColumnDataType.BOOLEAN, name, List.of(operands));
  }

  static Expr column(Node rows, String name) {
    return new Expr.Column(position(rows, name));
  }

  /** {@code options} are names and values in turn. */
  static Plan plan(Node query, Runnable checkpoint, String... options) {
    Map<String, String> stated =
        MapUtils.putAll(new HashMap<>(Map.of("sortedExecution", "AUTO")), options);
    return Planner.plan(
        sent(
            query,
            Operator.Exchange.Kind.PLAIN,
            Operator.Exchange.Distribution.BROADCAST,
            List.of()),
        PlanSettings.of(MultiStageSettings.OFF, stated, false, null, true, new QueryReport()),
        checkpoint);
  }

  /** A line for each operator, less those that only pass rows on. Pinot's are in lower case. */
  static String text(Node query, String... options) {
    return text(plan(query, () -> {}, options).node().input(), "");
  }

  private static String text(Node node, String indent) {
    Operator operator = node.operator();
    String line =
        operator instanceof Operator.Own || Nodes.isExchange(node, Operator.Exchange.Kind.PACED)
            ? Explain.line(node)
            : operator.getClass().getSimpleName().toLowerCase(Locale.ROOT);
    line += operator instanceof Operator.Exchange exchange && exchange.direct() ? " (direct)" : "";
    boolean shown =
        !line.matches("project|filter|scan|MAKE_ROWS|STREAMING ALL ROWS|PACED_SEND( in ranges)?");
    boolean leaf =
        line.contains("SCAN") && Nodes.all(node).stream().noneMatch(Selections::isFilterJoin);
    return (shown ? indent + line + "\n" : "")
        + node.inputs().stream()
            .filter(input -> !leaf)
            .map(input -> text(input, shown ? indent + "  " : indent))
            .collect(Collectors.joining());
  }

  private static Node join(Operator.Join join, Node... sides) {
    return new Node(
        join,
        join.type() == JoinType.SEMI ? sides[0].schema() : Schemas.pair(List.of(sides)),
        List.of(sides),
        0,
        null);
  }

  private static Node hashed(Node rows, List<Integer> keys) {
    return sent(rows, Operator.Exchange.Kind.PLAIN, Operator.Exchange.Distribution.HASH, keys);
  }

  private static Node sent(
      Node rows,
      Operator.Exchange.Kind kind,
      Operator.Exchange.Distribution distribution,
      List<Integer> keys) {
    return rows.then(new Operator.Exchange(kind, distribution, keys, "", false, false));
  }

  private static int position(Node rows, String column) {
    return List.of(rows.schema().getColumnNames()).indexOf(column);
  }

  private static DataSchema longs(List<String> names) {
    return new DataSchema(
        names.toArray(String[]::new),
        names.stream().map(name -> ColumnDataType.LONG).toArray(ColumnDataType[]::new));
  }
}
