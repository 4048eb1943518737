package io.pinotsorted.planner.plan;

import io.pinotsorted.core.config.Costs;
import io.pinotsorted.core.protocol.ServerNote;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.planner.step.Step;
import io.pinotsorted.planner.tree.Lineage;
import io.pinotsorted.planner.tree.Node;
import io.pinotsorted.planner.tree.Nodes;
import io.pinotsorted.planner.tree.Operator;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The cheapest way to meet a {@link Requirement}.
 *
 * @param node the physical plan
 * @param order what it delivers
 * @param readToEnd whether its reader will read every row
 * @param partitioned whether its rows are on the workers that Pinot's plan has them on
 * @param rows about how many it gives, if all are read
 * @param cost in the units of {@link Costs}, with that of its inputs
 * @param decision about its own operator, if there was one to make
 */
public record Plan(
    Node node,
    KeyOrder order,
    boolean readToEnd,
    boolean partitioned,
    double rows,
    double cost,
    @Nullable Decision decision,
    List<Plan> inputs) {
  /**
   * Who runs an operator, and why.
   *
   * @param kind such as {@code join}
   * @param planned the operator in Pinot's plan
   */
  public record Decision(String kind, Node planned, boolean merged, String reason) {
    /** As a report has it. */
    public String line() {
      return ServerNote.line(merged, kind + " " + Lineage.subjectOf(planned), reason);
    }
  }

  /** With another step on top, which keeps its rows where they are. */
  Plan then(Node reader, KeyOrder delivered, Requirement asked) {
    return new Plan(
        reader, delivered, asked.readsToEnd(), partitioned, rows, cost, null, List.of(this));
  }

  /** Its own decision and those below it, from the top. */
  public Set<Decision> decisions() {
    Set<Decision> all = new LinkedHashSet<>();
    addDecisions(all, Collections.newSetFromMap(new IdentityHashMap<>()));
    return all;
  }

  /** About how many rows each node of the physical plan gives, if all are read. */
  public Map<Node, Double> estimates() {
    Map<Node, Double> all = new HashMap<>();
    addEstimates(all);
    return all;
  }

  /** Whether any of its operators is the plugin's. */
  public boolean isMerged() {
    return Nodes.all(node).stream().anyMatch(it -> it.operator() instanceof Operator.Own);
  }

  private void addEstimates(Map<Node, Double> all) {
    if (!all.containsKey(node)) {
      for (Plan input : inputs) {
        input.addEstimates(all);
      }
      if (!all.containsKey(node)) {
        estimate(node, all);
        all.put(node, rows);
      }
    }
  }

  /** A way may put several nodes between its inputs and its result. Some only pass rows on. */
  private double estimate(Node part, Map<Node, Double> all) {
    Double known = all.get(part);
    if (known != null) {
      return known;
    }
    double ofInputs = 0;
    for (Node input : part.inputs()) {
      ofInputs += estimate(input, all);
    }
    boolean passesRowsOn =
        part.operator() instanceof Operator.Own own
            ? own.step() instanceof Step.Send
                || own.step() instanceof Step.Output
                || own.step() instanceof Step.Sort
                || own.step() instanceof Step.Receive
            : part.operator() instanceof Operator.Exchange
                || part.operator() instanceof Operator.Project;
    double estimate = passesRowsOn ? ofInputs : rows;
    all.put(part, estimate);
    return estimate;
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
