package io.pinotsorted.orderby.segment;

import io.pinotsorted.core.stream.KeyRanges;
import java.util.List;
import java.util.Objects;
import org.apache.pinot.common.request.context.ExpressionContext;
import org.apache.pinot.core.operator.ExplainAttributeBuilder;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.segment.spi.SegmentContext;

/**
 * One segment's matching documents with their keys, in the query's order. The other columns are
 * left for {@link OpenSegment#values}, once it is known which rows are emitted.
 */
public final class StreamingSelectionOrderByOperator extends SegmentOperator<OpenSegment> {
  private static final String EXPLAIN_NAME = "SELECT_ORDERBY_STREAMING";

  private final QueryContext query;
  private long rowsEmitted;

  public StreamingSelectionOrderByOperator(
      SegmentContext segment, SegmentLayout layout, SharedState shared) {
    super(segment, layout, shared);
    this.query = shared.query();
  }

  public void countEmitted(long rows) {
    rowsEmitted += rows;
  }

  @Override
  OpenSegment openReader(SegmentContext context, KeyRanges keys) {
    return new OpenSegment(context, layout(), shared, keys);
  }

  @Override
  long entriesRead(long docs) {
    SegmentColumns columns = shared.columnsOf(getIndexSegment());
    return docs * columns.keyColumns() + rowsEmitted * columns.valueColumns();
  }

  @Override
  public String toExplainString() {
    return "%s(read:%s,selectList:%s)"
        .formatted(EXPLAIN_NAME, howRead(), String.join(", ", selectList()));
  }

  @Override
  protected String getExplainName() {
    return "SelectOrderbyStreaming";
  }

  @Override
  protected void explainAttributes(ExplainAttributeBuilder attributes) {
    attributes.putString("read", howRead()).putStringList("selectList", selectList());
  }

  private String howRead() {
    if (!layout().isSorted()) {
      return numKeys() == 0 ? "AS_STORED" : "SORT";
    }
    boolean ascending = Objects.requireNonNull(query.getOrderByExpressions()).get(0).isAsc();
    return direction(ascending) + (layout().sortedKeys() < numKeys() ? "+SORT_RUNS" : "");
  }

  private int numKeys() {
    return SegmentLayout.orderBy(query).size();
  }

  private List<String> selectList() {
    return shared.columnsOf(getIndexSegment()).expressions().stream()
        .map(ExpressionContext::toString)
        .toList();
  }
}
