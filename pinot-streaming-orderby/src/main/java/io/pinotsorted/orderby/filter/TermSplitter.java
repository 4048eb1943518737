package io.pinotsorted.orderby.filter;

import java.util.ArrayList;
import java.util.List;
import org.apache.commons.lang3.tuple.Pair;
import org.apache.pinot.common.request.context.FilterContext;
import org.apache.pinot.common.request.context.predicate.Predicate;
import org.apache.pinot.core.common.BlockDocIdIterator;
import org.apache.pinot.core.operator.docidsets.SVScanDocIdSet;
import org.apache.pinot.core.operator.filter.AndFilterOperator;
import org.apache.pinot.core.operator.filter.BaseFilterOperator;
import org.apache.pinot.core.operator.filter.BitmapBasedFilterOperator;
import org.apache.pinot.core.operator.filter.FilterOperatorUtils;
import org.apache.pinot.core.operator.filter.ScanBasedFilterOperator;
import org.apache.pinot.core.operator.filter.predicate.PredicateEvaluator;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.datasource.DataSource;
import org.apache.pinot.segment.spi.index.reader.NullValueVectorReader;
import org.jspecify.annotations.Nullable;

/** Takes a sealed segment's filter apart at its ANDs, so that its scans can be run in windows. */
final class TermSplitter {
  private final IndexSegment segment;
  private final QueryContext query;
  private final int numDocs;
  private final List<BaseFilterOperator> operators = new ArrayList<>();
  private final List<Term> terms = new ArrayList<>();

  private TermSplitter(IndexSegment segment, QueryContext query) {
    this.segment = segment;
    this.query = query;
    this.numDocs = segment.getSegmentMetadata().getTotalDocs();
  }

  /** {@code evaluators} are those of the plan node that made {@code filter}. */
  static List<Term> split(
      BaseFilterOperator filter,
      List<Pair<Predicate, PredicateEvaluator>> evaluators,
      IndexSegment segment,
      QueryContext query) {
    TermSplitter splitter = new TermSplitter(segment, query);
    splitter.add(filter);
    if (query.isNullHandlingEnabled()) {
      for (Pair<Predicate, PredicateEvaluator> pair : evaluators) {
        if (requires(query.getFilter(), pair.getLeft())) {
          splitter.separateNullCheck(pair.getLeft().getLhs().getIdentifier(), pair.getRight());
        }
      }
    }
    return splitter.terms;
  }

  private void add(BaseFilterOperator filter) {
    if (filter instanceof AndFilterOperator and) {
      for (Object child : and.getChildOperators()) {
        add((BaseFilterOperator) child);
      }
    } else if (!filter.isResultMatchingAll()) {
      operators.add(filter);
      terms.add(Term.of(filter));
    }
  }

  private static boolean requires(@Nullable FilterContext filter, Predicate predicate) {
    return filter != null
        && (filter.getType() == FilterContext.Type.AND
            ? filter.getChildren().stream().anyMatch(child -> requires(child, predicate))
            : predicate.equals(filter.getPredicate()));
  }

  /** Pinot scans a column that has nulls as "not null AND scan", and evaluates that whole. */
  private void separateNullCheck(String name, PredicateEvaluator evaluator) {
    DataSource column = segment.getDataSource(name, query.getSchema());
    NullValueVectorReader nulls = column.getNullValueVector();
    if (nulls == null || !column.getDataSourceMetadata().isSingleValue()) {
      return;
    }
    int scan =
        indexOfScan(FilterOperatorUtils.getLeafFilterOperator(query, evaluator, column, numDocs));
    if (scan >= 0) {
      int batchSize = BlockDocIdIterator.OPTIMAL_ITERATOR_BATCH_SIZE;
      terms.set(
          scan,
          () -> new SVScanDocIdSet(evaluator, column, numDocs, batchSize, query.getQueryOptions()));
      terms.add(Term.of(new BitmapBasedFilterOperator(nulls.getNullBitmap(), true, numDocs)));
    }
  }

  /** Where the one scan with the same description is, or -1: Pinot's scans show nothing else. */
  private int indexOfScan(BaseFilterOperator wanted) {
    if (!(wanted instanceof ScanBasedFilterOperator)) {
      return -1;
    }
    List<String> descriptions =
        operators.stream()
            .map(other -> other instanceof ScanBasedFilterOperator ? other.toExplainString() : "")
            .toList();
    int first = descriptions.indexOf(wanted.toExplainString());
    return first == descriptions.lastIndexOf(wanted.toExplainString()) ? first : -1;
  }
}
