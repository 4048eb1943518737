package io.pinotsorted.client.sql;

import io.pinotsorted.client.catalog.Catalog;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.pinot.spi.utils.CommonConstants.Segment.BuiltInVirtualColumn;

/** One table, in order. The output is the first columns of the scan, under {@code names}. */
public record SelectionPlan(Scan scan, List<String> names) {
  /**
   * Each segment is sorted on these, and none overlaps another, so they merge for next to nothing.
   */
  private static final List<String> STORED_ORDER =
      List.of(BuiltInVirtualColumn.SEGMENTNAME, BuiltInVirtualColumn.DOCID);

  public static SelectionPlan of(Statement statement, Catalog catalog) {
    Scope scope = new Scope(List.of(statement.from()), catalog);
    List<Scope.Output> outputs = scope.outputs(statement.select().getSelectList());
    List<SqlNode> selected = outputs.stream().map(Scope.Output::expression).toList();
    selected.forEach(scope::columnsIn);

    List<OrderTerm> order = new ArrayList<>();
    for (SqlNode node : statement.orderBy()) {
      OrderTerm term = OrderTerm.of(node, outputs);
      if (term.expression() instanceof SqlIdentifier id) {
        Scope.Column column = scope.column(id);
        Scan.checkKey(column.name(), column.type());
      }
      // A constant orders nothing, and Pinot would take a whole number for a position.
      if (!(term.expression() instanceof SqlLiteral)) {
        order.add(term);
      }
    }
    if (order.isEmpty()) {
      STORED_ORDER.forEach(key -> order.add(new OrderTerm(Scope.identifier(key), true, true)));
    }

    List<SqlNode> filters = Stream.ofNullable(statement.select().getWhere()).toList();
    Scan scan = Scan.of(scope, 0, selected, filters, order, statement.options());
    List<String> names = new ArrayList<>();
    for (int i = 0; i < outputs.size(); i++) {
      String alias = outputs.get(i).alias();
      names.add(alias != null ? alias : scan.columns().get(i).toString());
    }
    return new SelectionPlan(scan, names);
  }
}
