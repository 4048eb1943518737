package io.pinotsorted.planner.plan;

import io.pinotsorted.planner.tree.Node;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One way to run an operator.
 *
 * @param inputs what it asks of the nodes that it reads
 * @param cost its own, without theirs
 * @param build makes its nodes from their plans; or gives null if those do not suit it
 * @param how what the report says of it, if anything
 */
record Way(
    List<Request> inputs,
    double cost,
    Partitioning partitioning,
    Function<List<Plan>, @Nullable Node> build,
    String how) {
  /** A node, and what is asked of it. */
  record Request(Node node, Requirement required) {}

  /** Where it leaves its rows, against where Pinot's plan has them. */
  enum Partitioning {
    /** Where its inputs have them. */
    KEPT,
    /** Where Pinot's plan has them, as after one of that plan's exchanges. */
    RESTORED,
    LOST
  }

  Way(
      List<Request> inputs,
      double cost,
      Partitioning partitioning,
      Function<List<Plan>, @Nullable Node> build) {
    this(inputs, cost, partitioning, build, "");
  }

  /** The same, with its nodes changed once they are built. */
  Way then(UnaryOperator<Node> change) {
    return new Way(
        inputs,
        cost,
        partitioning,
        plans -> change.apply(Objects.requireNonNull(build.apply(plans))),
        how);
  }

  /** With one input. */
  static Way over(
      Node input,
      Requirement required,
      double cost,
      Partitioning partitioning,
      Function<Plan, @Nullable Node> build) {
    return new Way(
        List.of(new Request(input, required)),
        cost,
        partitioning,
        plans -> build.apply(plans.get(0)));
  }
}
