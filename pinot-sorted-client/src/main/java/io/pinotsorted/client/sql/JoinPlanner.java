package io.pinotsorted.client.sql;

import io.pinotsorted.client.catalog.Catalog;
import io.pinotsorted.client.sql.Scope.Column;
import io.pinotsorted.core.order.KeyOrder;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.join.spec.JoinSpec;
import io.pinotsorted.join.spec.MergeOn;
import io.pinotsorted.join.spec.Residual;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlNode;

/** Turns a two-table statement into a {@link JoinSpec}, and the scans that give it its order. */
public final class JoinPlanner {
  private record Wanted(Column column, boolean ascending, boolean nullsLast) {}

  private final Statement statement;
  private final JoinClause clause;
  private final Scope scope;
  private final JoinLayout layout = new JoinLayout();
  private final List<Scope.Output> outputs;
  private final JoinTerms terms;
  private final JoinCondition condition;
  private final Condition.All filter;
  private final List<Wanted> wanted = new ArrayList<>();

  private JoinPlanner(Statement statement, SqlJoin join, Catalog catalog) {
    this.statement = statement;
    this.clause = JoinClause.of(statement, join);
    this.scope = new Scope(List.of(join.getLeft(), join.getRight()), catalog);
    this.outputs = scope.outputs(statement.select().getSelectList());
    this.terms = JoinTerms.place(clause, statement.select().getWhere(), scope);
    ConditionReader reader = new ConditionReader(scope, layout);
    this.condition =
        JoinCondition.split(
            reader.all(terms.on()),
            clause.match() == null ? null : reader.read(clause.match()),
            Comparator.comparing(
                interval ->
                    numSorted(
                        at(List.of(interval.leftTime().column(), interval.rightTime().column())))));
    this.filter = reader.all(terms.after());
  }

  public static JoinPlan plan(Statement statement, SqlJoin join, Catalog catalog) {
    return new JoinPlanner(statement, join, catalog).plan();
  }

  private JoinPlan plan() {
    List<Column> selected =
        outputs.stream().map(output -> column(output.expression(), "SELECT")).toList();
    selected.forEach(layout::position);
    statement.orderBy().forEach(this::addWanted);

    JoinSpec spec = chooseSpec();
    KeyOrder sort =
        keepsWantedOrder(spec)
            ? null
            : new KeyOrder(
                wanted.stream()
                    .map(term -> key(term, layout.joinedPosition(term.column())))
                    .toList());
    Condition.All residual = condition.residual();
    int leftWidth = layout.leftWidth();
    return new JoinPlan(
        scan(0, spec.leftOrder()),
        scan(1, spec.rightOrder()),
        spec,
        residual.terms().isEmpty()
            ? Residual.NONE
            : (left, right) -> residual.holds(left, right, 0),
        filter.terms().isEmpty() ? null : row -> filter.holds(row, row, leftWidth),
        sort,
        new OutputColumns(
            names(selected),
            selected.stream().map(Column::type).toList(),
            selected.stream().mapToInt(layout::joinedPosition).toArray()),
        steps(spec, sort != null));
  }

  private Column column(SqlNode expression, String where) {
    if (expression instanceof SqlIdentifier id) {
      return scope.column(id);
    }
    throw Refusals.unsupported(
        "the expression '" + Refusals.text(expression) + "' in a join's " + where);
  }

  private void addWanted(SqlNode node) {
    OrderTerm term = OrderTerm.of(node, outputs);
    Column column = column(term.expression(), "ORDER BY");
    boolean merged =
        at(condition.timePositions()).contains(column)
            || condition.hasOtherIntervalOn(column.side(), layout.position(column))
            || condition.keys().stream().anyMatch(pair -> pair.contains(column));
    Refusals.refuseIf(
        !merged, "ORDER BY " + scope.qualified(column) + ", which is not a key of the join,");
    if (wanted.stream().noneMatch(earlier -> earlier.column().equals(column))) {
      wanted.add(new Wanted(column, term.ascending(), term.nullsLast()));
    }
  }

  /** Takes the order that the tables are stored in, unless only the other one spares a sort. */
  private JoinSpec chooseSpec() {
    if (condition.timePositions().isEmpty()) {
      return spec(MergeOn.KEY);
    }
    if (clause.mergeOn() != null) {
      return spec(clause.mergeOn());
    }
    int keySorted = condition.keys().stream().mapToInt(this::numSorted).max().orElse(0);
    boolean byKey = keySorted > numSorted(at(condition.timePositions()));
    JoinSpec stored = spec(byKey ? MergeOn.KEY : MergeOn.TIME);
    JoinSpec other = spec(byKey ? MergeOn.TIME : MergeOn.KEY);
    return !keepsWantedOrder(stored) && keepsWantedOrder(other) ? other : stored;
  }

