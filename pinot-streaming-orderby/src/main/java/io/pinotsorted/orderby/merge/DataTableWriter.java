package io.pinotsorted.orderby.merge;

import io.pinotsorted.core.order.KeyPrefix;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.BatchRows;
import io.pinotsorted.core.vector.DictionaryVector;
import io.pinotsorted.core.vector.NumberVector;
import io.pinotsorted.core.vector.Vector;
import it.unimi.dsi.fastutil.objects.Object2IntOpenHashMap;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.pinot.common.datatable.DataTable;
import org.apache.pinot.common.datatable.DataTableFactory;
import org.apache.pinot.common.datatable.DataTableImplV4;
import org.apache.pinot.common.datatable.DataTableUtils;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.common.utils.RoaringBitmapUtils;
import org.apache.pinot.core.query.selection.SelectionOperatorUtils;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Lays columns out as Pinot's version 4 data table, with no row objects in between. */
final class DataTableWriter {
  private static final Set<ColumnDataType> FIXED_WIDTH =
      EnumSet.of(
          ColumnDataType.INT,
          ColumnDataType.LONG,
          ColumnDataType.FLOAT,
          ColumnDataType.DOUBLE,
          ColumnDataType.STRING);

  private final Batch batch;
  private final int[] offsets;
  private final int rowBytes;
  private final ByteBuffer fixed;
  private final List<String> strings = new ArrayList<>();
  private final Object2IntOpenHashMap<String> stringIds = new Object2IntOpenHashMap<>();

  private DataTableWriter(Batch batch, DataSchema schema, boolean nullHandling) {
    this.batch = batch;
    this.offsets = new int[schema.size()];
    this.rowBytes =
        DataTableUtils.computeColumnOffsets(schema, offsets, DataTableFactory.VERSION_4);
    int nullDirectoryBytes = nullHandling ? 2 * Integer.BYTES * offsets.length : 0;
    this.fixed =
        ByteBuffer.allocate(Math.toIntExact((long) rowBytes * batch.size() + nullDirectoryBytes));
    stringIds.defaultReturnValue(-1);
  }

  static DataTable write(Batch batch, DataSchema schema, boolean nullHandling) throws IOException {
    ColumnDataType[] types = schema.getStoredColumnDataTypes();
    if (!FIXED_WIDTH.containsAll(Arrays.asList(types))) {
      return SelectionOperatorUtils.getDataTableFromRows(
          new BatchRows(batch), schema, nullHandling);
    }
    DataTableWriter writer = new DataTableWriter(batch, schema, nullHandling);
    for (int column = 0; column < types.length; column++) {
      if (types[column] == ColumnDataType.STRING) {
        writer.writeStrings(column);
      } else {
        writer.writeNumbers(column, types[column]);
      }
    }
    byte[] nullBitmaps = nullHandling ? writer.writeNulls() : new byte[0];
    return new DataTableImplV4(
        batch.size(),
        schema,
        writer.strings.toArray(new String[0]),
        writer.fixed.array(),
        nullBitmaps);
  }

  private void writeNumbers(int column, ColumnDataType type) {
    NumberVector vector = (NumberVector) batch.column(column);
    long[] values = vector.values();
    int position = offsets[column];
    for (int row = 0; row < batch.size(); row++) {
      // Zero is every number type's placeholder for null, and the prefix of 0.0.
      long value = vector.isNull(row) ? 0 : values[row];
      switch (type) {
        case INT -> fixed.putInt(position, (int) value);
        case LONG -> fixed.putLong(position, value);
        case FLOAT -> fixed.putFloat(position, (float) KeyPrefix.toDouble(value));
        default -> fixed.putDouble(position, KeyPrefix.toDouble(value));
      }
      position += rowBytes;
    }
  }

  private void writeStrings(int column) {
    Vector vector = batch.column(column);
    int[] entries = vector instanceof DictionaryVector dictionary ? dictionary.ids() : null;
    // For null and then each entry, its id here plus one. So an entry is hashed once.
    int[] known = new int[entries == null ? 0 : vector.capacity() + 1];
    int position = offsets[column];
    for (int row = 0; row < batch.size(); row++) {
      if (entries != null && known[entries[row] + 1] == 0) {
        known[entries[row] + 1] = idOf(vector.get(row)) + 1;
      }
      fixed.putInt(position, entries == null ? idOf(vector.get(row)) : known[entries[row] + 1] - 1);
      position += rowBytes;
    }
  }

  private int idOf(@Nullable Object text) {
    String value = (String) Objects.requireNonNullElse(text, "");
    int id = stringIds.putIfAbsent(value, strings.size());
    if (id < 0) {
      strings.add(value);
    }
    return id < 0 ? strings.size() - 1 : id;
  }

  /** After the rows comes each column's offset and length in the bitmaps that are returned. */
  private byte[] writeNulls() {
    ByteArrayOutputStream bitmaps = new ByteArrayOutputStream();
    fixed.position(rowBytes * batch.size());
    for (int column = 0; column < offsets.length; column++) {
      Vector vector = batch.column(column);

      RoaringBitmap nulls = new RoaringBitmap();
      for (int row = 0; row < batch.size(); row++) {
        if (vector.isNull(row)) {
          nulls.add(row);
        }
      }
      byte[] bitmap = nulls.isEmpty() ? new byte[0] : RoaringBitmapUtils.serialize(nulls);
      fixed.putInt(bitmaps.size()).putInt(bitmap.length);
      bitmaps.writeBytes(bitmap);
    }
    return bitmaps.toByteArray();
  }
}
