package io.pinotsorted.orderby.filter;

import io.pinotsorted.orderby.read.NullDocs;
import java.lang.reflect.Field;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.stream.Stream;
import org.apache.commons.lang3.mutable.MutableLong;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.pinot.core.common.BlockDocIdIterator;
import org.apache.pinot.core.common.BlockDocIdSet;
import org.apache.pinot.core.operator.docidsets.AndDocIdSet;
import org.apache.pinot.core.operator.docidsets.ExpressionDocIdSet;
import org.apache.pinot.core.operator.docidsets.MVScanDocIdSet;
import org.apache.pinot.core.operator.docidsets.SVScanDocIdSet;
import org.apache.pinot.core.operator.filter.AndFilterOperator;
import org.apache.pinot.core.operator.filter.BaseFilterOperator;
import org.apache.pinot.core.operator.filter.ExpressionFilterOperator;
import org.apache.pinot.core.operator.filter.OrFilterOperator;
import org.apache.pinot.core.operator.filter.ScanBasedFilterOperator;
import org.apache.pinot.core.operator.filter.predicate.PredicateEvaluator;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.MutableSegment;
import org.apache.pinot.segment.spi.datasource.DataSource;
import org.apache.pinot.segment.spi.datasource.DataSourceMetadata;
import org.apache.pinot.segment.spi.index.reader.ForwardIndexReader;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/**
 * A filter, taken apart at its ANDs. Its indexes give candidates, and its scans are tried on those
 * a few at a time, where Pinot would scan a whole segment.
 */
final class Conjunction {
  private static final Field EVALUATOR =
      FieldUtils.getDeclaredField(ScanBasedFilterOperator.class, "_predicateEvaluator", true);

  private final IndexSegment segment;
  private final QueryContext query;
  private final int numDocs;
  private final List<Term> indexes = new ArrayList<>();
  private final List<DocTest> tests = new ArrayList<>();
  private @Nullable ImmutableRoaringBitmap indexed;

  Conjunction(BaseFilterOperator filter, IndexSegment segment, QueryContext query, int numDocs) {
    this.segment = segment;
    this.query = query;
    this.numDocs = numDocs;
    add(filter);
  }

  /** The terms that Pinot works out for the whole segment. */
  List<Term> indexes() {
    return indexes;
  }

  List<DocTest> tests() {
    return tests;
  }

  /** The documents that all of its indexes give, which are worked out once. */
  ImmutableRoaringBitmap indexed(MutableLong scanned) {
    if (indexed == null && indexes.isEmpty()) {
      indexed = MutableRoaringBitmap.bitmapOfRange(0, numDocs);
    } else if (indexed == null) {
      try (IteratedDocs docs = iterate(indexes)) {
        indexed = docs.toBitmap();
        scanned.add(docs.entriesScanned());
      }
    }
    return indexed;
  }

  IteratedDocs iterate(List<Term> terms) {
    List<BlockDocIdSet> sets = terms.stream().map(Term::docs).toList();
    return new IteratedDocs(
        sets.size() == 1 ? sets.get(0) : new AndDocIdSet(sets, query.getQueryOptions()), numDocs);
  }

  /** All of it, indexes first. */
  DocTest asTest() {
    DocTest scans = DocTest.all(tests);
    DocTest lookUp = (docs, scanned) -> DocTest.in(indexed(scanned)).keep(docs, scanned);
    return indexes.isEmpty() ? scans : DocTest.all(List.of(lookUp, scans));
  }

  private void add(BaseFilterOperator filter) {
    if (filter instanceof AndFilterOperator) {
      childrenOf(filter).forEach(this::add);
    } else if (filter instanceof OrFilterOperator) {
      addAlternatives(filter);
    } else if (filter instanceof ScanBasedFilterOperator scan) {
      addScan(scan);
    } else if (filter instanceof ExpressionFilterOperator) {
      addUnknown(filter);
    } else if (!filter.isResultMatchingAll()) {
      indexes.add(Term.of(filter));
    }
  }

