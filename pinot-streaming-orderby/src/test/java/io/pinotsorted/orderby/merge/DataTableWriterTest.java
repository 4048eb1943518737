package io.pinotsorted.orderby.merge;

import static org.testng.Assert.assertEquals;

import io.pinotsorted.core.order.KeyPrefix;
import io.pinotsorted.core.vector.NumberVector;
import io.pinotsorted.core.vector.ObjectVector;
import io.pinotsorted.core.vector.Vector;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.pinot.common.datatable.DataTable;
import org.apache.pinot.common.datatable.DataTableFactory;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.core.query.selection.SelectionOperatorUtils;
import org.apache.pinot.spi.query.QueryThreadContext;
import org.apache.pinot.spi.utils.ByteArray;
import org.roaringbitmap.RoaringBitmap;
import org.testng.annotations.Test;

public class DataTableWriterTest {
  private static final ColumnDataType[] TYPES = {
    ColumnDataType.INT,
    ColumnDataType.LONG,
    ColumnDataType.FLOAT,
    ColumnDataType.DOUBLE,
    ColumnDataType.STRING,
    ColumnDataType.BOOLEAN,
    ColumnDataType.TIMESTAMP,
    ColumnDataType.BYTES
  };

  @Test
  public void readsBackAsPinotsOwnTableDoes() throws IOException {
    Random random = new Random(1);
    try (QueryThreadContext ignored = QueryThreadContext.openForSseTest()) {
      for (int round = 0; round < 500; round++) {
        boolean nulls = random.nextBoolean();
        Columns columns = randomColumns(random, nulls);
        assertEquals(
            received(DataTableWriter.write(columns, nulls), nulls),
            received(
                SelectionOperatorUtils.getDataTableFromRows(
                    columns.toRows(), columns.schema(), nulls),
                nulls),
            "round " + round);
      }
    }
  }

  /** The rows as a reader at the other end of the wire sees them. */
  private static List<List<Object>> received(DataTable sent, boolean nulls) throws IOException {
    DataTable table = DataTableFactory.getDataTable(sent.toBytes());
    RoaringBitmap[] nullRows = new RoaringBitmap[table.getDataSchema().size()];
    Arrays.setAll(nullRows, column -> nulls ? table.getNullRowIds(column) : null);
    return IntStream.range(0, table.getNumberOfRows())
        .mapToObj(
            row ->
                SelectionOperatorUtils.extractRowFromDataTableWithNullHandling(
                    table, row, nullRows))
        .map(Arrays::asList)
        .toList();
  }

  private static Columns randomColumns(Random random, boolean nulls) {
    int size = random.nextInt(40);
    ColumnDataType[] types = new ColumnDataType[1 + random.nextInt(4)];
    Arrays.setAll(types, i -> TYPES[random.nextInt(TYPES.length)]);
    String[] names = new String[types.length];
    Arrays.setAll(names, i -> "c" + i);
    Vector[] vectors = new Vector[types.length];
    Arrays.setAll(vectors, i -> randomVector(random, types[i].getStoredType(), size, nulls));
    return new Columns(
        new DataSchema(names, types),
        vectors,
        1,
        random.ints(size, 0, size + 1).toArray(),
        random.ints(size, 0, size + 1).toArray());
  }

  private static Vector randomVector(Random random, ColumnDataType type, int size, boolean nulls) {
    Vector vector = Vector.allocate(type, size + 1);
    for (int i = 0; i <= size; i++) {
      int n = random.nextInt(20) - 10;
      switch (type) {
        case INT, LONG -> ((NumberVector) vector).values()[i] = n;
        case FLOAT, DOUBLE -> ((NumberVector) vector).values()[i] = KeyPrefix.ofDouble(n / 4d);
        case STRING -> ((ObjectVector) vector).values()[i] = "é".repeat(Math.abs(n));
        default -> ((ObjectVector) vector).values()[i] = new ByteArray(new byte[] {(byte) n});
      }
      if (nulls && random.nextInt(5) == 0) {
        vector.setNull(i);
      }
    }
    return vector;
  }
}
