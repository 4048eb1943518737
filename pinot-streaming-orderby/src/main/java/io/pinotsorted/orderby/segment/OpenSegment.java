package io.pinotsorted.orderby.segment;

import io.pinotsorted.core.error.SortedError;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.vector.KeyBatch;
import io.pinotsorted.orderby.filter.DocSource;
import io.pinotsorted.orderby.filter.SegmentFilter;
import io.pinotsorted.orderby.read.ValueReader;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.pinot.common.request.context.ExpressionContext;
import org.apache.pinot.common.request.context.OrderByExpressionContext;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.core.query.selection.SelectionOperatorUtils;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.SegmentContext;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.query.QueryThreadContext;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/** The filter, readers and key stream of an acquired segment. It takes memory only when read. */
public final class OpenSegment {
  private final SegmentFilter filter;
  private final ValueReader[] readers;
  private final DataSchema schema;
  private final SortKey[] keys;
  private final StoredOrder stored;
  private final @Nullable RunSorter sorter;
  private final @Nullable Cutoff cutoff;

  OpenSegment(SegmentContext context, SegmentLayout layout, SharedState shared) {
    QueryContext query = shared.query();
    cutoff = layout.isSorted() ? null : shared.cutoff();
    IndexSegment segment = context.getIndexSegment();
    filter = new SegmentFilter(context, query);
    // The keys come first, and the names are what the multi-stage engine looks columns up by.
    List<ExpressionContext> expressions = SelectionOperatorUtils.extractExpressions(query, segment);
    readers = new ValueReader[expressions.size()];
    String[] names = new String[readers.length];
    ColumnDataType[] types = new ColumnDataType[readers.length];
    for (int i = 0; i < readers.length; i++) {
      readers[i] = ValueReader.of(expressions.get(i), segment, query, shared.cacheBudget());
      names[i] = expressions.get(i).toString();
      types[i] = readers[i].type();
    }
    schema = new DataSchema(names, types);
    keys = sortKeys(Objects.requireNonNull(query.getOrderByExpressions()), types);

    boolean backwards = layout.isSorted() && !keys[0].ascending();
    List<Supplier<DocSource>> parts =
        layout.isSorted() && layout.mayHoldNulls()
            ? splitAtNulls(nullsOf(segment, query, names[0]), backwards)
            : List.of(() -> filter.matches(backwards));
    boolean inOrder = layout.sortedKeys() == keys.length;
    stored = new StoredOrder(parts, docs -> readKeys(docs, inOrder), backwards);
    KeyStream candidates = cutoff == null ? stored : upTo(cutoff.find(keys[0]));
    sorter = inOrder ? null : new RunSorter(candidates, keys, layout.sortedKeys());
  }

  public DataSchema schema() {
    return schema;
  }

  public SortKey[] keys() {
    return keys.clone();
  }

  /** The reader of a column of {@link #schema}. */
  public ValueReader reader(int column) {
    return readers[column];
  }

  /** Once the first batch has been read, lets the query's other unsorted segments drop rows. */
  public void shareCutoff() {
    KeyBatch ranks = sorter == null ? null : sorter.sorted();
    if (cutoff != null && ranks != null) {
      cutoff.learn(
          keys[0],
          ranks.size(),
          row -> readers[0].valuesOf(ranks.key(0).pick(new int[] {row})).get(0));
    }
  }

  SegmentFilter filter() {
    return filter;
  }

  StoredOrder stored() {
    return stored;
  }

  /** As {@link KeyStream#next}, in the query's order. */
  @Nullable KeyBatch next(int max, long needed) {
    if (sorter == null) {
      return stored.next(max, needed);
    }
    KeyBatch ranks = sorter.next(max, needed);
    return ranks == null
        ? null
        : new KeyBatch(ranks.docs(), keys.length, key -> readers[key].valuesOf(ranks.key(key)));
  }

  void close() {
    try {
      stored.closePart();
    } finally {
      for (ValueReader reader : readers) {
        reader.close();
      }
    }
  }

  private KeyStream upTo(Cutoff.@Nullable Sample last) {
    if (last == null) {
      return stored;
    }
    long lastPrefix = readers[0].lastRankPrefix(keys[0], last.value());
    return (max, needed) -> {
      // The whole segment is to be read, so there is no call for a small batch.
      for (KeyBatch batch; (batch = stored.next(ValueReader.MAX_DOCS, needed)) != null; ) {
        QueryThreadContext.checkTerminationAndSampleUsage("Ordering a segment");
        long[] prefixes = batch.key(0).prefixes(keys[0]);
        KeyBatch kept = batch.where(row -> prefixes[row] <= lastPrefix);
        if (kept.size() > 0) {
          return kept;
        }
      }
      return null;
    };
  }

  private KeyBatch readKeys(int[] docs, boolean asValues) {
    return new KeyBatch(
        docs,
        keys.length,
        key -> asValues ? readers[key].read(docs) : readers[key].readRanks(docs));
  }

  private List<Supplier<DocSource>> splitAtNulls(ImmutableRoaringBitmap nulls, boolean backwards) {
    Supplier<DocSource> nullPart = () -> filter.matches(nulls, true, backwards);
    Supplier<DocSource> valuePart = () -> filter.matches(nulls, false, backwards);
    return keys[0].nullsLast() ? List.of(valuePart, nullPart) : List.of(nullPart, valuePart);
  }

  private static ImmutableRoaringBitmap nullsOf(
      IndexSegment segment, QueryContext query, String column) {
    return Objects.requireNonNull(
            segment.getDataSource(column, query.getSchema()).getNullValueVector())
        .getNullBitmap();
  }

  private static SortKey[] sortKeys(
      List<OrderByExpressionContext> orderBy, ColumnDataType[] types) {
    SortKey[] keys = new SortKey[orderBy.size()];
    for (int i = 0; i < keys.length; i++) {
      OrderByExpressionContext key = orderBy.get(i);
      DataType storedType =
          types[i].isArray() || types[i] == ColumnDataType.MAP
              ? DataType.LIST
              : types[i].getStoredType().toDataType();
      if (!SortKey.isComparable(storedType)) {
        throw SortedError.SORTED_BAD_KEY.exception(
            "cannot ORDER BY %s: it is %s, and a key needs one comparable value a row"
                .formatted(
                    key.getExpression(), types[i].isArray() ? "multi-value" : "a " + types[i]));
      }
      keys[i] = new SortKey(i, storedType, key.isAsc(), key.isNullsLast());
    }
    return keys;
  }
}
