package io.pinotsorted.orderby.segment;

import io.pinotsorted.core.group.Aggregate;
import io.pinotsorted.core.group.GroupRequest;
import io.pinotsorted.core.group.Grouping;
import io.pinotsorted.core.group.PartialGroups;
import io.pinotsorted.core.group.RunFolds;
import io.pinotsorted.core.order.KeyPrefix;
import io.pinotsorted.core.order.Monotone;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.sort.Demand;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.ForwardingStream;
import io.pinotsorted.core.stream.Key;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.KeyRanges;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.core.vector.NumberVector;
import io.pinotsorted.core.vector.Vector;
import io.pinotsorted.orderby.filter.DocSource;
import io.pinotsorted.orderby.filter.SegmentFilter;
import io.pinotsorted.orderby.read.Positions;
import io.pinotsorted.orderby.read.RowsThatFit;
import io.pinotsorted.orderby.read.RunReader;
import io.pinotsorted.orderby.read.ValueReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.pinot.common.request.context.ExpressionContext;
import org.apache.pinot.common.request.context.FilterContext;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.SegmentContext;
import org.apache.pinot.segment.spi.datasource.DataSource;
import org.apache.pinot.segment.spi.index.reader.SortedIndexReader;
import org.jspecify.annotations.Nullable;

/**
 * An acquired segment's partial groups, in key order. A key may come more than once.
 *
 * <pre>
 *   sorted on the only key     documents ─► runs ──────────────────► groups
 *   on the first of several    documents ─► hash, a run at a time ─► sort each run ─► groups
 *   on none                    documents ─► hash ──────────────────► sort ──────────► groups
 * </pre>
 */
public final class SegmentGroups implements SegmentReader {
  private static final int SHORTEST_READ = 32;
  private static final int GROWTH = 4;

  /** Among shorter runs, trying a few documents of each saves nothing. */
  private static final int LONG_RUN = 8;

  private final IndexSegment segment;
  private final GroupQuery groups;
  private final SegmentLayout layout;
  private final SharedState shared;
  private final SegmentFilter filter;
  private final ValueReader[] readers;
  private final DataSchema schema;
  private final KeyOrder order;
  private final int storedKey;
  private final SegmentRows rows;
  private final StoredOrder stored;

  /** Set if runs of the stored key are folded as they are read. */
  private final @Nullable RunFolds folds;

  /** Bounds let a merge do without large states until their turn. Those over ranks are no use. */
  private final boolean givesBounds;

  private final RowsThatFit fit = new RowsThatFit();
  private @Nullable OrderedStream partials;
  private @Nullable SegmentSeek seek;
  private ReadSize size = new ReadSize(1, 0, Long.MAX_VALUE);
  private KeyRanges wanted = KeyRanges.ALL;
  private Batch ranked = Batch.EMPTY;
  private boolean ended;
  private long groupsGiven;

  SegmentGroups(
      SegmentContext context, SegmentLayout layout, SharedState shared, GroupQuery groups) {
    QueryContext query = shared.query();
    this.segment = context.getIndexSegment();
    this.groups = groups;
    this.layout = layout;
    this.shared = shared;
    filter = new SegmentFilter(context, query, query.getFilter());
    Map<FilterContext, SegmentFilter> byClause = new HashMap<>();
    List<@Nullable SegmentFilter> filters = new ArrayList<>();
    for (FilterContext clause : groups.filters()) {
      filters.add(
          clause == null
              ? null
              : byClause.computeIfAbsent(clause, it -> new SegmentFilter(context, query, it)));
    }

    readers =
        groups.keys().stream()
            .map(key -> ValueReader.of(key, segment, query, shared.caches()))
            .toArray(ValueReader[]::new);
    schema =
        new DataSchema(
            groups.keys().stream().map(Object::toString).toArray(String[]::new),
            Stream.of(readers).map(ValueReader::type).toArray(ColumnDataType[]::new));
    order = groups.order(schema::getColumnDataType);
    storedKey = layout.isSorted() ? order.key(0).column() : -1;
    boolean backwards = layout.isSorted() && !order.key(0).ascending();
    rows = new SegmentRows(segment, shared, readers, storedKey, backwards, filters);
    boolean foldsRuns =
        layout.isSorted()
            && order.size() == 1
            && KeyPrefix.isExact(order.key(0).storedType())
            && byClause.isEmpty();
    folds = foldsRuns ? RunFolds.of(groups.aggregates(), rows.argumentsOf(new int[0])) : null;
    stored = storedOrder(backwards);
    givesBounds = layout.isSorted() && order.size() == 1 && Aggregate.areHeavy(groups.aggregates());
  }

