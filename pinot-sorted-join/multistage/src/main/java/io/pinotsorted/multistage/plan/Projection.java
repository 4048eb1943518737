package io.pinotsorted.multistage.plan;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.query.planner.logical.RexExpression;
import org.apache.pinot.query.planner.logical.RexExpression.InputRef;
import org.apache.pinot.query.planner.plannode.PlanNode;
import org.apache.pinot.query.planner.plannode.PlanNode.NodeHint;
import org.apache.pinot.query.planner.plannode.ProjectNode;

/** A node's columns as expressions over a source, to which more columns can be added. */
final class Projection {
  private final PlanNode node;
  private final PlanNode source;
  private final List<RexExpression> columns;

  /** The source of a project is its input; any other node is its own source. */
  Projection(PlanNode node) {
    this.node = node;
    if (node instanceof ProjectNode project) {
      source = project.getInputs().get(0);
      columns = new ArrayList<>(project.getProjects());
    } else {
      source = node;
      columns = new ArrayList<>(Expressions.firstColumns(node.getDataSchema().size()));
    }
  }

  /** The first columns of {@code input}, which {@code schema} describes. */
  static PlanNode trim(PlanNode input, DataSchema schema) {
    if (input.getDataSchema().size() == schema.size()) {
      return input;
    }
    return new ProjectNode(
        input.getStageId(),
        schema,
        NodeHint.EMPTY,
        List.of(input),
        Expressions.firstColumns(schema.size()));
  }

  PlanNode source() {
    return source;
  }

  RexExpression column(int index) {
    return columns.get(index);
  }

  ColumnDataType typeOf(RexExpression expression) {
    return Expressions.typeOf(expression, source.getDataSchema());
  }

  boolean hasGrown() {
    return columns.size() > node.getDataSchema().size();
  }

  /** The position of an expression over the source. It is appended if no column has it. */
  int require(RexExpression expression) {
    if (!columns.contains(expression)) {
      columns.add(expression);
    }
    return columns.indexOf(expression);
  }

  /** The node, with any columns that were appended. */
  PlanNode toNode() {
    return toNode(IntStream.range(0, columns.size()).toArray());
  }

  /** The same, with only some of its columns. They keep their sequence. */
  PlanNode toNode(int[] kept) {
    if (!hasGrown() && kept.length == columns.size()) {
      return node;
    }
    DataSchema original = node.getDataSchema();
    String[] names = new String[kept.length];
    ColumnDataType[] types = new ColumnDataType[kept.length];
    for (int i = 0; i < kept.length; i++) {
      boolean appended = kept[i] >= original.size();
      names[i] = appended ? nameOf(kept[i]) : original.getColumnName(kept[i]);
      types[i] = appended ? typeOf(columns.get(kept[i])) : original.getColumnDataType(kept[i]);
    }
    return new ProjectNode(
        node.getStageId(),
        new DataSchema(names, types),
        node.getNodeHint(),
        List.of(source),
        IntStream.of(kept).mapToObj(columns::get).toList());
  }

  int size() {
    return columns.size();
  }

  private String nameOf(int index) {
    return columns.get(index) instanceof InputRef reference
        ? source.getDataSchema().getColumnName(reference.getIndex())
        : "$f" + index;
  }
}
