package io.pinotsorted.cli.output;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Locale;
import org.apache.pinot.common.utils.DataSchema;

/** How rows are written. */
public enum Format {
  TABLE,
  CSV,
  JSONL,
  ARROW,
  PARQUET;

  public boolean isText() {
    return this != ARROW && this != PARQUET;
  }

  /** For a format that {@link #isText}. {@code style} applies to CSV alone. */
  public RowWriter open(DataSchema schema, OutputStream out, CsvStyle style) throws IOException {
    return switch (this) {
      case TABLE -> new TableWriter(schema, out);
      case CSV -> new CsvWriter(schema, out, style);
      case JSONL -> new JsonLinesWriter(schema, out);
      case ARROW, PARQUET -> throw new IllegalStateException(this + " is written in batches");
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
