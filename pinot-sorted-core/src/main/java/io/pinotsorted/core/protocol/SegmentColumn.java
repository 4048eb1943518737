package io.pinotsorted.core.protocol;

import io.pinotsorted.core.order.SortKey;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.pinot.common.datatable.DataTable;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.core.operator.blocks.results.BaseResultsBlock;
import org.apache.pinot.core.operator.blocks.results.SelectionResultsBlock;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.segment.spi.ColumnMetadata;
import org.apache.pinot.segment.spi.ImmutableSegment;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.datasource.DataSource;
import org.apache.pinot.segment.spi.datasource.DataSourceMetadata;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/**
 * What one segment records of one column. A broker that sends {@code NodeOptions.SEGMENT_RECORDS}
 * gets these in place of its query's answer.
 *
 * @param distinct the number of values, or of rows if the segment has not counted them
 * @param min as a {@link #position}; NaN if it is not recorded
 * @param bytes the longest value of a text or bytes column, or 0 if that is not recorded
 */
public record SegmentColumn(
    String segment,
    int rows,
    String column,
    boolean sorted,
    int distinct,
    double min,
    double max,
    int bytes) {

  private static final DataSchema SCHEMA =
      new DataSchema(
          new String[] {"segment", "rows", "column", "sorted", "distinct", "min", "max", "bytes"},
          new ColumnDataType[] {
            ColumnDataType.STRING, ColumnDataType.INT, ColumnDataType.STRING, ColumnDataType.INT,
            ColumnDataType.INT, ColumnDataType.DOUBLE, ColumnDataType.DOUBLE, ColumnDataType.INT
          });

  /** No index is read. */
  public static List<SegmentColumn> of(IndexSegment segment) {
    List<SegmentColumn> columns = new ArrayList<>();
    int rows = segment.getSegmentMetadata().getTotalDocs();
    boolean sealed = segment instanceof ImmutableSegment;
    for (String name : segment.getPhysicalColumnNames()) {
      DataSource column = segment.getDataSourceNullable(name);
      if (column != null && rows > 0) {
        DataSourceMetadata known = column.getDataSourceMetadata();
        ColumnMetadata stored =
            sealed ? segment.getSegmentMetadata().getColumnMetadataFor(name) : null;
        columns.add(
            new SegmentColumn(
                segment.getSegmentName(),
                rows,
                name,
                sealed && known.isSorted(),
                known.getCardinality() > 0 ? Math.min(rows, known.getCardinality()) : rows,
                isPlaceholder(known) ? Double.NaN : position(known.getMinValue()),
                position(known.getMaxValue()),
                stored == null ? 0 : Math.max(0, stored.getColumnMaxLength())));
      }
    }
    return columns;
  }

  /** A null is stored as its type's least number, which says nothing of the other values. */
  private static boolean isPlaceholder(DataSourceMetadata column) {
    return column.getMinValue() instanceof Number least
        && least.doubleValue() < 0
        && least.equals(column.getFieldSpec().getDefaultNullValue());
  }

  /** A number that never falls as the value rises, or NaN. */
  public static double position(@Nullable Object value) {
    if (value instanceof String) {
      return new SortKey(0, DataType.STRING, true, true).prefix(value);
    }
    return value instanceof Number number ? number.doubleValue() : Double.NaN;
  }

  public static BaseResultsBlock toBlock(List<SegmentColumn> columns, QueryContext query) {
    return new SelectionResultsBlock(
        SCHEMA,
        columns.stream()
            .map(
                it ->
                    new Object[] {
                      it.segment,
                      it.rows,
                      it.column,
                      it.sorted ? 1 : 0,
                      it.distinct,
                      it.min,
                      it.max,
                      it.bytes
                    })
            .toList(),
        query);
  }

  /** None if the server lacks the plugin. */
  public static List<SegmentColumn> in(DataTable answer) {
    return IntStream.range(0, SCHEMA.equals(answer.getDataSchema()) ? answer.getNumberOfRows() : 0)
        .mapToObj(
            row ->
                new SegmentColumn(
                    answer.getString(row, 0),
                    answer.getInt(row, 1),
                    answer.getString(row, 2),
                    answer.getInt(row, 3) == 1,
                    answer.getInt(row, 4),
                    answer.getDouble(row, 5),
                    answer.getDouble(row, 6),
                    answer.getInt(row, 7)))
        .toList();
  }
}
