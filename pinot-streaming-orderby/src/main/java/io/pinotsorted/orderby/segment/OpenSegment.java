package io.pinotsorted.orderby.segment;

import io.pinotsorted.core.error.SortedError;
import io.pinotsorted.core.order.Monotone;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.KeyRanges;
import io.pinotsorted.core.vector.DictionaryVector;
import io.pinotsorted.core.vector.Vector;
import io.pinotsorted.orderby.filter.DocSource;
import io.pinotsorted.orderby.filter.SegmentFilter;
import io.pinotsorted.orderby.read.ValueReader;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.apache.pinot.common.request.context.ExpressionContext;
import org.apache.pinot.common.request.context.OrderByExpressionContext;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.SegmentContext;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/** The filter, readers and key stream of an acquired segment. It takes memory only when read. */
public final class OpenSegment implements SegmentReader {
  private final SegmentFilter filter;
  private final ValueReader[] readers;
  private final DataSchema schema;
  private final KeyOrder order;
  private final RowValues values;
  private final SegmentLayout layout;
  private final StoredOrder stored;
  private final @Nullable SortedKeys sorted;
  private final SharedState shared;
  private @Nullable SegmentSeek seek;

  OpenSegment(SegmentContext context, SegmentLayout layout, SharedState shared, KeyRanges wanted) {
    QueryContext query = shared.query();
    IndexSegment segment = context.getIndexSegment();
    this.layout = layout;
    this.shared = shared;
    filter = new SegmentFilter(context, query, shared.filterFor(segment, layout, wanted));

    // The keys come first, and the names are what the multi-stage engine looks columns up by.
    List<ExpressionContext> expressions = shared.columnsOf(segment).expressions();
    readers = new ValueReader[expressions.size()];
    String[] names = new String[readers.length];
    ColumnDataType[] types = new ColumnDataType[readers.length];
    for (int i = 0; i < readers.length; i++) {
      readers[i] = ValueReader.of(expressions.get(i), segment, query, shared.caches());
      names[i] = expressions.get(i).toString();
      types[i] = readers[i].type();
    }
    schema = new DataSchema(names, types);
    order = new KeyOrder(Arrays.asList(sortKeys(SegmentLayout.orderBy(query), types)));

    boolean backwards = layout.isSorted() && !order.key(0).ascending();
    List<Supplier<DocSource>> parts =
        layout.isSorted() && layout.mayHoldNulls()
            ? filter.splitAtNulls(
                Monotone.of(expressions.get(0)).orElseThrow().column(),
                order.key(0).nullsLast(),
                backwards)
            : List.of(() -> filter.matches(backwards));
    boolean inOrder = layout.sortedKeys() == order.size();
    boolean docsAscend = inOrder && !backwards && parts.size() == 1;
    values =
        new RowValues(readers, order.size(), docsAscend, shared.wantsEveryRow(), shared.caches());
    stored =
        new StoredOrder(
            parts.stream()
                .<Supplier<DocSource>>map(
                    part ->
                        () ->
                            shared.filtered(
                                part.get(),
                                segment,
                                column -> readers[expressions.indexOf(column)]))
                .toList(),
            (docs, places, maxBytes) -> readKeys(docs, places, inOrder, maxBytes),
            inOrder ? order : SortedKeys.overRanks(order, readers, layout.sortedKeys()),
            backwards,
            layout.numDocs());
    Supplier<List<KeySlices.Slice>> slices =
        () ->
            KeySlices.of(
                segment,
                filter,
                SegmentLayout.orderBy(query).get(0),
                order.size() > 1,
                new KeySlices.Wanted(SharedState.rowsWanted(query), false),
                query);
    sorted = inOrder ? null : new SortedKeys(stored, slices, readers, order, layout, shared);
  }

  @Override
  public DataSchema schema() {
    return schema;
  }

  @Override
  public KeyOrder order() {
    return order;
  }

  public RowValues values() {
    return values;
  }

  @Override
  public void shareCutoff() {
    if (sorted != null) {
      sorted.shareCutoff();
    }
  }

  @Override
  public long docsSkipped() {
    return seek == null ? 0 : seek.docsSkipped();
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
  public long entriesScanned() {
    return stored.entriesScanned();
  }

  /**
   * The next keys in the query's order, then their documents: at least one row, or null at the end.
   */
  @Override
  public @Nullable Batch next(ReadSize size, KeyRanges wanted) {
    if (wanted.isAll() || !wanted.suits(order)) {
      return read(size);
    }
    if (seek == null) {
      seek =
          new SegmentSeek(
              this::read, stored, layout.isSorted() ? readers[0] : null, order, layout.numDocs());
    }
    return seek.next(size, wanted, shared.workspace());
  }

  private @Nullable Batch read(ReadSize size) {
    if (sorted != null) {
      return sorted.next(size);
    }
    stored.readAbout(size.batchRows(), size.objectBytes());
    return stored.next();
  }

  @Override
  public void close() {
    try {
      stored.close();
      if (sorted != null) {
        sorted.close();
      }
    } finally {
      values.close();
      for (ValueReader reader : readers) {
        reader.close();
      }
    }
  }

  private @Nullable Batch readKeys(int[] docs, int[] places, boolean asValues, long maxBytes) {
    Vector[] columns = new Vector[order.size() + 1];
    for (int key = 0; key < order.size(); key++) {
      Vector keys =
          asValues
              ? readers[key].read(docs, places, maxBytes)
              : readers[key].readRanks(docs, places, maxBytes);
      if (keys == null) {
        return null;
      }
      columns[key] = keys;
    }
    boolean consecutive = docs[docs.length - 1] - docs[0] == docs.length - 1;
    columns[order.size()] =
        consecutive && places[0] == 0
            ? DictionaryVector.counting(docs[0], docs.length)
            : DictionaryVector.ofInts(places[0] == 0 ? docs : IntArrays.reverse(docs.clone()));
    return new Batch(columns, docs.length);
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
