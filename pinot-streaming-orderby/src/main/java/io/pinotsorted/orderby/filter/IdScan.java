package io.pinotsorted.orderby.filter;

import java.util.Arrays;
import java.util.Map;
import org.apache.commons.lang3.mutable.MutableLong;
import org.apache.pinot.common.request.context.predicate.Predicate;
import org.apache.pinot.core.operator.filter.predicate.PredicateEvaluator;
import org.apache.pinot.core.operator.filter.predicate.RangePredicateEvaluatorFactory.SortedDictionaryBasedRangePredicateEvaluator;
import org.apache.pinot.segment.spi.index.reader.ForwardIndexReader;
import org.apache.pinot.segment.spi.index.reader.ForwardIndexReaderContext;

/** Tries a predicate on a column's dictionary ids. */
record IdScan<C extends ForwardIndexReaderContext>(
    ForwardIndexReader<C> index, Match match, Map<String, String> options) implements DocTest {
  /** Gives the documents whose ids match. It may write over the ids. */
  @FunctionalInterface
  interface Match {
    int[] keep(int[] docs, int[] ids);

    static Match of(PredicateEvaluator predicate) {
      if (predicate.getPredicateType() == Predicate.Type.EQ) {
        int id = predicate.getMatchingDictIds()[0];
        return between(id, id);
      }
      return predicate instanceof SortedDictionaryBasedRangePredicateEvaluator range
          ? between(range.getStartDictId(), range.getEndDictId() - 1)
          : (docs, ids) -> {
            int[] kept = docs.clone();
            return Arrays.copyOf(kept, predicate.applySV(kept.length, kept, ids));
          };
    }

    /** Pinot branches on each id, which takes several times as long where matches are scattered. */
    static Match between(int least, int greatest) {
      return (docs, ids) -> {
        int count = 0;
        for (int i = 0; i < docs.length; i++) {
          int id = ids[i];
          ids[count] = docs[i];
          count += ~((id - least) | (greatest - id)) >>> 31;
        }
        return Arrays.copyOf(ids, count);
      };
    }
  }

  @Override
  @SuppressWarnings("NullAway") // A reader that needs no context gives null, and takes null back.
  public int[] keep(int[] docs, MutableLong scanned) {
    int[] ids = new int[docs.length];
    try (C context = index.createContext(options)) {
      index.readDictIds(docs, docs.length, ids, context);
    }
    scanned.add(docs.length);
    return match.keep(docs, ids);
  }
}
