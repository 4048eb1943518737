package io.pinotsorted.bench.cases;

import static io.pinotsorted.bench.data.BenchTable.ORDERS;
import static io.pinotsorted.bench.data.BenchTable.PAYMENTS;
import static io.pinotsorted.bench.data.BenchTable.QUOTES;
import static io.pinotsorted.bench.data.BenchTable.TRADES;
import static io.pinotsorted.bench.engine.Contestant.DUCKDB;
import static io.pinotsorted.bench.engine.Contestant.ON;
import static io.pinotsorted.bench.engine.Contestant.STOCK;

import io.pinotsorted.bench.cases.ClusterCase.RightRows;
import io.pinotsorted.bench.data.BenchTable;
import io.pinotsorted.bench.data.Dataset;
import io.pinotsorted.bench.data.Scale;
import io.pinotsorted.bench.engine.Query;
import io.pinotsorted.it.cluster.Answer;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Every case of {@code --cluster}, with its answer worked out by plain loops or by DuckDB. */
public final class ClusterCatalogue {
  /**
   * The cases of a quick run. A small table fits in any buffer, so no receiver is slow for it, and
   * planning takes as long at any scale.
   */
  public static final String QUICK =
      "^(?!"
          + SlowReceiver.NAME
          + "/|"
          + StreamedJoin.NAME
          + "/|plan-|.*-warm-up/|"
          + CostCases.PREFIX
          + "|"
          + AutoSweep.PREFIX
          + "|"
          + EverydayCases.TPCH
          + "(2|8|9|19|21)/)";

  static final String AUTO = "SET sortedExecution = 'AUTO'; ";

  static final String HINTED = "SELECT /*+ joinOptions(join_strategy='sorted') */";
  private static final String RAISED_CAP = "SET maxRowsInJoin = 2000000000; ";
  private static final String MERGING_RECEIVE =
      "SET sortedSelectionMergeMode = 'AUTO'; SET streamingSortedMailboxReceive = true; ";

  private static final List<BenchTable> BY_ID = List.of(ORDERS, PAYMENTS);
  private static final List<BenchTable> BY_TIME = List.of(TRADES, QUOTES);
  private static final String ON_ID = " FROM orders a JOIN payments b ON a.id = b.id";
  private static final String TOTALS = "COUNT(*), SUM(CAST(a.amount - b.amount AS BIGINT))";
  private static final int BAND_ROWS = 20_000;
  private static final int OFFSET = 20_000;
  private static final int WINDOW = 1_000;

  private final int tableRows;
  private final String settings;

  /** {@code options} are {@code name=value} query options for both plans of the timed cases. */
  public ClusterCatalogue(Scale scale, List<String> options) {
    tableRows = BenchTable.SEGMENTS * scale.rows(150_000);
    settings =
        "SET timeoutMs = 300000; "
            + Query.settings(options.stream().map(ClusterCatalogue::quoted).toList());
  }

  private static String quoted(String option) {
    String[] parts = option.split("=", 2);
    if (parts.length < 2) {
      throw new IllegalArgumentException("--set takes NAME=VALUE, not '" + option + "'");
    }
    return "\"%s\" = '%s'".formatted(parts[0].replace("\"", "\"\""), parts[1].replace("'", "''"));
  }

  /** Named {@code NAME/ROWS}. Cases of one name differ only in their rows, smallest first. */
  public List<BenchCase> all() {
    int tenth = tableRows / 10;
    Stream<BenchCase> own =
        Stream.of(
            // First, because direct memory is never given back.
            slowReceiver(),
            streamedJoin(),
            joinLimit().aimingAt(30),
            joinOrderedLimit().aimingAt(30),
            deepPage().aimingAt(10),
            joinAll(tenth),
            joinAll(tableRows),
            band(BAND_ROWS).aimingAt(50),
            band(BAND_ROWS * 10).without(STOCK),
            band(BAND_ROWS * 100).without(STOCK),
            asof(tenth),
            asof(tableRows).aimingAt(6),
            interval(tenth),
            interval(tableRows).without(STOCK, DUCKDB));
    return Stream.of(
            own,
            new FullTableJoins(this, tableRows).all(),
            new GroupCases(this, tableRows).all(),
            new WindowCases(this, tableRows).all(),
            new AutoSweep(this, Math.max(BenchTable.SEGMENTS, tenth - tenth % BenchTable.SEGMENTS))
                .all(),
            new CostCases(this, tableRows).all(),
            new EverydayCases(this, tableRows).all(),
            new DashboardCases(this, tableRows).all())
        .flatMap(Function.identity())
        .filter(it -> Integer.parseInt(StringUtils.substringAfter(it.name(), "/")) <= tableRows)
        .toList();
  }

  /** {@code rows} is how many rows of each table {@code sql} covers. */
  ClusterCase query(String name, int rows, List<BenchTable> tables, String sql) {
    return query(name + "/" + rows, datasets(tables), sql);
  }

  ClusterCase query(String nameWithRows, List<Dataset> tables, String sql) {
    return new ClusterCase(nameWithRows, tables, settings, sql);
  }

