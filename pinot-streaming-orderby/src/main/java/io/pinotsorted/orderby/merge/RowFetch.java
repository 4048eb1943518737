package io.pinotsorted.orderby.merge;

import io.pinotsorted.core.merge.Selection;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.vector.ValueSize;
import io.pinotsorted.core.vector.Vector;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.jspecify.annotations.Nullable;

/** Reads the columns of selected rows, a slice at a time, so that each segment is read in bulk. */
final class RowFetch {
  private final ColumnDataType[] storedTypes;
  private final int numKeys;
  private final long maxBytes;
  private boolean keysAreNumbers = true;
  private long bytes;

  /**
   * A slice's batch has the keys, which are also the first columns of {@code schema}, and then the
   * documents.
   */
  RowFetch(DataSchema schema, int numKeys, long maxBytes) {
    this.storedTypes = schema.getStoredColumnDataTypes();
    this.numKeys = numKeys;
    this.maxBytes = maxBytes;
    for (int key = 0; key < numKeys; key++) {
      keysAreNumbers &= Vector.isPrimitive(storedTypes[key]);
    }
  }

  /** The rows, or null as soon as they prove to be too many bytes. */
  @Nullable Batch read(Selection rows) {
    int size = rows.size();
    if (size == 0) {
      return new Batch(Vector.allocate(storedTypes, 0), 0);
    }
    Vector[] columns = Vector.allocate(storedTypes, size);
    bytes = (long) ValueSize.SLOT * columns.length * size;
    int[][] places = rows.places();

    for (int i = 0; i < places.length && bytes <= maxBytes; i++) {
      Selection.Slice slice = rows.slices().get(i);
      for (int key = 0; key < numKeys; key++) {
        columns[key].scatter(slice.batch().column(key), slice.from(), places[i]);
      }
      bytes += keysAreNumbers ? 0 : slice.size() * (slice.batch().bytes() / slice.batch().size());
      if (numKeys < columns.length) {
        readValues(slice, columns, places[i]);
      }
    }
    return bytes > maxBytes ? null : new Batch(columns, size);
  }

  /** What the rows that were read take. */
  long bytes() {
    return bytes;
  }

  private void readValues(Selection.Slice slice, Vector[] columns, int[] places) {
    SegmentInput input = (SegmentInput) slice.input();
    try {
      bytes +=
          input
              .segment()
              .values()
              .read(slice.batch(), slice.from(), columns, places, maxBytes - bytes);
    } catch (RuntimeException e) {
      throw SegmentFailure.of(input.leaf().getIndexSegment(), e);
    }
  }
}
