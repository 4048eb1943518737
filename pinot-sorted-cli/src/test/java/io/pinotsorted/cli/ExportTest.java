package io.pinotsorted.cli;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import io.pinotsorted.cli.output.Encoding;
import io.pinotsorted.cli.output.Format;
import io.pinotsorted.cli.testing.Command;
import io.pinotsorted.cli.testing.WithFolder;
import io.pinotsorted.client.run.BatchedRows;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.testkit.stream.Rows;
import io.pinotsorted.testkit.table.TestTable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.nio.file.Path;
import java.util.Map;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.Test;

public class ExportTest extends WithFolder {
  private final StringWriter err = new StringWriter();
  private Path table;

  @BeforeClass
  void writeTable() throws IOException {
    table = new TestTable("t", "k INT").with("1 2").write(newFolder());
  }

  @BeforeMethod
  void clear() {
    err.getBuffer().setLength(0);
  }

  @Test
  public void aClosedPipeEndsTheCommandQuietly() throws IOException {
    assertEquals(query(closedPipe()), 0);
    assertEquals(err.toString(), "");
  }

  @Test
  public void anyOtherFailureToWriteIsAnError() {
    OutputStream full =
        new OutputStream() {
          @Override
          public void write(int value) throws IOException {
            throw new IOException("No space left on device");
          }
        };
    assertEquals(query(full), 1);
    Command.assertContains(err.toString(), "No space left on device");
  }

  @Test(timeOut = 60_000)
  public void whileTheQueryWaitsProgressIsDrawnAndAClosedPipeIsNoticed() throws IOException {
    BatchedRows rows = new OneRowThenSilence();
    OutputStream out = closedPipe();
    Export export = new Export(terminal(out, true));
    IOException failure =
        expectThrows(
            IOException.class,
            () -> export.run(rows, Encoding.of(Format.CSV).open(rows.schema(), rows.order(), out)));
    assertTrue(Export.isClosedPipe(failure));
    assertFalse(Thread.interrupted());
    Command.assertContains(err.toString(), "\r\033[K1 rows, ");
    assertTrue(err.toString().endsWith("\r\033[K"));
  }

  private int query(OutputStream out) {
    return Main.run(
        terminal(out, false), "query", "--table", "t=" + table, "SELECT k FROM t ORDER BY k");
  }

  private Terminal terminal(OutputStream out, boolean progress) {
    return new Terminal(
        InputStream.nullInputStream(), out, new PrintWriter(err), Map.of(), progress);
  }

  private static OutputStream closedPipe() throws IOException {
    Pipe pipe = Pipe.open();
    pipe.source().close();
    return Channels.newOutputStream(pipe.sink());
  }

  private static final class OneRowThenSilence implements BatchedRows {
    private boolean taken;

    @Override
    public Batch nextBatch() {
      try {
        Thread.sleep(taken ? Long.MAX_VALUE : 0);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new IllegalStateException(e);
      }
      taken = true;
      return Rows.ofInts(Rows.parse("1"));
    }

    @Override
    public KeyOrder order() {
      return KeyOrder.NONE;
    }

    @Override
    public boolean hasNext() {
      throw new UnsupportedOperationException();
    }

    @Override
    public Object[] next() {
      throw new UnsupportedOperationException();
    }

    @Override
    public DataSchema schema() {
      return new DataSchema(new String[] {"k"}, new ColumnDataType[] {ColumnDataType.INT});
    }

    @Override
    public Map<String, Long> statistics() {
      return Map.of();
    }

    @Override
    public void close() {}
  }
}
