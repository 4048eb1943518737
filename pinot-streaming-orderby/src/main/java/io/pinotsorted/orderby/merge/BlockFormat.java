package io.pinotsorted.orderby.merge;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.apache.pinot.common.datatable.DataTable;
import org.apache.pinot.core.operator.blocks.results.SelectionResultsBlock;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.spi.exception.QueryErrorMessage;
import org.jspecify.annotations.Nullable;

/** The form that a block's reader will ask for, made on the thread that gathers the block. */
public enum BlockFormat {
  ROWS,
  DATA_TABLE;

  SelectionResultsBlock build(Columns columns, QueryContext query) {
    if (this == ROWS) {
      return new SelectionResultsBlock(columns.schema(), columns.toRows(), query);
    }
    try {
      return new Serialized(
          columns, DataTableWriter.write(columns, query.isNullHandlingEnabled()), query);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static final class Serialized extends SelectionResultsBlock {
    private final Columns columns;
    private final DataTable table;

    Serialized(Columns columns, DataTable table, QueryContext query) {
      super(columns.schema(), List.of(), query);
      this.columns = columns;
      this.table = table;
    }

    @Override
    public int getNumRows() {
      return columns.numRows();
    }

    @Override
    public List<@Nullable Object[]> getRows() {
      return columns.toRows();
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
