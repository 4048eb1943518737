package io.pinotsorted.orderby.filter;

import java.util.Arrays;
import java.util.Map;
import org.apache.pinot.segment.spi.index.reader.ForwardIndexReader;
import org.apache.pinot.segment.spi.index.reader.ForwardIndexReaderContext;

/**
 * A range filter over a sorted dictionary's ids. Pinot's scan branches on each document, which
 * takes several times as long where the matches are scattered.
 *
 * @param end the first id past the range
 */
record IdRange<C extends ForwardIndexReaderContext>(
    ForwardIndexReader<C> index, int start, int end, Map<String, String> options) {
  /** Those of some ascending documents that are in the range. There is at least one to test. */
  int[] keep(int[] docs) {
    int[] kept = new int[docs.length];
    try (C context = index.createContext(options)) {
      index.readDictIds(docs, docs.length, kept, context);
    }
    int count = 0;
    for (int i = 0; i < docs.length; i++) {
      int inside = (~(kept[i] - start) & (kept[i] - end)) >>> 31;
      kept[count] = docs[i];
      count += inside;
    }
    return Arrays.copyOf(kept, count);
  }
}