  /** A raw column would be decompressed again for each few documents, so that is left whole. */
  private void addAlternatives(BaseFilterOperator filter) {
    List<BaseFilterOperator> scans = scansIn(filter).toList();
    if (scans.isEmpty() || !scans.stream().allMatch(this::scansIds)) {
      indexes.add(Term.of(filter));
    } else {
      tests.add(
          DocTest.any(
              childrenOf(filter).stream()
                  .map(child -> new Conjunction(child, segment, query, numDocs).asTest())
                  .toList()));
    }
  }

  private static Stream<BaseFilterOperator> scansIn(BaseFilterOperator filter) {
    if (filter instanceof AndFilterOperator || filter instanceof OrFilterOperator) {
      return childrenOf(filter).stream().flatMap(Conjunction::scansIn);
    }
    return filter instanceof ScanBasedFilterOperator || filter instanceof ExpressionFilterOperator
        ? Stream.of(filter)
        : Stream.empty();
  }

  private boolean scansIds(BaseFilterOperator filter) {
    DataSource column = filter instanceof ScanBasedFilterOperator scan ? columnOf(scan) : null;
    return column != null && column.getForwardIndex().isDictionaryEncoded();
  }

  /** Null unless it scans a stored column with one value a row. */
  private @Nullable DataSource columnOf(ScanBasedFilterOperator scan) {
    DataSourceMetadata scanned = scan.getDataSourceMetadata();
    DataSource column = segment.getDataSourceNullable(scanned.getFieldSpec().getName());
    // One key of a map is scanned as a column of its own, under another field.
    return column != null
            && scanned.isSingleValue()
            && column.getDataSourceMetadata().getFieldSpec().equals(scanned.getFieldSpec())
        ? column
        : null;
  }

  /** Pinot scans a column that has nulls as "not null AND scan", and evaluates that whole. */
  private void addScan(ScanBasedFilterOperator scan) {
    DataSource column = columnOf(scan);
    if (column == null) {
      addUnknown(scan);
      return;
    }
    ImmutableRoaringBitmap nulls = NullDocs.of(column, query);
    if (nulls != null) {
      tests.add(DocTest.notIn(nulls));
    }
    PredicateEvaluator predicate = predicateOf(scan);
    ForwardIndexReader<?> index = column.getForwardIndex();
    Map<String, String> options = query.getQueryOptions();
    int batchSize = BlockDocIdIterator.OPTIMAL_ITERATOR_BATCH_SIZE;
    tests.add(
        index.isDictionaryEncoded()
            ? new IdScan<>(index, IdScan.Match.of(predicate), options)
            : new PinotScan(
                () -> new SVScanDocIdSet(predicate, column, numDocs, batchSize, options)));
  }

  /** A consuming segment's term changes its kind when its column gets a first null. */
  private void addUnknown(BaseFilterOperator filter) {
    Term term = Term.of(filter);
    BlockDocIdSet first = term.docs();
    if (!(segment instanceof MutableSegment)
        && (first instanceof SVScanDocIdSet
            || first instanceof MVScanDocIdSet
            || first instanceof ExpressionDocIdSet)) {
      first.iterator().close();
      tests.add(new PinotScan(term));
    } else {
      // Only reading such a set frees the buffers of the scans within it.
      Queue<BlockDocIdSet> unread = new ArrayDeque<>(List.of(first));
      indexes.add(() -> Objects.requireNonNullElseGet(unread.poll(), term::docs));
    }
  }

  private static List<BaseFilterOperator> childrenOf(BaseFilterOperator filter) {
    List<?> children = filter.getChildOperators();
    return children.stream().map(BaseFilterOperator.class::cast).toList();
  }

  private static PredicateEvaluator predicateOf(ScanBasedFilterOperator scan) {
    try {
      return (PredicateEvaluator) EVALUATOR.get(scan);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }
}
