package io.pinotsorted.it.suite;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.it.cluster.Answer;
import io.pinotsorted.it.cluster.Await;
import io.pinotsorted.it.cluster.Rerun;
import io.pinotsorted.it.table.Table;
import io.pinotsorted.testkit.oracle.Answers;
import io.pinotsorted.testkit.oracle.Oracle;
import java.io.IOException;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.pinot.spi.data.DimensionFieldSpec;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.testng.annotations.AfterClass;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** What {@code AUTO} chooses from what real servers say of their segments, against H2. */
public class PlannerIT extends ClusterTest {
  private static final int ROWS_A_SEGMENT = 50_000;
  private static final int SEGMENTS = 4;
  private static final int GADGETS = 200;
  private static final String LOOKUP = "SORTED_LOOKUP_JOIN";
  private static final String BY_INDEX = "/*+ joinOptions(join_strategy='lookup') */ ";
  private static final String LITTLE_MEMORY = "SET sortedMemoryBytes = 200000; ";

  private Oracle oracle;

  /** No config says that {@code readings} is sorted on {@code ts}, or cut by it. */
  @BeforeClass
  public void loadTables() throws IOException, SQLException {
    Table readings = readings("readings");
    for (int i = 0; i < SEGMENTS; i++) {
      int first = i * ROWS_A_SEGMENT;
      readings.segment(
          i % 2,
          ROWS_A_SEGMENT,
          n ->
              new Object[] {
                (long) first + n,
                n % 97 == 0 ? null : n * 31 % (GADGETS + 10),
                (first + n) * 7919 % 150_001
              });
    }
    Table gadgets = gadgets("gadgets");
    Table dimension = gadgets("gadget_dimension").asDimension("gadget");
    Table none = readings("no_readings");
    load(readings, gadgets, dimension, none);
    oracle = new Oracle();
    for (Table table : List.of(readings, gadgets, dimension, none)) {
      KeyTables.copy(table, oracle);
    }
    oracle.execute("CREATE INDEX ON gadgets (gadget); CREATE INDEX ON gadget_dimension (gadget)");
    oracle.execute("CREATE INDEX ON readings (serial); CREATE INDEX ON readings (gadget)");
    // A first query waits only briefly for the servers' records.
    Await.until(
        "the broker knows that ts is sorted",
        Duration.ofSeconds(20),
        () ->
            implementationPlan(AUTO + latest("", "JOIN gadgets"))
                .contains("SORTED_SCAN [ts DESC]"));
  }

  @AfterClass(alwaysRun = true)
  public void closeOracle() throws SQLException {
    oracle.close();
  }

  @DataProvider
  public Object[] latestRows() {
    return new Object[] {
      latest("", "JOIN gadgets"),
      latest("", "LEFT JOIN gadgets"),
      latest("", "JOIN gadget_dimension"),
      latest(BY_INDEX, "JOIN gadget_dimension"),
      latest(BY_INDEX, "LEFT JOIN gadget_dimension"),
      "SELECT r.ts, g.country FROM gadgets g RIGHT JOIN readings r ON r.gadget = g.gadget ORDER BY r.ts DESC LIMIT 150"
    };
  }

  @Test(dataProvider = "latestRows")
  public void aLimitStopsTheScanBehindASmallTable(String sql) throws IOException, SQLException {
    Answer answer = check("", sql, LOOKUP);
    long sent =
        answer.json().path("stageStats").findParents("table").stream()
            .mapToLong(scan -> scan.path("emittedRows").asLong())
            .sum();
    assertTrue(sent > 0 && sent < ROWS_A_SEGMENT / 2, sent + " rows left the scans");
  }

