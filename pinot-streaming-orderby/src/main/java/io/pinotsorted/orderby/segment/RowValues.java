package io.pinotsorted.orderby.segment;

import io.pinotsorted.core.memory.CacheLease;
import io.pinotsorted.core.memory.TextDictionary;
import io.pinotsorted.core.merge.Selection;
import io.pinotsorted.core.order.LongSort;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.vector.NumberVector;
import io.pinotsorted.core.vector.ValueSize;
import io.pinotsorted.core.vector.Vector;
import io.pinotsorted.orderby.read.Positions;
import io.pinotsorted.orderby.read.ValueReader;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Reads the columns that follow the keys, for rows of one segment's batches of keys.
 *
 * <p>Among thousands of open segments, each gives a row or two at a time, and it costs more to
 * reach a column than to read it. So if the query has no limit in sight, a short batch is read
 * whole at its first row, and kept while the budget allows.
 */
public final class RowValues {
  public static final int[][] NO_IDS = {};

  private static final int FEW_ROWS = 2;
  private static final int SHORT_BATCH = 64;
  private static final long MOST_BYTES_KEPT = 16 << 10;

  private final ValueReader[] readers;
  private final int numKeys;
  private final CacheLease budget;
  private final boolean docsAscend;
  private boolean readsAhead;
  private @Nullable Batch keptFor;
  private Vector[] kept = {};
  private long keptBytes;

  RowValues(
      ValueReader[] readers,
      int numKeys,
      boolean docsAscend,
      boolean wantsEveryRow,
      CacheLease budget) {
    this.docsAscend = docsAscend;
    this.readers = readers;
    this.numKeys = numKeys;
    this.readsAhead = wantsEveryRow;
    this.budget = budget;
  }

  /**
   * Writes consecutive rows to their places, which it may reorder. Returns the bytes of their
   * objects; if that is over {@code maxBytes}, it may have stopped early. Any thread may call it.
   *
   * @param keys the keys, and then the documents
   * @param ids for a column with a {@link #dictionaryOf dictionary}, may take the place of its
   *     vector; or {@link #NO_IDS}
   */
  public long read(
      Batch keys, int from, Vector[] into, int[] @Nullable [] ids, int[] places, long maxBytes) {
    long bytes =
        places.length <= FEW_ROWS && keys.size() <= SHORT_BATCH && ids.length == 0
            ? copyKept(keys, from, into, places)
            : -1;
    return bytes >= 0 ? bytes : readStored(keys, from, into, ids, places, maxBytes);
  }

  /**
   * Whether it has {@link #readEndToEnd}, if the columns that have {@code ids} are read as such.
   */
  public boolean readsEndToEnd(int[] @Nullable [] ids) {
    boolean all = docsAscend;
    for (int column = numKeys; all && column < readers.length; column++) {
      all = idsOf(ids, column) != null || readers[column].readsNumbers();
    }
    return all;
  }

  /** As {@link #read}, to the places from {@code at} on. {@code docs} has room for the slice. */
  public void readEndToEnd(
      Selection.Slice slice, Vector[] into, int[] @Nullable [] ids, int at, int[] docs) {
    int count = slice.size();
    slice.batch().ints(numKeys, slice.from(), slice.from() + count, docs);
    for (int column = numKeys; column < into.length; column++) {
      int[] own = idsOf(ids, column);
      if (own != null) {
        readers[column].readSharedIds(docs, count, own, Positions.forwards(count), at);
      } else {
        readers[column].readNumbers(docs, count, (NumberVector) into[column], at);
      }
    }
  }

  /** As {@link ValueReader#sharedDictionary}. */
  public @Nullable TextDictionary dictionaryOf(int column) {
    return readers[column].sharedDictionary();
  }

  synchronized void close() {
    if (keptBytes > 0) {
      budget.giveBack(keptBytes);
    }
    keptBytes = 0;
    keptFor = null;
    kept = new Vector[0];
  }

  /** Negative if the batch is not kept. */
  @SuppressWarnings("ReferenceEquality")
  private synchronized long copyKept(Batch keys, int from, Vector[] into, int[] places) {
    // A batch is read ahead only from its start, so that workers on two batches do not take turns.
    if (keptFor != keys
        && !(readsAhead && from == 0 && keys.size() > places.length && keep(keys))) {
      return -1;
    }
    for (int column = numKeys; column < into.length; column++) {
      into[column].scatter(kept[column], from, places);
    }
    return places.length * (keptBytes / keys.size());
  }

  private boolean keep(Batch keys) {
    close();
    Vector[] columns = new Vector[readers.length];
    for (int column = numKeys; column < columns.length; column++) {
      columns[column] = Vector.allocate(readers[column].type().getStoredType(), keys.size());
    }
    int[] places = Arrays.copyOf(Positions.forwards(keys.size()), keys.size());
    long bytes =
        readStored(keys, 0, columns, NO_IDS, places, MOST_BYTES_KEPT)
            + (long) ValueSize.SLOT * columns.length * keys.size();
    readsAhead = bytes <= MOST_BYTES_KEPT && budget.tryTake(bytes);
    if (readsAhead) {
      keptFor = keys;
      kept = columns;
      keptBytes = bytes;
    }
    return readsAhead;
  }

  private long readStored(
      Batch keys, int from, Vector[] into, int[] @Nullable [] ids, int[] places, long maxBytes) {
    int[] docs = keys.ints(numKeys, from, from + places.length, new int[places.length]);
    sortDocs(docs, places);
    long bytes = 0;
    for (int column = numKeys; column < into.length && bytes <= maxBytes; column++) {
      int[] own = idsOf(ids, column);
      if (own != null) {
        readers[column].readSharedIds(docs, docs.length, own, places, 0);
      } else {
        bytes += readers[column].read(docs, into[column], places, maxBytes - bytes);
      }
    }
    return bytes;
  }

  private static int @Nullable [] idsOf(int[] @Nullable [] ids, int column) {
    return ids.length == 0 ? null : ids[column];
  }

  /** Pinot reads correctly only in document order. Each place stays with its document. */
  private static void sortDocs(int[] docs, int[] places) {
    int rises = 0;
    for (int i = 1; i < docs.length; i++) {
      rises += (docs[i - 1] - docs[i]) >>> 31;
    }
    if (rises == 0) {
      IntArrays.reverse(docs);
      IntArrays.reverse(places);
    } else if (rises < docs.length - 1) {
      long[] pairs = new long[docs.length];
      Arrays.setAll(pairs, i -> (long) docs[i] << Integer.SIZE | places[i]);
      LongSort.byBits(pairs, Integer.SIZE);
      for (int i = 0; i < pairs.length; i++) {
        docs[i] = (int) (pairs[i] >> Integer.SIZE);
        places[i] = (int) pairs[i];
      }
    }
  }
}
