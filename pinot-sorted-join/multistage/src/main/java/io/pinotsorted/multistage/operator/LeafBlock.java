package io.pinotsorted.multistage.operator;

import static java.util.Objects.requireNonNull;

import io.pinotsorted.core.expression.Arithmetic;
import io.pinotsorted.core.expression.ColumnFunction;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.BatchRows;
import io.pinotsorted.core.vector.NumberVector;
import io.pinotsorted.core.vector.Vector;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.pinot.common.datatable.DataTable;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.core.operator.blocks.results.BaseResultsBlock;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.query.runtime.operator.utils.TypeUtils;
import org.jspecify.annotations.Nullable;

/** A scan's batch in the plan's types, in a kind of block that Pinot's leaf passes on untouched. */
final class LeafBlock extends BaseResultsBlock {
  private final DataSchema schema;
  private final BatchRows rows;

  private LeafBlock(DataSchema schema, BatchRows rows) {
    this.schema = schema;
    this.rows = rows;
  }

  /** A block of Pinot's own plan is returned as it is. */
  static BaseResultsBlock of(BaseResultsBlock block, DataSchema planned) {
    if (!(block.getRows() instanceof BatchRows rows)) {
      return block;
    }
    Batch batch =
        BatchRows.toBatch(rows, requireNonNull(block.getDataSchema()).getStoredColumnDataTypes());
    return new LeafBlock(planned, new BatchRows(inTypes(batch, planned)));
  }

  /** Converts as Pinot's operators do. */
  static Batch inTypes(Batch batch, DataSchema planned) {
    Vector[] columns = new Vector[batch.width()];
    Arrays.setAll(
        columns,
        column -> convert(batch, column, planned.getColumnDataType(column).getStoredType()));
    return new Batch(columns, batch.size()).withBound(batch.bound());
  }

  /** A leaf computes arithmetic in doubles, whatever the plan's type. */
  private static Vector convert(Batch batch, int column, ColumnDataType type) {
    Vector values = batch.column(column);
    if (values.storedType() == type) {
      return values;
    }
    if (values instanceof NumberVector numbers && Vector.isPrimitive(type)) {
      return Arithmetic.convert(numbers, type, batch.size());
    }
    return ColumnFunction.byRow(
            type,
            row ->
                Optional.ofNullable(row.get(column))
                    .map(it -> TypeUtils.convert(it, type))
                    .orElse(null))
        .apply(batch);
  }

  @Override
  public int getNumRows() {
    return rows.size();
  }

  @Override
  public @Nullable QueryContext getQueryContext() {
    return null;
  }

  @Override
  public DataSchema getDataSchema() {
    return schema;
  }

  @Override
  public List<Object[]> getRows() {
    return rows;
  }

  @Override
  public DataTable getDataTable() {
    throw new UnsupportedOperationException("A leaf's block is never serialised");
  }
}
