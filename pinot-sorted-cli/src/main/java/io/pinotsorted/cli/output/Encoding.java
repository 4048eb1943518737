package io.pinotsorted.cli.output;

import io.pinotsorted.client.sql.OutputColumns;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.KeyOrder;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.pinot.common.utils.DataSchema;
import org.jspecify.annotations.Nullable;

/** A format with its choices. */
public record Encoding(Format format, CsvStyle csv, Decimals decimals) {
  public static Encoding of(Format format) {
    return new Encoding(format, CsvStyle.DEFAULT, Decimals.DEFAULT);
  }

  public Encoding escapingFormulas(boolean escape) {
    return new Encoding(format, new CsvStyle(escape, csv.nullText()), decimals);
  }

  /** {@code order} is that of the batches, and may have keys past the schema's columns. */
  public BatchWriter open(DataSchema schema, KeyOrder order, OutputStream out) throws IOException {
    return switch (format) {
      case ARROW -> new ArrowWriter(schema, decimals, out);
      case PARQUET -> new ParquetWriter(schema, order, decimals, out);
      default -> new Text(schema, format.open(schema, out, csv));
    };
  }

  private record Text(DataSchema schema, RowWriter rows) implements BatchWriter {
    @Override
    public void write(Batch batch) throws IOException {
      for (@Nullable Object[] row : OutputColumns.toExternal(batch, schema)) {
        rows.write(row);
      }
    }

    @Override
    public void flush() throws IOException {
      rows.flush();
    }

    @Override
    public void finish() throws IOException {
      rows.flush();
    }

    @Override
    public CsvCounts csvCounts() {
      return rows.csvCounts();
    }
  }
}
