package io.pinotsorted.it.suite;

import static io.pinotsorted.testkit.Seeds.oneOf;
import static io.pinotsorted.testkit.Seeds.pick;
import static io.pinotsorted.testkit.oracle.Answers.parse;
import static org.testng.Assert.assertEquals;

import io.pinotsorted.it.cluster.LocalCluster;
import io.pinotsorted.it.table.Table;
import io.pinotsorted.testkit.Seeds;
import io.pinotsorted.testkit.oracle.Answers;
import io.pinotsorted.testkit.table.TestTable;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.TimeZone;
import java.util.stream.Stream;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/**
 * The same SQL gives the same rows through the command and through the broker, where SQL leaves
 * room to differ: ASOF ties, sums that round, and timestamps with no zone.
 */
public class RoutesAgreeIT extends ClusterTest {
  private static final long MIDNIGHT = Instant.parse("2025-01-01T00:00:00Z").toEpochMilli();
  private static final List<String> NUMBERS = List.of("f", "f", "f", "d", "i", "l");
  private static final List<String> OFFSETS =
      List.of("1", "2", "0.1", "0.3", "0.5", "1.1", "1.0", "1e-1", "3e0", "3000000000");

  @BeforeClass
  public void loadTables() throws IOException {
    if (!(cluster instanceof LocalCluster)) {
      throw Skips.because("servers in containers cannot be reached by the names they publish");
    }
    SplittableRandom random = Seeds.clusterRandom("tenths", 0);
    Table tenths = new Table("tenths");
    Stream.of("id", "k", "i", "y", "x", "Z").forEach(name -> tenths.column(name, DataType.INT));
    tenths.column("l", DataType.LONG).column("f", DataType.FLOAT).column("d", DataType.DOUBLE);
    tenths.column("ts", DataType.TIMESTAMP);
    for (int server = 0; server < 2; server++) {
      List<Object[]> rows = new ArrayList<>();
      for (int i = 0; i < 30; i++) {
        rows.add(row(random, 30 * server + i));
      }
      tenths.segment(server, rows);
    }
    Table ties = new Table("ties");
    Stream.of("ts", "x", "y").forEach(name -> ties.column(name, DataType.INT));
    ties.segment(0, TestTable.numbers("1,1,20 5,0,0")).segment(1, TestTable.numbers("1,2,10"));
    Table floats = new Table("floats").column("id", DataType.INT).column("f", DataType.FLOAT);
    floats.segment(0, List.of(new Object[] {1, 0.1f}, new Object[] {2, 1.1f}));
    load(tenths, ties, floats);
  }

  @DataProvider
  public Object[][] cases() {
    return Seeds.clusterCases(40);
  }

  @Test
  public void anAsofTieGoesToTheGreatestRowByColumnName() throws IOException {
    String join = " FROM ties a ASOF JOIN ties b MATCH_CONDITION(a.ts > b.ts) ON true";
    assertEquals(agreed("b.x, b.y" + join, ""), parse("2,10"));
    assertEquals(agreed("b.y, b.x" + join, ""), parse("10,2"));
  }

  @Test
  public void aFloatPlusAWholeNumberIsAFloat() throws IOException {
    String join = "a.id, b.id FROM floats a JOIN floats b ON b.f BETWEEN a.f AND a.f + 1";
    assertEquals(agreed(join + " WHERE a.id = 1 AND b.id = 2", ""), parse("1,2"));
  }

  @Test(dataProvider = "cases")
  public void asofTies(int number) throws IOException {
    SplittableRandom random = Seeds.clusterRandom("routes asof", number);
    List<String> columns = new ArrayList<>(List.of("b.x", "b.y", "b.Z", "b.id", "b.i"));
    Collections.shuffle(columns, new Random(random.nextLong()));
    agreed(
        "a.id, %s FROM tenths a %s ASOF JOIN tenths b MATCH_CONDITION(a.%s %s b.%3$s) ON %s%s"
            .formatted(
                String.join(", ", columns.subList(0, random.nextInt(1, 5))),
                oneOf(random, "", "LEFT"),
                oneOf(random, "i", "l", "ts"),
                oneOf(random, "<", "<=", ">", ">="),
                oneOf(random, "true", "a.k = b.k"),
                oneOf(random, "", "", " WHERE b.y > 0", " WHERE a.x < b.x")),
        Seeds.clusterReplay(number));
  }

