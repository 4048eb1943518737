package io.pinotsorted.cli.parts;

import io.pinotsorted.cli.output.BatchWriter;
import io.pinotsorted.cli.output.CsvCounts;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.Gallop;
import io.pinotsorted.core.stream.Key;
import io.pinotsorted.core.stream.KeyOrder;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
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
  private final IOFunction<OutputStream, BatchWriter> encoder;
  private @Nullable OpenPart part;
  private CsvCounts csvCounts = CsvCounts.NONE;

  private final class OpenPart implements AutoCloseable {
    final FileChannel file = folder.beginPart();
    final BatchWriter writer = encoder.apply(Channels.newOutputStream(file));
    long rows;
    Key lastKey = Key.START;

    OpenPart() throws IOException {}

    @Override
    public void close() throws IOException {
      try (file) {
        writer.close();
      }
    }
  }

  PartWriter(
      PartFolder folder,
      KeyOrder order,
      long rowsPerFile,
      IOFunction<OutputStream, BatchWriter> encoder) {
    this.folder = folder;
    this.order = order;
    this.rowsPerFile = rowsPerFile;
    this.encoder = encoder;
  }

  @Override
  public void write(Batch batch) throws IOException {
    for (int from = 0; from < batch.size(); ) {
      OpenPart open = open();
      int to =
          open.rows < rowsPerFile
              ? from + (int) Math.min(batch.size() - from, rowsPerFile - open.rows)
              : Gallop.endOfRun(
                  from,
                  batch.size(),
                  row ->
                      !order.isNone() && order.compare(order.keyAt(batch, row), open.lastKey) == 0);
      if (to == from) {
        commit(open);
      } else {
        open.writer.write(batch.slice(from, to));
        open.rows += to - from;
        open.lastKey = order.keyAt(batch, to - 1);
        from = to;
      }
    }
  }

  /** An export of no rows still gets a part, for its columns. */
  @Override
  public void finish() throws IOException {
    if (part != null || folder.numParts() == 0) {
      commit(open());
    }
    folder.complete();
  }

  @Override
  public CsvCounts csvCounts() {
    return csvCounts;
  }

  @Override
  public void close() throws IOException {
    try {
      if (part != null) {
        part.close();
      }
    } finally {
      folder.abandonPart();
    }
  }

  private OpenPart open() throws IOException {
    if (part == null) {
      part = new OpenPart();
    }
    return part;
  }

  private void commit(OpenPart whole) throws IOException {
    part = null;
    try (whole) {
      whole.writer.finish();
      whole.file.force(false);
      csvCounts = csvCounts.plus(whole.writer.csvCounts());
      List<@Nullable String> key = new ArrayList<>();
      for (int i = 0; i < whole.lastKey.size(); i++) {
        key.add(Objects.toString(whole.lastKey.get(i), null));
      }
      folder.commitPart(new Checkpoint.Part(whole.rows, whole.file.size(), key));
    }
  }
}
