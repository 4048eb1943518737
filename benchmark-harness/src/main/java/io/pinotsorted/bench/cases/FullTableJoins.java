package io.pinotsorted.bench.cases;

import static io.pinotsorted.bench.data.BenchTable.BALANCES;
import static io.pinotsorted.bench.data.BenchTable.ORDERS;
import static io.pinotsorted.bench.data.BenchTable.PAYMENTS;
import static io.pinotsorted.bench.data.BenchTable.QUOTES;
import static io.pinotsorted.bench.data.BenchTable.TRADES;
import static io.pinotsorted.bench.data.BenchTable.TRANSFERS;

import io.pinotsorted.bench.data.Dataset;
import io.pinotsorted.bench.data.KeyShape;
import io.pinotsorted.bench.engine.BrokerQuery;
import io.pinotsorted.bench.engine.Contestant;
import io.pinotsorted.bench.engine.Engines;
import io.pinotsorted.bench.floor.Floors;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** Joins that take whole tables as they are, or seek in them. DuckDB gives their right answers. */
record FullTableJoins(ClusterCatalogue catalogue, int rows) {
  private static final String TOTALS = "COUNT(*), SUM(a.amount), SUM(b.amount)";
  private static final String JOINED = " FROM orders a JOIN payments b ON a.id = b.id";

  /** One row in 100,000. */
  private static final String SCATTERED = "amount = 7 AND region = 'R3'";

  Stream<BenchCase> all() {
    String lot = "lot = " + rows / 6_000;
    return Stream.of(
        byId("whole", TOTALS + JOINED).withFloor(Floors::wholeJoin).aimingAt(7),
        byId("whole-16-workers", TOTALS + JOINED)
            .rewriting(Contestant.ON, "SET stageParallelism = 8; "::concat)
            .without(Contestant.STOCK),
        whole(KeyShape.SPARSE),
        whole(KeyShape.CLUSTERED),
        whole(KeyShape.TEXT),
        whole(KeyShape.HOT),
        byId(
                "whole-grouped",
                "a.region, b.region, "
                    + TOTALS
                    + JOINED
                    + " GROUP BY a.region, b.region ORDER BY 1, 2 LIMIT 100")
            .aimingAt(6),
        byId(
                "unmatched",
                "COUNT(*), SUM(a.amount) FROM orders a LEFT JOIN (SELECT id FROM payments WHERE amount < 9000) b"
                    + " ON a.id = b.id WHERE b.id IS NULL")
            .aimingAt(7),
        byId("one-run", TOTALS + JOINED + " WHERE b." + lot).aimingAt(25),
        byId(
                "scattered",
                TOTALS + " FROM orders a JOIN " + only("payments", SCATTERED) + " b ON a.id = b.id")
            .aimingAt(5),
        byId(
                "scattered-left",
                TOTALS
                    + " FROM "
                    + only("orders", SCATTERED)
                    + " a LEFT JOIN payments b ON a.id = b.id")
            .aimingAt(20),
        catalogue
            .join(
                "narrow-interval",
                rows,
                List.of(TRADES, QUOTES),
                TOTALS
                    + " FROM "
                    + only("trades", lot)
                    + " a JOIN quotes b ON a.symbol = b.symbol AND b.ts BETWEEN a.ts - 1000 AND a.ts")
            .aimingAt(20),
        byId(
                "in-list",
                "COUNT(*), SUM(amount) FROM orders WHERE id IN (SELECT id FROM payments WHERE amount = 7)")
            .aimingAt(0.8),
        byId(
                "chain",
                "a.id, a.amount, b.amount, c.amount"
                    + JOINED
                    + " JOIN orders c ON b.id = c.id ORDER BY a.id LIMIT 5")
            .aimingAt(30),
        unhinted("unhinted-whole", TOTALS + JOINED).aimingAt(6),
        unhinted("unhinted-one-key", TOTALS + JOINED + " WHERE b.id = " + rows / 2).aimingAt(20),
        manyKeys("many-keys-asof", false),
        manyKeys("many-keys-asof", true),
        manyKeys("many-keys-interval", false),
        manyKeys("many-keys-interval", true));
  }

  private ClusterCase byId(String name, String afterSelect) {
    return catalogue.join(name, rows, List.of(ORDERS, PAYMENTS), afterSelect);
  }

  private ClusterCase whole(KeyShape shape) {
    Dataset left = shape.of(ORDERS, rows);
    Dataset right = shape.of(PAYMENTS, rows);
    return ClusterCatalogue.asJoin(
        catalogue.query(
            "whole-%s/%d".formatted(shape.label(), rows),
            List.of(left, right),
            "SELECT %s FROM %s a JOIN %s b ON a.id = b.id"
                .formatted(TOTALS, left.tableName(), right.tableName())));
  }

  private ClusterCase unhinted(String name, String afterSelect) {
    return byId(name, afterSelect)
        .rewriting(Contestant.ON, hinted -> ClusterCatalogue.AUTO + "SELECT " + afterSelect);
  }

  private static String only(String table, String condition) {
    return "(SELECT * FROM %s WHERE %s)".formatted(table, condition);
  }

  /** Merged on time, either holds a third of the right table: a million rows at full scale. */
  private ClusterCase manyKeys(String name, boolean spilled) {
    String join =
        name.endsWith("asof")
            ? "ASOF JOIN balances b MATCH_CONDITION(a.ts >= b.ts) ON a.symbol = b.symbol"
            : "JOIN balances b ON a.symbol = b.symbol AND b.ts BETWEEN a.ts - %d AND a.ts"
                .formatted(2 * rows / 3);
    // Some 100 bytes a row are held on each server for a sixth of the rows.
    long memory = spilled ? 4L * rows : 80L * rows;
    ClusterCase bench =
        catalogue
            .join(
                name + (spilled ? "-spilled" : ""),
                rows,
                List.of(TRANSFERS, BALANCES),
                TOTALS + " FROM transfers a " + join)
            .rewriting(Contestant.ON, ("SET sortedMemoryBytes = " + memory + "; ")::concat)
            .without(Contestant.STOCK);
    return bench.observing(
        (chosen, engines) ->
            chosen.contains(Contestant.ON) ? List.of(bytesSpilled(bench, engines)) : List.of());
  }

  private static String bytesSpilled(BenchCase bench, Engines engines) throws IOException {
    BrokerQuery query = engines.onCluster(bench.sql(Contestant.ON));
    long before = query.servers().meter("sortedBytesSpilled");
    query.send();
    query.servers().awaitIdle(Duration.ofMinutes(1));
    return "ON spills %d MB"
        .formatted((query.servers().meter("sortedBytesSpilled") - before) >> 20);
  }
}
