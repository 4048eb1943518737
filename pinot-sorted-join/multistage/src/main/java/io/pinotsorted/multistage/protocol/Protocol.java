package io.pinotsorted.multistage.protocol;

import io.pinotsorted.core.stream.RowRange;
import io.pinotsorted.multistage.config.PlanError;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.pinot.query.planner.plannode.PlanNode;

/** How a broker marks the nodes of a rewritten plan. A node speaks one version of the marks. */
public final class Protocol {
  /**
   * Raise it whenever a server of the last release would misread a mark, or a message between
   * workers.
   */
  public static final int VERSION = 3;

  /** Calcite drops hints that it does not know, so no query can forge this one. */
  static final String HINT = "sortedPlan";

  private static final String OPERATOR = "operator";
  private static final String VERSION_KEY = "version";
  static final String RANGED = "ranged";
  static final String IN_RANGES = " in ranges";

  private Protocol() {}

  static Map<String, String> mark(String operator, Map<String, String> attributes) {
    Map<String, String> mark = new HashMap<>(attributes);
    mark.put(OPERATOR, operator);
    mark.put(VERSION_KEY, Integer.toString(VERSION));
    return mark;
  }

  /**
   * The attributes of a node's mark, if it is this operator's. Throws if its version is unknown.
   */
  static Optional<Map<String, String>> read(PlanNode node, String operator) {
    Map<String, String> mark = node.getNodeHint().getHintOptions().get(HINT);
    if (mark == null) {
      return Optional.empty();
    }
    if (!Integer.toString(VERSION).equals(mark.get(VERSION_KEY))) {
      throw PlanError.SORTED_PROTOCOL_MISMATCH.exception(
          "The broker wrote a plan of version %s, and this server's plugin reads version %d. Give both the same release"
              .formatted(mark.get(VERSION_KEY), VERSION));
    }
    return Optional.of(mark).filter(found -> operator.equals(found.get(OPERATOR)));
  }

  /** Whether a marked node keeps its order only in ranges. */
  static boolean isRanged(PlanNode node) {
    return Boolean.parseBoolean(
        node.getNodeHint().getHintOptions().getOrDefault(HINT, Map.of()).get(RANGED));
  }

  static Map<String, String> encode(RowRange range) {
    return Map.of("start", Long.toString(range.start()), "end", Long.toString(range.end()));
  }

  static RowRange decodeRange(Map<String, String> attributes) {
    return new RowRange(
        Long.parseLong(attributes.get("start")), Long.parseLong(attributes.get("end")));
  }

  static String describe(RowRange range) {
    return (range.end() == Long.MAX_VALUE ? "" : " LIMIT " + (range.end() - range.start()))
        + (range.start() == 0 ? "" : " OFFSET " + range.start());
  }
}