  ClusterCase join(String name, int rows, List<BenchTable> tables, String afterSelect) {
    return asJoin(query(name, rows, tables, "SELECT " + afterSelect));
  }

  /** The plugin's plan gets the hint, and Pinot's a cap that lets it finish. */
  static ClusterCase asJoin(ClusterCase join) {
    return join.rewriting(ON, sql -> sql.replaceFirst("SELECT", HINTED))
        .rewriting(STOCK, RAISED_CAP::concat)
        .rewriting(DUCKDB, ClusterCatalogue::forDuckDb);
  }

  static String forDuckDb(String sql) {
    return sql.replaceFirst("MATCH_CONDITION(.*) ON", "ON $1 AND");
  }

  private List<Dataset> datasets(List<BenchTable> tables) {
    return tables.stream().map(table -> table.first(tableRows)).toList();
  }

  private ClusterCase slowReceiver() {
    String name = SlowReceiver.NAME + "/" + tableRows;
    ClusterCase slow =
        asJoin(new ClusterCase(name, datasets(BY_TIME), SlowReceiver.SETTINGS, SlowReceiver.SQL));
    return slow.without(DUCKDB).untimed().observing(new SlowReceiver(slow));
  }

  private ClusterCase streamedJoin() {
    ClusterCase totals =
        query(StreamedJoin.NAME, tableRows, BY_ID, StreamedJoin.TOTALS)
            .rewriting(DUCKDB, sql -> sql.replace("AS BIGINT))", "AS BIGINT))::BIGINT"));
    return totals.untimed().observing(new StreamedJoin(totals));
  }

  private ClusterCase joinLimit() {
    String select = "a.id, a.amount, b.amount" + ON_ID + " LIMIT 10";
    return join("join-limit", tableRows, BY_ID, select)
        .expecting(() -> ClusterCatalogue::areTenJoinedRows)
        .observing(
            (chosen, engines) ->
                chosen.contains(STOCK)
                    ? List.of(underDefaultCap(engines.onCluster("SELECT " + select).send()))
                    : List.of());
  }

  private static String underDefaultCap(Answer answer) {
    return "stock, under Pinot's default maxRowsInJoin: "
        + (answer.failed() ? StringUtils.abbreviate(answer.errors(), 160) : "succeeds");
  }

  private static boolean areTenJoinedRows(List<List<@Nullable Object>> rows) {
    return rows.size() == 10
        && new HashSet<>(rows).size() == 10
        && rows.stream()
            .allMatch(row -> row.get(0) instanceof Long id && row.equals(joined(id.intValue())));
  }

  private ClusterCase joinOrderedLimit() {
    String select = "a.id, a.amount, b.amount" + ON_ID + " ORDER BY a.id LIMIT 10";
    return join("join-ordered-limit", tableRows, BY_ID, select)
        .expecting(() -> IntStream.range(0, 10).mapToObj(id -> joined(id)).toList()::equals);
  }

  private static List<Long> joined(int id) {
    return List.of((long) id, (long) ORDERS.amount(id), (long) PAYMENTS.amount(id));
  }

  private ClusterCase deepPage() {
    String sql = "SELECT id, amount FROM orders ORDER BY id LIMIT 100 OFFSET " + OFFSET;
    List<List<Long>> page =
        IntStream.range(OFFSET, Math.min(OFFSET + 100, tableRows))
            .mapToObj(id -> joined(id).subList(0, 2))
            .toList();
    return query("deep-page", tableRows, List.of(ORDERS), sql)
        .rewriting(ON, MERGING_RECEIVE::concat)
        .expecting(() -> page::equals);
  }

  private ClusterCase joinAll(int rows) {
    return join("join-all", rows, BY_ID, TOTALS + ON_ID + below("id", rows))
        .expecting(() -> bandTotals(rows, 0));
  }

  private ClusterCase band(int rows) {
    String from = " FROM orders a JOIN payments b ON b.id BETWEEN a.id - 2 AND a.id + 2";
    return join("band", rows, BY_ID, TOTALS + from + below("id", rows))
        .expecting(() -> bandTotals(rows, 2));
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
  private ClusterCase asof(int rows) {
    String from =
        " FROM %s a ASOF JOIN %s b MATCH_CONDITION(a.ts >= b.ts) ON a.symbol = b.symbol"
            .formatted(first(TRADES, rows), first(QUOTES, rows));
    return join("asof", rows, BY_TIME, TOTALS + from)
        .expecting(() -> timeTotals(rows, 1, Long.MAX_VALUE));
  }

  /** Each trade with every recent quote for its symbol. */
  private ClusterCase interval(int rows) {
    String from =
        " FROM %s a JOIN %s b ON a.symbol = b.symbol AND b.ts BETWEEN a.ts - %d AND a.ts"
            .formatted(first(TRADES, rows), first(QUOTES, rows), WINDOW);
    return join("interval", rows, BY_TIME, TOTALS + from)
        .expecting(() -> timeTotals(rows, rows, WINDOW));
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

  /** The one row of {@link #TOTALS}. */
  private static final class Totals implements RightRows {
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
