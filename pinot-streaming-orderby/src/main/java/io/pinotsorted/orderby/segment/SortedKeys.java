package io.pinotsorted.orderby.segment;

import static java.util.Objects.requireNonNull;

import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.sort.Demand;
import io.pinotsorted.core.sort.SortStream;
import io.pinotsorted.core.sort.SortedRows;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.Concatenation;
import io.pinotsorted.core.stream.FilterStream;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.core.vector.Vector;
import io.pinotsorted.orderby.read.RowsThatFit;
import io.pinotsorted.orderby.read.ValueReader;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.apache.pinot.common.request.context.OrderByExpressionContext;
import org.jspecify.annotations.Nullable;

/**
 * A segment's keys in the query's order, where the stored order gives only some keys or none. It
 * sorts ranks, which are dictionary ids where those will do, and turns only the rows it gives into
 * values.
 */
final class SortedKeys implements Demand {
  private static final int SMALLEST_READ = 32;

  private final StoredOrder stored;
  private final Supplier<List<KeySlices.Slice>> slices;
  private final ValueReader[] readers;
  private final KeyOrder order;
  private final SegmentLayout layout;
  private final SharedState shared;
  private final Cutoff.@Nullable Sample cutoff;
  private final RowsThatFit fit = new RowsThatFit();
  private @Nullable OrderedStream sort;
  private ReadSize size = new ReadSize(1, 0, Long.MAX_VALUE);
  private Batch ranks = Batch.EMPTY;
  private boolean ended;

  /**
   * {@code readers} starts with those of the keys of {@code order}, and {@code stored} gives their
   * ranks.
   */
  SortedKeys(
      StoredOrder stored,
      Supplier<List<KeySlices.Slice>> slices,
      ValueReader[] readers,
      KeyOrder order,
      SegmentLayout layout,
      SharedState shared) {
    this.stored = stored;
    this.slices = slices;
    this.readers = readers;
    this.order = order;
    this.layout = layout;
    this.shared = shared;
    this.cutoff = layout.isSorted() ? null : shared.cutoff().find(order.key(0));
  }

  /** The first {@code count} keys of an order, over the ranks that its readers give. */
  static KeyOrder overRanks(KeyOrder order, ValueReader[] readers, int count) {
    SortKey[] keys = new SortKey[count];
    Arrays.setAll(keys, key -> readers[key].rankKey(order.key(key)));
    return new KeyOrder(Arrays.asList(keys));
  }

  @Override
  public int batchRows() {
    return size.batchRows();
  }

  @Override
  public long rowsLeft() {
    return size.rowsLeft();
  }

  @Nullable Batch next(ReadSize wanted) {
    size = wanted;
    // With a cutoff most rows are dropped as they are read, so there is no call for a small batch.
    stored.readAbout(
        cutoff != null ? ValueReader.MAX_DOCS : Math.max(wanted.batchRows(), SMALLEST_READ),
        shared.workspace().batchBytes());
    if (sort == null) {
      sort = newSort();
    }
    while (ranks.isEmpty() && !ended) {
      Batch next = sort.next();
      ended = next == null;
      ranks = next == null ? Batch.EMPTY : next;
    }
    if (ranks.isEmpty()) {
      return null;
    }
    Batch values =
        fit.read(
            Math.min(ranks.size(), wanted.batchRows()), wanted.objectBytes(), this::firstValues);
    ranks = values.size() == ranks.size() ? Batch.EMPTY : ranks.slice(values.size(), ranks.size());
    return values;
  }

  /** Once the first batch has been read, lets the query's other unsorted segments drop rows. */
  void shareCutoff() {
    SortedRows rows =
        !layout.isSorted() && currentSort() instanceof SortStream whole ? whole.inMemory() : null;
    if (rows != null) {
      shared
          .cutoff()
          .learn(
              order.key(0),
              rows.size(),
              row ->
                  requireNonNull(
                          readers[0].valuesOf(
                              rows.range(row, row + 1).column(0), 1, Long.MAX_VALUE))
                      .get(0));
    }
  }

  void close() {
    if (sort != null) {
      sort.close();
    }
  }

  private OrderedStream newSort() {
    KeyOrder byRank = overRanks(order, readers, order.size());
    List<KeySlices.Slice> all = layout.isSorted() ? List.of() : slices.get();
    if (!all.isEmpty()) {
      // A time bucket's ranks are not those of its column.
      long last =
          isColumn(SegmentLayout.orderBy(shared.query()).get(0)) ? lastPrefix() : Long.MAX_VALUE;
      List<KeySlices.Slice> wanted =
          all.stream().filter(it -> it.first() <= last).map(it -> it.upTo(last)).toList();
      return wanted.isEmpty()
          ? new Concatenation(List.of())
          : new SlicedStream(
              wanted,
              it -> new SortStream(upToCutoff(stored.over(it)), byRank, this, shared.workspace()));
    }
    boolean twoPasses =
        !layout.isSorted()
            && layout.numDocs() > 8 * TwoPassSort.FIRST_ROWS
            && rowsLeft() > 8 * TwoPassSort.FIRST_ROWS
            && !shared.unsortedKeysFit(order.size())
            // An expression, such as RAND(), need not give the same value twice.
            && SegmentLayout.orderBy(shared.query()).stream().allMatch(SortedKeys::isColumn);
    return twoPasses
        ? new TwoPassSort(() -> upToCutoff(stored.rewind()), byRank, this, shared.workspace())
        : new SortStream(upToCutoff(stored), byRank, this, shared.workspace());
  }

  private static boolean isColumn(OrderByExpressionContext key) {
    return key.getExpression().getIdentifier() != null;
  }

  private @Nullable OrderedStream currentSort() {
    return sort instanceof SlicedStream sliced ? sliced.current() : sort;
  }

  /** Of the leading ranks that can still beat what the query's earlier segments have. */
  private long lastPrefix() {
    return cutoff == null
        ? Long.MAX_VALUE
        : readers[0].lastRankPrefix(order.key(0), cutoff.value());
  }

  private OrderedStream upToCutoff(StoredOrder rows) {
    if (layout.isSorted()) {
      return rows;
    }
    SortKey leading = readers[0].rankKey(order.key(0));
    long sharedLast = lastPrefix();
    rows.pruneWith(
        docs -> {
          long last =
              currentSort() instanceof SortStream own
                  ? Math.min(sharedLast, own.lastPrefixWanted())
                  : sharedLast;
          return last == Long.MAX_VALUE ? docs : readers[0].prune(docs, leading, last);
        });
    return cutoff == null
        ? rows
        : new FilterStream(rows, batch -> batch.upToPrefix(leading, sharedLast));
  }

  private @Nullable Batch firstValues(int rows, long maxBytes) {
    Batch first = ranks.slice(0, rows);
    Vector[] columns = new Vector[order.size() + 1];
    for (int key = 0; key < order.size(); key++) {
      Vector values = readers[key].valuesOf(first.column(key), rows, maxBytes);
      if (values == null) {
        return null;
      }
      columns[key] = values;
    }
    columns[order.size()] = first.column(order.size());
    return new Batch(columns, rows);
  }
}
