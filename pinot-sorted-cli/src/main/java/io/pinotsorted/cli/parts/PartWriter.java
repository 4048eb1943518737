package io.pinotsorted.cli.parts;

import io.pinotsorted.cli.output.BatchWriter;
import io.pinotsorted.cli.output.CsvCounts;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.Gallop;
import io.pinotsorted.core.stream.Key;
import io.pinotsorted.core.stream.KeyOrder;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.commons.io.function.IOFunction;
import org.jspecify.annotations.Nullable;

/**
 * Cuts rows into parts. A full part ends only where the key changes, so its last key says exactly
 * which rows are done.
 */
final class PartWriter implements BatchWriter {
  private final PartFolder folder;
  private final KeyOrder order;
  private final long rowsPerFile;
  private final PartEncoders encoders;
  private long rows;
  private Key lastKey = Key.START;

  PartWriter(
      PartFolder folder,
      KeyOrder order,
      long rowsPerFile,
      boolean summed,
      IOFunction<OutputStream, BatchWriter> encoder) {
    this.folder = folder;
    this.order = order;
    this.rowsPerFile = rowsPerFile;
    this.encoders = new PartEncoders(folder, summed, encoder);
  }

  @Override
  public void write(Batch batch) throws IOException {
    for (int from = 0; from < batch.size(); ) {
      int to =
          rows < rowsPerFile
              ? from + (int) Math.min(batch.size() - from, rowsPerFile - rows)
              : Gallop.endOfRun(
                  from,
                  batch.size(),
                  row -> !order.isNone() && order.compare(order.keyAt(batch, row), lastKey) == 0);
      if (to == from) {
        endPart();
      } else {
        rows += to - from;
        lastKey = order.keyAt(batch, to - 1);
        encoders.write(batch.slice(from, to));
        from = to;
      }
    }
  }

  /** An export of no rows still gets a part, for its columns. */
  @Override
  public void finish() throws IOException {
    // A part is ended only once a further row has come, so with no rows none is on its way.
    if (rows > 0 || folder.numParts() == 0) {
      endPart();
    }
    encoders.awaitCommitted();
    folder.complete();
  }

  @Override
  public CsvCounts csvCounts() {
    return encoders.csvCounts();
  }

  @Override
  public void close() throws IOException {
    encoders.close();
  }

  private void endPart() throws IOException {
    List<@Nullable String> key = new ArrayList<>();
    for (int i = 0; i < lastKey.size(); i++) {
      key.add(Objects.toString(lastKey.get(i), null));
    }
    encoders.endPart(rows, key);
    rows = 0;
  }
}
