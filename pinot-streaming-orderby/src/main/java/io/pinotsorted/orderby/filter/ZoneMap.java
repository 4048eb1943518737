package io.pinotsorted.orderby.filter;

import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.pinot.segment.spi.index.reader.ForwardIndexReader;
import org.apache.pinot.spi.query.QueryThreadContext;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/**
 * The least and greatest value of a consuming segment's column in each stretch of its documents.
 * Times come roughly in order, so few stretches hold the latest. Documents never change, so a map
 * is kept for as long as its column lives, and each query reads only those that have come since.
 */
final class ZoneMap {
  private static final int ZONE_DOCS = 1024;
  private static final Map<ForwardIndexReader<?>, ZoneMap> KNOWN =
      Collections.synchronizedMap(new WeakHashMap<>());
  private static final ZoneMap EMPTY = new ZoneMap(0, new long[0], new long[0]);

  private final int numDocs;
  private final long[] least;
  private final long[] greatest;

  private ZoneMap(int numDocs, long[] least, long[] greatest) {
    this.numDocs = numDocs;
    this.least = least;
    this.greatest = greatest;
  }

  /** Of at least so many documents. {@code values} reads those of ascending documents. */
  static ZoneMap of(ForwardIndexReader<?> column, int numDocs, Function<int[], long[]> values) {
    ZoneMap known = KNOWN.getOrDefault(column, EMPTY);
    if (known.numDocs >= numDocs) {
      return known;
    }
    ZoneMap longer = known.extendedTo(numDocs, values);
    KNOWN.merge(column, longer, BinaryOperator.maxBy(Comparator.comparingInt(it -> it.numDocs)));
    return longer;
  }

  long least() {
    return NumberUtils.min(least);
  }

  long greatest() {
    return NumberUtils.max(greatest);
  }

  /** The documents that may have a value from {@code low} to {@code high}. */
  MutableRoaringBitmap mayHold(long low, long high) {
    MutableRoaringBitmap docs = new MutableRoaringBitmap();
    for (int zone = 0; zone < least.length; zone++) {
      if (least[zone] <= high && greatest[zone] >= low) {
        docs.add((long) zone * ZONE_DOCS, (zone + 1L) * ZONE_DOCS);
      }
    }
    return docs;
  }

  private ZoneMap extendedTo(int docs, Function<int[], long[]> values) {
    int zones = (docs - 1) / ZONE_DOCS + 1;
    ZoneMap longer = new ZoneMap(docs, Arrays.copyOf(least, zones), Arrays.copyOf(greatest, zones));
    for (int zone = numDocs / ZONE_DOCS; zone < zones; zone++) {
      QueryThreadContext.checkTerminationAndSampleUsage("Reading a consuming segment");
      int first = zone * ZONE_DOCS;
      int[] inZone = IntStream.range(first, first + Math.min(ZONE_DOCS, docs - first)).toArray();
      LongSummaryStatistics seen =
          Arrays.stream(values.apply(inZone), 0, inZone.length).summaryStatistics();
      longer.least[zone] = seen.getMin();
      longer.greatest[zone] = seen.getMax();
    }
    return longer;
  }
}
