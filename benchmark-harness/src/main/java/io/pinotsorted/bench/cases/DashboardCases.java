package io.pinotsorted.bench.cases;

import io.pinotsorted.bench.data.BenchTable;
import io.pinotsorted.bench.data.Readings;
import io.pinotsorted.bench.engine.Contestant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** What dashboards ask of tables that are cut by time, under {@code AUTO} and under {@code OFF}. */
public record DashboardCases(ClusterCatalogue catalogue, int rows) {
  /** Starts the name of each case. */
  public static final String PREFIX = "dashboard-";

  private static final String OFF =
      "SET sortedExecution = 'OFF'; SET numGroupsLimit = 2000000000; SET maxRowsInWindow = 2000000000; ";

  Stream<BenchCase> all() {
    List<ClusterCase> cases = Stream.concat(ofWholeTables(), underTimeFilters()).toList();
    return Stream.concat(
        Stream.of(WarmUp.of(catalogue, PREFIX + "warm-up/" + rows, cases)), cases.stream());
  }

  private Stream<ClusterCase> ofWholeTables() {
    Readings byDevice = table(true, false);
    Readings byTime = table(false, false);
    String latest =
        "SELECT device, ts, amount FROM (SELECT device, ts, amount,"
            + " ROW_NUMBER() OVER (PARTITION BY device ORDER BY ts DESC) rn FROM %s) WHERE rn = 1 ORDER BY device";
    String page = "SELECT ts, amount FROM %s ORDER BY ts LIMIT 20 OFFSET " + rows * 5 / 6;
    String last = "LASTWITHTIME(amount, ts, 'INT')";
    return Stream.of(
        of("latest-row", byDevice, latest).aimingAt(30),
        of("latest-row-live", table(true, true), latest),
        singleStage(
                "last-with-time",
                byDevice,
                "SELECT device, " + last + " FROM %s GROUP BY device ORDER BY device LIMIT 1000")
            .rewriting(Contestant.DUCKDB, sql -> sql.replace(last, "ARG_MAX(amount, ts)")),
        of("last-seen", byDevice, "SELECT device, MAX(ts) FROM %s GROUP BY device ORDER BY device"),
        of("deep-page-by-time", byTime, page).aimingAt(8),
        of("deep-page-by-device", byDevice, page).aimingAt(8),
        singleStage(
                "devices",
                byDevice,
                "SELECT DISTINCT device FROM %s WHERE amount > 1000 ORDER BY device LIMIT 1000")
            .aimingAt(2),
        singleStage(
                "hourly-devices",
                byTime,
                "SELECT DATETRUNC('HOUR', ts) AS bucket, DISTINCTCOUNT(device) FROM %s GROUP BY bucket ORDER BY bucket LIMIT 1000")
            .aimingAt(1));
  }

  private Stream<ClusterCase> underTimeFilters() {
    List<ClusterCase> cases = new ArrayList<>();
    for (Readings table : List.of(table(false, true), table(true, true))) {
      for (int days : new int[] {1, 7}) {
        String name =
            (table.byDevice() ? "-by-device" : "-by-time") + (days == 1 ? "-day" : "-week");
        String recent = " FROM %s WHERE ts >= " + (table.now() - TimeUnit.DAYS.toMillis(days));
        cases.add(
            singleStage(
                    "rows" + name,
                    table,
                    "SELECT ts, device, amount" + recent + " ORDER BY ts DESC LIMIT 100")
                .aimingAt(2));
        cases.add(
            singleStage(
                    "minutes" + name,
                    table,
                    "SELECT DATETRUNC('MINUTE', ts) AS bucket, COUNT(*), SUM(amount)"
                        + recent
                        + " GROUP BY bucket ORDER BY bucket DESC LIMIT 60")
                .aimingAt(2));
      }
    }
    return cases.stream();
  }

  private Readings table(boolean byDevice, boolean live) {
    return new Readings(rows / BenchTable.SEGMENTS, byDevice, live);
  }

  private ClusterCase singleStage(String name, Readings table, String sql) {
    return GroupCases.inSingleStage(of(name, table, sql));
  }

  private ClusterCase of(String name, Readings table, String sql) {
    return catalogue
        .query(PREFIX + name + "/" + rows, List.of(table), sql.formatted(table.tableName()))
        .rewriting(Contestant.STOCK, OFF::concat)
        .rewriting(Contestant.ON, ClusterCatalogue.AUTO::concat)
        .rewriting(Contestant.DUCKDB, it -> it.replace("DISTINCTCOUNT(", "COUNT(DISTINCT "))
        .mergingOrNot();
  }
}
