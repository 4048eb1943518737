package io.pinotsorted.it.reader;

import io.pinotsorted.segments.SegmentWriter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntFunction;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.config.table.TableType;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.utils.builder.TableConfigBuilder;

/** Writes tables whose rows follow from their position, so that any answer can be worked out. */
final class Tables {
  private Tables() {}

  /** A sorted key {@code k}, a number {@code v} and a text {@code s}. */
  static Schema schema() {
    return new Schema.SchemaBuilder()
        .setSchemaName("t")
        .addSingleValueDimension("k", DataType.LONG)
        .addSingleValueDimension("v", DataType.INT)
        .addSingleValueDimension("s", DataType.STRING)
        .build();
  }

  static void writeSegment(Path folder, String name, int rows, IntFunction<Object[]> rowAt)
      throws IOException {
    TableConfig config =
        new TableConfigBuilder(TableType.OFFLINE)
            .setTableName("t")
            .setNoDictionaryColumns(List.of("k", "v"))
            .build();
    new SegmentWriter(config, schema(), List.of("k", "v", "s")).write(folder, name, rows, rowAt);
  }
}
