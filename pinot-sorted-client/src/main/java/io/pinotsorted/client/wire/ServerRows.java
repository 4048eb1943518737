package io.pinotsorted.client.wire;

import static io.pinotsorted.client.error.ClientError.SORTED_INCOMPLETE_RESULT;

import io.pinotsorted.client.catalog.Route;
import io.pinotsorted.core.stream.BlockStream;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.pinot.common.datatable.DataTable;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Turns one server's blocks into rows of stored values. */
final class ServerRows implements BlockStream {
  /** Pinot's own plan sends its whole result as one block, which is far larger as objects. */
  private static final int MAX_ROWS_DECODED = 10_000;

  private final ServerCall call;
  private final int[] positions;
  private final long rowsNeeded;
  private final BiConsumer<Route, DataSchema> schemaCheck;
  private @Nullable DataTable block;
  private int nextRow;
  private long rowsReceived;

  /** {@code positions} gives, for each column of a row, its place in the server's blocks. */
  ServerRows(
      ServerCall call,
      int[] positions,
      long rowsNeeded,
      BiConsumer<Route, DataSchema> schemaCheck) {
    this.call = call;
    this.positions = positions;
    this.rowsNeeded = rowsNeeded;
    this.schemaCheck = schemaCheck;
  }

  Route route() {
    return call.route();
  }

  /** Waits for a block, unless one is held already. Null at the end. */
  @Nullable DataTable load() {
    if (block == null) {
      block = call.next();
      nextRow = 0;
      if (block != null) {
        rowsReceived += block.getNumberOfRows();
        schemaCheck.accept(route(), project(block.getDataSchema()));
      } else if (rowsReceived == call.query().getLimit() && rowsReceived < rowsNeeded) {
        throw SORTED_INCOMPLETE_RESULT.exception(
            "server %s sent %d rows, the most that Pinot allows a query. Read the table in ranges"
                .formatted(route().serverName(), rowsReceived));
      }
    }
    return block;
  }

  @Override
  public @Nullable List<@Nullable Object[]> next() {
    DataTable table = load();
    if (table == null) {
      return null;
    }
    int count = Math.min(table.getNumberOfRows() - nextRow, MAX_ROWS_DECODED);
    @Nullable Object[][] rows = new Object[count][];
    Arrays.setAll(rows, row -> new Object[positions.length]);
    for (int column = 0; column < positions.length && count > 0; column++) {
      decode(table, column, rows);
    }
    nextRow += count;
    if (nextRow == table.getNumberOfRows()) {
      block = null;
    }
    return Arrays.asList(rows);
  }

  @Override
  public void close() {
    block = null;
    call.stop();
  }

  private void decode(DataTable table, int column, @Nullable Object[][] rows) {
    int from = positions[column];
    IntFunction<@Nullable Object> values = reader(table, from);
    RoaringBitmap nulls = table.getNullRowIds(from);
    for (int i = 0; i < rows.length; i++) {
      if (nulls == null || !nulls.contains(nextRow + i)) {
        rows[i][column] = values.apply(nextRow + i);
      }
    }
  }

  private IntFunction<@Nullable Object> reader(DataTable table, int column) {
    ColumnDataType type = table.getDataSchema().getColumnDataType(column);
    return switch (type.getStoredType()) {
      case INT -> row -> table.getInt(row, column);
      case LONG -> row -> table.getLong(row, column);
      case FLOAT -> row -> table.getFloat(row, column);
      case DOUBLE -> row -> table.getDouble(row, column);
      case BIG_DECIMAL -> row -> table.getBigDecimal(row, column);
      case STRING -> row -> table.getString(row, column);
      case BYTES -> row -> table.getBytes(row, column);
      case MAP -> row -> table.getMap(row, column);
      case INT_ARRAY -> row -> table.getIntArray(row, column);
      case LONG_ARRAY -> row -> table.getLongArray(row, column);
      case FLOAT_ARRAY -> row -> table.getFloatArray(row, column);
      case DOUBLE_ARRAY -> row -> table.getDoubleArray(row, column);
      case STRING_ARRAY -> row -> table.getStringArray(row, column);
      case UNKNOWN -> row -> null;
      default -> throw ServerFailures.failed(route(), "sent a column of type " + type);
    };
  }

  private DataSchema project(DataSchema sent) {
    return new DataSchema(
        IntStream.of(positions).mapToObj(sent::getColumnName).toArray(String[]::new),
        IntStream.of(positions).mapToObj(sent::getColumnDataType).toArray(ColumnDataType[]::new));
  }
}
