package io.pinotsorted.core.protocol;

import io.pinotsorted.core.codec.Wire;
import io.pinotsorted.core.stream.Batch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Collections;
import org.apache.pinot.common.datatable.DataTable;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.core.query.selection.SelectionOperatorUtils;
import org.apache.pinot.spi.utils.ByteArray;

/**
 * A server's block of rows for the ordered reader. Pinot's data table is laid out in rows, so the
 * whole batch travels as its one value.
 */
public final class ColumnBlock {

  private static final DataSchema ENVELOPE =
      new DataSchema(
          new String[] {"$sortedRows", "schema", "batch"},
          new ColumnDataType[] {ColumnDataType.INT, ColumnDataType.BYTES, ColumnDataType.BYTES});

  private ColumnBlock() {}

  public static DataTable write(Batch batch, DataSchema schema) throws IOException {
    Object[] row = {
      batch.size(), new ByteArray(schema.toBytes()), new ByteArray(Wire.encode(batch))
    };
    return SelectionOperatorUtils.getDataTableFromRows(
        Collections.singletonList(row), ENVELOPE, false);
  }

  public static boolean is(DataTable block) {
    return ENVELOPE.equals(block.getDataSchema());
  }

  /** Of a block in either form. */
  public static int rowsIn(DataTable block) {
    return is(block) ? block.getInt(0, 0) : block.getNumberOfRows();
  }

  /** Of a block in either form. */
  public static DataSchema schemaOf(DataTable block) {
    try {
      return is(block)
          ? DataSchema.fromBytes(ByteBuffer.wrap(block.getBytes(0, 1).getBytes()))
          : block.getDataSchema();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static Batch read(DataTable block) {
    return Wire.decodeBatch(
        block.getBytes(0, 2).getBytes(), schemaOf(block).getStoredColumnDataTypes());
  }
}
