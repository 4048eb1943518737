package io.pinotsorted.orderby.segment;

import io.pinotsorted.core.group.Aggregate;
import io.pinotsorted.core.stream.KeyRanges;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.pinot.core.operator.ExplainAttributeBuilder;
import org.apache.pinot.segment.spi.SegmentContext;

/** One segment's partial groups, in key order. */
public final class StreamingGroupByOperator extends SegmentOperator<SegmentGroups> {
  private static final String EXPLAIN_NAME = "GROUP_BY_STREAMING";

  private final GroupQuery groups;

  public StreamingGroupByOperator(
      SegmentContext segment, SegmentLayout layout, SharedState shared, GroupQuery groups) {
    super(segment, layout, shared);
    this.groups = groups;
  }

  @Override
  SegmentGroups openReader(SegmentContext context, KeyRanges keys) {
    return new SegmentGroups(context, layout(), shared, groups);
  }

  @Override
  long entriesRead(long docs) {
    Set<String> columns = new HashSet<>();
    groups.keys().forEach(key -> key.getColumns(columns));
    for (Aggregate aggregate : groups.aggregates()) {
      aggregate.function().getInputExpressions().forEach(input -> input.getColumns(columns));
    }
    return docs * columns.size();
  }

  @Override
  public String toExplainString() {
    return "%s(read:%s,groupKeys:%s,aggregations:%s)"
        .formatted(
            EXPLAIN_NAME, howRead(), String.join(", ", keys()), String.join(", ", aggregations()));
  }

  @Override
  protected String getExplainName() {
    return "GroupByStreaming";
  }

  @Override
  protected void explainAttributes(ExplainAttributeBuilder attributes) {
    attributes
        .putString("read", howRead())
        .putStringList("groupKeys", keys())
        .putStringList("aggregations", aggregations());
  }

  private String howRead() {
    return layout().isSorted()
        ? direction(groups.leading().isAsc()) + (groups.keys().size() > 1 ? "+HASH_RUNS" : "")
        : "HASH";
  }

  private List<String> keys() {
    return groups.keys().stream().map(Object::toString).toList();
  }

  private List<String> aggregations() {
    return groups.aggregates().stream().map(it -> it.function().toExplainString()).toList();
  }
}
