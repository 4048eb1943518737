package io.pinotsorted.core.hash;

import static io.pinotsorted.testkit.Seeds.oneOf;
import static org.testng.Assert.assertEquals;

import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.BatchRows;
import io.pinotsorted.testkit.Seeds;
import io.pinotsorted.testkit.stream.RandomRows;
import io.pinotsorted.testkit.stream.Rows;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.commons.collections4.IteratorUtils;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.testng.annotations.Test;

/** Against a map of lists. */
public class KeyTableTest {
  @Test
  public void keysOfEveryTypeAreNumberedAsTheyFirstAppear() {
    Seeds.forEach(
        500,
        random -> {
          RandomRows source = RandomRows.upTo(3, random);
          check(source.dataTypes(), batch -> source.next(), random);
        });
  }

  @Test
  public void soAreKeysWhoseLaterColumnsMostlyFollowFromTheFirst() {
    Seeds.forEach(
        300,
        random -> {
          int rarely = oneOf(random, 50, 2000, Integer.MAX_VALUE);
          check(
              List.of(DataType.LONG, DataType.STRING, DataType.DOUBLE),
              batch -> {
                long id = random.nextInt(200);
                long named = random.nextInt(rarely) == 0 ? id + 1 : id;
                long measured = random.nextInt(rarely) == 0 ? id + 1 : id;
                return new Object[] {
                  id,
                  named % 5 == 0 ? null : "n" + named,
                  measured % 3 == 0 ? null : measured % 2 * 0.5
                };
              },
              random);
        });
  }

  /** The direct index has to widen, change its step, and give way to hashing. */
  @Test
  public void soAreLongsThatDriftAndSpread() {
    Seeds.forEach(
        1000,
        random -> {
          long start = oneOf(random, 0L, -500L, Long.MIN_VALUE, Long.MAX_VALUE - 300, 1L << 40);
          int[] shifts = random.ints(12, 0, oneOf(random, 1, 1, 4, 64)).toArray();
          int drift = oneOf(random, 0, 30, -200, 1_000_000);
          int spread = oneOf(random, 1, 20, 500);
          double nulls = oneOf(random, 0d, 0d, 0.1);
          check(
              List.of(DataType.LONG),
              batch -> {
                long value =
                    start + ((long) batch * drift + random.nextInt(spread) << shifts[batch]);
                return new Object[] {random.nextDouble() < nulls ? null : value};
              },
              random);
        });
  }

  private static void check(List<DataType> types, IntFunction<Object[]> rowOfBatch, Random random) {
    KeyTable table = new KeyTable(types.size());
    Map<List<Object>, Integer> ids = new LinkedHashMap<>();
    for (int number = 0; number < 12; number++) {
      List<Object[]> rows = new ArrayList<>();
      for (int left = oneOf(random, 1, 4, 300); left > 0; left--) {
        rows.add(rowOfBatch.apply(number));
      }
      Batch batch = BatchRows.toBatch(rows, Rows.schema(types).getColumnDataTypes());
      if (random.nextBoolean()) {
        batch = batch.pick(random.ints(2L * rows.size(), 0, rows.size()).toArray());
      }
      List<List<Object>> keys = new BatchRows(batch).stream().map(Arrays::asList).toList();

      if (random.nextBoolean()) {
        assertEquals(
            table.find(batch),
            keys.stream().mapToInt(key -> ids.getOrDefault(key, KeyTable.ABSENT)).toArray());
      }
      if (random.nextInt(4) > 0) {
        keys.forEach(key -> ids.putIfAbsent(key, ids.size()));
        int[] added =
            random.nextBoolean()
                ? table.add(batch)
                : table.add(
                    Batch.chain(
                        IteratorUtils.toList(batch.slices(1 + random.nextInt(batch.size())))));
        assertEquals(added, keys.stream().mapToInt(ids::get).toArray());
        assertEquals(table.size(), ids.size());
      }
      int[] ascending = table.ascending();
      if (ascending != null) {
        List<Object[]> byId = ids.keySet().stream().map(List::toArray).toList();
        assertEquals(IntStream.of(ascending).distinct().count(), ids.size());
        Rows.assertInOrder(
            IntStream.of(ascending).mapToObj(byId::get).toList(),
            List.of(new SortKey(0, types.get(0), true, true)));
      }
    }
  }
}
