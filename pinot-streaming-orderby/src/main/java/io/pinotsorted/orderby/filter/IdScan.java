package io.pinotsorted.orderby.filter;

import io.pinotsorted.orderby.read.ScratchIds;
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
  /** Gives the documents whose ids match. It may write over the ids, of which there may be more. */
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

    static Match between(int least, int greatest) {
      return new Between(least, greatest);
    }
  }

  /** Rare matches are found in two passes that the JIT vectorises, and others with no branch. */
  private record Between(int least, int greatest) implements Match {
    private static final int SAMPLE = 64;
    private static final int RARE = 16;
    private static final int[] NO_MATCHES = new int[1024];

    @Override
    public int[] keep(int[] docs, int[] ids) {
      int sampled = Math.min(SAMPLE, docs.length);
      int matches = 0;
      for (int i = 0; i < sampled; i++) {
        matches += oneIfMatching(ids[i]);
      }
      return matches < sampled / RARE ? keepFew(docs, ids) : keepMany(docs, ids);
    }

    private int[] keepFew(int[] docs, int[] ids) {
      int length = docs.length;
      for (int i = 0; i < length; i++) {
        ids[i] = oneIfMatching(ids[i]);
      }
      int count = 0;
      for (int from = 0; from < length; ) {
        int to = Math.min(length, from + NO_MATCHES.length);
        int gap = Arrays.mismatch(ids, from, to, NO_MATCHES, 0, to - from);
        if (gap >= 0) {
          ids[count++] = docs[from + gap];
        }
        from = gap < 0 ? to : from + gap + 1;
      }
      return Arrays.copyOf(ids, count);
    }

    private int[] keepMany(int[] docs, int[] ids) {
      int[] kept = new int[docs.length];
      int count = 0;
      for (int i = 0; i < docs.length; i++) {
        kept[count] = docs[i];
        count += oneIfMatching(ids[i]);
      }
      return count == kept.length ? kept : Arrays.copyOf(kept, count);
    }

    private int oneIfMatching(int id) {
      return ~((id - least) | (greatest - id)) >>> 31;
    }
  }

  @Override
  @SuppressWarnings("NullAway") // A reader that needs no context gives null, and takes null back.
  public int[] keep(int[] docs, MutableLong scanned) {
    int[] ids = ScratchIds.atLeast(docs.length);
    try (C context = index.createContext(options)) {
      index.readDictIds(docs, docs.length, ids, context);
    }
    scanned.add(docs.length);
    return match.keep(docs, ids);
  }
}
