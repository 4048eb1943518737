package io.pinotsorted.cli.output;

import io.pinotsorted.core.stream.Batch;
import java.io.IOException;

/** Writes a query's batches. Not thread-safe. */
public interface BatchWriter extends AutoCloseable {
  /** Its first columns are those of the schema. */
  void write(Batch batch) throws IOException;

  /** Sends on the rows so far, if they can be read before the end. */
  default void flush() throws IOException {}

  /** Completes the output. It leaves the stream open. */
  void finish() throws IOException;

  default CsvCounts csvCounts() {
    return CsvCounts.NONE;
  }

  /** Frees memory. Output that was not finished stays so. */
  @Override
  default void close() throws IOException {}
}
