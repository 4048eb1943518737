package io.pinotsorted.orderby.filter;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.function.Supplier;
import org.apache.commons.collections4.ListUtils;
import org.apache.commons.lang3.mutable.MutableLong;
import org.apache.pinot.common.request.context.FilterContext;
import org.apache.pinot.core.operator.filter.BaseFilterOperator;
import org.apache.pinot.core.operator.filter.BitmapBasedFilterOperator;
import org.apache.pinot.core.plan.FilterPlanNode;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.SegmentContext;
import org.apache.pinot.segment.spi.datasource.DataSource;
import org.apache.pinot.segment.spi.index.reader.SortedIndexReader;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/**
 * Pinot's filter for one segment. Making it takes in the upsert snapshot and fixes how many
 * documents a consuming segment has, so make it before taking any data source, even with no WHERE.
 */
public final class SegmentFilter {
  /** Indexes that pass under one document in so many are worth reading before a slice's scan. */
  private static final int SPARSE = 4;

  private final BaseFilterOperator operator;
  private final IndexSegment segment;
  private final QueryContext query;
  private final int numDocs;
  private final Conjunction own;

  /** {@code filter} is the query's own, or a narrower one. */
  public SegmentFilter(SegmentContext context, QueryContext query, @Nullable FilterContext filter) {
    this.segment = context.getIndexSegment();
    this.query = query;
    // First, so that Pinot's predicates know every value of these documents.
    this.numDocs = segment.getSegmentMetadata().getTotalDocs();
    this.operator = new FilterPlanNode(context, query, filter).run();
    this.own = new Conjunction(operator, segment, query, numDocs);
  }

  public BaseFilterOperator operator() {
    return operator;
  }

  /** No document from this one on is matched. */
  public int numDocs() {
    return numDocs;
  }

  /** The matching documents. */
  public DocSource matches(boolean backwards) {
    return open(own.indexes(), backwards);
  }

  /** The matching documents of a sealed segment, in two parts: where a column is null, and not. */
  public List<Supplier<DocSource>> splitAtNulls(
      String column, boolean nullsLast, boolean backwards) {
    ImmutableRoaringBitmap nulls = nullsOf(column);
    Supplier<DocSource> nullPart = () -> matches(nulls, true, backwards);
    Supplier<DocSource> valuePart = () -> matches(nulls, false, backwards);
    return nullsLast ? List.of(valuePart, nullPart) : List.of(nullPart, valuePart);
  }

  /** The matching documents of a sealed segment that are in {@code docs}, or that are not. */
  public DocSource matches(ImmutableRoaringBitmap docs, boolean inside, boolean backwards) {
    Term term = Term.of(new BitmapBasedFilterOperator(docs, !inside, numDocs));
    return open(ListUtils.union(own.indexes(), List.of(term)), backwards);
  }

  /**
   * The first matching document of each value of a sorted column, in the direction of reading.
   *
   * @param withoutNulls whether the column has nulls, which are left out
   */
  public DocSource firstMatches(String column, boolean withoutNulls, boolean backwards) {
    DataSource sorted = segment.getDataSource(column, query.getSchema());
    return operator.isResultEmpty()
        ? new AllDocs(0, backwards)
        : new FirstMatches(
            (SortedIndexReader<?>) sorted.getForwardIndex(),
            requireNonNull(sorted.getDictionary()).length(),
            withoutNulls
                ? DocTest.all(List.of(DocTest.notIn(nullsOf(column)), own.asTest()))
                : own.asTest(),
            backwards);
  }

  /** The matching documents among {@code docs} that pass {@code first}, if there is one. */
  DocSource within(@Nullable ImmutableRoaringBitmap docs, List<DocTest> first) {
    MutableLong scanned = new MutableLong();
    ImmutableRoaringBitmap indexed = own.indexed(scanned);
    if (docs == null && indexed.getCardinality() > numDocs / SPARSE) {
      return new ScannedDocs(
          new AllDocs(numDocs, false),
          DocTest.all(ListUtils.union(first, List.of(own.asTest()))),
          false,
          scanned);
    }
    return new ScannedDocs(
        new BitmapDocs(
            docs == null ? indexed : ImmutableRoaringBitmap.and(docs, indexed), false, 0),
        DocTest.all(ListUtils.union(first, own.tests())),
        false,
        scanned);
  }

  private ImmutableRoaringBitmap nullsOf(String column) {
    return requireNonNull(segment.getDataSource(column, query.getSchema()).getNullValueVector())
        .getNullBitmap();
  }

  private DocSource open(List<Term> indexes, boolean backwards) {
    if (operator.isResultEmpty()) {
      return new AllDocs(0, backwards);
    }
    List<DocTest> tests = own.tests();
    // Its iterator keeps a raw column's chunk from one document to the next.
    if (!backwards
        && indexes.isEmpty()
        && tests.size() == 1
        && tests.get(0) instanceof PinotScan scan) {
      return own.iterate(List.of(scan.term()));
    }
    DocSource candidates = candidates(indexes, backwards);
    return tests.isEmpty()
        ? candidates
        : new ScannedDocs(candidates, DocTest.all(tests), backwards, new MutableLong());
  }

  private DocSource candidates(List<Term> indexes, boolean backwards) {
    if (indexes.isEmpty()) {
      return new AllDocs(numDocs, backwards);
    }
    if (!backwards) {
      return own.iterate(indexes);
    }
    try (IteratedDocs forwards = own.iterate(indexes)) {
      return new BitmapDocs(forwards.toBitmap(), true, forwards.entriesScanned());
    }
  }
}
