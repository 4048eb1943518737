package io.pinotsorted.orderby.read;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertThrows;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.core.memory.CacheLease;
import io.pinotsorted.core.memory.Resources;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.vector.Vector;
import io.pinotsorted.orderby.testing.TestServer;
import io.pinotsorted.testkit.table.Column;
import io.pinotsorted.testkit.table.TestTable;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.core.operator.blocks.ValueBlock;
import org.apache.pinot.core.operator.transform.TransformResultMetadata;
import org.apache.pinot.core.operator.transform.function.BaseTransformFunction;
import org.apache.pinot.core.operator.transform.function.TransformFunction;
import org.apache.pinot.core.operator.transform.function.TransformFunctionFactory;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.testng.annotations.AfterClass;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

public class ValueReaderTest {
  private static final String PADDING = "X".repeat(500);
  private static final long CHUNK = 1 << 20;

  private TestTable table;

  @BeforeClass
  public void writeWideRawColumn() {
    table = new TestTable(Column.of("s", DataType.STRING, Column.Storage.RAW));
    table.sealed(TestTable.values(IntStream.range(0, 1500).mapToObj(i -> i + PADDING).toArray()));
    // Loaded now, so that no test counts the segment's own buffers.
    table.segments();
  }

  @AfterClass
  public void deleteTable() {
    table.close();
  }

  @DataProvider
  public Object[] expressions() {
    return new Object[] {"s", "UPPER(s)"};
  }

  @Test(dataProvider = "expressions")
  public void openReadersKeepChunksOnlyWithinTheBudget(String expression) {
    // Caches get half of the budget.
    Workspace workspace =
        Resources.start(new PinotConfiguration())
            .open("query", Map.of("sortedMemoryBytes", "7M"), () -> {});
    CacheLease budget = new CacheLease(workspace, false);
    long before = directBytes();
    List<ValueReader> readers = new ArrayList<>();
    for (int i = 0; i < 20; i++) {
      readers.add(reader(expression, budget));
    }
    for (int doc : new int[] {1400, 7, 900}) {
      for (ValueReader reader : readers) {
        assertEquals(reader.read(new int[] {doc}).get(0), doc + PADDING);
      }
    }
    long kept = directBytes() - before;
    assertTrue(kept <= 3 * CHUNK, kept + " bytes");
    readers.forEach(ValueReader::close);
    assertTrue(directBytes() <= before);
    assertTrue(budget.tryTake(3 * CHUNK));
  }

  @Test(dataProvider = "expressions")
  public void aReadOfTooManyBytesStopsEarly(String expression) {
    int[] docs = IntStream.range(0, 1500).toArray();
    try (ValueReader reader = reader(expression, CacheLease.NONE)) {
      Vector values = Vector.allocate(ColumnDataType.STRING, docs.length);
      long bytes = reader.read(docs, values, docs, 20_000);
      assertTrue(bytes > 20_000 && bytes <= 41_000, bytes + " bytes");
      assertTrue(values.isNull(100));
    }
  }

  @Test(dataProvider = "expressions")
  public void closedReaderRefusesToTouchFreedMemory(String expression) {
    ValueReader reader = reader(expression, CacheLease.NONE);
    reader.close();
    assertThrows(IllegalStateException.class, () -> reader.read(new int[] {0}));
  }

  @Test
  public void functionThatSizesItsBufferOnceCanBeGivenMoreDocuments() {
    TransformFunctionFactory.init(Set.of(asRegistered(SizedOnce.class)));
    try (ValueReader reader = reader("sizedOnce(s)", CacheLease.NONE)) {
      assertEquals(reader.read(new int[] {0}).get(0), 1);
      assertEquals(reader.read(new int[] {1, 2, 3}).get(2), 3);
    }
  }

  /** Buffers as Pinot's clpEncodedVarsMatch does. It gives each row the size of its block. */
  public static final class SizedOnce extends BaseTransformFunction {
    @Override
    public String getName() {
      return "sizedOnce";
    }

    @Override
    public TransformResultMetadata getResultMetadata() {
      return INT_SV_NO_DICTIONARY_METADATA;
    }

    @Override
    public int[] transformToIntValuesSV(ValueBlock block) {
      if (_intValuesSV == null) {
        _intValuesSV = new int[block.getNumDocs()];
      }
      Arrays.fill(_intValuesSV, 0, block.getNumDocs(), block.getNumDocs());
      return _intValuesSV;
    }
  }

  @SuppressWarnings("unchecked")
  private static Class<TransformFunction> asRegistered(Class<? extends TransformFunction> type) {
    return (Class<TransformFunction>) type;
  }

  private ValueReader reader(String expression, CacheLease budget) {
    QueryContext query =
        new TestServer().request(table, "SELECT " + expression + " FROM t").query();
    return ValueReader.of(
        query.getSelectExpressions().get(0),
        table.segments().get(0).getIndexSegment(),
        query,
        budget);
  }

  private static long directBytes() {
    return ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
        .filter(pool -> pool.getName().equals("direct"))
        .mapToLong(BufferPoolMXBean::getMemoryUsed)
        .sum();
  }
}
