package io.pinotsorted.cli.load;

import static io.pinotsorted.testkit.Seeds.pick;
import static java.util.Comparator.comparing;
import static java.util.Comparator.naturalOrder;
import static java.util.Comparator.nullsFirst;
import static java.util.Comparator.nullsLast;
import static org.testng.Assert.assertTrue;

import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** An ordered selection, as SQL and as the check of its answer. */
record Selection(Filter filter, Order order, int limit, int blockSize) {
  static final int EVERY_ROW = 1_000_000;

  enum Filter {
    NONE("", row -> true),
    HALF(" WHERE val < 50", row -> row.val() < 50),
    FEW(" WHERE val = 7", row -> row.val() == 7),
    RAW(" WHERE note > '8'", row -> row.note().compareTo("8") > 0),
    KEY_AND_SCAN(
        " WHERE ts > 4000 AND val <> 3",
        row -> row.ts() != null && row.ts() > 4000 && row.val() != 3);

    private final String sql;
    private final Predicate<Row> test;

    Filter(String sql, Predicate<Row> test) {
      this.sql = sql;
      this.test = test;
    }
  }

  enum Order {
    ASC("ts", comparing(Row::ts, nullsLast(naturalOrder()))),
    DESC("ts DESC", ASC.comparator.reversed()),
    TWO_KEYS("ts, note DESC", ASC.comparator.thenComparing(comparing(Row::note).reversed())),
    NULLS_FIRST("ts NULLS FIRST", comparing(Row::ts, nullsFirst(naturalOrder()))),
    EXPRESSION("val + pk", comparing(row -> row.val() + row.pk()));

    private final String sql;
    private final Comparator<Row> comparator;

    Order(String sql, Comparator<Row> comparator) {
      this.sql = sql;
      this.comparator = comparator;
    }
  }

  static Selection random(SplittableRandom random) {
    return new Selection(
        pick(random, List.of(Filter.values())),
        pick(random, List.of(Order.values())),
        pick(random, List.of(1, 10, 1000, EVERY_ROW, EVERY_ROW)),
        pick(random, List.of(50, 300, 1000, 10_000)));
  }

  static Selection everything(int blockSize) {
    return new Selection(Filter.NONE, Order.ASC, EVERY_ROW, blockSize);
  }

  String sql(String table) {
    return "SET enableNullHandling=true; SET sortedSelectionMergeMode='ON';"
        + " SET sortedSelectionMergeBlockSize=%d; SELECT %s FROM %s%s ORDER BY %s LIMIT %d"
            .formatted(
                blockSize, String.join(", ", Row.COLUMNS), table, filter.sql, order.sql, limit);
  }

  /**
   * Fails unless the rows are a right answer or, if the query did not {@code complete}, the start
   * of one.
   */
  void check(List<Row> rows, boolean complete, Map<Integer, List<History.View>> views) {
    assertTrue(rows.size() <= limit, rows.size() + " rows are over the limit");
    for (int i = 0; i < rows.size(); i++) {
      Row row = rows.get(i);
      if (i > 0 && order.comparator.compare(rows.get(i - 1), row) > 0) {
        throw new AssertionError(row + " is out of order");
      }
      if (!filter.test.test(row) || !views.containsKey(row.slot())) {
        throw new AssertionError(row + " was not asked for");
      }
    }
    Predicate<Row> due =
        complete && rows.size() < limit
            ? row -> true
            : row ->
                !rows.isEmpty() && order.comparator.compare(row, rows.get(rows.size() - 1)) < 0;
    Map<Integer, List<Row>> bySlot = rows.stream().collect(Collectors.groupingBy(Row::slot));
    views.forEach(
        (slot, ofSlot) -> {
          List<Row> got = bySlot.getOrDefault(slot, List.of());
          List<String> objections =
              ofSlot.stream()
                  // A query that missed a dropped segment must say so.
                  .filter(view -> !(complete && view.dropped()))
                  .map(view -> objection(got, view, filter.test.and(due)))
                  .toList();
          if (!objections.contains("")) {
            throw new AssertionError(Segments.name(slot) + " never held that: " + objections);
          }
        });
  }

  /** Empty if the rows could have come from this view. */
  private static String objection(List<Row> got, History.View view, Predicate<Row> due) {
    BitSet seen = new BitSet();
    for (Row row : got) {
      if (!view.may().get(row.doc()) || !view.rows().get(row.doc()).equals(row)) {
        return row + " is not there";
      }
      if (seen.get(row.doc())) {
        return row + " came twice";
      }
      seen.set(row.doc());
    }
    return view.must().stream()
        .filter(doc -> !seen.get(doc))
        .mapToObj(view.rows()::get)
        .filter(due)
        .findFirst()
        .map(row -> row + " is missing")
        .orElse("");
  }
}
