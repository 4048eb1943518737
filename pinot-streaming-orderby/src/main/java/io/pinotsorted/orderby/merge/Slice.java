package io.pinotsorted.orderby.merge;

import io.pinotsorted.core.vector.KeyBatch;
import io.pinotsorted.core.vector.Vector;
import io.pinotsorted.orderby.segment.OpenSegment;
import io.pinotsorted.orderby.segment.StreamingSelectionOrderByOperator;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.Arrays;

/** The consecutive rows of one batch that went into one block. */
final class Slice {
  private final long blockNumber;
  private final int index;
  private final StreamingSelectionOrderByOperator leaf;
  private final OpenSegment segment;
  private final KeyBatch batch;
  private final int from;
  private int size;

  Slice(
      long blockNumber,
      int index,
      StreamingSelectionOrderByOperator leaf,
      OpenSegment segment,
      KeyBatch batch,
      int from) {
    this.blockNumber = blockNumber;
    this.index = index;
    this.leaf = leaf;
    this.segment = segment;
    this.batch = batch;
    this.from = from;
  }

  boolean belongsTo(Picks picks) {
    return picks.blockNumber() == blockNumber;
  }

  int index() {
    return index;
  }

  int size() {
    return size;
  }

  void extend(int rows) {
    size += rows;
  }

  void countEmitted() {
    leaf.countEmitted(size);
  }

  /**
   * Writes the rows to {@code columns} from {@code offset} on: the keys in row order, and the other
   * columns in document order, the only order in which Pinot reads correctly.
   *
   * @param valueIndexes receives, for each row, where its other columns went
   */
  void gather(Vector[] columns, int numKeys, int offset, int[] valueIndexes) {
    for (int key = 0; key < numKeys; key++) {
      columns[key].copy(batch.key(key), from, offset, size);
    }
    if (numKeys == columns.length) {
      return;
    }
    int[] docs = ascendingDocs(offset, valueIndexes);
    try {
      for (int column = numKeys; column < columns.length; column++) {
        segment.reader(column).read(docs, columns[column], offset);
      }
    } catch (RuntimeException e) {
      throw SegmentFailure.of(leaf.getIndexSegment(), e);
    }
  }

  private int[] ascendingDocs(int offset, int[] valueIndexes) {
    int[] docs = Arrays.copyOfRange(batch.docs(), from, from + size);
    int rises = 0;
    for (int i = 1; i < size; i++) {
      rises += docs[i] > docs[i - 1] ? 1 : 0;
    }
    if (rises == size - 1 || rises == 0) {
      for (int i = 0; i < size; i++) {
        valueIndexes[offset + i] = offset + (rises > 0 ? i : size - 1 - i);
      }
      return rises > 0 ? docs : IntArrays.reverse(docs);
    }
    long[] docAndRow = new long[size];
    for (int i = 0; i < size; i++) {
      docAndRow[i] = (long) docs[i] << Integer.SIZE | i;
    }
    Arrays.sort(docAndRow);
    for (int i = 0; i < size; i++) {
      docs[i] = (int) (docAndRow[i] >> Integer.SIZE);
      valueIndexes[offset + (int) docAndRow[i]] = offset + i;
    }
    return docs;
  }
}