  @Test(dataProvider = "cases")
  public void boundsThatRound(int number) throws IOException {
    SplittableRandom random = Seeds.clusterRandom("routes bounds", number);
    String left = "a." + pick(random, NUMBERS);
    String right = "b." + pick(random, NUMBERS);
    String on =
        switch (random.nextInt(3)) {
          case 0 ->
              "%s BETWEEN %s AND %s"
                  .formatted(right, shifted(random, left, "-"), shifted(random, left, "+"));
          case 1 ->
              "%s %s %s AND %s %s %s"
                  .formatted(
                      shifted(random, right, "+"),
                      oneOf(random, ">", ">="),
                      left,
                      shifted(random, right, "-"),
                      oneOf(random, "<", "<="),
                      shifted(random, left, "+"));
          default ->
              "a.k = b.k AND %s %s %s"
                  .formatted(
                      shifted(random, left, oneOf(random, "+", "-")),
                      oneOf(random, "<", "<=", ">", ">=", "<>"),
                      right);
        };
    agreed(join(random, on), Seeds.clusterReplay(number));
  }

  @Test(dataProvider = "cases")
  public void timestampLiterals(int number) throws IOException {
    SplittableRandom random = Seeds.clusterRandom("routes timestamps", number);
    String time = "'2025-01-01 0%d:00:00'".formatted(random.nextInt(8));
    String literal = oneOf(random, time, "TIMESTAMP " + time, "CAST(" + time + " AS TIMESTAMP)");
    String term =
        oneOf(random, "a.ts", "b.ts")
            + oneOf(
                random,
                " >= " + literal,
                " < " + literal,
                " = " + literal,
                " BETWEEN '2024-12-31 23:00:00' AND " + literal,
                " IN ('2025-01-01 02:00:00', " + time + ")");
    agreed(
        join(random, "a.k = b.k" + oneOf(random, " AND ", " WHERE ") + term),
        Seeds.clusterReplay(number));
  }

  private static String join(SplittableRandom random, String on) {
    return "a.id, b.id FROM tenths a %s JOIN tenths b ON %s"
        .formatted(oneOf(random, "INNER", "LEFT", "RIGHT", "FULL"), on);
  }

  private static String shifted(SplittableRandom random, String column, String sign) {
    return random.nextInt(4) == 0 ? column : column + " " + sign + " " + pick(random, OFFSETS);
  }

  /** The rows that both routes give, with the command in another zone than the cluster. */
  private List<List<Object>> agreed(String afterHint, String replay) throws IOException {
    String sql = NULLS + "SELECT " + SORTED + " " + afterHint + " LIMIT 100000";
    List<List<Object>> fromBroker = mergedJoin(sql);
    TimeZone own = TimeZone.getDefault();
    TimeZone.setDefault(TimeZone.getTimeZone("America/New_York"));
    try {
      List<String> flags = List.of("--controller", cluster.controller().url().toString());
      Answers.assertSameInAnyOrder(
          CommandRun.query(null, sql, flags).rows(), fromBroker, replay + sql);
    } finally {
      TimeZone.setDefault(own);
    }
    return fromBroker;
  }

  /** Tenths are inexact in binary, so sums of them land on either side of a stored value. */
  private static Object[] row(SplittableRandom random, int id) {
    return new Object[] {
      id,
      random.nextInt(3),
      random.nextInt(4),
      random.nextInt(3),
      random.nextInt(8) == 0 ? null : random.nextInt(3),
      random.nextInt(3),
      (long) random.nextInt(4),
      random.nextInt(25) / 10f,
      random.nextInt(25) / 10d,
      MIDNIGHT + random.nextInt(8) * 3_600_000L
    };
  }
}
