package io.pinotsorted.it.suite;

import static io.pinotsorted.testkit.Seeds.oneOf;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.it.cluster.Answer;
import io.pinotsorted.it.cluster.Await;
import io.pinotsorted.it.table.Table;
import io.pinotsorted.it.table.TableLoader;
import io.pinotsorted.testkit.Seeds;
import io.pinotsorted.testkit.oracle.Answers;
import io.pinotsorted.testkit.oracle.Oracle;
import java.io.IOException;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.testng.annotations.AfterClass;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/**
 * Tables that a stream of two partitions fills, and whose segments commit. Row {@code n} has the
 * time {@code n} seconds, and goes to the partition of its device.
 */
public class RealtimeIT extends ClusterTest {
  private static final int DEVICES = 20;
  private static final int SEGMENT_ROWS = 6000;
  private static final int ROWS = 100_000;
  private static final int QUIET_DEVICE = 1000;
  private static final long FIRST_MILLIS = 1_700_000_000_000L;
  private static final String LATEST =
      "SELECT device, ts, v FROM (SELECT device, ts, v, ROW_NUMBER() OVER (PARTITION BY device ORDER BY ts DESC) n FROM %s%s) x"
          + " WHERE n <= %d ORDER BY device, ts";

  private TableLoader loader;
  private Oracle oracle;

  @BeforeClass
  public void loadTables() throws IOException, SQLException {
    loader = new TableLoader(cluster);
    Table byDevice = streamed("live_by_device", "device").partitionedByModulo("device", 2);
    Table byTime = streamed("live_by_time", "ts");
    Table changes =
        streamed("changes", "device")
            .column("item", DataType.INT)
            .column("gone", DataType.BOOLEAN)
            .withUpserts("item", "ts", "gone");
    for (int partition = 0; partition < 2; partition++) {
      byDevice.consuming(rows(partition, 0, ROWS, RealtimeIT::row));
      byTime.consuming(rows(partition, 0, ROWS, RealtimeIT::row));
      changes.consuming(rows(partition, 0, ROWS, RealtimeIT::change));
    }
    load(byDevice, byTime, changes);

    oracle = new Oracle();
    List<Object[]> all = IntStream.range(0, ROWS).mapToObj(RealtimeIT::row).toList();
    oracle.load("live_by_device", byDevice.columns(), all);
    oracle.load("live_by_time", byTime.columns(), all);
    Map<Object, Object[]> items = new HashMap<>();
    IntStream.range(0, ROWS).mapToObj(RealtimeIT::change).forEach(row -> items.put(row[3], row));
    oracle.load(
        "changes",
        changes.columns(),
        items.values().stream().filter(row -> !(Boolean) row[4]).toList());
  }

  @AfterClass
  public void closeOracle() throws SQLException {
    oracle.close();
  }

  @DataProvider
  public Object[][] cases() {
    return Seeds.clusterCases(48);
  }

  @Test(dataProvider = "cases")
  public void dashboardsAgreeWithH2(int number) throws IOException, SQLException {
    SplittableRandom random = Seeds.clusterRandom("realtime", number);
    String table = oneOf(random, "live_by_device", "live_by_time", "changes");
    String where =
        oneOf(
            random,
            "",
            "",
            " WHERE v < 90",
            " WHERE ts >= " + millis(random.nextInt(ROWS)),
            " WHERE device = 3");
    String from = " FROM " + table + where;
    String direction = oneOf(random, "", " DESC");
    String sql =
        switch (number % 6) {
          case 0 -> LATEST.formatted(table, where, oneOf(random, 1, 3));
          case 1 -> "SELECT device, MAX(ts)" + from + " GROUP BY device ORDER BY device LIMIT 100";
          case 2 -> "SELECT DISTINCT device" + from + " ORDER BY device" + direction + " LIMIT 100";
          case 3 -> "SELECT ts, v" + from + " ORDER BY ts" + direction + " LIMIT 100";
          case 4 ->
              "SELECT FLOOR(ts / 60000.0), COUNT(*)"
                  + from
                  + " GROUP BY FLOOR(ts / 60000.0) ORDER BY 1 DESC LIMIT 60";
          default ->
              "SELECT ts, v"
                  + from
                  + " ORDER BY ts"
                  + direction
                  + " LIMIT 20 OFFSET "
                  + random.nextInt(ROWS / 2, ROWS);
        };
    List<List<Object>> right = Answers.byValue(oracle.query(sql));
    String replay = Seeds.clusterReplay(number) + sql;
    assertEquals(Answers.byValue(rows(NULLS + oneOf(random, AUTO, ON) + sql)), right, replay);
    if (number % 6 > 0) {
      assertEquals(
          Answers.byValue(broker.querySingleStage(NULLS + AUTO + sql).rows()), right, replay);
    }
  }

