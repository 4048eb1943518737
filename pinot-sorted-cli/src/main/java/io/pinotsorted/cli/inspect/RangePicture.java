package io.pinotsorted.cli.inspect;

import io.pinotsorted.cli.output.Values;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.orderby.plan.KeyStatistics;
import io.pinotsorted.orderby.segment.SegmentLayout;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;

/** Draws each segment's range of a key as a bar. */
final class RangePicture {
  private static final int WIDTH = 50;
  private static final int MAX_BARS = 24;
  private static final int MAX_LABEL = 28;

  private record Bar(String segment, Object min, Object max, boolean sorted) {}

  private final ColumnDataType type;
  private final List<Bar> bars = new ArrayList<>();
  private final List<Object> bounds;
  private final Comparator<Object> order;
  private final int numUnbounded;

  RangePicture(KeyStatistics statistics, ColumnDataType type) {
    this.type = type;
    this.order = new SortKey(0, type.getStoredType().toDataType(), true, true)::compare;
    SortedSet<Object> distinct = new TreeSet<>(order);
    for (int i = 0; i < statistics.segments().size(); i++) {
      SegmentLayout keys = statistics.layouts().get(i);
      if (keys.first() != null && keys.last() != null) {
        String name = statistics.segments().get(i).getSegmentName();
        bars.add(new Bar(name, keys.first(), keys.last(), keys.isSorted()));
        distinct.addAll(List.of(keys.first(), keys.last()));
      }
    }
    bars.sort(Comparator.comparing(Bar::min, order).thenComparing(Bar::max, order));
    this.bounds = List.copyOf(distinct);
    this.numUnbounded = statistics.segments().size() - bars.size();
  }

  String draw() {
    StringBuilder picture = new StringBuilder();
    int shown = Math.min(bars.size(), MAX_BARS);
    for (int i = 0; i < shown; i++) {
      Bar bar = bars.get(shown == 1 ? 0 : (int) ((long) i * (bars.size() - 1) / (shown - 1)));
      int from = position(bar.min());
      int to = position(bar.max());
      String line = " ".repeat(from) + (bar.sorted() ? "=" : "~").repeat(to - from + 1);
      picture.append(
          "  |" + StringUtils.rightPad(line, WIDTH) + "| " + label(bar.segment()) + "\n");
    }
    if (shown > 0) {
      picture.append("  from " + value(0) + " to " + value(bounds.size() - 1) + "\n");
    }
    if (shown < bars.size()) {
      picture.append("  " + shown + " of " + bars.size() + " ranges are shown, evenly spaced\n");
    }
    if (numUnbounded > 0) {
      picture.append("  segments with no recorded range, which a merge opens at once: ");
      picture.append(numUnbounded).append('\n');
    }
    return picture.toString();
  }

  /** Numbers are to scale, unless a null's placeholder would flatten them. The rest go by rank. */
  private int position(Object bound) {
    if (bound instanceof Number number) {
      double min = ((Number) bounds.get(0)).doubleValue();
      double span = ((Number) bounds.get(bounds.size() - 1)).doubleValue() - min;
      if (Double.isFinite(span) && span > 0 && min != Integer.MIN_VALUE && min > Long.MIN_VALUE) {
        return (int) Math.round((number.doubleValue() - min) / span * (WIDTH - 1));
      }
    }

    long rank = Collections.binarySearch(bounds, bound, order);
    return (int) (rank * (WIDTH - 1) / Math.max(1, bounds.size() - 1));
  }

  private String value(int rank) {
    return label(Values.text(type.toExternal(bounds.get(rank))));
  }

  private static String label(String text) {
    return StringUtils.abbreviateMiddle(Values.printable(text), "..", MAX_LABEL);
  }
}
