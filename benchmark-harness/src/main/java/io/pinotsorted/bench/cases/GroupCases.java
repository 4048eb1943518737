package io.pinotsorted.bench.cases;

import io.pinotsorted.bench.data.BenchTable;
import io.pinotsorted.bench.data.GroupTable;
import io.pinotsorted.bench.data.SweepTable;
import io.pinotsorted.bench.engine.BrokerQuery;
import io.pinotsorted.bench.engine.Contestant;
import io.pinotsorted.bench.floor.Floors;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Groups, under {@code AUTO} with no cap raised, against Pinot's plan with its cap raised. */
record GroupCases(ClusterCatalogue catalogue, int rows) {
  private static final String RAISED_CAP = "SET numGroupsLimit = 100000000; ";
  private static final String NO_TRIMMING =
      "SET minServerGroupTrimSize = 0; SET minBrokerGroupTrimSize = 0; ";
  private static final int BRANCHES = 200;
  private static final int BRANCH_ROWS = 20_000;
  private static final String BY_USER =
      "SELECT user_id, COUNT(*), SUM(amount) FROM clicks GROUP BY user_id ";

  Stream<BenchCase> all() {
    String lastMinutes =
        "SELECT DATETRUNC('MINUTE', ts) AS bucket, COUNT(*), SUM(amount) FROM %s GROUP BY bucket ORDER BY bucket DESC LIMIT 60";
    return Stream.of(
        singleStage("last-minutes", GroupTable.EVENTS, lastMinutes.formatted("events"))
            .aimingAt(10),
        singleStage(
                "every-hour",
                GroupTable.EVENTS,
                "SELECT DATETRUNC('HOUR', ts) AS bucket, COUNT(*), MAX(amount) FROM events GROUP BY bucket ORDER BY bucket LIMIT 1000")
            .aimingAt(3),
        singleStage("last-minutes-unsorted", GroupTable.CLICKS, lastMinutes.formatted("clicks"))
            .aimingAt(3),
        singleStage("last-users", GroupTable.CLICKS, BY_USER + "ORDER BY user_id DESC LIMIT 100")
            .aimingAt(20),
        untrimmed("exact-having", BY_USER + "HAVING COUNT(*) > 16 ORDER BY user_id LIMIT 1000"),
        untrimmed("exact-top", BY_USER + "ORDER BY SUM(amount) DESC, user_id LIMIT 10"),
        multiStage("users-page", BY_USER + "ORDER BY user_id LIMIT 50 OFFSET 2000").aimingAt(50),
        multiStage("users-having", BY_USER + "HAVING COUNT(*) > 16 ORDER BY user_id").aimingAt(8),
        multiStage("top-users", BY_USER + "ORDER BY SUM(amount) DESC, user_id LIMIT 10")
            .withFloor(Floors::topGroups)
            .aimingAt(6),
        multiStage(
                "distinct-users",
                "SELECT DISTINCT user_id FROM clicks WHERE amount < 1000 ORDER BY user_id LIMIT 100")
            .aimingAt(2),
        catalogue
            .join(
                "not-exists",
                rows,
                List.of(BenchTable.ORDERS, BenchTable.PAYMENTS),
                "COUNT(*), SUM(a.amount) FROM orders a"
                    + " WHERE NOT EXISTS (SELECT 1 FROM payments b WHERE b.id = a.id AND b.amount > 0)")
            .rewriting(Contestant.STOCK, RAISED_CAP::concat)
            .notingStockWithout(RAISED_CAP)
            .aimingAt(15),
        planningUnions());
  }

  /** Each branch adds a level of groups. With a filter on each, Pinot itself runs out of heap. */
  private ClusterCase planningUnions() {
    String branches =
        String.join(" UNION ", Collections.nCopies(BRANCHES, "SELECT id FROM scattered"));
    return catalogue
        .query(
            "plan-unions/" + BRANCH_ROWS,
            List.of(SweepTable.scattered(BRANCH_ROWS)),
            "EXPLAIN IMPLEMENTATION PLAN FOR " + branches)
        .rewriting(Contestant.ON, ClusterCatalogue.AUTO::concat)
        .without(Contestant.DUCKDB)
        .mergingOrNot()
        .expecting(
            () -> plan -> StringUtils.countMatches(plan.toString(), "TABLE SCAN") >= BRANCHES)
        .aimingAt(0.5);
  }

  private ClusterCase singleStage(String name, GroupTable table, String sql) {
    return inSingleStage(groups(name, table, sql));
  }

  /** That engine sums and compares in doubles. */
  static ClusterCase inSingleStage(ClusterCase query) {
    return query
        .rewriting(Contestant.STOCK, BrokerQuery.SINGLE_STAGE::concat)
        .rewriting(Contestant.ON, BrokerQuery.SINGLE_STAGE::concat)
        .rewriting(
            Contestant.DUCKDB,
            text ->
                text.replace("DATETRUNC('MINUTE', ts)", "ts // 60000 * 60000")
                    .replace("DATETRUNC('HOUR', ts)", "ts // 3600000 * 3600000")
                    .replace("(amount)", "(amount)::DOUBLE"));
  }

  /** Pinot's plan is right only if no server trims its groups. */
  private ClusterCase untrimmed(String name, String sql) {
    return singleStage(name, GroupTable.CLICKS, sql)
        .rewriting(Contestant.STOCK, NO_TRIMMING::concat)
        .notingStockWithout(NO_TRIMMING)
        .aimingAt(1);
  }

  private ClusterCase multiStage(String name, String sql) {
    return groups(name, GroupTable.CLICKS, sql);
  }

  private ClusterCase groups(String name, GroupTable table, String sql) {
    return catalogue
        .query(name + "/" + rows, List.of(table.of(rows)), sql)
        .rewriting(Contestant.STOCK, RAISED_CAP::concat)
        .rewriting(Contestant.ON, ClusterCatalogue.AUTO::concat)
        .notingStockWithout(RAISED_CAP);
  }
}
