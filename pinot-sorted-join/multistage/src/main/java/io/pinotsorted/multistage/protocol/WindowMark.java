package io.pinotsorted.multistage.protocol;

import static java.util.Objects.requireNonNull;

import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.window.Frame;
import io.pinotsorted.core.window.WindowCall;
import io.pinotsorted.core.window.WindowSpec;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.query.planner.plannode.PlanNode;
import org.apache.pinot.query.planner.plannode.WindowNode;
import org.apache.pinot.query.planner.plannode.WindowNode.WindowFrameType;

/**
 * A window whose rows stream; or, before the exchange, the part of it that drops rows past a rank.
 *
 * @param inputOrder the first part of the spec's working order, in which the rows come
 * @param lastRank if present, rows past it are dropped. It is 1 or absent if it {@code addsResults}
 */
public record WindowMark(
    WindowSpec spec, List<SortKey> inputOrder, OptionalLong lastRank, boolean addsResults) {
  private static final String NAME = "sortedWindow";
  private static final String LAST_RANK = "lastRank";

  public static Optional<WindowMark> of(WindowNode node) {
    return Protocol.read(node, NAME).map(mark -> decode(mark, node));
  }

  /** {@code planned} is Pinot's node, from whose calls the spec's were made. */
  public OperatorNode above(PlanNode input, WindowNode planned) {
    Map<String, String> mark = new HashMap<>();
    mark.put("partition", SpecText.encode(spec.partition()));
    mark.put("order", SpecText.encode(spec.order()));
    mark.put("inputOrder", SpecText.encode(inputOrder));
    mark.put("interleaved", Boolean.toString(spec.interleaved()));
    mark.put("maxRowsHeld", Integer.toString(spec.maxRowsHeld()));
    lastRank.ifPresent(rank -> mark.put(LAST_RANK, Long.toString(rank)));
    if (!addsResults) {
      mark.put("rank", spec.calls().get(0).kind().name());
    } else {
      List<SortKey> written = Collations.toKeys(planned.getCollations(), planned.getDataSchema());
      mark.put("reversed", Boolean.toString(!written.equals(spec.order())));
      mark.put("frameType", planned.getWindowFrameType().name());
      mark.put(
          "frame",
          SpecText.encodeColumns(List.of(planned.getLowerBound(), planned.getUpperBound())));
    }
    return new OperatorNode(
        input,
        (addsResults ? planned : input).getDataSchema(),
        Protocol.mark(NAME, mark),
        Collations.of(spec.outputOrder()),
        addsResults ? planned.getAggCalls() : List.of(),
        describe(input.getDataSchema()));
  }

  private String describe(DataSchema input) {
    return "SORTED_WINDOW(%s%s)%s%s"
        .formatted(
            spec.interleaved() ? "INTERLEAVED" : "CONSECUTIVE",
            lastRank.isEmpty()
                ? ""
                : ", %s <= %d".formatted(spec.calls().get(0).kind(), lastRank.getAsLong()),
            spec.partition().isEmpty()
                ? ""
                : " partition=" + Collations.describe(spec.partition(), input),
            spec.order().isEmpty() ? "" : " order=" + Collations.describe(spec.order(), input));
  }

  private static WindowMark decode(Map<String, String> mark, WindowNode node) {
    DataSchema input = node.getInputs().get(0).getDataSchema();
    boolean onlyDrops = mark.containsKey("rank");
    return new WindowMark(
        new WindowSpec(
            input.size(),
            SpecText.decodeKeys(mark, "partition"),
            SpecText.decodeKeys(mark, "order"),
            onlyDrops
                ? List.of(
                    WindowCall.rank(WindowCall.Kind.valueOf(requireNonNull(mark.get("rank")))))
                : decodeCalls(mark, node, input),
            Boolean.parseBoolean(mark.get("interleaved")),
            OrderMark.orderOf(node),
            Integer.parseInt(mark.get("maxRowsHeld"))),
        SpecText.decodeKeys(mark, "inputOrder"),
        mark.containsKey(LAST_RANK)
            ? OptionalLong.of(Long.parseLong(mark.get(LAST_RANK)))
            : OptionalLong.empty(),
        !onlyDrops);
  }

  private static List<WindowCall> decodeCalls(
      Map<String, String> mark, WindowNode node, DataSchema input) {
    List<Integer> ends = SpecText.decodeColumns(mark, "frame");
    WindowFrameType type = WindowFrameType.valueOf(requireNonNull(mark.get("frameType")));
    Frame frame = WindowCalls.frameOf(type, ends.get(0), ends.get(1));
    boolean reversed = Boolean.parseBoolean(mark.get("reversed"));
    return WindowCalls.of(OperatorNode.callsOf(node), frame, input, node.getDataSchema()).stream()
        .map(call -> reversed ? call.reversed() : call)
        .toList();
  }
}