  /** Whether the query is a {@code DISTINCT} of one column, which this segment has in long runs. */
  public static boolean stopsAtFirstMatches(IndexSegment segment, QueryContext query) {
    List<ExpressionContext> keys = GroupQuery.keysOf(query);
    String name =
        keys.size() == 1 && ArrayUtils.isEmpty(query.getAggregationFunctions())
            ? keys.get(0).getIdentifier()
            : null;
    DataSource column = name == null ? null : segment.getDataSource(name, query.getSchema());
    return column != null
        && column.getForwardIndex() instanceof SortedIndexReader
        && column.getDataSourceMetadata().getCardinality()
            <= column.getDataSourceMetadata().getNumDocs() / LONG_RUN;
  }

  /** Of the keys alone. */
  @Override
  public DataSchema schema() {
    return schema;
  }

  @Override
  public KeyOrder order() {
    return order;
  }

  @Override
  public @Nullable Batch next(ReadSize asked, KeyRanges keys) {
    size = asked;
    wanted = keys;
    if (partials == null) {
      partials = newPartials();
    }
    while (ranked.isEmpty() && !ended) {
      Batch next = partials.next();
      ended = next == null;
      ranked = next == null ? Batch.EMPTY : givesBounds ? next : next.withBound(Key.START);
      if (ranked.hasBound()) {
        break;
      }
    }
    rows.pause();
    if (ranked.isEmpty()) {
      return ended ? null : ranked;
    }
    Batch given = fit.read(ranked.size(), shared.workspace().batchBytes(), this::withValues);
    ranked =
        given.size() == ranked.size() ? Batch.EMPTY : ranked.slice(given.size(), ranked.size());
    groupsGiven += given.size();
    return given;
  }

  @Override
  public SegmentFilter filter() {
    return filter;
  }

  @Override
  public long docsRead() {
    return stored.docsRead();
  }

  @Override
  public long docsSkipped() {
    return seek == null ? 0 : seek.docsSkipped();
  }

  @Override
  public long entriesScanned() {
    return stored.entriesScanned() + rows.entriesScanned();
  }

  @Override
  public void close() {
    try {
      stored.close();
      if (partials != null) {
        partials.close();
      }
    } finally {
      rows.close();
      Stream.of(readers).forEach(ValueReader::close);
    }
  }

  private StoredOrder storedOrder(boolean backwards) {
    List<Supplier<DocSource>> whole = List.of(() -> filter.matches(backwards));
    if (storedKey < 0) {
      return new StoredOrder(
          whole,
          (docs, places, maxBytes) ->
              new Batch(new Vector[] {NumberVector.ofInts(docs, places)}, docs.length),
          KeyOrder.NONE,
          false,
          layout.numDocs());
    }
    SortKey leading = order.key(0);
    ValueReader reader = readers[storedKey];
    RunReader runs = KeyPrefix.isExact(leading.storedType()) ? new RunReader(reader) : null;
    String column = Monotone.of(groups.keys().get(storedKey)).orElseThrow().column();
    List<Supplier<DocSource>> parts =
        new ArrayList<>(
            layout.mayHoldNulls()
                ? filter.splitAtNulls(column, leading.nullsLast(), backwards)
                : whole);
    if (stopsAtFirstMatches(segment, shared.query())) {
      parts.set(
          leading.nullsLast() ? 0 : parts.size() - 1,
          () -> filter.firstMatches(column, layout.mayHoldNulls(), backwards));
    }
    return new StoredOrder(
        parts,
        (docs, places, maxBytes) -> {
          if (folds != null && runs != null) {
            Batch partials = fold(docs, runs, folds);
            return backwards ? partials.pick(Positions.backwards(partials.size())) : partials;
          }
          Vector keys =
              runs == null ? reader.read(docs, places, maxBytes) : runs.read(docs, backwards);
          return keys == null
              ? null
              : new Batch(new Vector[] {keys, NumberVector.ofInts(docs, places)}, docs.length);
        },
        new KeyOrder(List.of(leading.at(0, leading.storedType()))),
        backwards,
        layout.numDocs());
  }

