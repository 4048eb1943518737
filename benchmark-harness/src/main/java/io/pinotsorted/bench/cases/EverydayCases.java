package io.pinotsorted.bench.cases;

import io.pinotsorted.bench.data.Dataset;
import io.pinotsorted.bench.data.GroupTable;
import io.pinotsorted.bench.data.SweepTable;
import io.pinotsorted.bench.data.Tpch;
import io.pinotsorted.bench.engine.Contestant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * Queries that were not made for the plugin, under {@code AUTO} and under {@code OFF} with its caps
 * raised: TPC-H, joins to a small table, and shapes on which a wrong choice costs most.
 */
public record EverydayCases(ClusterCatalogue catalogue, int rows) {
  /** Starts the name of each of TPC-H's queries. */
  public static final String TPCH = "tpch-";

  /** Starts the name of each other case. */
  public static final String OTHERS = "everyday-";

  /** TPC-H's queries with no join. */
  public static final Set<String> ONE_TABLE = Set.of(TPCH + 1, TPCH + 6);

  /** Pinot plans a cross join of large tables for each of these. */
  private static final String ENDLESS = TPCH + "(19|21)/";

  /** At the benchmark's full scale. */
  private static final double TPCH_SCALE = 0.3;

  private static final double FULL_ROWS = 3_000_000;
  private static final Map<Integer, Integer> GAINS =
      Map.of(3, 2, 4, 2, 10, 2, 12, 2, 13, 2, 17, 3, 5, 4, 18, 4);
  private static final String TABLES =
      "\\b(customer|lineitem|nation|orders|part|partsupp|region|supplier)\\b";
  private static final String PATIENCE = "SET timeoutMs = 30000; ";
  private static final String OFF =
      "SET sortedExecution = 'OFF'; SET numGroupsLimit = 2000000000; SET maxRowsInJoin = 2000000000; ";
  private static final int SELF_JOINS = 16;
  private static final int SELF_JOIN_ROWS = 20_000;

  Stream<BenchCase> all() {
    List<ClusterCase> cases = Stream.concat(others(), tpch()).toList();
    List<ClusterCase> quick =
        cases.stream().filter(it -> !it.name().matches(ENDLESS + ".*")).toList();
    return Stream.concat(
        Stream.of(WarmUp.of(catalogue, OTHERS + "warm-up/" + rows, quick)), cases.stream());
  }

  private Stream<ClusterCase> others() {
    List<Dataset> tables = List.of(GroupTable.EVENTS.of(rows), SweepTable.DEVICES);
    String joined = " FROM events e JOIN devices d ON e.device = d.n";
    String hour = "DATETRUNC('HOUR', e.ts)";

    return Stream.of(
        of(
                "latest",
                tables,
                "SELECT e.ts, e.amount, d.country" + joined + " ORDER BY e.ts DESC LIMIT 50")
            .aimingAt(20),
        of(
                "hours",
                tables,
                "SELECT "
                    + hour
                    + ", d.country, COUNT(*), SUM(e.amount)"
                    + joined
                    + " GROUP BY 1, 2 ORDER BY 1 DESC, 2 LIMIT 60")
            .rewriting(Contestant.DUCKDB, sql -> sql.replace(hour, "e.ts // 3600000 * 3600000"))
            .aimingAt(10),
        of(
                "totals",
                tables,
                "SELECT d.country, COUNT(*), SUM(CAST(e.amount AS BIGINT))"
                    + joined
                    + " GROUP BY 1 ORDER BY 1")
            .aimingAt(4),
        of(
            "deep-page",
            tables,
            "SELECT ts, amount FROM events ORDER BY ts LIMIT 20 OFFSET " + rows * 5 / 6),
        of(
            "null-safe",
            tables,
            "SELECT COUNT(*), MAX(d.n) FROM events e JOIN devices d ON e.device IS NOT DISTINCT FROM d.n WHERE e.amount < 100"),
        of(
            "self-joins",
            List.of(SweepTable.picked(SELF_JOIN_ROWS)),
            selfJoins("picked", SELF_JOINS)));
  }

  static String selfJoins(String table, int copies) {
    return "SELECT COUNT(*), SUM(t0.amount) FROM %s t0".formatted(table)
        + IntStream.range(1, copies)
            .mapToObj(i -> " JOIN %s t%d ON t%d.id = t%d.id".formatted(table, i, i - 1, i))
            .collect(Collectors.joining());
  }

  private Stream<ClusterCase> tpch() {
    double scale = TPCH_SCALE * rows / FULL_ROWS;
    List<Dataset> tables = Tpch.all(scale);
    List<String> queries =
        List.of(
            AutoSweep.resource("tpch.sql")
                .replaceAll("(?m)^--.*", "")
                .replace("${share}", Double.toString(0.0001 / scale))
                .strip()
                .split(";"));
    String filtered =
        "SELECT COUNT(*), SUM(l_extendedprice) FROM lineitem JOIN orders ON l_orderkey = o_orderkey WHERE o_orderdate < '1995-03-15' AND l_shipdate > '1995-03-15'";
    return Stream.concat(
        Stream.of(of("filtered-join", tables, onTpch(filtered)).aimingAt(2)),
        IntStream.rangeClosed(1, queries.size())
            .mapToObj(
                number ->
                    named(TPCH + number, tables, onTpch(queries.get(number - 1)))
                        .rewriting(Contestant.DUCKDB, sql -> sql.replace("ROUND_DECIMAL", "ROUND"))
                        .aimingAt(GAINS.getOrDefault(number, 0))
                        .mayNotFinish()));
  }

  private static String onTpch(String sql) {
    return StringUtils.normalizeSpace(sql).replaceAll(TABLES, Tpch.PREFIX + "$1");
  }

  private ClusterCase of(String name, List<Dataset> tables, String sql) {
    return named(OTHERS + name, tables, sql);
  }

  private ClusterCase named(String name, List<Dataset> tables, String sql) {
    return catalogue
        .query(name + "/" + rows, tables, sql)
        .rewriting(Contestant.STOCK, (PATIENCE + OFF)::concat)
        .rewriting(Contestant.ON, (PATIENCE + ClusterCatalogue.AUTO)::concat)
        .mergingOrNot();
  }
}
