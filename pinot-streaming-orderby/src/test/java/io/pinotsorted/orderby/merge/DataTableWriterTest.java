package io.pinotsorted.orderby.merge;

import static org.testng.Assert.assertEquals;

import io.pinotsorted.core.order.KeyPrefix;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.BatchRows;
import io.pinotsorted.core.vector.NumberVector;
import io.pinotsorted.core.vector.ObjectVector;
import io.pinotsorted.core.vector.Vector;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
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
        DataSchema schema = randomSchema(random);
        int size = random.nextInt(40);
        Batch batch =
            new Batch(
                Stream.of(schema.getStoredColumnDataTypes())
                    .map(type -> randomVector(random, type, size, nulls))
                    .toArray(Vector[]::new),
                size);
        assertEquals(
            received(DataTableWriter.write(batch, schema, nulls), nulls),
            received(
                SelectionOperatorUtils.getDataTableFromRows(new BatchRows(batch), schema, nulls),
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

  private static DataSchema randomSchema(Random random) {
    ColumnDataType[] types = new ColumnDataType[1 + random.nextInt(4)];
    Arrays.setAll(types, i -> TYPES[random.nextInt(TYPES.length)]);
    String[] names = new String[types.length];
    Arrays.setAll(names, i -> "c" + i);
    return new DataSchema(names, types);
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
