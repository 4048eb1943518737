package io.pinotsorted.core.window;

import static io.pinotsorted.testkit.stream.Rows.intKey;
import static io.pinotsorted.testkit.stream.Rows.row;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.core.codec.PageReader;
import io.pinotsorted.core.codec.PageWriter;
import io.pinotsorted.core.codec.Wire;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.sort.SortStream;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.FlatMappedStream;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.core.window.WindowCall.Kind;
import io.pinotsorted.testkit.stream.Feed;
import io.pinotsorted.testkit.stream.Rows;
import io.pinotsorted.testkit.stream.ServerFixture;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.utils.ByteArray;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** A large value that many rows share is counted, spilled and sent once for each batch. */
public class SharedValueTest extends ServerFixture {
  private static final int ROWS = 4000;
  private static final String LARGE = "z".repeat(100_000);
  private static final List<SortKey> BY_TIME = List.of(intKey(0));
  private static final int BUDGET = 1 << 20;

  @DataProvider
  static Object[][] repeatingCalls() {
    Frame farBack = Frame.rows(-ROWS, -ROWS);
    return new Object[][] {
      {call(Kind.FIRST, Frame.rows(-Frame.UNBOUNDED, 0), null), false},
      {call(Kind.FIRST, Frame.rows(-Frame.UNBOUNDED, 0), null), true},
      {call(Kind.FIRST, farBack, LARGE), false},
      {call(Kind.MAX, Frame.WHOLE, null), false},
      {call(Kind.MAX, Frame.rows(-ROWS, 0), null), true},
    };
  }

  @Test(dataProvider = "repeatingCalls")
  public void aWindowRepeatsOneValue(WindowCall call, boolean interleaved) {
    try (Workspace workspace = server.query("sortedMemoryBytes", BUDGET)) {
      Feed rows = feed(ROWS, 1000, t -> t == 0 ? LARGE : "t" + t).in(BY_TIME);
      OrderedStream window = Windows.over(rows, spec(call, interleaved), false, workspace);
      assertTrue(bytesSent(window, ROWS, 3) < 20 * LARGE.length());
      assertTrue(workspace.bytesSpilled() < 20 * LARGE.length());
    }
  }

  @Test
  public void resultsThatWereSpilledComeBackAFewAtATime() {
    // The last hundred rows are short, and their results are a hundred different long texts.
    List<WindowCall> calls =
        List.of(call(Kind.FIRST, Frame.rows(-100, -100), LARGE), call(Kind.MAX, Frame.WHOLE, null));
    try (Workspace workspace = server.query("sortedMemoryBytes", BUDGET)) {
      Feed rows = feed(200, 1, t -> t < 100 ? "z".repeat(LARGE.length()) : "t").in(BY_TIME);
      WindowSpec spec = new WindowSpec(3, List.of(), BY_TIME, calls, false, BY_TIME, 1 << 20);
      bytesSent(Windows.over(rows, spec, false, workspace), 200, 3);
      assertTrue(workspace.bytesSpilled() > 0);
    }
  }

  @Test
  public void aSortSpillsItOnceForEachPage() {
    try (Workspace workspace = server.query("sortedMemoryBytes", 0)) {
      OrderedStream sorted =
          new SortStream(feed(ROWS, 1000, t -> LARGE), new KeyOrder(BY_TIME), workspace);
      assertTrue(bytesSent(sorted, ROWS, 2) < 20 * LARGE.length());
      assertTrue(workspace.bytesSpilled() > 0);
      assertTrue(workspace.bytesSpilled() < 20 * LARGE.length());
    }
  }

  @Test
  public void aStepThatCopiesItIsGivenAFewRowsAtATime() {
    FlatMappedStream.Step cut = batch -> batch.unsharedSlices(3L * LARGE.length());
    FlatMappedStream.Step check =
        batch -> {
          assertTrue(batch.size() <= 3);
          return List.of(batch.where(row -> (Integer) batch.column(0).get(row) % 5 == 0))
              .iterator();
        };
    Feed rows = feed(100, 30, t -> LARGE).in(BY_TIME);
    assertEquals(
        Rows.drain(new FlatMappedStream(rows, rows.order(), List.of(cut, check)), 3).stream()
            .map(row -> row[0])
            .toList(),
        IntStream.range(0, 20).map(i -> 5 * i).boxed().toList());
  }

  @Test
  public void bytesAreSentOnceToo() {
    ByteArray large = new ByteArray(new byte[100_000]);
    Batch batch =
        Feed.generate(100, 100, t -> row(large)).typed(Rows.schema(List.of(DataType.BYTES))).next();
    byte[] sent = Wire.encode(batch);
    assertTrue(sent.length < 2 * large.length());
    Batch received = Wire.decodeBatch(sent, batch.storedTypes());
    assertEquals(received.column(0).get(99), large);
    ByteBuffer page = new PageWriter().write(batch, 0, 100);
    assertEquals(
        new PageReader(page.array()).readRow(batch.storedTypes(), 50).column(0).get(0), large);
    assertTrue(received.bytes() < 2L * large.length());
  }

  /** Checks that a column is always the large value, and that no batch is more than a few. */
  private static long bytesSent(OrderedStream stream, int rows, int column) {
    long bytes = 0;
    int count = 0;
    try (stream) {
      for (Batch batch = stream.next(); batch != null; batch = stream.next()) {
        assertTrue(batch.bytes() < 8 * LARGE.length(), batch.bytes() + " bytes");
        bytes += Wire.encode(batch).length;
        count += batch.size();
        for (int row = 0; row < batch.size(); row++) {
          assertTrue(LARGE.equals(batch.column(column).get(row)));
        }
      }
    }
    assertEquals(count, rows);
    return bytes;
  }

  private static Feed feed(int rows, int blockSize, IntFunction<String> text) {
    return Feed.generate(rows, blockSize, t -> row(t, 0, text.apply(t)))
        .typed(Rows.schema(List.of(DataType.INT, DataType.INT, DataType.STRING)));
  }

  private static WindowCall call(Kind kind, Frame frame, String whenEmpty) {
    return new WindowCall(kind, 2, null, frame, ColumnDataType.STRING, whenEmpty);
  }

  private static WindowSpec spec(WindowCall call, boolean interleaved) {
    List<SortKey> partition = interleaved ? List.of(intKey(1)) : List.of();
    return new WindowSpec(3, partition, BY_TIME, List.of(call), interleaved, BY_TIME, 1 << 20);
  }
}
