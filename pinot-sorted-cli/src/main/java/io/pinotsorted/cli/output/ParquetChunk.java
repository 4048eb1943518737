package io.pinotsorted.cli.output;

import io.pinotsorted.core.hash.KeyTable;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.vector.NumberVector;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageWriter;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.PrimitiveType;
import org.jspecify.annotations.Nullable;

/**
 * One column of one row group, encoded a page at a time. Its pages are ids into a dictionary for as
 * long as values repeat. A batch's own dictionary is looked up once for each entry, not each row.
 */
final class ParquetChunk {
  private static final long MOST_DICTIONARY_BYTES = 1 << 20;

  /** So many values show whether they repeat. */
  private static final int TELLING_VALUES = 1024;

  private final ParquetColumn column;
  private final PrimitiveType type;
  private final PageWriter pages;
  private final List<BytesInput> dictionaryPage = new ArrayList<>();

  /** By id, unless the column has numbers. */
  private final List<Binary> entries = new ArrayList<>();

  /** Null once the pages are plain. */
  private @Nullable KeyTable ids;

  private int numEntries;
  private long dictionaryBytes;
  private long valuesSeen;

  ParquetChunk(ParquetColumn column, PrimitiveType type, PageWriter pages) {
    this.column = column;
    this.type = type;
    this.pages = pages;
    this.ids = column.suitsDictionary() ? new KeyTable(1) : null;
  }

  /** {@code rows} has this column alone. */
  void writePage(Batch rows) throws IOException {
    ParquetCells cells = column.cellsOf(rows);
    Batch values = cells.values();
    Statistics<?> statistics = Statistics.createStats(type);
    statistics.incrementNumNulls((long) cells.count() - values.size());
    int[] found = values.isEmpty() ? null : lookUp(values);
    BytesInput encoded = found == null ? BytesInput.empty() : BitPacking.ids(found, numEntries);
    if (!values.isEmpty() && values.column(0) instanceof NumberVector numbers) {
      column.describe(numbers, values.size(), statistics);
      encoded = found == null ? column.plain(numbers, values.size()) : encoded;
    } else if (found != null) {
      boolean[] used = new boolean[numEntries];
      for (int id : found) {
        used[id] = true;
      }
      IntStream.range(0, numEntries)
          .filter(id -> used[id])
          .forEach(id -> statistics.updateStats(entries.get(id)));
    } else if (!values.isEmpty()) {
      List<Binary> binaries = column.binaries(values.column(0), values.size());
      binaries.forEach(statistics::updateStats);
      encoded = column.plain(binaries);
    }
    pages.writePage(
        BytesInput.concat(cells.levels(), encoded),
        cells.count(),
        rows.size(),
        statistics,
        Encoding.RLE,
        Encoding.RLE,
        found == null ? Encoding.PLAIN : Encoding.RLE_DICTIONARY);
  }

  /** What it holds in memory. */
  long bytes() {
    return pages.getMemSize() + dictionaryBytes + (ids == null ? 0 : ids.bytes());
  }

  void finish() throws IOException {
    if (numEntries > 0) {
      pages.writeDictionaryPage(
          new DictionaryPage(BytesInput.concat(dictionaryPage), numEntries, Encoding.PLAIN));
    }
  }

  /** Null if a dictionary no longer pays. */
  private int @Nullable [] lookUp(Batch values) {
    KeyTable known = ids;
    if (known == null) {
      return null;
    }
    int[] found = known.add(values);
    valuesSeen += values.size();
    if (dictionaryBytes > MOST_DICTIONARY_BYTES
        || (valuesSeen >= TELLING_VALUES && known.size() > valuesSeen - valuesSeen / 16)) {
      ids = null;
      return null;
    }
    if (known.size() > numEntries) {
      addEntries(values.pick(KeyTable.firstRows(found, numEntries, known.size())));
    }
    return found;
  }

  private void addEntries(Batch added) {
    BytesInput plain;
    if (added.column(0) instanceof NumberVector numbers) {
      plain = column.plain(numbers, added.size());
    } else {
      List<Binary> binaries = column.binaries(added.column(0), added.size());
      entries.addAll(binaries);
      plain = column.plain(binaries);
    }
    dictionaryPage.add(plain);
    dictionaryBytes += plain.size();
    numEntries += added.size();
  }
}
