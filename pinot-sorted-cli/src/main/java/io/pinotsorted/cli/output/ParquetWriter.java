package io.pinotsorted.cli.output;

import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.KeyOrder;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ColumnWriteStore;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.compression.CompressionCodecFactory.BytesInputCompressor;
import org.apache.parquet.format.SortingColumn;
import org.apache.parquet.hadoop.ColumnChunkPageWriteStore;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.schema.MessageType;
import org.apache.pinot.common.utils.DataSchema;
import org.jspecify.annotations.Nullable;
import org.xerial.snappy.Snappy;

/** Parquet, a column at a time. It uses the library's lower half, which needs no Hadoop. */
final class ParquetWriter implements BatchWriter {
  /** A row group is held in memory. */
  private static final long GROUP_BYTES = 16 << 20;

  private static final ParquetProperties PROPERTIES =
      ParquetProperties.builder().withSizeStatisticsEnabled(false).build();

  private final List<ParquetColumn> columns;
  private final MessageType schema;
  private final KeyOrder order;
  private final ParquetStream out;
  private final ParquetFileWriter file;
  private @Nullable RowGroup group;

  private final class RowGroup {
    final ColumnChunkPageWriteStore pages =
        new ColumnChunkPageWriteStore(
            new SnappyPages(),
            schema,
            PROPERTIES.getAllocator(),
            PROPERTIES.getColumnIndexTruncateLength());
    final ColumnWriteStore values = PROPERTIES.newColumnWriteStore(schema, pages);
    long rows;
  }

  /** The library's own codecs are Hadoop's. */
  private static final class SnappyPages implements BytesInputCompressor {
    @Override
    public BytesInput compress(BytesInput page) throws IOException {
      ByteArrayOutputStream plain = new ByteArrayOutputStream(Math.toIntExact(page.size()));
      page.writeAllTo(plain);
      return BytesInput.from(Snappy.compress(plain.toByteArray()));
    }

    @Override
    public CompressionCodecName getCodecName() {
      return CompressionCodecName.SNAPPY;
    }

    @Override
    public void release() {}
  }

  ParquetWriter(DataSchema names, KeyOrder order, Decimals decimals, OutputStream target)
      throws IOException {
    this.columns =
        IntStream.range(0, names.size())
            .mapToObj(
                i ->
                    new ParquetColumn(names.getColumnName(i), names.getColumnDataType(i), decimals))
            .toList();
    this.schema = new MessageType("schema", columns.stream().map(ParquetColumn::field).toList());
    this.order = order;
    this.out = new ParquetStream(target);
    this.file =
        new ParquetFileWriter(
            out.asFile(), schema, ParquetFileWriter.Mode.CREATE, GROUP_BYTES, 0, null, PROPERTIES);
    file.start();
  }

  @Override
  public void write(Batch batch) throws IOException {
    RowGroup open = group != null ? group : new RowGroup();
    group = open;
    for (int i = 0; i < columns.size(); i++) {
      columns
          .get(i)
          .write(
              batch.column(i),
              batch.size(),
              open.values.getColumnWriter(schema.getColumns().get(i)));
    }
    // This is where the library ends pages.
    for (int row = 0; row < batch.size(); row++) {
      open.values.endRecord();
    }
    open.rows += batch.size();
    if (open.values.getBufferedSize() >= GROUP_BYTES) {
      endGroup();
    }
  }

  @Override
  public void finish() throws IOException {
    endGroup();
    out.holdBack();
    file.end(Map.of());
    out.endSortedBy(
        order.keys().stream()
            .takeWhile(
                key -> key.column() < columns.size() && columns.get(key.column()).keepsOrder())
            .map(key -> new SortingColumn(key.column(), !key.ascending(), !key.nullsLast()))
            .toList());
  }

  private void endGroup() throws IOException {
    if (group != null) {
      file.startBlock(group.rows);
      group.values.flush();
      group.pages.flushToFileWriter(file);
      file.endBlock();
      group.values.close();
      group = null;
    }
  }
}
