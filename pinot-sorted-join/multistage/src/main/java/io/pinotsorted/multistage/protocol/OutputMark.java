package io.pinotsorted.multistage.protocol;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.pinot.query.planner.plannode.PlanNode;
import org.apache.pinot.query.planner.plannode.WindowNode;

/** Where the plugin's batches are handed to an operator of Pinot's. */
public enum OutputMark {
  /** To an aggregate that reads them as they are. */
  KEEP_COLUMNS,
  MAKE_ROWS;

  public PlanNode above(PlanNode input) {
    return new OperatorNode(input, name(), Map.of(), List.of(), name());
  }

  public static Optional<OutputMark> of(WindowNode node) {
    return Stream.of(values())
        .filter(mark -> Protocol.read(node, mark.name()).isPresent())
        .findAny();
  }
}
