package io.pinotsorted.cli;

import static io.pinotsorted.cli.testing.Command.HINT;
import static org.testng.Assert.assertEquals;

import io.pinotsorted.cli.testing.Command;
import io.pinotsorted.cli.testing.WithFolder;
import io.pinotsorted.testkit.table.TestTable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.TimeZone;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Small inputs of the kinds that have broken merges, at several block sizes and server counts. */
public class KnownCasesTest extends WithFolder {
  @DataProvider
  public Object[][] selections() {
    return new Object[][] {
      {"1,null 3,30 / 2,null", "SELECT k, v FROM t ORDER BY k LIMIT 3", "1, 2, 3,30"},
      {"null,0 5,1 / 1,2 9,3", "SELECT v FROM t ORDER BY k", "2 1 3 0"},
      {"null,0 5,1 / 1,2 9,3", "SELECT v FROM t ORDER BY k DESC LIMIT 1", "0"},
      {"10,0 20,0 / 30,0 40,0", "SELECT k FROM t ORDER BY k LIMIT 2147483647 OFFSET 1", "20 30 40"},
      {"10,0 / 30,0", "SELECT k FROM t ORDER BY k LIMIT 99999999999999999999 OFFSET 1", "30"},
      {"1,0 2,9 / 2,1 3,0", "SELECT k, v FROM t ORDER BY k, v LIMIT 2", "1,0 2,1"},
      {"1,1 2,2", "SELECT k FROM t WHERE v = 3000000000 OR v = 1.5 OR v = 2 ORDER BY k", "2"},
      // Pinot's own filter lets the null through in each of these.
      {"1,null 2,5", "SELECT k FROM t WHERE v NOT BETWEEN 4 AND 3 ORDER BY k", "2"},
      {"1,null 2,5", "SELECT k FROM t WHERE NOT (v = 7) ORDER BY k", "2"},
      {"1,null 2,5", "SELECT k FROM t WHERE v <> 1.5 ORDER BY k", "2"},
      {"1,null 2,5", "SELECT k FROM t WHERE v = v ORDER BY k", "2"},
    };
  }

  @Test(dataProvider = "selections")
  public void selection(String rows, String sql, String expected) throws IOException {
    check(sql, expected, new TestTable("t", "k INT, v INT").with(rows));
  }

  @DataProvider
  public Object[][] joins() {
    String nulls = "null,0 7,1";
    String withMin = "null,0 -2147483648,1 7,2";
    String on = " JOIN r ON l.k = r.k ";
    return new Object[][] {
      {nulls, withMin, "l.k, r.k FROM l" + on, "7,7"},
      {nulls, withMin, "l.k, r.k FROM l LEFT" + on + "ORDER BY l.k", "7,7 ,"},
      {
        "4,10 5,10", "4,9 5,11", "l.k, r.v FROM l LEFT" + on + "AND l.v < r.v ORDER BY 1", "4, 5,11"
      },
      {"1,9 1,0 1,9", "1,1 1,2", "l.v, r.v FROM l LEFT" + on + "AND l.v < r.v", "9, 0,1 0,2 9,"},
      {
        "9007199254740992,0 9007199254740993,1", "9007199254740993,2", "l.v, r.v FROM l" + on, "1,2"
      },
      // A column that is merged on twice, which the servers are asked to sort by once.
      {
        "1,1 2,3",
        "1,1 2,2",
        "l.k FROM l" + on + "AND l.k = r.v AND r.k = l.k ORDER BY l.k DESC",
        "2 1"
      },
      {"1,0 2,0", "2,5", "r.v FROM l ASOF JOIN r MATCH_CONDITION(l.k <= r.k) ON l.k = r.k", "5"},
      // Two intervals: whichever is merged on, ORDER BY may name the other.
      {
        "1,2 2,1",
        "1,1",
        "l.k FROM l JOIN r ON ABS(l.k - r.k) < 2 AND ABS(l.v - r.v) < 2 ORDER BY l.v",
        "2 1"
      },
      {
        "1,2 2,1",
        "1,1",
        "l.k FROM l JOIN r ON ABS(l.v - r.v) < 2 AND ABS(l.k - r.k) < 2 ORDER BY l.v",
        "2 1"
      },
      // WHERE on the padded side sees padded rows; in ON it would not.
      {"1,0 2,0", "2,5", "l.k FROM l LEFT" + on + "WHERE r.k IS NULL", "1"},
      {"1,0 2,0", "1,4 2,5", "l.k FROM l LEFT" + on + "WHERE r.v > 4", "2"},
      {
        "5,0",
        "3,1 4,0",
        "r.k FROM l ASOF JOIN r MATCH_CONDITION(l.k >= r.k) ON TRUE WHERE r.v = 1",
        ""
      },
      {"5,null", "4,null", "r.k FROM l ASOF JOIN r MATCH_CONDITION(r.k < l.k) ON l.v = r.v", "4"},
      {
        "9223372036854775807,0",
        "9223372036854775806,1",
        "r.v FROM l JOIN r ON r.k BETWEEN l.k - 2 AND l.k + 2",
        "1"
      },
    };
  }

