package io.pinotsorted.planner.tree;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;

/** A node's columns as expressions over a source, to which more columns can be added. */
public final class Projection {
  private final Node node;
  private final Node source;
  private final List<Expr> columns;

  /** The source of a project is its input; any other node is its own source. */
  public Projection(Node node) {
    this(node, true);
  }

  /** Unless it {@code seesThrough}, a project is its own source too. */
  public Projection(Node node, boolean seesThrough) {
    this.node = node;
    if (seesThrough && node.operator() instanceof Operator.Project project) {
      source = node.input();
      columns = new ArrayList<>(project.columns());
    } else {
      source = node;
      columns = new ArrayList<>(Expressions.firstColumns(node.width()));
    }
  }

  /** {@code input}, with these columns. */
  public static Node of(Node input, List<Expr> columns, DataSchema schema) {
    return columns.equals(Expressions.firstColumns(input.width()))
        ? input
        : input.then(new Operator.Project(columns), schema);
  }

  public Node source() {
    return source;
  }

  public Expr column(int index) {
    return columns.get(index);
  }

  public ColumnDataType typeOf(Expr expression) {
    return expression.typeIn(source.schema());
  }

  public int size() {
    return columns.size();
  }

  /** The position of an expression over the source. It is appended if no column has it. */
  public int require(Expr expression) {
    if (!columns.contains(expression)) {
      columns.add(expression);
    }
    return columns.indexOf(expression);
  }

  /** The node, with any columns that were appended. */
  public Node toNode() {
    return toNode(IntStream.range(0, columns.size()).toArray());
  }

  /** The same, with only some of its columns. They keep their sequence. */
  public Node toNode(int[] kept) {
    if (columns.size() == node.width() && kept.length == columns.size()) {
      return node;
    }
    String[] names = new String[kept.length];
    ColumnDataType[] types = new ColumnDataType[kept.length];
    for (int i = 0; i < kept.length; i++) {
      boolean appended = kept[i] >= node.width();
      names[i] = appended ? nameOf(kept[i]) : node.schema().getColumnName(kept[i]);
      types[i] = appended ? typeOf(columns.get(kept[i])) : node.schema().getColumnDataType(kept[i]);
    }
    return source.then(
        new Operator.Project(IntStream.of(kept).mapToObj(columns::get).toList()),
        new DataSchema(names, types));
  }

  private String nameOf(int index) {
    return columns.get(index) instanceof Expr.Column column
        ? source.schema().getColumnName(column.index())
        : "$f" + index;
  }
}
