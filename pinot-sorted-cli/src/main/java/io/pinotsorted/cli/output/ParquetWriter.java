package io.pinotsorted.cli.output;

import com.google.common.collect.Streams;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.KeyOrder;
import it.unimi.dsi.fastutil.io.FastByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.parquet.bytes.BytesInput;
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

/**
 * Parquet, a page of a column at a time. The library's own encoders take a value a call, so it only
 * lays out the file, for which it needs no Hadoop.
 */
final class ParquetWriter implements BatchWriter {
  /** A row group is held in memory. */
  private static final long GROUP_BYTES = 16 << 20;

  /** Smaller batches are gathered into one page, unless they have as many bytes as that should. */
  private static final int FEWEST_PAGE_ROWS = 8192;

  private static final long PAGE_BYTES = 1 << 20;

  private static final ParquetProperties PROPERTIES =
      ParquetProperties.builder().withSizeStatisticsEnabled(false).build();

  private final List<ParquetColumn> columns;
  private final MessageType schema;
  private final KeyOrder order;
  private final ParquetStream out;
  private final ParquetFileWriter file;
  private final List<Batch> gathered = new ArrayList<>();
  private int rowsGathered;
  private long bytesGathered;
  private @Nullable RowGroup group;

  private final class RowGroup {
    final ColumnChunkPageWriteStore pages =
        new ColumnChunkPageWriteStore(
            new SnappyPages(),
            schema,
            PROPERTIES.getAllocator(),
            PROPERTIES.getColumnIndexTruncateLength());
    final List<ParquetChunk> chunks =
        Streams.zip(
                columns.stream(),
                schema.getColumns().stream(),
                (column, place) ->
                    new ParquetChunk(column, place.getPrimitiveType(), pages.getPageWriter(place)))
            .toList();
    long rows;
  }

  /** The library's own codecs are Hadoop's. */
  private static final class SnappyPages implements BytesInputCompressor {
    private final FastByteArrayOutputStream plain = new FastByteArrayOutputStream();

    @Override
    public BytesInput compress(BytesInput page) throws IOException {
      plain.reset();
      page.writeAllTo(plain);
      byte[] packed = new byte[Snappy.maxCompressedLength(plain.length)];
      return BytesInput.from(packed, 0, Snappy.compress(plain.array, 0, plain.length, packed, 0));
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
    if (!batch.isEmpty()) {
      gathered.add(batch);
      rowsGathered += batch.size();
      bytesGathered += rowsGathered < FEWEST_PAGE_ROWS ? batch.bytes() : 0;
    }
    if (rowsGathered >= FEWEST_PAGE_ROWS || bytesGathered >= PAGE_BYTES) {
      writePages();
    }
  }

  @Override
  public void finish() throws IOException {
    if (!gathered.isEmpty()) {
      writePages();
    }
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

  private void writePages() throws IOException {
    Batch rows = Batch.concat(List.copyOf(gathered));
    gathered.clear();
    rowsGathered = 0;
    bytesGathered = 0;
    RowGroup open = group != null ? group : new RowGroup();
    group = open;
    for (int i = 0; i < columns.size(); i++) {
      open.chunks.get(i).writePage(rows.project(new int[] {i}));
    }
    open.rows += rows.size();
    if (open.chunks.stream().mapToLong(ParquetChunk::bytes).sum() >= GROUP_BYTES) {
      endGroup();
    }
  }

  private void endGroup() throws IOException {
    if (group != null) {
      file.startBlock(group.rows);
      for (ParquetChunk chunk : group.chunks) {
        chunk.finish();
      }
      group.pages.flushToFileWriter(file);
      file.endBlock();
      group.pages.close();
      group = null;
    }
  }
}