  @Test(dataProvider = "joins")
  public void join(String left, String right, String sql, String expected) throws IOException {
    check(
        "SELECT " + HINT + sql,
        expected,
        new TestTable("l", "k LONG, v INT").with(left),
        new TestTable("r", "k LONG, v INT").with(right));
  }

  @Test
  public void anAsofTieGoesToTheGreatestRowByColumnName() throws IOException {
    TestTable a = new TestTable("a", "ts INT").with("5");
    TestTable b = new TestTable("b", "ts INT, x INT, y INT").with("1,1,20 / 1,2,10");
    String join = " FROM a ASOF JOIN b MATCH_CONDITION(a.ts >= b.ts) ON TRUE";
    check("SELECT " + HINT + "b.x, b.y" + join, "2,10", a, b);
    check("SELECT " + HINT + "b.y, b.x" + join, "10,2", a, b);
  }

  @Test
  public void aFloatBoundRoundsAsItsTypeSays() throws IOException {
    TestTable l = new TestTable("l", "k INT, f FLOAT").with("1,0.1");
    TestTable r = new TestTable("r", "k INT, f FLOAT").with("1,1.1");
    String join = "SELECT " + HINT + "r.k FROM l JOIN r ON ";
    check(join + "r.f BETWEEN l.f AND l.f + 1", "1", l, r);
    check(join + "r.f BETWEEN l.f AND l.f + 1.0", "", l, r);
    check(join + "l.k = r.k AND r.f <= l.k + 0.1", "1", l, r);
    check(join + "l.k = r.k AND r.f <= l.k + 1e-1", "", l, r);
  }

  @Test
  public void aTimeWithNoZoneIsUtcWhereverItIsEvaluated() throws IOException {
    TestTable l = new TestTable("l", "k INT, ts TIMESTAMP").with("1,1735689600000");
    TimeZone own = TimeZone.getDefault();
    TimeZone.setDefault(TimeZone.getTimeZone("America/New_York"));
    try {
      for (String time :
          List.of(
              "'2025-01-01 00:00:00'",
              "'2025-1-1 0:0:0.0'",
              "'2025-01-01T00:00'",
              "'2025-01-01'",
              "TIMESTAMP '2025-01-01 00:00:00'",
              "CAST('2025-01-01 00:00:00' AS TIMESTAMP)",
              "'2025-01-01T01:00:00+01:00'")) {
        check("SELECT k FROM l WHERE ts = " + time + " ORDER BY k", "1", l);
        check(
            "SELECT " + HINT + "b.k FROM l a LEFT JOIN l b ON a.k = b.k AND a.ts IN (" + time + ")",
            "1",
            l);
      }
    } finally {
      TimeZone.setDefault(own);
    }
  }

  @Test
  public void aPlaceholderInsideTheRangeIsStillNull() throws IOException {
    TestTable table = new TestTable("t", "k INT, v INT").with("null,0 5,1 / 1,2 9,3");
    table.schema().getFieldSpecFor("k").setDefaultNullValue(3);
    check("SELECT k, v FROM t ORDER BY k NULLS FIRST LIMIT 1", ",0", table);
    check("SET enableNullHandling=false; SELECT k FROM t ORDER BY k", "1 3 5 9", table);
  }

