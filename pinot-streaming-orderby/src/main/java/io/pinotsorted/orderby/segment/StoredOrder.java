package io.pinotsorted.orderby.segment;

import io.pinotsorted.core.vector.KeyBatch;
import io.pinotsorted.orderby.filter.DocSource;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads keys in the order of their documents, or its reverse, one part after another. */
final class StoredOrder implements KeyStream {
  private final Deque<Supplier<DocSource>> unopened;
  private final Function<int[], KeyBatch> readKeys;
  private final boolean backwards;
  private @Nullable DocSource part;
  private long docsRead;
  private long scannedInClosedParts;

  StoredOrder(
      List<Supplier<DocSource>> parts, Function<int[], KeyBatch> readKeys, boolean backwards) {
    this.unopened = new ArrayDeque<>(parts);
    this.readKeys = readKeys;
    this.backwards = backwards;
  }

  @Override
  public @Nullable KeyBatch next(int max, long needed) {
    while (part != null || !unopened.isEmpty()) {
      if (part == null) {
        part = unopened.remove().get();
      }
      int[] docs = part.next(max);
      if (docs.length > 0) {
        docsRead += docs.length;
        KeyBatch batch = readKeys.apply(docs);
        return backwards ? batch.reversed() : batch;
      }
      closePart();
    }
    return null;
  }

  long docsRead() {
    return docsRead;
  }

  long entriesScanned() {
    return scannedInClosedParts + (part == null ? 0 : part.entriesScanned());
  }

  void closePart() {
    DocSource closing = part;
    if (closing != null) {
      part = null;
      scannedInClosedParts += closing.entriesScanned();
      closing.close();
    }
  }
}
