package io.pinotsorted.multistage.protocol;

import java.util.Map;
import org.apache.pinot.query.planner.plannode.SortNode;

/** The rows from position {@code start} up to, but not including, {@code end}. */
public record RowRange(long start, long end) {
  public static final RowRange ALL = new RowRange(0, Long.MAX_VALUE);

  public static RowRange of(SortNode sort) {
    long offset = Math.max(sort.getOffset(), 0);
    return new RowRange(offset, sort.getFetch() < 0 ? Long.MAX_VALUE : offset + sort.getFetch());
  }

  /** What each sender must offer, as any of its rows may be among those skipped. */
  public RowRange fromFirstRow() {
    return new RowRange(0, end);
  }

  static RowRange decode(Map<String, String> attributes) {
    return new RowRange(
        Long.parseLong(attributes.get("start")), Long.parseLong(attributes.get("end")));
  }

  Map<String, String> encode() {
    return Map.of("start", Long.toString(start), "end", Long.toString(end));
  }

  String describe() {
    return (end == Long.MAX_VALUE ? "" : " LIMIT " + (end - start))
        + (start == 0 ? "" : " OFFSET " + start);
  }
}
