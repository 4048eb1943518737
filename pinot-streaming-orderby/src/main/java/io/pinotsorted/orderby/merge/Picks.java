package io.pinotsorted.orderby.merge;

import io.pinotsorted.core.vector.KeyBatch;
import io.pinotsorted.core.vector.Vector;
import io.pinotsorted.orderby.segment.OpenSegment;
import io.pinotsorted.orderby.segment.StreamingSelectionOrderByOperator;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;

/**
 * Which rows make up one block, before any is read. The merge fills it in; then any thread may
 * {@link #gather} it.
 */
final class Picks {
  private final long blockNumber;
  private final int[] sliceOfRow;
  private final List<Slice> slices = new ArrayList<>();
  private final List<StreamingSelectionOrderByOperator> drained = new ArrayList<>();
  private int size;

  Picks(long blockNumber, int capacity) {
    this.blockNumber = blockNumber;
    this.sliceOfRow = new int[capacity];
  }

  long blockNumber() {
    return blockNumber;
  }

  int size() {
    return size;
  }

  int room() {
    return sliceOfRow.length - size;
  }

  Slice newSlice(
      StreamingSelectionOrderByOperator leaf, OpenSegment segment, KeyBatch batch, int from) {
    Slice slice = new Slice(blockNumber, slices.size(), leaf, segment, batch, from);
    slices.add(slice);
    return slice;
  }

  void add(Slice slice, int count) {
    if (count == 1) {
      sliceOfRow[size] = slice.index();
    } else {
      Arrays.fill(sliceOfRow, size, size + count, slice.index());
    }
    slice.extend(count);
    size += count;
  }

  /** A drained segment stays open until the last block with rows of it has been gathered. */
  void closeAfterGather(StreamingSelectionOrderByOperator leaf) {
    drained.add(leaf);
  }

  /** For the query's thread, once this block and all before it have been gathered. */
  void finish() {
    slices.forEach(Slice::countEmitted);
    drained.forEach(StreamingSelectionOrderByOperator::close);
  }

  /** Reads the rows a slice at a time, so that each segment is read in bulk. */
  Columns gather(DataSchema schema, int numKeys) {
    ColumnDataType[] types = schema.getStoredColumnDataTypes();
    Vector[] columns = new Vector[types.length];
    Arrays.setAll(columns, column -> Vector.allocate(types[column], size));
    int[] nextOfSlice = new int[slices.size()];
    int[] valueIndexOfKey = new int[size];
    int offset = 0;
    for (Slice slice : slices) {
      nextOfSlice[slice.index()] = offset;
      slice.gather(columns, numKeys, offset, valueIndexOfKey);
      offset += slice.size();
    }
    int[] keyIndexes = new int[size];
    int[] valueIndexes = new int[size];
    for (int row = 0; row < size; row++) {
      keyIndexes[row] = nextOfSlice[sliceOfRow[row]]++;
      valueIndexes[row] = valueIndexOfKey[keyIndexes[row]];
    }
    return new Columns(schema, columns, numKeys, keyIndexes, valueIndexes);
  }
}
