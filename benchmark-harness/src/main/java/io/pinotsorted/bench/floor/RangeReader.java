package io.pinotsorted.bench.floor;

import io.pinotsorted.bench.engine.LoadedTable;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.datasource.DataSource;
import org.apache.pinot.segment.spi.index.reader.Dictionary;
import org.apache.pinot.segment.spi.index.reader.ForwardIndexReader;
import org.apache.pinot.segment.spi.index.reader.ForwardIndexReaderContext;
import org.apache.pinot.segment.spi.index.reader.SortedIndexReader;

/**
 * Reads a table that is sorted on a LONG with no nulls, a range of keys at a time, into arrays that
 * it reuses. Half of each column passes through a direct buffer, as if it had been sent.
 */
final class RangeReader {
  static final int MOST_ROWS = 1 << 16;
  private static final int AIMED_ROWS = 50_000;

  /** A row of {@link #MOST_ROWS} for each column, the key first. */
  final long[][] columns;

  private final List<List<Column<?>>> segments = new ArrayList<>();
  private final int[] positions;
  private final int[] docs = new int[MOST_ROWS];
  private final int[] ids = new int[MOST_ROWS];
  private final LongBuffer wire =
      ByteBuffer.allocateDirect(MOST_ROWS * Long.BYTES)
          .order(ByteOrder.nativeOrder())
          .asLongBuffer();
  private long least = Long.MAX_VALUE;
  private long greatest = Long.MIN_VALUE;
  private long numRows;

  RangeReader(LoadedTable table, String... names) {
    columns = new long[names.length][MOST_ROWS];
    positions = new int[table.segments().size()];
    for (IndexSegment segment : table.segments()) {
      List<Column<?>> own =
          Stream.of(names)
              .map(segment::getDataSource)
              .<Column<?>>map(it -> new Column<>(it, it.getForwardIndex()))
              .toList();
      segments.add(own);
      Dictionary keys = own.get(0).dictionary;
      least = Math.min(least, keys.getLongValue(0));
      greatest = Math.max(greatest, keys.getLongValue(keys.length() - 1));
      numRows += own.get(0).numDocs;
    }
  }

  /** The ends of ranges that suit keys which are evenly spread. */
  long[] rangeEnds() {
    long span = Math.max(1, (greatest - least + 1) * AIMED_ROWS / numRows);
    return LongStream.iterate(least + span, end -> end - span <= greatest, end -> end + span)
        .toArray();
  }

  /** Reads on up to a key, and returns the number of rows. */
  int readBefore(long end) {
    int size = 0;
    for (int segment = 0; segment < positions.length; segment++) {
      List<Column<?>> own = segments.get(segment);
      int count = own.get(0).docsBefore(end) - positions[segment];
      for (int i = 0; i < count; i++) {
        docs[i] = positions[segment] + i;
      }
      for (int column = 0; column < columns.length && count > 0; column++) {
        own.get(column).read(docs, count, ids, columns[column], size);
      }
      positions[segment] += count;
      size += count;
    }
    for (long[] column : columns) {
      wire.put(0, column, 0, size / 2).get(0, column, 0, size / 2);
    }
    return size;
  }

  private static final class Column<C extends ForwardIndexReaderContext> {
    private final ForwardIndexReader<C> index;
    private final C context;
    private final Dictionary dictionary;
    private final int numDocs;

    /** Empty unless the dictionary is small. */
    private final long[] decoded;

    @SuppressWarnings("NullAway") // A reader that needs no context gives null, and takes null back.
    Column(DataSource source, ForwardIndexReader<C> index) {
      this.index = index;
      context = index.createContext();
      dictionary = Objects.requireNonNull(source.getDictionary());
      numDocs = source.getDataSourceMetadata().getNumDocs();
      decoded = new long[dictionary.length() <= numDocs / 2 ? dictionary.length() : 0];
      Arrays.setAll(decoded, dictionary::getLongValue);
    }

    int docsBefore(long key) {
      int found = dictionary.insertionIndexOf(Long.toString(key));
      int id = found < 0 ? -found - 1 : found;
      return id == dictionary.length()
          ? numDocs
          : ((SortedIndexReader<?>) index).getDocIds(id).getLeft();
    }

    void read(int[] docs, int count, int[] ids, long[] into, int at) {
      index.readDictIds(docs, count, ids, context);
      if (decoded.length > 0) {
        for (int i = 0; i < count; i++) {
          into[at + i] = decoded[ids[i]];
        }
      } else {
        for (int i = 0; i < count; i++) {
          into[at + i] = dictionary.getLongValue(ids[i]);
        }
      }
    }
  }
}
