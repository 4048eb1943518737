package io.pinotsorted.core.codec;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.BatchRows;
import io.pinotsorted.core.stream.Key;
import io.pinotsorted.testkit.Seeds;
import io.pinotsorted.testkit.stream.RandomRows;
import io.pinotsorted.testkit.stream.Rows;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.testng.annotations.Test;

public class WireTest {
  @Test
  public void batchesOfEveryTypeArriveWithTheirBounds() {
    Seeds.forEach(
        300,
        random -> {
          RandomRows source = RandomRows.upTo(4, random);
          ColumnDataType[] types = source.types();
          List<Object[]> rows = source.next(Seeds.oneOf(random, 0, 1, 30, 700));
          Object[] bound = Arrays.copyOf(source.next(), random.nextInt(types.length + 1));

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
                .mapToObj(i -> Rows.row(least + ((i % 4 < 2 ? i % 2 : greatest - i % 2) << step)))
                .toList();

        byte[] bytes = Wire.encode(BatchRows.toBatch(rows, types));

        Rows.assertSameRows(new BatchRows(Wire.decodeBatch(bytes, types)), rows);
        assertEquals(bytes.length / 1000, bits <= 8 ? 1 : bits <= 16 ? 2 : bits <= 32 ? 4 : 8);
      }
    }
  }

  /** Runs of keys, as in a range. Some pass the ends of a long, and some steps are too large. */
  @Test
  public void runsThatAscendArriveWholeOrARowAtATime() {
    ColumnDataType[] types = {ColumnDataType.LONG};
    Seeds.forEach(
        300,
        random -> {
          List<Object[]> rows = new ArrayList<>();
          for (int run = random.nextInt(3); run >= 0; run--) {
            long value = Seeds.oneOf(random, 0L, -900L, Long.MAX_VALUE - 5000, random.nextLong());
            int steps = Seeds.oneOf(random, 1, 2, 256, 258);
            int shift = Seeds.oneOf(random, 0, 3, 63);
            for (int left = Seeds.oneOf(random, 1, 255, 256, 257, 900); left > 0; left--) {
              rows.add(Rows.row(value));
              value += (long) random.nextInt(steps) << shift;
            }
          }
          Batch batch = BatchRows.toBatch(rows, types);
          assertEquals(
              new BatchRows(Wire.decodeBatch(Wire.encode(batch), types))
                  .stream().map(row -> row[0]).toList(),
              rows.stream().map(row -> row[0]).toList());
          int one = random.nextInt(rows.size());
          PageReader page = new PageReader(new PageWriter().write(batch, 0, rows.size()).array());
          assertEquals(page.readRow(types, one).column(0).get(0), rows.get(one)[0]);
        });
  }

  @Test
  public void aKeyThatAscendsTakesAByteAndATwinTakesNone() {
    ColumnDataType[] types = {ColumnDataType.LONG, ColumnDataType.LONG};
    List<Object[]> rows =
        LongStream.range(0, 10_000).mapToObj(i -> Rows.row(i * 201, i * 201)).toList();
    byte[] bytes = Wire.encode(BatchRows.toBatch(rows, types).project(new int[] {0, 0}));
    Rows.assertSameRows(new BatchRows(Wire.decodeBatch(bytes, types)), rows);
    assertEquals(bytes.length / rows.size(), 1);
  }

  @Test
  public void idsKeepTheirValuesAtEachWidthsLimit() {
    ColumnDataType[] types = {ColumnDataType.STRING};
    for (int entries : List.of(255, 256, 65_535, 65_536)) {
      List<Object[]> texts = IntStream.range(0, entries).mapToObj(i -> Rows.row("t" + i)).toList();
      int[] ids = IntStream.range(0, 3 * (entries + 1)).map(i -> i / 3 - 1).toArray();
      Batch sent = BatchRows.toBatch(texts, types).pickOrPad(ids);

      Batch read = Wire.decodeBatch(Wire.encode(sent), types);

      assertEquals(
          new BatchRows(read).stream().map(row -> row[0]).toList(),
          IntStream.of(ids).mapToObj(id -> id < 0 ? null : "t" + id).toList());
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
