package io.pinotsorted.client.wire;

import static io.pinotsorted.client.error.ClientError.SORTED_INCOMPLETE_RESULT;

import io.pinotsorted.client.catalog.Route;
import io.pinotsorted.core.exchange.RemoteStream;
import io.pinotsorted.core.hash.KeyTable;
import io.pinotsorted.core.order.KeyPrefix;
import io.pinotsorted.core.protocol.ColumnBlock;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.OrderCheck;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.core.vector.DictionaryVector;
import io.pinotsorted.core.vector.NumberVector;
import io.pinotsorted.core.vector.Vector;
import java.util.Arrays;
import java.util.function.BiConsumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.pinot.common.datatable.DataTable;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Turns one server's blocks into batches. */
final class ServerRows {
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
        rowsReceived += ColumnBlock.rowsIn(block);
        schemaCheck.accept(route(), project(ColumnBlock.schemaOf(block)));
      } else if (rowsReceived == call.query().getLimit() && rowsReceived < rowsNeeded) {
        throw SORTED_INCOMPLETE_RESULT.exception(
            "server %s sent %d rows, the most that Pinot allows a query. Read the table in ranges"
                .formatted(route().serverName(), rowsReceived));
      }
    }
    return block;
  }

  /** The rows, which the server was asked to send in {@code order}. */
  OrderedStream inOrder(KeyOrder order) {
    OrderCheck check = new OrderCheck("server " + route().serverName(), order);
    OrderedStream rows =
        new OrderedStream() {
          @Override
          public KeyOrder order() {
            return order;
          }

          @Override
          public @Nullable Batch next() {
            DataTable table = load();
            return table == null ? null : check.check(decode(table));
          }

          @Override
          public void close() {
            block = null;
            call.stop();
          }
        };
    return new RemoteStream(rows, call::seek);
  }

  private Batch decode(DataTable table) {
    if (ColumnBlock.is(table)) {
      block = null;
      Batch batch = ColumnBlock.read(table);
      return batch.isEmpty() ? Batch.EMPTY : batch.project(positions);
    }
    int count = Math.min(table.getNumberOfRows() - nextRow, MAX_ROWS_DECODED);
    Vector[] columns = new Vector[count == 0 ? 0 : positions.length];
    Arrays.setAll(columns, column -> decode(table, positions[column], count));
    nextRow += count;
    if (nextRow == table.getNumberOfRows()) {
      block = null;
    }
    return new Batch(columns, count);
  }

  private Vector decode(DataTable table, int column, int count) {
    ColumnDataType type = table.getDataSchema().getColumnDataType(column).getStoredType();
    if (type == ColumnDataType.STRING) {
      return decodeTexts(table, column, count);
    }
    Vector values = Vector.allocate(type, count);
    if (values instanceof NumberVector numbers) {
      decodeNumbers(table, column, numbers);
    } else {
      IntFunction<@Nullable Object> objects = reader(table, column);
      for (int i = 0; i < count; i++) {
        values.set(i, objects.apply(nextRow + i));
      }
    }
    RoaringBitmap nulls = table.getNullRowIds(column);
    if (nulls != null) {
      nulls.forEachInRange(nextRow, count, (int row) -> values.setNull(row - nextRow));
    }
    return values;
  }

  /** A block has each text once, and its rows have ids. They stay so. */
  private Vector decodeTexts(DataTable table, int column, int count) {
    NumberVector sent = new NumberVector(ColumnDataType.INT, count);
    decodeNumbers(table, column, sent);
    KeyTable distinct = new KeyTable(1);
    int[] ids = distinct.add(new Batch(new Vector[] {sent}, count));
    Vector texts = Vector.allocate(ColumnDataType.STRING, distinct.size());
    int[] firstRows = KeyTable.firstRows(ids, 0, distinct.size());
    for (int id = 0; id < firstRows.length; id++) {
      texts.set(id, table.getString(nextRow + firstRows[id], column));
    }
    RoaringBitmap nulls = table.getNullRowIds(column);
    if (nulls != null) {
      nulls.forEachInRange(nextRow, count, (int row) -> ids[row - nextRow] = DictionaryVector.NULL);
    }
    return DictionaryVector.of(texts, ids, nulls != null);
  }

  private void decodeNumbers(DataTable table, int column, NumberVector into) {
    long[] values = into.values();
    for (int i = 0; i < values.length; i++) {
      values[i] =
          switch (into.storedType()) {
            case INT -> table.getInt(nextRow + i, column);
            case LONG -> table.getLong(nextRow + i, column);
            case FLOAT -> KeyPrefix.ofDouble(table.getFloat(nextRow + i, column));
            default -> KeyPrefix.ofDouble(table.getDouble(nextRow + i, column));
          };
    }
  }

  private IntFunction<@Nullable Object> reader(DataTable table, int column) {
    ColumnDataType type = table.getDataSchema().getColumnDataType(column);
    return switch (type.getStoredType()) {
      case BIG_DECIMAL -> row -> table.getBigDecimal(row, column);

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
