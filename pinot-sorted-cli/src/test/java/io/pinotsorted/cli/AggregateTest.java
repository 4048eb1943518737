package io.pinotsorted.cli;

import static org.testng.Assert.assertEquals;

import io.pinotsorted.cli.testing.Command;
import io.pinotsorted.cli.testing.WithFolder;
import io.pinotsorted.testkit.table.TestTable;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.TimeZone;
import org.apache.commons.lang3.ArrayUtils;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Aggregates of one table, through the embedded servers and Pinot's reducer. */
public class AggregateTest extends WithFolder {
  /** One in the morning comes twice in New York, an hour apart. */
  private static final long FIRST_ONE_OCLOCK = Instant.parse("2025-11-02T05:00:00Z").toEpochMilli();

  private static final int KEYS = 12_000;

  private List<Path> tables;

  @BeforeClass
  void writeTables() throws IOException {
    Path folder = newFolder();
    TestTable t =
        new TestTable("t", "k INT, s STRING, v INT")
            .with("null,a,1 10,a,3 20,a,5 / null,b,2 10,b,4 20,b,null 70,a,7");
    TestTable typed =
        new TestTable("typed", "at TIMESTAMP, price BIG_DECIMAL, id BYTES")
            .sealed(
                2,
                i ->
                    TestTable.row(
                        FIRST_ONE_OCLOCK + i * 3_600_000L, new BigDecimal("1.5"), new byte[] {7}));
    // Each server's own top groups are not the top groups of both.
    TestTable many =
        new TestTable("many", "k INT, v INT")
            .sealed(KEYS, k -> TestTable.row(k, k == 9 ? KEYS / 2 + 1 : k))
            .sealed(KEYS, k -> TestTable.row(k, k == 9 ? KEYS / 2 + 1 : KEYS - k));
    tables = List.of(t.write(folder), typed.write(folder), many.write(folder));
  }

  @DataProvider
  public Object[][] answers() {
    return new Object[][] {
      {"SELECT k, SUM(v) FROM t GROUP BY k ORDER BY k NULLS FIRST", ",3.0 10,7.0 20,5.0 70,7.0"},
      {
        "select K, sum(x.V) Total from T x group by 1 having total > 5 order by TOTAL, k desc;",
        "70,7.0 10,7.0"
      },
      {
        "SELECT FLOOR(k / 60) m, s, COUNT(*) FROM t WHERE k > 0 GROUP BY m, s ORDER BY m, s",
        "0.0,a,2 0.0,b,2 1.0,a,1"
      },
      {"SELECT k, COUNT(v) FROM t GROUP BY k ORDER BY k LIMIT 2 OFFSET 1", "20,1 70,1"},
      {"SELECT s, SUM(v) v FROM t GROUP BY s HAVING SUM(v) > 1 ORDER BY SUM(v)", "b,6.0 a,16.0"},
      {"SELECT s FROM t GROUP BY s, k HAVING k > 10 ORDER BY k, s", "a b a"},
      {"SELECT DISTINCT k FROM t ORDER BY k DESC NULLS LAST LIMIT 3", "70 20 10"},
      {"SELECT COUNT(*), COUNT(DISTINCT s) FROM t WHERE NOT v = 7", "5,2"},
      {"SELECT k, COUNT(*) FROM t WHERE k > 99 GROUP BY k", ""},
      {"SELECT k, COUNT(*) FROM t WHERE 1 = 0 GROUP BY k", ""},
      {"SELECT k, SUM(v) FROM many GROUP BY k ORDER BY 2 DESC LIMIT 1", "9,12002.0"},
      {"SELECT k FROM many GROUP BY k HAVING MAX(v) = 11999 ORDER BY k LIMIT 5", "1 11999"},
      {"SELECT COUNT(*) FROM many GROUP BY k LIMIT 2", "2 2"},
    };
  }

  @Test(dataProvider = "answers")
  public void givesTheWholeAnswerOnAnyNumberOfServers(String sql, String rows) {
    for (String servers : List.of("1", "2")) {
      assertEquals(csv("SET numGroupsLimit = 100; " + sql, "--servers", servers).rows(), rows);
    }
  }

  @Test
  public void valuesAreWrittenAsInASelectionWhateverTheZone() {
    TimeZone zone = TimeZone.getDefault();
    TimeZone.setDefault(TimeZone.getTimeZone("America/New_York"));
    try {
      assertEquals(
          Command.query(tables, "SELECT DISTINCT * FROM typed ORDER BY \"at\"", "--format", "jsonl")
              .output(),
          Command.query(tables, "SELECT * FROM typed ORDER BY \"at\"", "--format", "jsonl")
              .output());
    } finally {
      TimeZone.setDefault(zone);
    }
  }

  @Test
  public void namesTheColumnsAndExplains() {
    assertEquals(
        csv("SELECT k, COUNT(*) k, MAX(v) FROM t GROUP BY t.k").output().lines().findFirst(),
        Optional.of("k,k_2,max(v)"));
    Command.assertContains(
        csv("EXPLAIN PLAN FOR SELECT k, MAX(v) FROM t GROUP BY k").output(),
        "COMBINE_GROUP_BY_STREAMING");
  }

  @Test
  public void droppedGroupsFailTheCommand() {
    Command run =
        csv(
            "SET sortedExecution = 'OFF'; SET numGroupsLimit = 100; SELECT k, COUNT(*) FROM many GROUP BY k");
    assertEquals(run.status(), 1);
    Command.assertContains(run.err(), "SORTED_INCOMPLETE_RESULT", "numGroupsLimit");
  }

  @Test
  public void badInputIsNamed() {
    csv("SELECT nope, COUNT(*) FROM t GROUP BY nope")
        .assertFails("SORTED_UNKNOWN_COLUMN", "'nope'");
    csv("SELECT s, COUNT(*) FROM t GROUP BY k").assertFails("SORTED_BAD_SQL", "'s'");
    csv("SELECT COUNT(*) FROM t HAVING COUNT(*) > 9")
        .assertFails("SORTED_UNSUPPORTED_SQL", "HAVING without");
    csv("SELECT k, SUM(s) FROM t GROUP BY k").assertFails("SORTED_INVALID_QUERY");
    csv("SET sortedExecution = 'yes'; SELECT COUNT(*) FROM t")
        .assertFails("SORTED_BAD_OPTION", "'yes'");
    csv("SELECT COUNT(*) FROM t GROUP BY groovy('{}', 'arg0', k)")
        .assertFails("SORTED_GROOVY_REFUSED");
  }

  private Command csv(String sql, String... flags) {
    return Command.query(tables, sql, ArrayUtils.addAll(flags, "--format", "csv"));
  }
}
