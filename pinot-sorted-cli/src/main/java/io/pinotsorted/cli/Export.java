package io.pinotsorted.cli;

import io.pinotsorted.cli.output.BatchWriter;
import io.pinotsorted.client.error.ClientError;
import io.pinotsorted.client.run.BatchedRows;
import io.pinotsorted.client.wire.Statistics;
import io.pinotsorted.core.stream.Batch;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Timer;
import java.util.TimerTask;
import org.apache.pinot.common.datatable.DataTable.MetadataKey;
import org.jspecify.annotations.Nullable;

/**
 * Copies rows to the output, and then sums up. A second thread sends on rows that have waited in
 * the buffer, and draws progress, so that both go on while the query waits for a server.
 */
final class Export {
  private static final long TICK_MILLIS = 500;
  private static final String CLEAR_LINE = "\r\033[K";

  private final Terminal terminal;
  private final long startNanos = System.nanoTime();
  private final Thread reader = Thread.currentThread();

  // Guarded by this.
  private long rowsWritten;
  private long rowsAtLastTick;
  private boolean ended;
  private @Nullable IOException lateFailure;

  Export(Terminal terminal) {
    this.terminal = terminal;
  }

  void run(BatchedRows rows, BatchWriter writer) throws IOException {
    try {
      copy(rows, writer);
    } finally {
      // Also after a failure, since the rows that are out differ from the table's.
      long escaped = writer.csvCounts().escapedFormulas();
      if (escaped > 0) {
        terminal.note(
            String.format(
                Locale.ROOT,
                "Escaped %,d %s with a leading ', for spreadsheets; --no-escape-formulas keeps text as it is",
                escaped,
                escaped == 1 ? "formula" : "formulas"));
      }
    }
  }

  private void copy(BatchedRows rows, BatchWriter writer) throws IOException {
    Timer timer = new Timer("export-progress", true);
    timer.schedule(
        new TimerTask() {
          @Override
          public void run() {
            tick(writer);
          }
        },
        TICK_MILLIS,
        TICK_MILLIS);
    try {
      for (Batch batch = rows.nextBatch(); batch != null; batch = rows.nextBatch()) {
        write(writer, batch);
      }
    } finally {
      timer.cancel();
      end();
    }
    boolean partial = rows.statistics().getOrDefault(Statistics.GROUPS_DROPPED, 0L) > 0;
    if (partial) {
      writer.flush();
    } else {
      writer.finish();
    }
    terminal.note(summary(rows.statistics()));
    if (partial) {
      throw ClientError.SORTED_INCOMPLETE_RESULT.exception(
          "Pinot's own plan ran, and dropped the groups past numGroupsLimit. Raise that, or see"
              + " EXPLAIN PLAN FOR on why the groups did not stream");
    }
    long blank = writer.csvCounts().blankLines();
    if (blank > 0) {
      terminal.note(
          String.format(
              Locale.ROOT,
              "Wrote %,d blank %s for nulls. Many CSV readers skip those; --null-text TEXT fills them",
              blank,
              blank == 1 ? "line" : "lines"));
    }
  }

  /** Whether the output's reader has gone, as {@code head} does. */
  static boolean isClosedPipe(IOException failure) {
    // Only the message tells, and it is in the user's language. So break a pipe, and compare.
    try {
      Pipe pipe = Pipe.open();
      pipe.source().close();
      try (var sink = pipe.sink()) {
        sink.write(ByteBuffer.allocate(1));
      }
      return false;
    } catch (IOException broken) {
      return Objects.equals(broken.getMessage(), failure.getMessage());
    }
  }

  private synchronized void write(BatchWriter writer, Batch batch) throws IOException {
    writer.write(batch);
    rowsWritten += batch.size();
  }

  private synchronized void tick(BatchWriter writer) {
    if (ended || lateFailure != null) {
      return;
    }
    if (terminal.showsProgress()) {
      terminal.err().printf(Locale.ROOT, "%s%,d rows, %.0f s", CLEAR_LINE, rowsWritten, seconds());
      terminal.err().flush();
    }
    try {
      if (rowsWritten > rowsAtLastTick) {
        rowsAtLastTick = rowsWritten;
        writer.flush();
      }
    } catch (IOException e) {
      lateFailure = e;
      reader.interrupt();
    }
  }

  private synchronized void end() throws IOException {
    ended = true;
    if (terminal.showsProgress()) {
      terminal.err().print(CLEAR_LINE);
      terminal.err().flush();
    }
    if (lateFailure != null) {
      Thread.interrupted();
      throw lateFailure;
    }
  }

  private synchronized String summary(Map<String, Long> statistics) {
    String text =
        String.format(
            Locale.ROOT,
            "%,d %s in %.2f s",
            rowsWritten,
            rowsWritten == 1 ? "row" : "rows",
            seconds());
    // A join leaves a stream unread once it needs no more of it, and so lacks its counts.
    if (statistics.getOrDefault(Statistics.STREAMS_STOPPED, 0L) > 0) {
      return String.format(
          Locale.ROOT, "%s; servers sent %,d rows", text, statistics.get(Statistics.ROWS_RECEIVED));
    }
    if (!statistics.containsKey(MetadataKey.NUM_DOCS_SCANNED.getName())) {
      return text;
    }
    return String.format(
        Locale.ROOT,
        "%s; servers read %,d of %,d rows, from %,d of %,d segments",
        text,
        statistics.get(MetadataKey.NUM_DOCS_SCANNED.getName()),
        statistics.get(MetadataKey.TOTAL_DOCS.getName()),
        statistics.get(MetadataKey.NUM_SEGMENTS_MATCHED.getName()),
        statistics.get(MetadataKey.NUM_SEGMENTS_QUERIED.getName()));
  }

  private double seconds() {
    return (System.nanoTime() - startNanos) / 1e9;
  }
}
