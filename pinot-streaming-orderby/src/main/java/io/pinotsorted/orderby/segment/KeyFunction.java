package io.pinotsorted.orderby.segment;

import io.pinotsorted.core.order.Monotone;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.vector.Vector;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.pinot.common.request.context.ExpressionContext;
import org.apache.pinot.common.request.context.OrderByExpressionContext;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.core.common.BlockValSet;
import org.apache.pinot.core.common.RowBasedBlockValueFetcher;
import org.apache.pinot.core.operator.ColumnContext;
import org.apache.pinot.core.operator.blocks.ValueBlock;
import org.apache.pinot.core.operator.docvalsets.RowBasedBlockValSet;
import org.apache.pinot.core.operator.docvalsets.TransformBlockValSet;
import org.apache.pinot.core.operator.transform.TransformResultMetadata;
import org.apache.pinot.core.operator.transform.function.TransformFunction;
import org.apache.pinot.core.operator.transform.function.TransformFunctionFactory;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/** A key as Pinot's own function computes it, but from given values and not from documents. */
public final class KeyFunction {
  private final TransformFunction function;
  private final ColumnDataType columnType;

  /** {@code sample} gives the types of the columns. Nothing is read from it. */
  public KeyFunction(ExpressionContext key, IndexSegment sample, QueryContext query) {
    Set<String> names = new HashSet<>();
    key.getColumns(names);
    Map<String, ColumnContext> columns = new HashMap<>();
    for (String name : names) {
      columns.put(
          name, ColumnContext.fromDataSource(sample.getDataSource(name, query.getSchema())));
    }
    function = TransformFunctionFactory.get(key, columns, query);
    columnType =
        columns.values().stream()
            .findAny()
            .map(
                column -> ColumnDataType.fromDataType(column.getDataType(), column.isSingleValue()))
            .orElse(ColumnDataType.UNKNOWN);
  }

  public ColumnDataType type() {
    TransformResultMetadata result = function.getResultMetadata();
    return ColumnDataType.fromDataType(result.getDataType(), result.isSingleValue());
  }

  /**
   * How segments lie along a key. One that is monotone in a column inherits that column's order.
   */
  public static List<SegmentLayout> layouts(
      List<IndexSegment> segments, QueryContext query, OrderByExpressionContext key) {
    Optional<Monotone> monotone = Monotone.of(key.getExpression());
    if (monotone.isEmpty() || key.getExpression().getIdentifier() != null) {
      return SegmentLayout.of(segments, query, List.of(key));
    }
    ExpressionContext column = ExpressionContext.forIdentifier(monotone.get().column());
    List<SegmentLayout> ofColumn =
        SegmentLayout.of(segments, query, List.of(new OrderByExpressionContext(column, true)));
    Map<@Nullable DataType, KeyFunction> byColumnType = new HashMap<>();
    List<SegmentLayout> layouts = new ArrayList<>();
    for (int i = 0; i < segments.size(); i++) {
      IndexSegment segment = segments.get(i);
      layouts.add(
          byColumnType
              .computeIfAbsent(
                  ofColumn.get(i).leadingType(),
                  type -> new KeyFunction(key.getExpression(), segment, query))
              .layout(ofColumn.get(i), monotone.get(), key.isAsc()));
    }
    return layouts;
  }

  private SegmentLayout layout(SegmentLayout column, Monotone monotone, boolean ascending) {
    DataType type = function.getResultMetadata().getDataType().getStoredType();
    List<Object> keys = risingKeys(monotone, column.first(), column.last());
    if (keys.isEmpty()) {
      return new SegmentLayout(0, type, null, null, column.mayHoldNulls(), column.numDocs());
    }
    Object least = keys.get(0);
    Object greatest = keys.get(keys.size() - 1);
    return new SegmentLayout(
        column.sortedKeys(),
        type,
        ascending ? least : greatest,
        ascending ? greatest : least,
        column.mayHoldNulls(),
        column.numDocs());
  }

  /** Whether it is known never to fall between two values of its column. */
  boolean rises(Monotone monotone, Object least, Object greatest) {
    return !risingKeys(monotone, least, greatest).isEmpty();
  }

  /** For a value between two over which it {@link #rises}. */
  Object of(Object value) {
    return apply(List.of((Number) value)).get(0);
  }

  /** Its keys from that of the least value to that of the greatest; none if it may fall. */
  private List<Object> risingKeys(
      Monotone monotone, @Nullable Object least, @Nullable Object greatest) {
    if (!Vector.isPrimitive(columnType.getStoredType())
        || !Vector.isPrimitive(type().getStoredType())
        || !(least instanceof Number min && greatest instanceof Number max)) {
      return List.of();
    }
    List<Object> keys = apply(monotone.valuesToTry(min, max));
    SortKey order = new SortKey(0, type().getStoredType().toDataType(), true, true);
    return IntStream.range(1, keys.size())
            .allMatch(i -> order.compare(keys.get(i - 1), keys.get(i)) <= 0)
        ? keys
        : List.of();
  }

  /**
   * Empty if Pinot refuses one of the values, which need not be in any row that the query reads.
   */
  private List<Object> apply(List<Number> values) {
    List<Object[]> rows = values.stream().map(value -> new Object[] {value}).toList();
    ValueBlock block =
        new OneColumn(new RowBasedBlockValSet(columnType, rows, 0, false), rows.size());
    try {
      RowBasedBlockValueFetcher results =
          new RowBasedBlockValueFetcher(
              new BlockValSet[] {new TransformBlockValSet(block, function)});
      return IntStream.range(0, rows.size()).mapToObj(row -> results.getRow(row)[0]).toList();
    } catch (RuntimeException e) {
      return List.of();
    }
  }

  private record OneColumn(BlockValSet values, int size) implements ValueBlock {
    @Override
    public int getNumDocs() {
      return size;
    }

    @Override
    public int @Nullable [] getDocIds() {
      return null;
    }

    @Override
    public BlockValSet getBlockValueSet(ExpressionContext expression) {
      return values;
    }

    @Override
    public BlockValSet getBlockValueSet(String column) {
      return values;
    }

    @Override
    public BlockValSet getBlockValueSet(String[] paths) {
      return values;
    }
  }
}