  @DataProvider
  public Object[][] wholeTables() {
    String byCountry =
        " g.country, COUNT(*), MAX(r.serial) FROM readings r %s GROUP BY g.country ORDER BY g.country";
    return new Object[][] {
      {"SELECT" + byCountry.formatted("JOIN gadgets g ON r.gadget = g.gadget"), LOOKUP},
      {
        "SELECT "
            + BY_INDEX
            + byCountry.formatted("JOIN gadget_dimension g ON r.gadget = g.gadget"),
        LOOKUP
      },
      {"SELECT" + byCountry.formatted("RIGHT JOIN gadgets g ON r.gadget = g.gadget + 100"), LOOKUP},
      {
        "SELECT"
            + byCountry.formatted(
                "JOIN gadgets g ON r.gadget IS NOT DISTINCT FROM NULLIF(g.gadget, 3)"),
        "IS NOT DISTINCT FROM"
      },
      {
        "SELECT COUNT(*), MAX(ts) FROM readings WHERE ts IN (SELECT CAST(serial AS BIGINT) FROM readings)",
        "_JOIN(SEMI)"
      },
    };
  }

  @Test(dataProvider = "wholeTables")
  public void wholeTablesRunOnOurKernels(String sql, String operator)
      throws IOException, SQLException {
    check("", sql, operator);
  }

  @Test
  public void aSideThatProvesLargeSpills() throws IOException, SQLException {
    String sql =
        "SELECT COUNT(*), MAX(a.ts - b.ts) FROM readings a JOIN (SELECT * FROM readings WHERE %s) b ON a.serial = b.serial"
            .formatted(
                String.join(
                    " AND ",
                    IntStream.range(3, 11).mapToObj("MOD(ts, %d) >= 0"::formatted).toList()));
    assertSpills(sql, LOOKUP);
  }

  @Test
  public void groupsWithNoOrderSpill() throws IOException, SQLException {
    assertSpills(
        "SELECT COUNT(*), MAX(n) FROM (SELECT serial, COUNT(*) n FROM readings GROUP BY serial) t",
        "HASH_AGGREGATE");
  }

  @Test
  public void aTableWithNoSegmentsCanBeEitherSide() throws IOException, SQLException {
    for (String from :
        List.of(
            "no_readings r %s gadgets g",
            "gadgets g %s no_readings r", "readings g %s no_readings r")) {
      for (String join : List.of("JOIN", "LEFT JOIN", "RIGHT JOIN")) {
        String sql =
            "SELECT COUNT(*), COUNT(r.ts) FROM " + from.formatted(join) + " ON r.gadget = g.gadget";
        for (String mode : List.of(AUTO, ON)) {
          assertEquals(
              Answers.byValue(rows(mode + NULLS + sql)),
              Answers.byValue(oracle.query(sql)),
              mode + sql);
        }
      }
    }
  }

  @Test
  public void aCountOfNoSegmentsIsZero() throws IOException {
    for (String nulls : List.of("", NULLS)) {
      assertEquals(
          Answers.byValue(
              rows(AUTO + nulls + "SELECT COUNT(*), COUNT(DISTINCT ts) FROM no_readings")),
          Answers.byValue(Answers.parse("0,0")));
    }
  }

  @DataProvider
  public Object[] pinotsFaults() {
    String pairs =
        " FROM gadgets a JOIN gadget_dimension b ON a.gadget = b.gadget + 150 ORDER BY 1 LIMIT 3";
    return new Object[] {
      "SELECT a.gadget, SUM(a.gadget) OVER ()" + pairs,
      "SELECT a.gadget, ROW_NUMBER() OVER (ORDER BY a.gadget) + 1" + pairs,
      "SELECT gadget, COUNT(size) OVER () + 1 FROM gadgets WHERE gadget IN (SELECT size FROM gadgets) ORDER BY 1 LIMIT 3",
      "SELECT COUNT(*) FROM gadgets WHERE gadget IN (SELECT size FROM gadgets WHERE gadget < 9)",
      "SELECT COUNT(*) FROM gadgets a JOIN gadgets b ON a.tag IS NOT DISTINCT FROM b.tag WHERE a.gadget < 5 AND b.gadget < 9",
      "SELECT COUNT(*) FROM gadgets WHERE size IS NULL OR size > 5",
      "SELECT COUNT(*) FROM gadgets WHERE size IS NULL OR size IN (1, 2, 3)",
      "SELECT COUNT(*) FROM gadgets WHERE size IS NULL OR size NOT IN (1, 2)",
      "SELECT COUNT(*) FROM gadgets WHERE NOT (size = 7 AND size IS NOT NULL)",
      "SELECT COUNT(*) FROM gadgets WHERE COALESCE(size, 9) > 5",
      "SELECT gadget, size IS NOT NULL AND size IN (1, 2), size IS NULL OR size > 5 FROM gadgets ORDER BY 1 LIMIT 20",
      "SELECT SUM(CASE WHEN size IS NULL OR size BETWEEN 3 AND 9 THEN 1 ELSE 0 END) FROM gadgets",
      "SELECT COUNT(*) FILTER (WHERE size IS NULL OR size > 5) FROM gadgets",
      "SELECT size, COUNT(*) FROM gadgets GROUP BY size HAVING MAX(size) IS NULL OR MAX(size) > 47 ORDER BY 1",
      "SELECT COUNT(*) FROM gadgets a LEFT JOIN gadgets b ON a.gadget = b.gadget AND (a.size IS NULL OR a.size > 5) WHERE b.gadget IS NULL OR b.gadget > 150",
      "SELECT COUNT(*) FROM (SELECT gadget FROM gadgets WHERE size > 5 UNION ALL SELECT gadget FROM gadgets WHERE size IS NULL OR size > 5) t",
    };
  }