  /** Where most keys differ, combining those that do not is left to the range that they fall in. */
  private Batch fold(int[] docs, RunReader runs, RunFolds by) {
    Vector keys = runs.readIfMostDiffer(docs);
    if (keys != null) {
      return new Batch(new Vector[] {keys}, docs.length)
          .withColumns(by.ofEachRow(docs.length, rows.argumentsOf(docs)));
    }
    RunReader.Runs found = runs.runs(docs);
    return new Batch(new Vector[] {found.keys()}, found.ends().length)
        .withColumns(by.fold(found.ends(), rows.argumentsOf(docs)));
  }

  private OrderedStream newPartials() {
    KeyOrder byRank =
        new KeyOrder(
            order.keys().stream()
                .map(key -> key.column() == storedKey ? key : readers[key.column()].rankKey(key))
                .toList());
    if (folds != null) {
      return documents(stored);
    }
    List<KeySlices.Slice> slices =
        storedKey >= 0 || groups.request().limit() == GroupRequest.NO_LIMIT
            ? List.of()
            : KeySlices.of(
                segment,
                filter,
                groups.leading(),
                order.size() > 1,
                new KeySlices.Wanted(groups.request().limit(), order.size() == 1),
                shared.query());
    return slices.isEmpty()
        ? partialsOf(stored, byRank)
        : new SlicedStream(slices, slice -> partialsOf(stored.over(slice), byRank));
  }

  private OrderedStream documents(StoredOrder source) {
    return new ForwardingStream(source) {
      @Override
      public @Nullable Batch next() {
        return nextDocuments();
      }
    };
  }

  private OrderedStream partialsOf(StoredOrder source, KeyOrder byRank) {
    Demand demand =
        new Demand() {
          @Override
          public int batchRows() {
            return size.batchRows();
          }

          @Override
          public long rowsLeft() {
            return Long.MAX_VALUE;
          }
        };
    return PartialGroups.of(
        documents(source),
        rows,
        new Grouping(byRank, groups.aggregates(), shared.query().getNumGroupsLimit()),
        demand,
        shared.workspace());
  }

  private @Nullable Batch nextDocuments() {
    ReadSize next =
        new ReadSize(docsForOneBatch(), shared.workspace().batchBytes(), Long.MAX_VALUE);
    if (wanted.isAll() || !wanted.suits(stored.order())) {
      return read(next);
    }
    if (seek == null) {
      seek =
          new SegmentSeek(this::read, stored, readers[storedKey], stored.order(), layout.numDocs());
    }
    return seek.next(next, wanted, shared.workspace());
  }

  private @Nullable Batch read(ReadSize next) {
    stored.readAbout(next.batchRows(), next.objectBytes());
    return stored.next();
  }

  /** About as many as the groups that are asked for have had so far. */
  private int docsForOneBatch() {
    if (storedKey < 0) {
      return ValueReader.MAX_DOCS;
    }
    long read = stored.docsRead();
    long likely = size.batchRows() * Math.max(1, read / Math.max(1, groupsGiven));
    long most = Math.max(size.batchRows(), GROWTH * read);
    return (int) Math.min(ValueReader.MAX_DOCS, Math.max(SHORTEST_READ, Math.min(likely, most)));
  }

  private @Nullable Batch withValues(int count, long maxBytes) {
    Batch first = ranked.slice(0, count);
    Batch groups = first;
    for (int column = 0; column < readers.length; column++) {
      if (column != storedKey) {
        Vector values = readers[column].valuesOf(first.column(column), count, maxBytes);
        if (values == null) {
          return null;
        }
        groups = groups.replacing(column, values);
      }
    }
    return groups;
  }
}