  @Test
  public void noBufferSizeCapsTheRows() throws IOException {
    List<Path> table = write(new TestTable("t", "k INT").sealed(10_001, i -> new Object[] {i + 1}));
    String expected =
        IntStream.rangeClosed(1, 10_001).mapToObj(k -> "" + k).collect(Collectors.joining(" "));
    for (String sql : List.of("", "SET sortedSelectionMergeMode='OFF';")) {
      assertEquals(
          Command.query(table, sql + "SELECT k FROM t ORDER BY k LIMIT 20000", "--format=csv")
              .rows(),
          expected);
    }
  }

  @Test
  public void theLatestRowsOpenOneSegment() throws IOException {
    TestTable table =
        new TestTable("t", "k INT")
            .sealed(10_000, i -> new Object[] {i + 1})
            .sealed(10_000, i -> new Object[] {i + 10_001});
    Command run =
        Command.query(
            write(table),
            "SELECT k FROM t WHERE k <> 15000 ORDER BY k DESC LIMIT 2",
            "--format=csv");
    assertEquals(run.rows(), "20000 19999");
    Command.assertContains(run.err(), "2 rows in", "from 1 of 2 segments");
  }

  @Test
  public void equalKeysGiveEveryRowOnce() throws IOException {
    TestTable table =
        new TestTable("t", "k INT, v INT")
            .sealed(25_000, i -> new Object[] {1, i})
            .sealed(25_000, i -> new Object[] {1, 25_000 + i});
    String rows =
        Command.query(write(table), "SELECT v FROM t ORDER BY k", "--format=csv", "--servers=2")
            .rows();
    assertEquals(
        Stream.of(rows.split(" ")).mapToInt(Integer::parseInt).sorted().toArray(),
        IntStream.range(0, 50_000).toArray());
  }

  @Test
  public void finishedAndEmptyServersHoldNothingUp() throws IOException {
    TestTable table =
        new TestTable("t", "k INT").with("1").sealed(10_000, i -> new Object[] {i + 2}).with("-5");
    assertEquals(
        Command.query(
                write(table),
                "SELECT k FROM t WHERE k > 0 ORDER BY k LIMIT 3",
                "--format=csv",
                "--servers=3")
            .rows(),
        "1 2 3");
  }

  @Test
  public void aHotKeyJoinsEachWayRound() throws IOException {
    List<Path> tables =
        write(
            new TestTable("hot", "k INT, v INT").sealed(5000, i -> new Object[] {1, i}),
            new TestTable("cold", "k INT, v INT").with("1,0"));
    for (String from : List.of("hot JOIN cold", "cold JOIN hot")) {
      String sql =
          "SET maxRowsInJoin=2000; SET sortedMemoryBytes='8K'; SELECT %s hot.v FROM %s ON hot.k = cold.k"
              .formatted(HINT, from);
      String rows = Command.query(tables, sql, "--format=csv").rows();
      assertEquals(
          Stream.of(rows.split(" ")).mapToInt(Integer::parseInt).sorted().toArray(),
          IntStream.range(0, 5000).toArray());
    }
  }

  private void check(String sql, String expected, TestTable... tables) throws IOException {
    List<Path> folders = write(tables);
    for (int servers : List.of(1, 2)) {
      for (int size : List.of(1, 2, 10_000)) {
        String options =
            "SET sortedSelectionMergeBlockSize=%d; SET streamingSortedMailboxReceiveBlockSize=%d; "
                .formatted(size, size);
        Command run = Command.query(folders, options + sql, "--format=csv", "--servers=" + servers);
        assertEquals(run.rows(), expected, options + servers + " servers");
      }
    }
  }

  private List<Path> write(TestTable... tables) throws IOException {
    List<Path> folders = new ArrayList<>();
    for (TestTable table : tables) {
      folders.add(table.write(newFolder()));
    }
    return folders;
  }
}
