package io.pinotsorted.planner.reduce;

import io.pinotsorted.core.group.Aggregate;
import io.pinotsorted.core.memory.MemoryLease;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.Key;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.core.vector.ValueSize;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.pinot.common.request.context.ExpressionContext;
import org.apache.pinot.common.request.context.FilterContext;
import org.apache.pinot.common.request.context.FunctionContext;
import org.apache.pinot.common.request.context.OrderByExpressionContext;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.core.query.reduce.HavingFilterHandler;
import org.apache.pinot.core.query.reduce.PostAggregationHandler;
import org.apache.pinot.core.query.reduce.filter.ValueExtractor;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.jspecify.annotations.Nullable;

/** Of whole groups in key order, keeps those that pass the {@code HAVING} and lead the answer. */
final class TopGroups {
  /** A kept group is later held as objects, as a table, and as that table's bytes. */
  private static final int COPIES = 4;

  private final GroupTables tables;
  private final int page;
  private final int leadingKeys;
  private final MemoryLease memory;
  private final DataSchema results;
  private final @Nullable HavingFilterHandler having;
  private final List<ValueExtractor> terms;

  /** The keys, and the aggregates that are compared. No other is finished here. */
  private final int[] compared;

  private final Comparator<Group> order;

  /** Its head is the last in the query's order. */
  private final PriorityQueue<Group> kept;

  @SuppressWarnings("ArrayRecordComponent") // Compared only by the order above.
  private record Group(@Nullable Object[] terms, @Nullable Object[] row) {
    long bytes() {
      return COPIES * (ValueSize.ofBoxedRow(row.length + terms.length) + ValueSize.of(row));
    }
  }

  /** The query has an {@code ORDER BY}, which starts with {@code leadingKeys} keys. */
  TopGroups(QueryContext query, GroupTables tables, int leadingKeys, Workspace workspace) {
    List<OrderByExpressionContext> orderBy = Objects.requireNonNull(query.getOrderByExpressions());
    this.tables = tables;
    this.page = query.getLimit();
    this.leadingKeys = leadingKeys;
    this.memory = new MemoryLease(workspace);
    this.results = tables.schema(aggregate -> aggregate.function().getFinalResultColumnType());
    Set<FunctionContext> used = new HashSet<>();
    PostAggregationHandler values = new PostAggregationHandler(query, results);
    FilterContext filter = query.getHavingFilter();
    this.having =
        filter == null
            ? null
            : new HavingFilterHandler(filter, values, query.isNullHandlingEnabled());
    this.terms =
        orderBy.stream().map(term -> values.getValueExtractor(term.getExpression())).toList();
    Stream.concat(
            Stream.ofNullable(filter).flatMap(TopGroups::operandsOf),
            orderBy.stream().map(OrderByExpressionContext::getExpression))
        .forEach(expression -> addFunctions(expression, used));
    this.compared =
        IntStream.concat(
                IntStream.range(0, tables.numKeys()),
                Objects.requireNonNull(query.getFilteredAggregationsIndexMap()).entrySet().stream()
                    .filter(entry -> used.contains(entry.getKey().getLeft()))
                    .mapToInt(entry -> tables.numKeys() + entry.getValue()))
            .toArray();
    this.order =
        IntStream.range(0, orderBy.size())
            .mapToObj(i -> byTerm(i, orderBy.get(i)))
            .reduce(Comparator::thenComparing)
            .orElseThrow();
    this.kept = new PriorityQueue<>(order.reversed());
  }

  /** Reads until the stream ends, or until no later group can be in the answer. */
  void read(OrderedStream groups) {
    KeyOrder leading = new KeyOrder(groups.order().keys().subList(0, leadingKeys));
    Key fullAt = null;
    for (Batch batch = groups.next(); batch != null; batch = groups.next()) {
      for (int row = 0; row < batch.size(); row++) {
        if (fullAt != null && leading.compare(fullAt, leading.keyAt(batch, row)) < 0) {
          return;
        }
        offer(batch, row);
        fullAt = fullAt == null && leadingKeys > 0 && isFull() ? leading.keyAt(batch, row) : fullAt;
      }
    }
  }

  boolean isFull() {
    return kept.size() == page;
  }

  /** Their keys and partial results. */
  List<@Nullable Object[]> rows() {
    return kept.stream().<@Nullable Object[]>map(Group::row).toList();
  }

  private void offer(Batch batch, int row) {
    @Nullable Object[] values = new Object[results.size()];
    for (int column : compared) {
      Object value = batch.column(column).get(row);
      values[column] =
          column < tables.numKeys()
              ? value
              : finished(tables.aggregates().get(column - tables.numKeys()), value);
    }
    if (having != null && !having.isMatch(converted(values))) {
      return;
    }
    @Nullable Object[] ranks = new Object[terms.size()];
    Arrays.setAll(ranks, i -> terms.get(i).extract(values));
    Group group = new Group(ranks, values);
    if (isFull()) {
      if (order.compare(group, kept.element()) >= 0) {
        return;
      }
      memory.pin(-kept.remove().bytes());
    }
    Arrays.setAll(values, column -> batch.column(column).get(row));
    memory.pin(group.bytes());
    kept.add(group);
  }

  private static @Nullable Object finished(Aggregate aggregate, @Nullable Object partial) {
    return aggregate.function().extractFinalResult(aggregate.toIntermediate(partial));
  }

  /** As Pinot does, it orders stored values, and filters them in their declared types. */
  private @Nullable Object[] converted(@Nullable Object[] values) {
    @Nullable Object[] typed = new Object[values.length];
    for (int column : compared) {
      Object value = values[column];
      typed[column] = value == null ? null : results.getColumnDataType(column).convert(value);
    }
    return typed;
  }

  @SuppressWarnings("unchecked") // Pinot's results are all comparable with their own kind.
  private static Comparator<Group> byTerm(int index, OrderByExpressionContext term) {
    Comparator<Object> ascending = (a, b) -> ((Comparable<Object>) a).compareTo(b);
    Comparator<Object> values = term.isAsc() ? ascending : ascending.reversed();
    return Comparator.comparing(
        group -> group.terms()[index],
        term.isNullsLast() ? Comparator.nullsLast(values) : Comparator.nullsFirst(values));
  }

  private static Stream<ExpressionContext> operandsOf(FilterContext filter) {
    return filter.getChildren() != null
        ? filter.getChildren().stream().flatMap(TopGroups::operandsOf)
        : Stream.ofNullable(filter.getPredicate()).map(predicate -> predicate.getLhs());
  }

  private static void addFunctions(ExpressionContext expression, Set<FunctionContext> found) {
    FunctionContext function = expression.getFunction();
    if (function != null) {
      found.add(function);
      function.getArguments().forEach(argument -> addFunctions(argument, found));
    }
  }
}
