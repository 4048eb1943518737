package io.pinotsorted.planner.join;

import io.pinotsorted.planner.tree.Node;
import io.pinotsorted.planner.tree.Nodes;
import io.pinotsorted.planner.tree.Operator;
import io.pinotsorted.planner.tree.Projection;
import org.jspecify.annotations.Nullable;

/**
 * One input of a join.
 *
 * @param exchange null if its rows are read as they are: from a spool, or from the join's own stage
 * @param columns its rows where columns can still be added: before the exchange, if there is one
 * @param width the number of columns that Pinot planned
 */
public record JoinSide(@Nullable Node exchange, Projection columns, int width) {
  static JoinSide of(Node input) {
    return input.operator() instanceof Operator.Exchange
            && !Nodes.isExchange(input, Operator.Exchange.Kind.SPOOL)
        ? new JoinSide(input, new Projection(input.input()), input.width())
        : new JoinSide(null, new Projection(input), input.width());
  }

  /** Another, whose added columns do not show in this one. */
  JoinSide copy() {
    return new JoinSide(exchange, new Projection(columns.toNode()), width);
  }

  /** The same side, with nothing known of how its columns were computed. */
  JoinSide asReceived() {
    return new JoinSide(exchange, new Projection(columns.toNode(), false), width);
  }
}
