package io.pinotsorted.core.group;

import io.pinotsorted.core.expression.ColumnFunction;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.BatchRows;
import io.pinotsorted.core.vector.NumberVector;
import io.pinotsorted.core.vector.Vector;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.pinot.common.request.context.ExpressionContext;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.core.common.BlockValSet;
import org.apache.pinot.core.operator.docvalsets.RowBasedBlockValSet;
import org.jspecify.annotations.Nullable;

/**
 * Keys and arguments that are columns of the batch itself.
 *
 * @param filters for each aggregate, the BOOLEAN column of its {@code FILTER}, or -1
 */
public record ColumnSource(DataSchema schema, List<Integer> keyColumns, List<Integer> filters)
    implements GroupSource {

  /** How an aggregate names a column as its argument. */
  public static ExpressionContext argument(int column) {
    return ExpressionContext.forIdentifier("$" + column);
  }

  @Override
  public Batch keys(Batch rows) {
    return rows.project(keyColumns.stream().mapToInt(Integer::intValue).toArray());
  }

  @Override
  public Arguments arguments(Batch batch, int aggregate) {
    int filter = filters.get(aggregate);
    int[] rows = filter < 0 ? null : rowsWhere(batch, (NumberVector) batch.column(filter));
    return new Arguments() {
      @Override
      public int @Nullable [] rows() {
        return rows;
      }

      @Override
      public ColumnDataType typeOf(ExpressionContext argument) {
        return argument.getIdentifier() == null
            ? ColumnDataType.fromDataTypeSV(argument.getLiteral().getType())
            : schema.getColumnDataType(columnOf(argument));
      }

      @Override
      public Vector values(ExpressionContext argument) {
        Vector all =
            argument.getIdentifier() == null
                ? ColumnFunction.constant(
                        typeOf(argument).getStoredType(), storedValue(argument, typeOf(argument)))
                    .apply(batch)
                : batch.column(columnOf(argument));
        return rows == null ? all : all.pick(rows);
      }

      @Override
      public BlockValSet block(ExpressionContext argument) {
        Batch column =
            new Batch(new Vector[] {values(argument)}, rows == null ? batch.size() : rows.length);
        return new RowBasedBlockValSet(
            typeOf(argument), Arrays.asList(BatchRows.toRows(column)), 0, true);
      }
    };
  }

  private static @Nullable Object storedValue(ExpressionContext literal, ColumnDataType type) {
    Object value = literal.getLiteral().getValue();
    return value == null ? null : type.toInternal(value);
  }

  private static int columnOf(ExpressionContext argument) {
    return Integer.parseInt(argument.getIdentifier().substring(1));
  }

  private static int[] rowsWhere(Batch batch, NumberVector flags) {
    return IntStream.range(0, batch.size())
        .filter(row -> !flags.isNull(row) && flags.values()[row] == 1)
        .toArray();
  }
}