  @Test(dataProvider = "pinotsFaults")
  public void whatPinotGetsWrongIsRightAtOnce(String sql) throws IOException, SQLException {
    for (String mode : List.of(AUTO, ON)) {
      assertEquals(
          Answers.byValue(rows(mode + NULLS + sql)),
          Answers.byValue(oracle.query(sql)),
          mode + sql);
    }
  }

  @Test
  public void anOuterJoinsNullsPassANullTestWithNullHandlingOff() throws IOException, SQLException {
    for (String test :
        List.of("b.gadget IS NULL OR b.gadget > 50", "COALESCE(b.gadget, 99) > 50")) {
      String sql =
          "SELECT COUNT(*) FROM gadgets a LEFT JOIN gadgets b ON a.gadget = b.gadget + 100 WHERE "
              + test;
      assertEquals(Answers.byValue(rows(AUTO + sql)), Answers.byValue(oracle.query(sql)), sql);
    }
  }

  @Test
  public void aSpoolDoesNotConfuseStagesThatDifferInANullTest() throws IOException, SQLException {
    String count =
        "SELECT COUNT(*) FROM (SELECT gadget FROM gadgets WHERE %s) a JOIN gadget_dimension b ON a.gadget = b.%s";
    String twice =
        count.formatted("size > 5", "size")
            + " UNION ALL "
            + count.formatted("size IS NULL OR size > 5", "gadget");
    Answer answer =
        broker.allowing(Rerun.EXACT).query(AUTO + NULLS + "SET useSpools = true; " + twice);
    assertEquals(
        Set.copyOf(Answers.byValue(answer.rows())),
        Set.copyOf(Answers.byValue(oracle.query(twice))));
    assertTrue(answer.ranAgain(Rerun.EXACT), answer.report());
  }

  @DataProvider
  public Object[] misleadingHints() {
    String count = "SELECT %s COUNT(*), COUNT(g.size) FROM readings r ";
    String byIndex = count.formatted(BY_INDEX);
    String local =
        count.formatted(
            "/*+ joinOptions(left_distribution_type='local', right_distribution_type='broadcast') */");
    String replicated = "gadget_dimension /*+ tableOptions(is_replicated='true') */ g";
    return new Object[] {
      byIndex + "JOIN gadget_dimension g ON r.gadget = g.gadget",
      byIndex + "JOIN gadget_dimension g ON r.gadget = g.size",
      byIndex + "RIGHT JOIN gadget_dimension g ON r.gadget = g.gadget",
      byIndex
          + "JOIN (SELECT gadget, gadget AS size FROM gadget_dimension) g ON r.gadget = g.gadget",
      local + "RIGHT JOIN gadgets g ON r.gadget = g.gadget + 100",
      count.formatted("") + "JOIN " + replicated + " ON r.gadget = g.gadget",
      "SELECT COUNT(*) FROM " + replicated + " LEFT JOIN gadgets b ON g.gadget < b.size",
    };
  }

