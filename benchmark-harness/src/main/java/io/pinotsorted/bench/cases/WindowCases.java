package io.pinotsorted.bench.cases;

import io.pinotsorted.bench.data.BenchTable;
import io.pinotsorted.bench.data.GroupTable;
import io.pinotsorted.bench.engine.Contestant;
import io.pinotsorted.bench.floor.Floors;
import java.util.List;
import java.util.stream.Stream;

/** Windows and set operations under {@code AUTO}, against Pinot's plan with its cap raised. */
record WindowCases(ClusterCatalogue catalogue, int rows) {
  private static final String RAISED_CAP = "SET maxRowsInWindow = 2000000000; ";

  Stream<BenchCase> all() {
    return Stream.of(
        window(
                "latest-rows",
                GroupTable.CLICKS,
                "SELECT COUNT(*), SUM(amount) FROM (SELECT amount,"
                    + " ROW_NUMBER() OVER (PARTITION BY user_id ORDER BY ts DESC) n FROM clicks) WHERE n = 1")
            .withFloor(Floors::latestRows)
            .aimingAt(5),
        window(
                "session-starts",
                GroupTable.CLICKS,
                "SELECT COUNT(*) FROM (SELECT ts, LAG(ts) OVER (PARTITION BY user_id ORDER BY ts) earlier"
                    + " FROM clicks) WHERE earlier IS NULL OR ts - earlier > 1800000")
            .aimingAt(5),
        window(
                "sliding-sum",
                GroupTable.EVENTS,
                "SELECT ts, SUM(amount) OVER (ORDER BY ts ROWS 59 PRECEDING) FROM events ORDER BY ts LIMIT 100")
            .aimingAt(50),
        window(
                "device-lag",
                GroupTable.EVENTS,
                "SELECT COUNT(*), SUM(amount - earlier) FROM (SELECT amount,"
                    + " LAG(amount) OVER (PARTITION BY device ORDER BY ts) earlier FROM events)")
            .aimingAt(3),
        set(
                "except",
                "SELECT COUNT(*) FROM (SELECT id FROM orders EXCEPT SELECT id FROM payments WHERE amount >= 1000)")
            .aimingAt(6),
        set(
                "union-latest",
                "SELECT id, amount FROM orders UNION ALL SELECT id, amount FROM payments ORDER BY id DESC, amount LIMIT 20")
            .aimingAt(15));
  }

  private ClusterCase window(String name, GroupTable table, String sql) {
    return catalogue
        .query(name + "/" + rows, List.of(table.of(rows)), sql)
        .rewriting(Contestant.STOCK, RAISED_CAP::concat)
        .rewriting(Contestant.ON, ClusterCatalogue.AUTO::concat)
        .notingStockWithout(RAISED_CAP);
  }

  private ClusterCase set(String name, String sql) {
    return catalogue
        .query(name, rows, List.of(BenchTable.ORDERS, BenchTable.PAYMENTS), sql)
        .rewriting(Contestant.ON, ClusterCatalogue.AUTO::concat);
  }
}
