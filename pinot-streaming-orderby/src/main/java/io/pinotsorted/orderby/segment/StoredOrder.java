package io.pinotsorted.orderby.segment;

import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.orderby.filter.DocSource;
import io.pinotsorted.orderby.read.Positions;
import io.pinotsorted.orderby.read.RowsThatFit;
import io.pinotsorted.orderby.read.ValueReader;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Reads keys in the order of their documents, or its reverse, one part after another. */
final class StoredOrder implements OrderedStream {
  private List<Supplier<DocSource>> parts;
  private final KeyReader keys;
  private final KeyOrder order;
  private final boolean backwards;
  private final RowsThatFit fit = new RowsThatFit();
  private final int valuePart;
  private final int numDocs;
  private int partsOpened;
  private int docsPassed;
  private @Nullable DocSource part;

  /** Documents that were taken from the part, but whose keys did not fit in the last batch. */
  private int[] leftOver = IntArrays.EMPTY_ARRAY;

  private UnaryOperator<int[]> prune = UnaryOperator.identity();
  private int batchRows = 1;
  private long objectBytes;
  private int docsInBatch;
  private long docsRead;
  private long scannedInClosedParts;

  /**
   * Gives the keys of ascending documents and then the documents, each row at its place; or null if
   * they are too large. It may instead give their partial groups, in order.
   */
  @FunctionalInterface
  interface KeyReader {
    @Nullable Batch read(int[] docs, int[] places, long maxBytes);
  }

  /**
   * @param parts one, or else the documents with a leading null and those without, in their order
   * @param order as much of the query's as the stored order satisfies
   */
  StoredOrder(
      List<Supplier<DocSource>> parts,
      KeyReader keys,
      KeyOrder order,
      boolean backwards,
      int numDocs) {
    this.valuePart = parts.size() > 1 && !order.key(0).nullsLast() ? 1 : 0;
    this.numDocs = numDocs;
    this.parts = parts;
    this.keys = keys;
    this.order = order;
    this.backwards = backwards;
  }

  /** Sizes the next batch. Until this is called again, each is four times the one before. */
  void readAbout(int rows, long maxObjectBytes) {
    batchRows = rows;
    objectBytes = maxObjectBytes;
  }

  /** Leaves out documents before their keys are read. A batch may then be empty. */
  void pruneWith(UnaryOperator<int[]> docsToKeep) {
    prune = docsToKeep;
  }

  @Override
  public KeyOrder order() {
    return order;
  }

  @Override
  public @Nullable Batch next() {
    if (leftOver.length == 0) {
      int[] matching = nextDocs();
      if (matching.length == 0) {
        return null;
      }
      leftOver = prune.apply(matching);
      docsRead += matching.length - leftOver.length;
    }
    int[] docs = leftOver;
    if (docs.length == 0) {
      return Batch.EMPTY;
    }
    Batch batch =
        fit.read(
            Math.min(docs.length, batchRows),
            objectBytes,
            (rows, maxBytes) -> {
              docsInBatch = rows;
              return keys.read(inTurn(docs, 0, rows), places(rows), maxBytes);
            });
    leftOver =
        docsInBatch == docs.length ? IntArrays.EMPTY_ARRAY : inTurn(docs, docsInBatch, docs.length);
    batchRows = Math.min(4 * batchRows, ValueReader.MAX_DOCS);
    docsRead += docsInBatch;
    return batch;
  }

  /** How many of the segment's documents the part with values has left behind. */
  int docsPassed() {
    return docsPassed;
  }

  /**
   * Moves the part with values on to the document that has this turn, and returns how many it
   * passes. If {@code pastLeadingNulls}, a part of nulls that comes first is dropped.
   */
  int skipDocs(int turn, boolean pastLeadingNulls) {
    if (pastLeadingNulls && partsOpened <= valuePart) {
      close();
      partsOpened = valuePart;
    }
    if (part == null && partsOpened == valuePart) {
      part = parts.get(partsOpened++).get();
    }
    if (part == null || partsOpened != valuePart + 1 || turn <= docsPassed) {
      return 0;
    }
    part.skipTo(backwards ? numDocs - 1 - turn : turn);
    int passed = turn - docsPassed;
    docsPassed = turn;
    return passed;
  }

  /** Starts again, for the same documents. */
  StoredOrder rewind() {
    close();
    partsOpened = 0;
    return this;
  }

  /** Starts again, for other documents of an unsorted segment. */
  StoredOrder over(KeySlices.Slice slice) {
    parts = List.of(slice::docs);
    return rewind();
  }

  long docsRead() {
    return docsRead;
  }

  long entriesScanned() {
    return scannedInClosedParts + (part == null ? 0 : part.entriesScanned());
  }

  @Override
  public void close() {
    DocSource closing = part;
    if (closing != null) {
      part = null;
      scannedInClosedParts += closing.entriesScanned();
      closing.close();
    }
  }

  private int[] nextDocs() {
    while (part != null || partsOpened < parts.size()) {
      if (part == null) {
        part = parts.get(partsOpened++).get();
      }
      int[] docs = part.next(batchRows);
      if (docs.length > 0) {
        if (partsOpened == valuePart + 1) {
          docsPassed = backwards ? numDocs - docs[0] : docs[docs.length - 1] + 1;
        }
        return docs;
      }
      close();
    }
    return IntArrays.EMPTY_ARRAY;
  }

  /** A range of ascending documents, counted in the direction of reading. It still ascends. */
  private int[] inTurn(int[] docs, int from, int to) {
    if (to - from == docs.length) {
      return docs;
    }
    return backwards
        ? Arrays.copyOfRange(docs, docs.length - to, docs.length - from)
        : Arrays.copyOfRange(docs, from, to);
  }

  private int[] places(int rows) {
    return backwards ? Positions.backwards(rows) : Positions.forwards(rows);
  }
}