  @Test
  public void littleOfTheOlderSegmentsIsRead() throws IOException {
    String recent = " FROM %s WHERE ts >= " + millis(ROWS - 3 * SEGMENT_ROWS);
    for (String table : List.of("live_by_device", "live_by_time")) {
      for (String sql :
          List.of(
              "SELECT ts, v" + recent + " ORDER BY ts DESC LIMIT 100",
              "SELECT DATETRUNC('MINUTE', ts) m, COUNT(*)"
                  + recent
                  + " GROUP BY m ORDER BY m DESC LIMIT 10")) {
        Answer answer = broker.querySingleStage(AUTO + sql.formatted(table));
        assertContains(answer.report(), "merged ");
        assertTrue(docsRead(answer) < SEGMENT_ROWS, answer.json().toString());
      }
    }
    Answer hours =
        broker.query(
            AUTO
                + "SELECT DATETRUNC('HOUR', ts) h, COUNT(*) FROM live_by_time GROUP BY 1 ORDER BY 1 DESC LIMIT 1");
    assertContains(hours.report(), "merged groups");
    Answer latest = broker.query(AUTO + LATEST.formatted("live_by_device", "", 1));
    assertEquals(latest.rows().size(), DEVICES + 1);
    assertTrue(docsRead(latest) < SEGMENT_ROWS, latest.json().toString());
  }

  @Test
  public void aDeepPageIsCountedToAndLeavesNothing() throws IOException {
    for (String table : List.of("live_by_device", "live_by_time")) {
      String sql = AUTO + "SELECT ts, v FROM " + table + " ORDER BY ts LIMIT 1 OFFSET 80000";
      assertContains(implementationPlan(sql), "AFTER COUNTS");
      Answer page = broker.query(sql);
      assertEquals(page.rows().get(0).get(0), millis(80_000));
      assertTrue(docsRead(page) < ROWS / 2, page.json().toString());
      // Neither a server that has no such rows nor one that fails holds the others up.
      assertEquals(
          rows(sql.replace(" ORDER", " WHERE ts >= 0 AND MOD(device, 2) = 1 ORDER")), List.of());
      assertTrue(
          broker
              .query(sql.replace(" ORDER", " WHERE CAST(CONCAT('x', v, '') AS INT) <> 1 ORDER"))
              .failed());
    }
    assertNothingLeft();
  }

  /**
   * Each answer must be right for some first part of each partition, which is no shorter than
   * before.
   */
  @Test
  public void segmentsCommitWhileQueriesRun() throws IOException {
    Table table = streamed("growing", "device").committingEvery(2500);
    int step = 1000;
    for (int partition = 0; partition < 2; partition++) {
      table.consuming(rows(partition, 0, 20 * step, RealtimeIT::row));
    }
    load(table);
    for (int known = 20 * step; known < 50 * step; known += step) {
      for (int partition = 0; partition < 2; partition++) {
        loader.append(table, partition, rows(partition, known, known + step, RealtimeIT::row));
      }
      for (int i = 0; i < 2; i++) {
        checkWhileGrowing(known);
      }
      loader.awaitStream(table, known + step);
    }
    Await.until(
        "its segments are committed",
        () ->
            broker
                    .querySingleStage("SELECT COUNT(*) FROM growing")
                    .json()
                    .path("numSegmentsQueried")
                    .asInt()
                > 20);
    assertNothingLeft();
  }

  private void checkWhileGrowing(int known) throws IOException {
    List<List<Object>> latest = rows(NULLS + ON + LATEST.formatted("growing", "", 1));
    assertEquals(latest.size(), DEVICES + 1);
    for (List<Object> row : latest) {
      int n = (int) (((Long) row.get(1) - FIRST_MILLIS) / 1000);
      assertEquals(row, Answers.row(row(n)));
      assertTrue(row.get(0).equals((long) QUIET_DEVICE) || n >= known - DEVICES, row.toString());
    }
    int offset = known - 50;
    assertEquals(
        rows(
            NULLS + ON + "SELECT device, ts, v FROM growing ORDER BY ts LIMIT 50 OFFSET " + offset),
        Answers.of(IntStream.range(offset, known).mapToObj(RealtimeIT::row).toList()));
    List<List<Object>> newest =
        broker
            .querySingleStage(
                AUTO + "SELECT ts FROM growing WHERE MOD(device, 2) = 1 ORDER BY ts DESC LIMIT 100")
            .rows();
    long first = (Long) newest.get(0).get(0);
    assertTrue(first >= millis(known - 1));
    assertEquals(
        newest, LongStream.range(0, 100).mapToObj(i -> Answers.row(first - 2000 * i)).toList());
  }

  private static long docsRead(Answer answer) {
    return answer.json().required("numDocsScanned").asLong();
  }

  private static Table streamed(String name, String sortedOn) {
    return new Table(name)
        .column("device", DataType.INT)
        .column("ts", DataType.LONG)
        .column("v", DataType.INT)
        .timedBy("ts")
        .sortedOn(sortedOn)
        .committingEvery(SEGMENT_ROWS);
  }

  private static List<Object[]> rows(int partition, int from, int to, IntFunction<Object[]> rowAt) {
    return IntStream.range(from, to).filter(n -> n % 2 == partition).mapToObj(rowAt).toList();
  }

  private static long millis(int n) {
    return FIRST_MILLIS + 1000L * n;
  }

  private static Object[] row(int n) {
    return new Object[] {
      n == 2 ? QUIET_DEVICE : n % DEVICES, millis(n), n % 97 == 0 ? null : n * 31 % 100
    };
  }

  /** A later row replaces each item's earlier one, and every seventh deletes it. */
  private static Object[] change(int n) {
    return ArrayUtils.addAll(row(n), n % 70_000, n % 7 == 0 && n > 10);
  }
}
