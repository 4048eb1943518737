package io.pinotsorted.it.bench;

import static io.pinotsorted.it.bench.BenchTable.ORDERS;
import static io.pinotsorted.it.bench.BenchTable.PAYMENTS;
import static io.pinotsorted.it.bench.BenchTable.QUOTES;
import static io.pinotsorted.it.bench.BenchTable.TRADES;

import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The queries of the benchmark, with their answers worked out by plain loops. */
final class BenchCases {
  static final String HINT = "/*+ joinOptions(join_strategy='sorted') */";
  static final String RAISED_CAP = "SET maxRowsInJoin = 2000000000; ";

  private static final List<BenchTable> BY_ID = List.of(ORDERS, PAYMENTS);
  private static final List<BenchTable> BY_TIME = List.of(TRADES, QUOTES);
  private static final String ON_ID = " FROM orders a JOIN payments b ON a.id = b.id";
  private static final String TOTALS = "COUNT(*), SUM(CAST(a.amount - b.amount AS BIGINT))";
  private static final int BAND_ROWS = 20_000;
  private static final int OFFSET = 20_000;
  private static final int WINDOW = 1_000;

  private final int tableRows;

  BenchCases(int tableRows) {
    this.tableRows = tableRows;
  }

  /** Cases of one name differ only in their rows, and come smallest first. */
  List<BenchCase> all() {
    int tenth = tableRows / 10;
    return Stream.of(
            joinLimit().aimingAt(30),
            joinOrderedLimit().aimingAt(30),
            deepPage().aimingAt(10),
            joinAll(tenth),
            joinAll(tableRows).aimingAt(3),
            band(BAND_ROWS).aimingAt(50),
            band(BAND_ROWS * 10).withoutStock(),
            band(BAND_ROWS * 100).withoutStock(),
            asof(tenth),
            asof(tableRows).aimingAt(2),
            interval(tenth),
            interval(tableRows).withoutStock())
        .filter(each -> each.rows() <= tableRows)
        .toList();
  }

  private BenchCase joinLimit() {
    return join(
        "join-limit",
        tableRows,
        BY_ID,
        "a.id, a.amount, b.amount" + ON_ID + " LIMIT 10",
        () -> BenchCases::areTenJoinedRows);
  }

  private static boolean areTenJoinedRows(List<List<@Nullable Object>> rows) {
    return rows.size() == 10
        && new HashSet<>(rows).size() == 10
        && rows.stream()
            .allMatch(row -> row.get(0) instanceof Long id && row.equals(joined(id.intValue())));
  }

  private BenchCase joinOrderedLimit() {
    return join(
        "join-ordered-limit",
        tableRows,
        BY_ID,
        "a.id, a.amount, b.amount" + ON_ID + " ORDER BY a.id LIMIT 10",
        () -> IntStream.range(0, 10).mapToObj(BenchCases::joined).toList()::equals);
  }

  private static List<Long> joined(int id) {
    return List.of((long) id, (long) ORDERS.amount(id), (long) PAYMENTS.amount(id));
  }

  private BenchCase deepPage() {
    String sql = "SELECT id, amount FROM orders ORDER BY id LIMIT 100 OFFSET " + OFFSET;
    return new BenchCase(
        "deep-page",
        tableRows,
        List.of(ORDERS),
        sql,
        "SET sortedSelectionMergeMode = 'AUTO'; SET streamingSortedMailboxReceive = true; " + sql,
        0,
        () ->
            IntStream.range(OFFSET, OFFSET + 100).mapToObj(id -> joined(id).subList(0, 2)).toList()
                ::equals);
  }

  private BenchCase joinAll(int rows) {
    return join(
        "join-all", rows, BY_ID, TOTALS + ON_ID + below("id", rows), () -> bandTotals(rows, 0));
  }

  private BenchCase band(int rows) {
    String from = " FROM orders a JOIN payments b ON b.id BETWEEN a.id - 2 AND a.id + 2";
    return join("band", rows, BY_ID, TOTALS + from + below("id", rows), () -> bandTotals(rows, 2));
  }

  private static Totals bandTotals(int rows, int reach) {
    Totals totals = new Totals();
    for (int a = 0; a < rows; a++) {
      for (int b = Math.max(0, a - reach); b <= Math.min(rows - 1, a + reach); b++) {
        totals.add(ORDERS.amount(a) - PAYMENTS.amount(b));
      }
    }
    return totals;
  }

  /** Each trade with the latest quote for its symbol. */
  private BenchCase asof(int rows) {
    String from =
        " FROM %s a ASOF JOIN %s b MATCH_CONDITION(a.ts >= b.ts) ON a.symbol = b.symbol"
            .formatted(first(TRADES, rows), first(QUOTES, rows));
    return join("asof", rows, BY_TIME, TOTALS + from, () -> timeTotals(rows, 1, Long.MAX_VALUE));
  }

  /** Each trade with every recent quote for its symbol. */
  private BenchCase interval(int rows) {
    String from =
        " FROM %s a JOIN %s b ON a.symbol = b.symbol AND b.ts BETWEEN a.ts - %d AND a.ts"
            .formatted(first(TRADES, rows), first(QUOTES, rows), WINDOW);
    return join("interval", rows, BY_TIME, TOTALS + from, () -> timeTotals(rows, rows, WINDOW));
  }

  /** Pairs each trade with at most {@code most} quotes for its symbol, latest first. */
  private static Totals timeTotals(int rows, int most, long window) {
    int[] latest = new int[BenchTable.SYMBOLS];
    Arrays.fill(latest, -1);
    int[] previous = new int[rows];
    Totals totals = new Totals();
    for (int n = 0; n < rows; n++) {
      previous[n] = latest[QUOTES.symbol(n)];
      latest[QUOTES.symbol(n)] = n;
      int quote = latest[TRADES.symbol(n)];
      for (int i = 0; i < most && quote >= 0 && TRADES.key(n) - QUOTES.key(quote) <= window; i++) {
        totals.add(TRADES.amount(n) - QUOTES.amount(quote));
        quote = previous[quote];
      }
    }
    return totals;
  }

  private String below(String column, int rows) {
    return rows == tableRows
        ? ""
        : " WHERE a.%s < %d AND b.%s < %d".formatted(column, rows, column, rows);
  }

  private String first(BenchTable table, int rows) {
    return rows == tableRows
        ? table.tableName()
        : "(SELECT * FROM %s WHERE ts < %d)".formatted(table.tableName(), table.key(rows));
  }

  private static BenchCase join(
      String name,
      int rows,
      List<BenchTable> tables,
      String afterSelect,
      Supplier<Predicate<List<List<@Nullable Object>>>> answer) {
    String stock = RAISED_CAP + "SELECT " + afterSelect;
    return new BenchCase(
        name, rows, tables, stock, "SELECT " + HINT + " " + afterSelect, 0, answer);
  }

  /** The one row of {@link #TOTALS}. */
  private static final class Totals implements Predicate<List<List<@Nullable Object>>> {
    private long count;
    private long sum;

    void add(int value) {
      count++;
      sum += value;
    }

    @Override
    public boolean test(List<List<@Nullable Object>> rows) {
      return rows.equals(List.of(List.of(count, sum)));
    }
  }
}
