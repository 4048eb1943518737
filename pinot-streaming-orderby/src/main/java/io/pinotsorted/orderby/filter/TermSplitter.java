package io.pinotsorted.orderby.filter;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.pinot.core.common.BlockDocIdIterator;
import org.apache.pinot.core.operator.docidsets.SVScanDocIdSet;
import org.apache.pinot.core.operator.filter.AndFilterOperator;
import org.apache.pinot.core.operator.filter.BaseFilterOperator;
import org.apache.pinot.core.operator.filter.BitmapBasedFilterOperator;
import org.apache.pinot.core.operator.filter.ScanBasedFilterOperator;
import org.apache.pinot.core.operator.filter.predicate.PredicateEvaluator;
import org.apache.pinot.core.operator.filter.predicate.RangePredicateEvaluatorFactory.SortedDictionaryBasedRangePredicateEvaluator;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.datasource.DataSource;
import org.apache.pinot.segment.spi.index.reader.ForwardIndexReader;
import org.apache.pinot.segment.spi.index.reader.NullValueVectorReader;

/** Takes a sealed segment's filter apart at its ANDs, so that its scans can be run in windows. */
final class TermSplitter {
  private static final Field EVALUATOR =
      FieldUtils.getDeclaredField(ScanBasedFilterOperator.class, "_predicateEvaluator", true);

  private final IndexSegment segment;
  private final QueryContext query;
  private final int numDocs;
  private final List<Term> terms = new ArrayList<>();
  private final List<IdRange<?>> ranges = new ArrayList<>();

  /** A document must meet all of them. */
  record Conjunction(List<Term> terms, List<IdRange<?>> ranges) {}

  private TermSplitter(IndexSegment segment, QueryContext query) {
    this.segment = segment;
    this.query = query;
    this.numDocs = segment.getSegmentMetadata().getTotalDocs();
  }

  static Conjunction split(BaseFilterOperator filter, IndexSegment segment, QueryContext query) {
    TermSplitter splitter = new TermSplitter(segment, query);
    splitter.add(filter);
    return new Conjunction(splitter.terms, splitter.ranges);
  }

  private void add(BaseFilterOperator filter) {
    if (filter instanceof AndFilterOperator and) {
      for (Object child : and.getChildOperators()) {
        add((BaseFilterOperator) child);
      }
    } else if (filter instanceof ScanBasedFilterOperator scan
        && scan.getDataSourceMetadata().isSingleValue()) {
      addScan(scan);
    } else if (!filter.isResultMatchingAll()) {
      terms.add(Term.of(filter));
    }
  }

  /** Pinot scans a column that has nulls as "not null AND scan", and evaluates that whole. */
  private void addScan(ScanBasedFilterOperator scan) {
    PredicateEvaluator evaluator = evaluatorOf(scan);
    DataSource column =
        segment.getDataSourceNullable(scan.getDataSourceMetadata().getFieldSpec().getName());
    // Such as one key of a map, which is scanned as a column of its own.
    if (column == null || !column.getDataSourceMetadata().equals(scan.getDataSourceMetadata())) {
      terms.add(Term.of(scan));
      return;
    }
    NullValueVectorReader nulls = column.getNullValueVector();
    if (nulls != null && query.isNullHandlingEnabled()) {
      terms.add(Term.of(new BitmapBasedFilterOperator(nulls.getNullBitmap(), true, numDocs)));
    }
    ForwardIndexReader<?> index = column.getForwardIndex();
    if (evaluator instanceof SortedDictionaryBasedRangePredicateEvaluator range
        && index.isDictionaryEncoded()) {
      ranges.add(
          new IdRange<>(
              index, range.getStartDictId(), range.getEndDictId(), query.getQueryOptions()));
    } else {
      int batchSize = BlockDocIdIterator.OPTIMAL_ITERATOR_BATCH_SIZE;
      terms.add(
          () -> new SVScanDocIdSet(evaluator, column, numDocs, batchSize, query.getQueryOptions()));
    }
  }

  private static PredicateEvaluator evaluatorOf(ScanBasedFilterOperator scan) {
    try {
      return (PredicateEvaluator) EVALUATOR.get(scan);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }
}
