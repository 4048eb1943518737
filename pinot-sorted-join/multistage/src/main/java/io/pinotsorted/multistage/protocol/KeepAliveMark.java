package io.pinotsorted.multistage.protocol;

import java.util.List;
import java.util.Map;
import org.apache.pinot.query.planner.plannode.PlanNode;
import org.apache.pinot.query.planner.plannode.WindowNode;

/**
 * Has the server that runs a stage keep the query's mailboxes from expiring. It is a step of its
 * own because a stage of Pinot's operators gives the plugin no other call.
 */
public final class KeepAliveMark {
  private static final String NAME = "sortedKeepAlive";

  private KeepAliveMark() {}

  public static PlanNode above(PlanNode input) {
    return new OperatorNode(input, NAME, Map.of(), List.of(), "KEEP_MAILBOXES");
  }

  public static boolean isOn(WindowNode node) {
    return Protocol.read(node, NAME).isPresent();
  }
}
