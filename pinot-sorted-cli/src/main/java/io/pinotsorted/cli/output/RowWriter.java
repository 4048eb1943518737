package io.pinotsorted.cli.output;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Writes rows as UTF-8, through a buffer. Not thread-safe. */
public interface RowWriter {
  void write(@Nullable Object[] row) throws IOException;

  /** Sends on every row written so far, and the header if it is still due. */
  void flush() throws IOException;

  default CsvCounts csvCounts() {
    return CsvCounts.NONE;
  }
}
