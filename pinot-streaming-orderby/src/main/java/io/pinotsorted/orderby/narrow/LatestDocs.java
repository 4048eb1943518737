package io.pinotsorted.orderby.narrow;

import io.pinotsorted.core.memory.CacheLease;
import io.pinotsorted.core.memory.MemoryLease;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.vector.NumberVector;
import io.pinotsorted.core.vector.Vector;
import io.pinotsorted.orderby.plan.KeyStatistics;
import io.pinotsorted.orderby.read.NullDocs;
import io.pinotsorted.orderby.read.RowsThatFit;
import io.pinotsorted.orderby.read.ValueReader;
import io.pinotsorted.orderby.segment.SegmentLayout;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.commons.lang3.mutable.MutableObject;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.SegmentContext;
import org.apache.pinot.segment.spi.datasource.DataSource;
import org.apache.pinot.segment.spi.index.reader.Dictionary;
import org.apache.pinot.segment.spi.index.reader.SortedIndexReader;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.utils.Pairs.IntPair;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/**
 * Finds the documents of a {@link LatestQuery}, newest segment first. An older segment's dictionary
 * shows which of its keys could still change, and only their rows are read.
 *
 * <pre>
 *   Wednesday   a a a b b b          read
 *   Tuesday     a a b b b c c        only c: a and b have later rows
 *   Monday      a a a b c c c        none
 * </pre>
 */
final class LatestDocs {
  /** With fewer rows for each that is kept, a dictionary is little shorter than its column. */
  private static final int ROWS_FOR_EACH_KEPT = 16;

  /** One thread reads here, so after this share of the rows the rest are left to the scan. */
  private static final int SHARE_READ = 4;

  private static final int KEYS_AT_ONCE = 4096;
  private static final Set<DataType> KEY_TYPES =
      Set.of(DataType.INT, DataType.LONG, DataType.STRING, DataType.BYTES);

  private final LatestQuery latest;
  private final QueryContext query;
  private final KeyScan keyScan;
  private final SortKey time;
  private final BestTimes best;
  private boolean isFull;

  private LatestDocs(LatestQuery latest, QueryContext query, KeyScan keyScan) {
    this.latest = latest;
    this.query = query;
    this.keyScan = keyScan;
    this.time = new SortKey(1, DataType.LONG, latest.time().isAsc(), latest.time().isNullsLast());
    this.best = new BestTimes(latest.count(), new MemoryLease(keyScan.workspace()));
  }

  /** It pays if the keys repeat within segments, and those are cut by the time. */
  static Optional<Function<KeyScan, List<SegmentContext>>> ifItPays(
      LatestQuery latest, List<SegmentContext> segments, QueryContext query) {
    List<IndexSegment> stored = segments.stream().map(SegmentContext::getIndexSegment).toList();
    if (!keysRepeat(latest, stored, query)) {
      return Optional.empty();
    }
    KeyStatistics statistics = KeyStatistics.along(latest.time(), stored, query);
    return statistics.areCutByKey()
        ? Optional.of(
            keyScan ->
                new LatestDocs(latest, query, keyScan).narrow(segments, statistics.layouts()))
        : Optional.empty();
  }

  private static boolean keysRepeat(
      LatestQuery latest, List<IndexSegment> segments, QueryContext query) {
    String key = latest.key().getIdentifier();
    String time = latest.time().getExpression().getIdentifier();
    if (key == null || time == null || !haveSimpleTypes(latest, segments, key, time)) {
      return false;
    }
    double rows = 0;
    double keys = 0;
    for (IndexSegment segment : segments) {
      DataSource column = segment.getDataSource(key, query.getSchema());
      int numDocs = column.getDataSourceMetadata().getNumDocs();
      Dictionary dictionary = column.getDictionary();
      rows += numDocs;
      keys += dictionary == null ? numDocs : dictionary.length();
    }
    return keys * latest.count() * ROWS_FOR_EACH_KEPT <= rows;
  }

  private List<SegmentContext> narrow(List<SegmentContext> segments, List<SegmentLayout> layouts) {
    long[] firsts = layouts.stream().mapToLong(this::firstPrefix).toArray();
    int[] newestFirst = IntStream.range(0, firsts.length).toArray();
    IntArrays.stableSort(newestFirst, (a, b) -> Long.compare(firsts[a], firsts[b]));
    long mostRead = layouts.stream().mapToLong(SegmentLayout::numDocs).sum() / SHARE_READ;
    long readOfSealed = 0;
    List<SegmentContext> kept = new ArrayList<>();
    for (int i : newestFirst) {
      SegmentContext segment = segments.get(i);
      long before = keyScan.docsRead();
      boolean reads = readOfSealed <= mostRead && !isFull;
      keyScan
          .holding(segment.getIndexSegment(), () -> narrow(segment, firsts[i], reads))
          .ifPresent(kept::add);
      readOfSealed += layouts.get(i).first() == null ? 0 : keyScan.docsRead() - before;
    }
    return kept;
  }

  /** Pinot takes a value in bytes for a state, which has a time of its own. */
  private static boolean haveSimpleTypes(
      LatestQuery latest, List<IndexSegment> segments, String key, String time) {
    DataType keyType = typeOf(segments.get(0), key);
    return KEY_TYPES.contains(keyType)
        && segments.stream()
            .allMatch(
                segment ->
                    typeOf(segment, key) == keyType
                        && SortKey.widen(typeOf(segment, time)) == DataType.LONG
                        && latest.needed().stream()
                            .map(column -> typeOf(segment, column))
                            .noneMatch(type -> type == DataType.BYTES || type == DataType.UNKNOWN));
  }

