package io.pinotsorted.multistage.exchange;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.query.runtime.blocks.MseBlock;
import org.apache.pinot.query.runtime.blocks.RowHeapDataBlock;
import org.jspecify.annotations.Nullable;

/**
 * A sender's promise that, after the blocks it has sent to a receiver, no row will come before this
 * one. A merge needs the next row of every sender; without the promise it would wait for the very
 * end of one whose keys all hash elsewhere.
 *
 * <p>It is a row with two more columns. It takes its turn in the merge like any other, and is then
 * dropped for its width.
 */
final class Watermark {
  private static final int ADDED_COLUMNS = 2;

  final @Nullable Object[] row;

  private Watermark(@Nullable Object[] row) {
    this.row = row;
  }

  static Watermark at(@Nullable Object[] bound, long sequence, long blocksBefore) {
    @Nullable Object[] row = Arrays.copyOf(bound, bound.length + ADDED_COLUMNS);
    row[bound.length] = sequence;
    row[bound.length + 1] = blocksBefore;
    return new Watermark(row);
  }

  static Watermark of(MseBlock.Data block) {
    return new Watermark(block.asRowHeap().getRows().get(0));
  }

  /** The schema of the watermarks of rows that have {@code schema}. */
  static DataSchema schemaFor(DataSchema schema) {
    int width = schema.size() + ADDED_COLUMNS;
    String[] names = new String[width];
    Arrays.fill(names, "");
    ColumnDataType[] types = Arrays.copyOf(schema.getColumnDataTypes(), width);
    Arrays.fill(types, schema.size(), width, ColumnDataType.LONG);
    return new DataSchema(names, types);
  }

  MseBlock.Data toBlock(DataSchema schema) {
    return new RowHeapDataBlock(List.<Object[]>of(row), schema);
  }

  /** Rises with each of a sender's watermarks. */
  long sequence() {
    return (Long) Objects.requireNonNull(row[row.length - 2]);
  }

  /** Watermarks travel apart from the rows, and hold only once this many blocks have been read. */
  long blocksBefore() {
    return (Long) Objects.requireNonNull(row[row.length - 1]);
  }
}
