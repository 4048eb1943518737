package io.pinotsorted.orderby.filter;

import java.util.List;
import org.apache.commons.lang3.mutable.MutableLong;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/** A condition that is tried on given documents, and reads no others. */
@FunctionalInterface
interface DocTest {
  /**
   * Those that pass, of one or more ascending documents, which it leaves as they are.
   *
   * @param scanned is raised by the entries that it reads
   */
  int[] keep(int[] docs, MutableLong scanned);

  /** Each is tried on the documents that those before it have passed. */
  static DocTest all(List<DocTest> tests) {
    return (docs, scanned) -> {
      int[] kept = docs;
      for (int i = 0; i < tests.size() && kept.length > 0; i++) {
        kept = tests.get(i).keep(kept, scanned);
      }
      return kept;
    };
  }

  /** Each is tried on the documents that those before it have failed. */
  static DocTest any(List<DocTest> tests) {
    return (docs, scanned) -> {
      int[] failed = docs;
      for (int i = 0; i < tests.size() && failed.length > 0; i++) {
        failed = without(failed, tests.get(i).keep(failed, scanned));
      }
      return without(docs, failed);
    };
  }

  static DocTest in(ImmutableRoaringBitmap wanted) {
    return (docs, scanned) -> ImmutableRoaringBitmap.and(toBitmap(docs), wanted).toArray();
  }

  static DocTest notIn(ImmutableRoaringBitmap unwanted) {
    return (docs, scanned) -> ImmutableRoaringBitmap.andNot(toBitmap(docs), unwanted).toArray();
  }

  static MutableRoaringBitmap toBitmap(int[] docs) {
    return docs[docs.length - 1] - docs[0] == docs.length - 1
        ? MutableRoaringBitmap.bitmapOfRange(docs[0], (long) docs[0] + docs.length)
        : MutableRoaringBitmap.bitmapOf(docs);
  }

  /** {@code some} are among {@code docs}. */
  private static int[] without(int[] docs, int[] some) {
    int[] rest = new int[docs.length - some.length];
    for (int i = 0, found = 0; i - found < rest.length; i++) {
      if (found < some.length && docs[i] == some[found]) {
        found++;
      } else {
        rest[i - found] = docs[i];
      }
    }
    return rest;
  }
}
