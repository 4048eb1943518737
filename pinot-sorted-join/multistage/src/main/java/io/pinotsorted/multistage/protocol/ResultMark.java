package io.pinotsorted.multistage.protocol;

import java.util.List;
import java.util.Map;
import org.apache.pinot.query.planner.PlanFragment;
import org.apache.pinot.query.planner.plannode.WindowNode;

/**
 * Stands above a plan's last receive, on the broker, and counts the result that is gathered there.
 */
public final class ResultMark {
  private static final String NAME = "sortedResult";

  private ResultMark() {}

  public static void putOn(PlanFragment root) {
    PrivateField.FRAGMENT_ROOT.set(
        root, new OperatorNode(root.getFragmentRoot(), NAME, Map.of(), List.of(), "COUNT_RESULT"));
  }

  public static boolean isOn(WindowNode node) {
    return Protocol.read(node, NAME).isPresent();
  }
}
