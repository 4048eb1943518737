package io.pinotsorted.client.sql;

import io.pinotsorted.client.catalog.Catalog;
import io.pinotsorted.client.sql.Scope.Column;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.join.spec.JoinSpec;
import io.pinotsorted.join.spec.Residual;
import io.pinotsorted.join.spec.Side;
import io.pinotsorted.planner.join.JoinOrders;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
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
            this::isSorted);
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

    BigDecimal earlyFire = clause.earlyFire();
    JoinClause.requireOfChangelog(
        earlyFire == null || condition.interval() != null,
        "needs an interval: a lower and an upper bound on time");

    JoinOrders orders =
        new JoinOrders(
            terms.type(),
            condition.keys().stream().map(this::keyPair).toList(),
            condition.interval(),
            condition.asofMatch(),
            clause.mergeOn(),
            this::isSorted);
    List<SortKey> order = wanted.stream().map(this::joinedKey).toList();
    int leftWidth = layout.leftWidth();
    Optional<JoinOrders.AccessPath> inOrder = orders.yielding(order, leftWidth);
    JoinOrders.AccessPath path = inOrder.orElseGet(orders::natural);
    JoinSpec spec = path.spec();
    OutputColumns projection =
        new OutputColumns(
            names(selected),
            selected.stream().map(Column::type).toList(),
            selected.stream().mapToInt(layout::joinedPosition).toArray());
    return new JoinPlan(
        scan(0, path.leftOrder()),
        scan(1, spec.rightOrder()),
        spec,
        path.leftOrder(),
        asResidual(condition.residual(), leftWidth),
        asResidual(filter, leftWidth),
        new KeyOrder(order),
        inOrder.isEmpty(),
        earlyFire,
        earlyFire == null ? projection : projection.afterText("op"),
        steps(spec, inOrder.isEmpty()));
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

  private static Residual asResidual(Condition.All all, int leftWidth) {
    return all.terms().isEmpty() ? Residual.NONE : row -> all.holds(row, leftWidth);
  }

  private JoinOrders.KeyPair keyPair(List<Column> pair) {
    Column left = pair.get(0);
    Column right = pair.get(1);
    return new JoinOrders.KeyPair(
        layout.position(left),
        Scan.storedType(left.type()),
        layout.position(right),
        Scan.storedType(right.type()));
  }

  private SortKey joinedKey(Wanted term) {
    return new SortKey(
        layout.joinedPosition(term.column()),
        Scan.storedType(term.column().type()),
        term.ascending(),
        term.nullsLast());
  }

  /** The columns at one position of each side. */
  private List<Column> at(List<Integer> positions) {
    return IntStream.range(0, positions.size())
        .mapToObj(side -> layout.columns(side).get(positions.get(side)))
        .toList();
  }

  private boolean isSorted(Side side, int position) {
    int index = side == Side.LEFT ? 0 : 1;
    return scope.table(index).sortedColumns().contains(layout.columns(index).get(position).name());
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
    if (clause.earlyFire() != null) {
      steps.add("CHANGELOG(earlyFire:" + clause.earlyFire() + ")");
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
