package io.pinotsorted.orderby.merge;

import io.pinotsorted.core.config.NodeOptions;
import io.pinotsorted.core.protocol.ColumnBlock;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.BatchRows;
import io.pinotsorted.core.vector.ValueSize;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.pinot.common.datatable.DataTable;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.core.operator.blocks.results.SelectionResultsBlock;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.spi.exception.QueryErrorMessage;

/** The form that a block's reader will ask for, made on the thread that gathers the block. */
public enum BlockFormat {
  /** For Pinot's multi-stage leaf. */
  ROWS,
  /** For the single-stage engine, which keeps every row until the end. */
  KEPT_ROWS,
  /** For a {@link io.pinotsorted.orderby.spi.BatchStreamer}. */
  COLUMNS,
  /** The same, for one that needs only ranges of the leading key. */
  RANGES,
  /** For gRPC. */
  DATA_TABLE;

  boolean isInColumns() {
    return this == COLUMNS || this == RANGES;
  }

  SelectionResultsBlock build(Batch batch, DataSchema schema, QueryContext query) {
    return switch (this) {
      case ROWS, KEPT_ROWS ->
          new SelectionResultsBlock(schema, Arrays.asList(BatchRows.toRows(batch)), query);
      case COLUMNS, RANGES -> inSelectOrder(batch, schema, query);
      case DATA_TABLE -> new Serialized(batch, schema, query);
    };
  }

  /** The heap that a block takes, given that of its batch. */
  long bytes(Batch batch, long batchBytes) {
    return switch (this) {
      case COLUMNS, RANGES -> batchBytes;
      case DATA_TABLE -> 2 * batchBytes;
      case ROWS -> batchBytes + batch.size() * ValueSize.ofBoxedRow(batch.width());
      // These are serialised in one piece, while the rows are still held.
      case KEPT_ROWS -> batchBytes + ROWS.bytes(batch, batchBytes);
    };
  }

  /** Pinot's leaf makes rows of a block whose columns it has to rearrange. */
  private static SelectionResultsBlock inSelectOrder(
      Batch batch, DataSchema schema, QueryContext query) {
    List<String> names = Arrays.asList(schema.getColumnNames());
    String[] selected =
        query.getSelectExpressions().stream().map(Object::toString).toArray(String[]::new);
    int[] positions = Stream.of(selected).mapToInt(names::indexOf).toArray();
    ColumnDataType[] types =
        IntStream.of(positions).mapToObj(schema::getColumnDataType).toArray(ColumnDataType[]::new);
    return new SelectionResultsBlock(
        new DataSchema(selected, types),
        new BatchRows(batch.project(positions).withBound(batch.bound())),
        query);
  }

  private static final class Serialized extends SelectionResultsBlock {
    private final DataTable table;

    Serialized(Batch batch, DataSchema schema, QueryContext query) {
      super(schema, new BatchRows(batch), query);
      try {
        table =
            query.getQueryOptions().containsKey(NodeOptions.COLUMN_BLOCKS)
                ? ColumnBlock.write(batch, schema)
                : DataTableWriter.write(batch, schema, query.isNullHandlingEnabled());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public void addErrorMessage(QueryErrorMessage error) {
      table.addException(error.getErrCode().getId(), error.getUsrMsg());
    }

    @Override
    public DataTable getDataTable() {
      return table;
    }
  }
}
