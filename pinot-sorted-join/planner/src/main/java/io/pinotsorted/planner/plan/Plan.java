package io.pinotsorted.planner.plan;

import io.pinotsorted.core.config.Costs;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.planner.tree.Node;
import io.pinotsorted.planner.tree.Nodes;
import io.pinotsorted.planner.tree.Operator;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The cheapest way to meet a {@link Need}.
 *
 * @param node the physical plan
 * @param order what it delivers
 * @param partitioned whether its rows are on the workers that Pinot's plan has them on
 * @param rows about how many it gives, if all are read
 * @param cost in the units of {@link Costs}, with that of its inputs
 * @param decision about its own operator, if there was one to make
 */
public record Plan(
    Node node,
    KeyOrder order,
    boolean partitioned,
    double rows,
    double cost,
    @Nullable Decision decision,
    List<Plan> inputs) {
  /**
   * Who runs an operator, and why.
   *
   * @param operator such as {@code join in stage 2}
   */
  public record Decision(String operator, boolean merged, String reason) {}

  /** With another step on top, which keeps its rows where they are. */
  Plan then(Node reader, KeyOrder delivered) {
    return new Plan(reader, delivered, partitioned, rows, cost, null, List.of(this));
  }

  /** Its own decision and those below it, from the top. */
  public Set<Decision> decisions() {
    Set<Decision> all = new LinkedHashSet<>();
    addDecisions(all, Collections.newSetFromMap(new IdentityHashMap<>()));
    return all;
  }

  /** Whether any of its operators is the plugin's. */
  public boolean isMerged() {
    return Nodes.all(node).stream().anyMatch(it -> it.operator() instanceof Operator.Own);
  }

  private void addDecisions(Set<Decision> all, Set<Plan> seen) {
    if (decision != null) {
      all.add(decision);
    }
    for (Plan input : inputs) {
      if (seen.add(input)) {
        input.addDecisions(all, seen);
      }
    }
  }
}
