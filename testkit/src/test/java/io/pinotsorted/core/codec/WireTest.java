package io.pinotsorted.core.codec;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.BatchRows;
import io.pinotsorted.core.stream.Key;
import io.pinotsorted.testkit.Seeds;
import io.pinotsorted.testkit.stream.RandomColumn;
import io.pinotsorted.testkit.stream.Rows;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.testng.annotations.Test;

public class WireTest {
  @Test
  public void batchesOfEveryTypeArriveWithTheirBounds() {
    Seeds.forEach(
        300,
        random -> {
          List<RandomColumn> columns =
              Stream.generate(() -> RandomColumn.any(random)).limit(1 + random.nextInt(4)).toList();
          ColumnDataType[] types =
              Rows.schema(columns.stream().map(RandomColumn::type).toList()).getColumnDataTypes();
          Supplier<Object[]> row =
              () -> columns.stream().map(column -> column.next(random)).toArray();
          List<Object[]> rows =
              Stream.generate(row).limit(Seeds.oneOf(random, 0, 1, 30, 700)).toList();
          Object[] bound = Arrays.copyOf(row.get(), random.nextInt(types.length + 1));

          Batch arrived =
              Wire.decodeBatch(
                  Wire.encode(BatchRows.toBatch(rows, types).withBound(Key.of(bound))), types);

          assertEquals(
              new BatchRows(arrived).stream().map(Arrays::asList).toList(),
              rows.stream().map(Arrays::asList).toList());
          assertEquals(
              IntStream.range(0, arrived.bound().size()).mapToObj(arrived.bound()::get).toArray(),
              bound);
        });
  }

  @Test
  public void numbersTakeOnlyTheBytesThatTheirSpreadNeeds() {
    ColumnDataType[] types = {ColumnDataType.LONG};
    for (long least : new long[] {Long.MIN_VALUE, -77, 1L << 60}) {
      for (int bits = 1; bits < 60; bits++) {
        long greatest = (1L << bits) - 1;
        int step = bits % 3;
        List<Object[]> rows =
            IntStream.range(0, 1000)
                .mapToObj(i -> Rows.row(least + ((i < 2 ? i : greatest - i % 2) << step)))
                .toList();

        byte[] bytes = Wire.encode(BatchRows.toBatch(rows, types));

        Rows.assertSameRows(new BatchRows(Wire.decodeBatch(bytes, types)), rows);
        assertEquals(bytes.length / 1000, bits <= 8 ? 1 : bits <= 16 ? 2 : bits <= 32 ? 4 : 8);
      }
    }
  }

  @Test
  public void textThatRepeatsIsSentOnce() {
    ColumnDataType[] types = {ColumnDataType.STRING};
    for (int distinct : List.of(3, 9000)) {
      List<Object[]> rows =
          IntStream.range(0, 10_000)
              .mapToObj(i -> Rows.row("x".repeat(100) + i % distinct))
              .toList();
      byte[] bytes = Wire.encode(BatchRows.toBatch(rows, types));
      Rows.assertSameRows(new BatchRows(Wire.decodeBatch(bytes, types)), rows);
      assertTrue(distinct > 3 || bytes.length < 60_000, bytes.length + " bytes");
    }
  }
}