  /** Puts first the keys that ORDER BY names, and then those that the tables are sorted on. */
  private JoinSpec spec(MergeOn mergeOn) {
    List<List<Column>> pairs = new ArrayList<>(condition.keys());
    pairs.sort(
        Comparator.comparingInt(this::wantedIndex).thenComparingInt(pair -> -numSorted(pair)));
    List<SortKey> left = new ArrayList<>();
    List<SortKey> right = new ArrayList<>();
    for (List<Column> pair : pairs) {
      int index = wantedIndex(pair);
      boolean ascending = index == wanted.size() || wanted.get(index).ascending();
      boolean nullsLast = index == wanted.size() || wanted.get(index).nullsLast();
      left.add(key(new Wanted(pair.get(0), ascending, nullsLast), layout.position(pair.get(0))));
      right.add(key(new Wanted(pair.get(1), ascending, nullsLast), layout.position(pair.get(1))));
    }
    return condition.toSpec(terms.type(), left, right, mergeOn);
  }

  private int wantedIndex(List<Column> pair) {
    return (int) wanted.stream().takeWhile(term -> !pair.contains(term.column())).count();
  }

  private boolean keepsWantedOrder(JoinSpec spec) {
    List<SortKey> keys =
        wanted.stream().map(term -> key(term, layout.joinedPosition(term.column()))).toList();
    return keys.isEmpty()
        || spec.outputOrders(layout.leftWidth()).stream()
            .anyMatch(order -> Collections.indexOfSubList(order, keys) == 0);
  }

  private static SortKey key(Wanted term, int position) {
    return new SortKey(
        position, Scan.storedType(term.column().type()), term.ascending(), term.nullsLast());
  }

  /** The columns at one position of each side. */
  private List<Column> at(List<Integer> positions) {
    return IntStream.range(0, positions.size())
        .mapToObj(side -> layout.columns(side).get(positions.get(side)))
        .toList();
  }

  private int numSorted(List<Column> columns) {
    return (int)
        columns.stream()
            .filter(c -> scope.table(c.side()).sortedColumns().contains(c.name()))
            .count();
  }

  private Scan scan(int side, List<SortKey> order) {
    List<SqlNode> columns =
        layout.columns(side).stream().<SqlNode>map(scope::identifierOf).toList();
    List<OrderTerm> orderBy =
        order.stream()
            .map(key -> new OrderTerm(columns.get(key.column()), key.ascending(), key.nullsLast()))
            .toList();
    return Scan.of(scope, side, columns, terms.pushed().get(side), orderBy, statement.options());
  }

  /** A column keeps its table's name only if the other table has one that is called the same. */
  private List<String> names(List<Column> selected) {
    List<String> names = new ArrayList<>();
    for (int i = 0; i < selected.size(); i++) {
      Column column = selected.get(i);
      boolean shared =
          IntStream.range(0, selected.size())
              .filter(other -> outputs.get(other).alias() == null)
              .mapToObj(selected::get)
              .anyMatch(
                  other -> other.side() != column.side() && other.name().equals(column.name()));
      names.add(
          Objects.requireNonNullElse(
              outputs.get(i).alias(), shared ? scope.qualified(column) : column.name()));
    }
    return names;
  }

  private List<String> steps(JoinSpec spec, boolean sorts) {
    List<String> steps = new ArrayList<>();
    if (sorts) {
      steps.add("SORT(" + text(statement.orderBy(), ", ") + ")");
    }
    if (!terms.after().isEmpty()) {
      steps.add("FILTER(" + text(terms.after(), " AND ") + ")");
    }
    String kind = spec.interval() != null ? "INTERVAL" : clause.match() != null ? "ASOF" : "EQUI";
    String match = clause.match() == null ? "" : ",match:" + Refusals.text(clause.match());
    steps.add(
        "MERGE_JOIN(kind:%s,type:%s,mergeOn:%s%s,on:%s)"
            .formatted(kind, spec.type(), spec.mergeOn(), match, text(terms.on(), " AND ")));
    return steps;
  }

  private static String text(List<SqlNode> nodes, String separator) {
    return nodes.stream().map(Refusals::text).collect(Collectors.joining(separator));
  }
}