  /** {@code UNKNOWN} unless the column has one value a row, which can be read. */
  private static DataType typeOf(IndexSegment segment, String name) {
    DataSource column = segment.getDataSourceNullable(name);
    return column != null
            && column.getDataSourceMetadata().isSingleValue()
            && column.getForwardIndex() != null
        ? column.getDataSourceMetadata().getDataType().getStoredType()
        : DataType.UNKNOWN;
  }

  private long firstPrefix(SegmentLayout layout) {
    return layout.first() == null || (layout.mayHoldNulls() && !time.nullsLast())
        ? Long.MIN_VALUE
        : time.prefix(layout.first());
  }

  /** Empty if none of its rows is needed. None has a time before {@code first}. */
  private Optional<SegmentContext> narrow(SegmentContext whole, long first, boolean reads) {
    IndexSegment segment = whole.getIndexSegment();
    MutableRoaringBitmap open = first == Long.MIN_VALUE ? null : docsOfOpenKeys(segment, first);
    if (open != null && whole.getQueryableDocIdsSnapshot() != null) {
      open.and(whole.getQueryableDocIdsSnapshot());
    }
    if (open != null && open.isEmpty()) {
      return Optional.empty();
    }
    SegmentContext candidates = open == null ? whole : KeyScan.only(segment, open);
    MutableRoaringBitmap kept = new MutableRoaringBitmap();
    if (!reads
        || !keyScan.read(
            candidates,
            List.of(latest.key(), latest.time().getExpression()),
            keeping(kept, segment))) {
      return Optional.of(candidates);
    }
    return kept.isEmpty() ? Optional.empty() : Optional.of(KeyScan.only(segment, kept));
  }

  private KeyScan.Reader keeping(MutableRoaringBitmap kept, IndexSegment segment) {
    // Taken only once the filter has fixed a consuming segment's size.
    MutableObject<ImmutableRoaringBitmap> passedOver = new MutableObject<>();
    return (docs, rows) -> {
      if (passedOver.get() == null) {
        passedOver.setValue(nullsOf(latest.needed(), segment));
      }
      int[] ids = best.add(rows);
      if (ids == null) {
        isFull = true;
        return false;
      }
      long[] times = rows.prefixes(time);
      ImmutableRoaringBitmap nulls = passedOver.get();
      boolean allCount = nulls.isEmpty();
      // From the best end, where times ascend with documents, so that few replace another.
      for (int turn = 0; turn < docs.length; turn++) {
        int i = time.ascending() ? turn : docs.length - 1 - turn;
        if (allCount || !nulls.contains(docs[i])) {
          best.offer(ids[i], times[i]);
        }
      }
      for (int i = 0; i < docs.length; i++) {
        if (times[i] <= best.last(ids[i])) {
          kept.add(docs[i]);
        }
      }
      return true;
    };
  }

  /** Those whose keys may yet take a time of {@code first}; or null if any may be among them. */
  private @Nullable MutableRoaringBitmap docsOfOpenKeys(IndexSegment segment, long first) {
    String name = latest.key().getIdentifier();
    DataSource column = segment.getDataSource(name, query.getSchema());
    Dictionary dictionary = column.getDictionary();
    if (dictionary == null || !dictionary.isSorted()) {
      return null;
    }
    // A null key is stored as a value, whose other rows may be settled.
    MutableRoaringBitmap docs = nullsOf(List.of(name), segment);
    RowsThatFit fit = new RowsThatFit();
    try (ValueReader reader = ValueReader.of(latest.key(), segment, query, CacheLease.NONE)) {
      for (int done = 0; done < dictionary.length(); ) {
        keyScan.workspace().checkpoint();
        int from = done;
        int[] ids =
            fit.read(
                Math.min(KEYS_AT_ONCE, dictionary.length() - from),
                keyScan.workspace().batchBytes(),
                (count, maxBytes) -> find(reader, from, count, maxBytes));
        for (int id : ids) {
          if (best.last(id) >= first) {
            if (!(column.getForwardIndex() instanceof SortedIndexReader<?> sorted)) {
              return null;
            }
            IntPair run = sorted.getDocIds(done);
            docs.add(run.getLeft(), run.getRight() + 1L);
          }
          done++;
        }
      }
    }
    return docs;
  }

  private int @Nullable [] find(ValueReader reader, int firstId, int count, long maxBytes) {
    Vector ranks = NumberVector.ofInts(IntStream.range(firstId, firstId + count).toArray());
    Vector keys = reader.valuesOf(ranks, count, maxBytes);
    return keys == null ? null : best.find(new Batch(new Vector[] {keys}, count));
  }

  private MutableRoaringBitmap nullsOf(List<String> columns, IndexSegment segment) {
    MutableRoaringBitmap docs = new MutableRoaringBitmap();
    for (String name : columns) {
      ImmutableRoaringBitmap nulls =
          NullDocs.of(segment.getDataSource(name, query.getSchema()), query);
      if (nulls != null) {
        docs.or(nulls);
      }
    }
    return docs;
  }
}
