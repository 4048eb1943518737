package io.pinotsorted.orderby.filter;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.apache.pinot.common.request.context.FilterContext;
import org.apache.pinot.core.common.BlockDocIdSet;
import org.apache.pinot.core.operator.docidsets.AndDocIdSet;
import org.apache.pinot.core.operator.docidsets.ExpressionDocIdSet;
import org.apache.pinot.core.operator.docidsets.MVScanDocIdSet;
import org.apache.pinot.core.operator.docidsets.SVScanDocIdSet;
import org.apache.pinot.core.operator.filter.BaseFilterOperator;
import org.apache.pinot.core.operator.filter.BitmapBasedFilterOperator;
import org.apache.pinot.core.operator.filter.MatchAllFilterOperator;
import org.apache.pinot.core.plan.FilterPlanNode;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.MutableSegment;
import org.apache.pinot.segment.spi.SegmentContext;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/**
 * Pinot's filter for one segment. Making it takes in the upsert snapshot and fixes how many
 * documents a consuming segment has, so make it before taking any data source, even with no WHERE.
 */
public final class SegmentFilter {
  private final BaseFilterOperator operator;
  private final IndexSegment segment;
  private final QueryContext query;
  private final int numDocs;
  private final TermSplitter.Conjunction own;

  /** {@code filter} is the query's own, or a narrower one. */
  public SegmentFilter(SegmentContext segment, QueryContext query, @Nullable FilterContext filter) {
    this.operator = new FilterPlanNode(segment, query, filter).run();
    this.segment = segment.getIndexSegment();
    this.query = query;
    // A consuming segment's term changes its kind when the column gets a first null.
    this.own =
        segment.getIndexSegment() instanceof MutableSegment && !operator.isResultMatchingAll()
            ? new TermSplitter.Conjunction(List.of(Term.of(operator)), List.of())
            : TermSplitter.split(operator, segment.getIndexSegment(), query);
    this.numDocs =
        operator instanceof MatchAllFilterOperator
            ? operator.getNumMatchingDocs()
            : segment.getIndexSegment().getSegmentMetadata().getTotalDocs();
  }

  public BaseFilterOperator operator() {
    return operator;
  }

  /** The matching documents. Only a sealed segment may be read backwards. */
  public DocSource matches(boolean backwards) {
    return open(own.terms(), backwards);
  }

  /** The matching documents of a sealed segment, in two parts: where a column is null, and not. */
  public List<Supplier<DocSource>> splitAtNulls(
      String column, boolean nullsLast, boolean backwards) {
    ImmutableRoaringBitmap nulls =
        requireNonNull(segment.getDataSource(column, query.getSchema()).getNullValueVector())
            .getNullBitmap();
    Supplier<DocSource> nullPart = () -> matches(nulls, true, backwards);
    Supplier<DocSource> valuePart = () -> matches(nulls, false, backwards);
    return nullsLast ? List.of(valuePart, nullPart) : List.of(nullPart, valuePart);
  }

  /** The matching documents of a sealed segment that are in {@code docs}, or that are not. */
  public DocSource matches(ImmutableRoaringBitmap docs, boolean inside, boolean backwards) {
    List<Term> terms = new ArrayList<>(own.terms());
    terms.add(Term.of(new BitmapBasedFilterOperator(docs, !inside, numDocs)));
    return open(terms, backwards);
  }

  private DocSource open(List<Term> terms, boolean backwards) {
    if (operator.isResultEmpty()) {
      return new AllDocs(0, backwards);
    }
    if (terms.size() == 1 && own.ranges().isEmpty() && !backwards) {
      return candidates(List.of(terms.get(0).docs()), false);
    }
    // Pinot would scan the whole segment for an AND of an index and a scan, or to go backwards.
    List<Term> scans = new ArrayList<>();
    List<BlockDocIdSet> others = new ArrayList<>();
    for (Term term : terms) {
      BlockDocIdSet docs = term.docs();
      if (isScan(docs)) {
        docs.iterator().close();
        scans.add(term);
      } else {
        others.add(docs);
      }
    }
    DocSource candidates = candidates(others, backwards);
    return scans.isEmpty() && own.ranges().isEmpty()
        ? candidates
        : new ScannedDocs(candidates, own.ranges(), scans, backwards);
  }

  private DocSource candidates(List<BlockDocIdSet> terms, boolean backwards) {
    if (terms.isEmpty()) {
      return new AllDocs(numDocs, backwards);
    }
    BlockDocIdSet all =
        terms.size() == 1 ? terms.get(0) : new AndDocIdSet(terms, query.getQueryOptions());
    if (!backwards) {
      return new IteratedDocs(all, numDocs);
    }
    try (IteratedDocs forwards = new IteratedDocs(all, numDocs)) {
      return new BitmapDocs(forwards.toBitmap(), true, forwards.entriesScanned());
    }
  }

  private static boolean isScan(BlockDocIdSet docs) {
    return docs instanceof SVScanDocIdSet
        || docs instanceof MVScanDocIdSet
        || docs instanceof ExpressionDocIdSet;
  }
}
