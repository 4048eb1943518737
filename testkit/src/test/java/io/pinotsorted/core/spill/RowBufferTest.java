package io.pinotsorted.core.spill;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import com.google.common.collect.Lists;
import io.pinotsorted.core.codec.ValueTag;
import io.pinotsorted.core.error.SortedError;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.BatchRows;
import io.pinotsorted.core.vector.ValueSize;
import io.pinotsorted.testkit.Seeds;
import io.pinotsorted.testkit.stream.Rows;
import io.pinotsorted.testkit.stream.ServerFixture;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.spi.utils.ByteArray;
import org.testng.annotations.Test;

public class RowBufferTest extends ServerFixture {
  private static final ColumnDataType[] TYPES = {ColumnDataType.INT, ColumnDataType.STRING};

  @Test
  public void behavesAsAListAtAnyBudget() {
    Seeds.forEach(
        100,
        random -> {
          try (Workspace workspace =
              server.query(
                  "sortedMemoryBytes",
                  Seeds.oneOf(random, "0", "1K", "300K"),
                  "sortedSpillBytes",
                  "4M")) {
            RowBuffer buffer =
                new RowBuffer(
                    workspace,
                    "rows",
                    Seeds.oneOf(random, 0, 1, 50, 1 << 20),
                    Seeds.oneOf(random, 100, 4096, 65_536));
            List<Object[]> model = new ArrayList<>();
            int first = 0;
            for (int round = 0; round < 20; round++) {
              int from = model.size();
              for (int adds = random.nextInt(Seeds.oneOf(random, 3, 1500)); adds > 0; adds--) {
                model.add(
                    Rows.row(
                        random.nextInt(9) == 0 ? null : model.size(),
                        random.nextInt(9) == 0
                            ? null
                            : Seeds.oneOf(random, "x", "\u20ac").repeat(random.nextInt(40))));
              }
              for (List<Object[]> part :
                  Lists.partition(
                      model.subList(from, model.size()), Seeds.oneOf(random, 1, 30, 1000))) {
                buffer.add(BatchRows.toBatch(part, TYPES));
              }
              for (int reads = 0; reads < 20 && first < model.size(); reads++) {
                int index = first + random.nextInt(model.size() - first);
                int row = random.nextBoolean() ? buffer.seek(index) : buffer.lookUp(index);
                assertEquals(new BatchRows(buffer.batch()).get(row), model.get(index));
              }
              if (random.nextInt(10) == 0) {
                buffer.close();
                server.assertNothingHeld();
                first = model.size();
              }
              first += random.nextInt(1 + (model.size() - first) / 4);
              buffer.dropBefore(first);
              for (int takes = random.nextInt(Seeds.oneOf(random, 3, 100));
                  takes > 0 && !buffer.isEmpty();
                  takes--) {
                for (Object[] row : new BatchRows(buffer.take())) {
                  assertEquals(row, model.get(first++));
                }
              }
              assertEquals(buffer.first(), first);
              assertEquals(buffer.end(), model.size());
            }
          }
        });
  }

  @Test
  public void everyKindOfValueComesBackEqual() {
    Object[] row =
        Rows.row(
            null,
            Integer.MIN_VALUE,
            Long.MAX_VALUE,
            -0f,
            Double.NaN,
            true,
            "",
            "caf\u00e9",
            "lone \ud800",
            "long".repeat(10_000),
            new BigDecimal("-1.500"),
            BigInteger.TEN.pow(30),
            new ByteArray(new byte[] {-1, 0}),
            new byte[] {1},
            new int[] {1, -2},
            new long[] {3, 4},
            new float[] {0.5f},
            new double[0],
            new String[] {"a", null},
            new BigDecimal[] {BigDecimal.ONE},
            new ByteArray[] {new ByteArray(new byte[0])},
            new byte[][] {{7}},
            Rows.row(1, "nested"),
            List.of(1L, 2L),
            Map.of("key", Map.of("inner", List.of(1.5))));
    assertEquals(
        Arrays.stream(row).map(ValueTag::of).distinct().count(), ValueTag.values().length, "kinds");
    assertTrue(ValueSize.of(row) > 40_000);
    try (Workspace workspace = server.query()) {
      RowBuffer buffer = RowBuffer.onDisk(workspace, "rows");
      buffer.add(ofObjects(row));
      Object[] read = rowAt(buffer, 0);
      assertTrue(server.resources.diskInUse() > 40_000);
      assertTrue(Arrays.deepEquals(read, row));
      for (int i = 0; i < row.length; i++) {
        if (row[i] instanceof Object[]) {
          assertEquals(read[i].getClass(), row[i].getClass());
        }
      }
    }
  }

  @Test
  public void anUnknownKindOfValueIsRefusedByName() {
    try (Workspace workspace = server.query()) {
      RowBuffer buffer = RowBuffer.onDisk(workspace, "rows");
      assertFails(
          SortedError.SORTED_SPILL_FAILED,
          () -> buffer.add(ofObjects(Rows.row(new BitSet()))),
          "java.util.BitSet");
    }
  }

  private static Batch ofObjects(Object[] row) {
    ColumnDataType[] types = new ColumnDataType[row.length];
    Arrays.fill(types, ColumnDataType.OBJECT);
    return BatchRows.toBatch(List.<Object[]>of(row), types);
  }

  private static Object[] rowAt(RowBuffer buffer, long number) {
    int row = buffer.seek(number);
    return new BatchRows(buffer.batch()).get(row);
  }
}
