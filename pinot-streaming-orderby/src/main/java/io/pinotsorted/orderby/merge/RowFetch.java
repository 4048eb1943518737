package io.pinotsorted.orderby.merge;

import static java.util.Objects.requireNonNull;

import io.pinotsorted.core.memory.TextDictionary;
import io.pinotsorted.core.merge.Selection;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.vector.DictionaryVector;
import io.pinotsorted.core.vector.ValueSize;
import io.pinotsorted.core.vector.Vector;
import io.pinotsorted.orderby.segment.RowValues;
import io.pinotsorted.orderby.segment.StreamingSelectionOrderByOperator;
import java.util.Arrays;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.jspecify.annotations.Nullable;

/** Reads the columns of selected rows, a slice at a time, so that each segment is read in bulk. */
final class RowFetch {
  /** Among shorter slices, asking each segment for its dictionary would cost more than it saves. */
  private static final int SHORTEST_SLICE_FOR_IDS = 8;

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

  static StreamingSelectionOrderByOperator leafOf(Selection.Slice slice) {
    return (StreamingSelectionOrderByOperator) ((SegmentInput) slice.input()).leaf();
  }

  /** The rows, or null as soon as they prove to be too many bytes. */
  @Nullable Batch read(Selection rows) {
    int size = rows.size();
    if (size == 0) {
      return new Batch(Vector.allocate(storedTypes, 0), 0);
    }
    Vector[] columns = new Vector[storedTypes.length];
    @Nullable TextDictionary[] dictionaries = new TextDictionary[columns.length];
    int[] @Nullable [] ids = RowValues.NO_IDS;
    for (int column = 0; column < columns.length; column++) {
      dictionaries[column] = dictionaryOf(rows, column);
      columns[column] =
          Vector.allocate(storedTypes[column], dictionaries[column] == null ? size : 0);
      if (dictionaries[column] != null) {
        ids = Arrays.copyOf(ids, columns.length);
        ids[column] = new int[size];
      }
    }
    bytes = (long) ValueSize.SLOT * columns.length * size;
    if (isEndToEnd(rows, ids)) {
      readEndToEnd(rows, columns, ids);
    } else {
      readToPlaces(rows, columns, ids);
    }
    for (int column = numKeys; column < columns.length; column++) {
      TextDictionary dictionary = dictionaries[column];
      if (dictionary != null) {
        columns[column] =
            DictionaryVector.of(dictionary.entries(), requireNonNull(ids[column]), false);
      }
    }
    return bytes > maxBytes ? null : new Batch(columns, size);
  }

  /** What the rows that were read take. */
  long bytes() {
    return bytes;
  }

  private boolean isEndToEnd(Selection rows, int[] @Nullable [] ids) {
    return keysAreNumbers
        && rows.isEndToEnd()
        && rows.size() >= SHORTEST_SLICE_FOR_IDS * rows.slices().size()
        && rows.slices().stream().allMatch(it -> leafOf(it).open().values().readsEndToEnd(ids));
  }

  private void readToPlaces(Selection rows, Vector[] columns, int[] @Nullable [] ids) {
    int[][] places = rows.places();
    for (int i = 0; i < places.length && bytes <= maxBytes; i++) {
      Selection.Slice slice = rows.slices().get(i);
      for (int key = 0; key < numKeys; key++) {
        if (rows.isEndToEnd()) {
          columns[key].copy(slice.batch().column(key), slice.from(), places[i][0], slice.size());
        } else {
          columns[key].scatter(slice.batch().column(key), slice.from(), places[i]);
        }
      }
      bytes += keysAreNumbers ? 0 : slice.size() * (slice.batch().bytes() / slice.batch().size());
      if (numKeys < columns.length) {
        readValues(slice, columns, ids, places[i]);
      }
    }
  }

  /** The slices share one small array, as fresh ones would each miss the processor's cache. */
  private void readEndToEnd(Selection rows, Vector[] columns, int[] @Nullable [] ids) {
    int[] docs =
        new int[rows.slices().stream().mapToInt(Selection.Slice::size).max().orElseThrow()];
    int at = 0;
    for (Selection.Slice slice : rows.slices()) {
      for (int key = 0; key < numKeys; key++) {
        columns[key].copy(slice.batch().column(key), slice.from(), at, slice.size());
      }
      try {
        leafOf(slice).open().values().readEndToEnd(slice, columns, ids, at, docs);
      } catch (RuntimeException e) {
        throw SegmentFailure.of(leafOf(slice).getIndexSegment(), e);
      }
      at += slice.size();
    }
  }

  /** The one in which every slice's segment can give ids, if there is one. */
  private @Nullable TextDictionary dictionaryOf(Selection rows, int column) {
    if (column < numKeys
        || storedTypes[column] != ColumnDataType.STRING
        || rows.size() < SHORTEST_SLICE_FOR_IDS * rows.slices().size()) {
      return null;
    }
    TextDictionary shared = null;
    for (Selection.Slice slice : rows.slices()) {
      shared = leafOf(slice).open().values().dictionaryOf(column);
      if (shared == null) {
        break;
      }
    }
    return shared;
  }

  private void readValues(
      Selection.Slice slice, Vector[] columns, int[] @Nullable [] ids, int[] places) {
    StreamingSelectionOrderByOperator leaf = leafOf(slice);
    try {
      bytes +=
          leaf.open()
              .values()
              .read(slice.batch(), slice.from(), columns, ids, places, maxBytes - bytes);
    } catch (RuntimeException e) {
      throw SegmentFailure.of(leaf.getIndexSegment(), e);
    }
  }
}