  @Test(dataProvider = "misleadingHints")
  public void aHintThatWouldChangeTheAnswerIsLeftOut(String sql) throws IOException, SQLException {
    Answer answer = broker.allowing(Rerun.EXACT).query(AUTO + NULLS + sql);
    assertEquals(
        Answers.byValue(answer.rows()),
        Answers.byValue(oracle.query(sql.replaceAll("/\\*.*?\\*/", ""))),
        sql);
    assertTrue(answer.ranAgain(Rerun.EXACT), answer.report());
  }

  @Test
  public void decimalsOfTwoScalesMatchAsTheyDoInPinot() throws IOException {
    Table prices =
        new Table("prices")
            .column("id", DataType.INT)
            .column("price", DataType.BIG_DECIMAL)
            .raw("price");
    for (int server = 0; server < 2; server++) {
      prices.segment(
          server,
          ROWS_A_SEGMENT,
          n -> new Object[] {n, BigDecimal.valueOf(n / 2 % 5000).setScale(n % 2)});
    }
    load(prices);
    String join =
        "SELECT COUNT(*), MAX(a.id) FROM prices a JOIN (SELECT price FROM prices WHERE id < 4) b ON a.price = b.price";
    assertContains(implementationPlan(AUTO + join), "AFTER KEYS");
    String in =
        "SELECT COUNT(*) FROM prices WHERE price IN (SELECT price FROM prices WHERE MOD(id, 2) = 1)";
    for (String sql : List.of(join, in)) {
      assertEquals(rows(AUTO + sql), rows(sql), sql);
    }
  }

  @Test
  public void aSideThatSpillsStillFiltersTheOther() throws IOException, SQLException {
    String sql =
        "SELECT COUNT(*), MAX(r.ts) FROM (SELECT serial FROM readings WHERE ts < 100) a CROSS JOIN gadgets g"
            + " JOIN readings r ON r.serial = a.serial AND r.gadget = g.gadget";
    assertSpills(sql, "AFTER KEYS");
    Answer answer = check(LITTLE_MEMORY, sql, "AFTER KEYS");
    assertTrue(answer.json().path("numDocsScanned").asLong() < ROWS_A_SEGMENT, answer.report());
  }

  @Test
  public void soundHintsAreKept() throws IOException, SQLException {
    check(
        "",
        "SELECT /*+ joinOptions(left_distribution_type='local', right_distribution_type='local') */ COUNT(*) FROM readings r"
            + " JOIN gadget_dimension /*+ tableOptions(is_replicated='true') */ g ON r.gadget = g.gadget",
        LOOKUP);
  }

  private void assertSpills(String sql, String operator) throws IOException, SQLException {
    long before = meter("sortedBytesSpilled");
    check(LITTLE_MEMORY, sql, operator);
    assertTrue(meter("sortedBytesSpilled") > before, "nothing spilled");
    assertNothingLeft();
  }

  private Answer check(String options, String sql, String operator)
      throws IOException, SQLException {
    String query = AUTO + NULLS + options + sql;
    assertContains(implementationPlan(query), operator);
    Answer answer = broker.query(query);
    assertEquals(Answers.byValue(answer.rows()), Answers.byValue(oracle.query(sql)), sql);
    return answer;
  }

  private static String latest(String hint, String join) {
    return "SELECT %sr.ts, g.country FROM readings r %s g ON r.gadget = g.gadget ORDER BY r.ts DESC LIMIT 150"
        .formatted(hint, join);
  }

  private static Table readings(String name) {
    return new Table(name)
        .column("ts", DataType.LONG)
        .column("gadget", DataType.INT)
        .column("serial", DataType.INT);
  }

  private static Table gadgets(String name) {
    FieldSpec country = new DimensionFieldSpec("country", DataType.STRING, true);
    country.setNullable(false);
    return new Table(name)
        .column("gadget", DataType.INT)
        .column(country)
        .column("size", DataType.INT)
        .column("tag", DataType.BYTES)
        .segment(
            0,
            GADGETS,
            n ->
                new Object[] {
                  n, "C" + n % 7, n % 5 == 0 ? null : n % 50, new byte[] {(byte) (n % 3)}
                });
  }
}
