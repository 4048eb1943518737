package io.pinotsorted.planner.tree;

import java.util.List;
import org.apache.pinot.common.utils.DataSchema;
import org.jspecify.annotations.Nullable;

/**
 * An operator and its inputs. It is immutable, and equal only to itself. A spool's rows are one
 * node under several exchanges.
 */
public final class Node {
  private final Operator operator;
  private final DataSchema schema;
  private final List<Node> inputs;
  private final int stage;
  private final @Nullable Object origin;

  /**
   * @param stage the number that Pinot gave its stage
   * @param origin the engine's own node, which the planner only carries along
   */
  public Node(
      Operator operator, DataSchema schema, List<Node> inputs, int stage, @Nullable Object origin) {
    this.operator = operator;
    this.schema = schema;
    this.inputs = inputs;
    this.stage = stage;
    this.origin = origin;
  }

  public Operator operator() {
    return operator;
  }

  public DataSchema schema() {
    return schema;
  }

  public int width() {
    return schema.size();
  }

  public List<Node> inputs() {
    return inputs;
  }

  /** The first. */
  public Node input() {
    return inputs.get(0);
  }

  public int stage() {
    return stage;
  }

  public @Nullable Object origin() {
    return origin;
  }

  public Node withInputs(List<Node> others) {
    return others.equals(inputs) ? this : new Node(operator, schema, others, stage, origin);
  }

  /** Takes this node's place. */
  public Node replacedBy(Operator other, DataSchema columns, List<Node> from) {
    return new Node(other, columns, from, stage, origin);
  }

  /** A new node that reads this one. */
  public Node then(Operator reader, DataSchema columns) {
    return new Node(reader, columns, List.of(this), stage, null);
  }

  public Node then(Operator reader) {
    return then(reader, schema);
  }

  /** Whether it works on one row at a time, and keeps the rows' sequence. */
  public boolean isRowByRow() {
    return operator instanceof Operator.Project
        || operator instanceof Operator.Filter
        || (operator instanceof Operator.Unnest unnest && unnest.ofArrays());
  }

  /** Whether its rows come as the plugin's batches. */
  public boolean givesBatches() {
    return operator instanceof Operator.Own own
        ? own.step().givesBatches()
        : isRowByRow() && input().givesBatches();
  }

  /** The input column that an output column repeats, row by row; or -1. */
  public int sourceOf(int column) {
    if (operator instanceof Operator.Project project) {
      return Expressions.withoutExactCasts(project.columns().get(column), input().schema)
              instanceof Expr.Column source
          ? source.index()
          : -1;
    }
    if (operator instanceof Operator.Unnest unnest) {
      return column < input().width() && !unnest.added().contains(column) ? column : -1;
    }
    return operator instanceof Operator.Filter ? column : -1;
  }
}
