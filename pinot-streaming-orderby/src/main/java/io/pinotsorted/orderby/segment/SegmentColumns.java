package io.pinotsorted.orderby.segment;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.pinot.common.request.context.ExpressionContext;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.core.query.selection.SelectionOperatorUtils;
import org.apache.pinot.segment.spi.IndexSegment;

/**
 * What a query reads of a segment: the keys first, and nothing twice.
 *
 * @param keyColumns how many stored columns the keys need
 * @param valueColumns how many the other expressions need
 */
record SegmentColumns(List<ExpressionContext> expressions, int keyColumns, int valueColumns) {
  static SegmentColumns of(QueryContext query, IndexSegment segment) {
    List<ExpressionContext> expressions = SelectionOperatorUtils.extractExpressions(query, segment);
    int numKeys = SegmentLayout.orderBy(query).size();
    return new SegmentColumns(
        expressions,
        countColumns(expressions.subList(0, numKeys)),
        countColumns(expressions.subList(numKeys, expressions.size())));
  }

  private static int countColumns(List<ExpressionContext> expressions) {
    Set<String> columns = new HashSet<>();
    expressions.forEach(expression -> expression.getColumns(columns));
    return columns.size();
  }
}
