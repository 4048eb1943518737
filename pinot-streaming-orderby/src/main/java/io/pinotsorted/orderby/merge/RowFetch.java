package io.pinotsorted.orderby.merge;

import io.pinotsorted.core.merge.Selection;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.vector.NumberVector;
import io.pinotsorted.core.vector.ValueSize;
import io.pinotsorted.core.vector.Vector;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.Arrays;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.jspecify.annotations.Nullable;

/** Reads the columns of selected rows, a slice at a time, so that each segment is read in bulk. */
final class RowFetch {
  private final ColumnDataType[] storedTypes;
  private final int numKeys;
  private final long maxBytes;
  private long bytes;
  private boolean docsAscend = true;

  /**
   * A slice's batch has the keys, which are also the first columns of {@code schema}, and then the
   * documents.
   */
  RowFetch(DataSchema schema, int numKeys, long maxBytes) {
    this.storedTypes = schema.getStoredColumnDataTypes();
    this.numKeys = numKeys;
    this.maxBytes = maxBytes;
  }

  /** The rows, or null as soon as they prove to be too many bytes. */
  @Nullable Batch read(Selection rows) {
    int size = rows.size();
    if (size == 0) {
      return new Batch(Vector.allocate(storedTypes, 0), 0);
    }
    Vector[] columns = new Vector[storedTypes.length];
    for (int column = numKeys; column < columns.length; column++) {
      columns[column] = Vector.allocate(storedTypes[column], size);
    }
    bytes = (long) ValueSize.SLOT * (columns.length - numKeys) * size;
    int[] valuePlaces = new int[numKeys == columns.length ? 0 : size];
    int offset = 0;
    for (Selection.Slice slice : rows.slices()) {
      bytes += slice.size() * (slice.batch().bytes() / slice.batch().size());
      if (numKeys < columns.length) {
        readValues(slice, columns, offset, valuePlaces);
      }
      if (bytes > maxBytes) {
        return null;
      }
      offset += slice.size();
    }
    int[] places = rows.places();
    for (int key = 0; key < numKeys; key++) {
      columns[key] = rows.column(key, places);
    }
    if (numKeys < columns.length && (places != null || !docsAscend)) {
      int[] sequence =
          places == null ? valuePlaces : docsAscend ? places : follow(places, valuePlaces);
      for (int column = numKeys; column < columns.length; column++) {
        columns[column] = columns[column].pick(sequence);
      }
    }
    return new Batch(columns, size);
  }

  /** What the rows that were read take. */
  long bytes() {
    return bytes;
  }

  private void readValues(Selection.Slice slice, Vector[] columns, int offset, int[] valuePlaces) {
    SegmentInput input = (SegmentInput) slice.input();
    int[] docs =
        ((NumberVector) slice.batch().column(numKeys))
            .toInts(slice.from(), slice.from() + slice.size());
    sortDocs(docs, offset, valuePlaces);
    try {
      for (int column = numKeys; column < columns.length && bytes <= maxBytes; column++) {
        bytes +=
            input.segment().reader(column).read(docs, columns[column], offset, maxBytes - bytes);
      }
    } catch (RuntimeException e) {
      throw SegmentFailure.of(input.leaf().getIndexSegment(), e);
    }
  }

  /**
   * Pinot reads correctly only in document order. {@code valuePlaces} is told where each row went.
   */
  private void sortDocs(int[] docs, int offset, int[] valuePlaces) {
    int size = docs.length;
    int rises = 0;
    for (int i = 1; i < size; i++) {
      rises += docs[i] > docs[i - 1] ? 1 : 0;
    }
    docsAscend &= rises == size - 1;
    if (rises == size - 1 || rises == 0) {
      for (int i = 0; i < size; i++) {
        valuePlaces[offset + i] = offset + (rises > 0 ? i : size - 1 - i);
      }
      if (rises == 0) {
        IntArrays.reverse(docs);
      }
      return;
    }
    long[] docAndRow = new long[size];
    for (int i = 0; i < size; i++) {
      docAndRow[i] = (long) docs[i] << Integer.SIZE | i;
    }
    Arrays.sort(docAndRow);
    for (int i = 0; i < size; i++) {
      docs[i] = (int) (docAndRow[i] >> Integer.SIZE);
      valuePlaces[offset + (int) docAndRow[i]] = offset + i;
    }
  }

  private static int[] follow(int[] first, int[] second) {
    int[] both = new int[first.length];
    for (int i = 0; i < both.length; i++) {
      both[i] = second[first[i]];
    }
    return both;
  }
}
