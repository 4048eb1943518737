package io.pinotsorted.bench.cases;

import io.pinotsorted.bench.data.BenchTable;
import io.pinotsorted.bench.data.Dataset;
import io.pinotsorted.bench.data.GroupTable;
import io.pinotsorted.bench.data.SweepTable;
import io.pinotsorted.bench.engine.Contestant;
import io.pinotsorted.core.config.Costs;
import java.util.List;
import java.util.Locale;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.Stream;
import org.apache.commons.collections4.ListUtils;

/**
 * Measures each of the planner's {@link Costs}, as the servers' CPU for a query less that for a
 * base query which lacks only that work.
 */
public record CostCases(ClusterCatalogue catalogue, int rows) {
  /** Starts the name of each case. */
  public static final String PREFIX = "cost-";

  private static final String OFF =
      "SET sortedExecution = 'OFF'; SET numGroupsLimit = 2000000000; SET maxRowsInJoin = 2000000000; ";
  private static final String ON = "SET sortedExecution = 'ON'; ";
  private static final String LOOKUP =
      "SELECT MAX(e.amount) FROM events e JOIN devices d ON e.device = d.n";
  private static final int TINY_JOINS = 8;
  private static final int KEYS = 2_000;

  /** Past {@code numGroupsLimit} there is no choice to make. */
  private static final int GROUPS = 60_000;

  /**
   * The two queries that measure one constant.
   *
   * @param units how often the planner counts the constant for the difference, by the tables' rows
   */
  public record Probe(
      String constant, double assumed, DoubleUnaryOperator units, String sql, String baseSql) {
    /** Whether it is the query's time that counts, and not the servers' CPU. */
    public boolean isWaiting() {
      return constant.equals("EXCHANGE");
    }

    /** Without its rows. */
    public String caseName() {
      return PREFIX + constant.toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** Without its rows. */
    public String baseName() {
      return caseName() + "-base";
    }
  }

  /** One for each constant. */
  public static List<Probe> probes() {
    return ListUtils.union(ofPinot(), ofThePlugin());
  }

  private static List<Probe> ofPinot() {
    String union =
        OFF
            + "SELECT %s FROM (SELECT id, amount, lot FROM orders UNION ALL SELECT id, amount, lot FROM payments)";

    String grouped =
        OFF + "SELECT %s, MAX(amount) FROM orders %s GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 1";
    String some = "WHERE id < " + GROUPS;

    return List.of(
        // Two more values of two tables are made, sent and summed.
        new Probe(
            "PINOT_VALUE",
            Costs.PINOT_VALUE,
            n -> 2 * 2 * 3 * n,
            union.formatted("MAX(id), MAX(amount), MAX(lot)"),
            union.formatted("MAX(id)")),
        new Probe(
            "PINOT_ROW",
            Costs.PINOT_ROW,
            n -> n,
            OFF + LOOKUP,
            OFF
                + "SELECT MAX(amount), MAX(device) FROM (SELECT amount, device FROM events UNION ALL SELECT n, n FROM devices)"),
        new Probe(
            "PINOT_SCANNED_ROW",
            Costs.PINOT_SCANNED_ROW,
            n -> n,
            grouped.formatted("lot", ""),
            OFF + "SELECT SUM(CAST(amount AS BIGINT)) FROM orders"),
        // A group is made in a segment, and again on each of two workers.
        new Probe(
            "PINOT_GROUP",
            Costs.PINOT_GROUP,
            n -> 3 * Math.min(n, GROUPS),
            grouped.formatted("id", some),
            grouped.formatted("lot", some)));
  }

  private static List<Probe> ofThePlugin() {
    String sought =
        ON
            + ClusterCatalogue.HINTED
            + " COUNT(*) FROM (SELECT CAST(n * 1000 AS BIGINT) k FROM devices WHERE n < %d) d JOIN orders a ON a.id = d.k";
    String joined = ON + "SELECT %s FROM orders a JOIN payments b ON a.id = b.id";
    String numbered =
        ON + "SELECT MAX(n) FROM (SELECT ROW_NUMBER() OVER (ORDER BY %s) n FROM orders)";
    String sorted =
        ON
            + "SELECT MAX(n), MAX(id), MAX(x), MAX(y) FROM (SELECT ROW_NUMBER() OVER (ORDER BY a.amount) n,"
            + " a.id, b.amount x, b.lot y FROM orders a JOIN payments b ON a.id = b.id)";
    String chain = EverydayCases.selfJoins("tiny", TINY_JOINS);
    return List.of(
        // Four more values are read, sent, paired and compared.
        new Probe(
            "VALUE",
            Costs.VALUE,
            n -> 4 * 4 * n,
            joined.formatted("MAX(a.amount), MAX(a.lot), MAX(b.amount), MAX(b.lot)"),
            joined.formatted("COUNT(*)")),
        new Probe(
            "HASH",
            Costs.HASH,
            n -> n,
            ON + LOOKUP,
            ON + "SELECT SUM(CAST(device AS BIGINT)) FROM events"),
        // A row is merged on its server, and again at the receiver.
        new Probe(
            "MERGE",
            Costs.MERGE,
            n -> 2 * n,
            numbered.formatted("id"),
            ON + "SELECT SUM(id) FROM orders"),
        new Probe(
            "SORT", Costs.SORT, n -> n, numbered.formatted("amount"), numbered.formatted("id")),
        new Probe(
            "SPILL",
            Costs.SPILL,
            n -> 4 * n,
            "SET sortedMemoryBytes = 4000000; " + sorted,
            "SET sortedMemoryBytes = 240000000; " + sorted),
        // Each key is looked up in every segment.
        new Probe(
            "SEEK",
            Costs.SEEK,
            n -> (KEYS - 1) * BenchTable.SEGMENTS,
            sought.formatted(KEYS),
            sought.formatted(1)),
        new Probe(
            "EXCHANGE",
            Costs.EXCHANGE,
            n -> 2 * (TINY_JOINS - 1),
            ON + chain.replace("SELECT", ClusterCatalogue.HINTED),
            OFF + chain));
  }

  Stream<BenchCase> all() {
    return probes().stream()
        .flatMap(
            probe ->
                Stream.of(
                    of(probe.caseName(), probe.sql()), of(probe.baseName(), probe.baseSql())));
  }

  private BenchCase of(String name, String sql) {
    List<Dataset> tables =
        Stream.of(
                BenchTable.ORDERS.first(rows),
                BenchTable.PAYMENTS.first(rows),
                GroupTable.EVENTS.of(rows),
                SweepTable.DEVICES,
                SweepTable.TINY)
            .filter(table -> sql.contains(" " + table.tableName()))
            .toList();
    return catalogue
        .query(name + "/" + rows, tables, sql)
        .rewriting(Contestant.DUCKDB, it -> it.replaceFirst("^SET .*; ", ""))
        .without(Contestant.STOCK)
        .onlyCheckedByDuckDb();
  }
}
