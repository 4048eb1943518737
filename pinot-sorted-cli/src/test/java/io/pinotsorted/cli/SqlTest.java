package io.pinotsorted.cli;

import static io.pinotsorted.cli.testing.Command.HINT;
import static io.pinotsorted.cli.testing.Command.assertContains;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;

import io.pinotsorted.cli.testing.Command;
import io.pinotsorted.cli.testing.WithFolder;
import io.pinotsorted.testkit.table.TestTable;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** SQL as people type it, and SQL that must be refused by name. */
public class SqlTest extends WithFolder {
  private static final String JOIN = "SELECT " + HINT + " a.k FROM a ";
  private static final String ON = JOIN + "JOIN b ON a.k = b.k ";

  private List<Path> tables;

  @BeforeClass
  void writeTables() throws IOException {
    Path folder = newFolder();
    TestTable a =
        new TestTable("a", "k INT, userName STRING, order LONG, two words INT, tags STRING[]")
            .with("1,ann,30,7,x 3,\u00e9va,10,8,y / 2,bob,20,9,z");
    TestTable b = new TestTable("b", "k INT, s STRING, t INT").with("2,2,9 3,3,1 4,4,5");
    tables = List.of(a.write(folder), b.write(folder));
  }

  @DataProvider
  public Object[][] ordinary() {
    return new Object[][] {
      {"select K from A order by k desc;", "k 3 2 1"},
      {"-- the first\nSELECT k /* key */ FROM a -- here\nORDER BY k LIMIT 1; -- done", "k 1"},
      {"\uFEFF\r\n\tSELECT k\r\nFROM a\r\nORDER BY k LIMIT 1 ;\r\n", "k 1"},
      {
        "SELECT \"order\", \"TWO words\" FROM \"a\" ORDER BY \"order\" LIMIT 1",
        "order,two words 10,8"
      },
      {
        "SELECT USERNAME FROM a_offline x WHERE X.username = '\u00e9va' ORDER BY x.k",
        "userName \u00e9va"
      },
      {"SELECT k AS \"My Key\" FROM a ORDER BY \"my key\" DESC LIMIT 1, 1", "My Key 2"},
      {"SELECT k, k, 10 - k AS k FROM a ORDER BY 3 FETCH FIRST 1 ROWS ONLY", "k,k_2,k_3 3,3,7.0"},
      {"SELECT upper(userName), 5 FROM a ORDER BY 2, k LIMIT 1", "upper(userName),'5' ANN,5"},
      {
        "SELECT CASE WHEN k > 1 THEN 'hi' ELSE 'lo' END c FROM a ORDER BY CAST(k AS LONG)",
        "c lo hi hi"
      },
      {"SELECT k AS \"\u952e\" FROM a WHERE userName IN ('\u5b89', 'bob') ORDER BY k", "\u952e 2"},
      {ON + "AND (a.userName = '\uD83D\uDE00' OR b.t = 1)", "k 3"},
      {"SELECT * FROM b ORDER BY t LIMIT 1", "k,s,t 3,3,1"},
      {"SELECT $segmentName FROM a ORDER BY k LIMIT 2", "$segmentName a_0 a_1"},
      {"SELECT k FROM a WHERE userName NOT LIKE 'a%' ORDER BY k", "k 2 3"},
      {"SELECT k, k + 1 AS n FROM a WHERE k > 99 ORDER BY k", "k,n"},
      {"SELECT k FROM a WHERE 1 = 0 ORDER BY k", "k"},
      {"SELECT k FROM a ORDER BY k LIMIT 0", "k"},
      {"SELECT k FROM a", "k 1 3 2"},
      {"SELECT k FROM a ORDER BY 'k'", "k 1 3 2"},
      {"SELECT * FROM b WHERE k > 2 LIMIT 1 OFFSET 1", "k,s,t 4,4,5"},
      {"SELECT k FROM a WHERE k > 99", "k"},
      {
        "set SORTEDSELECTIONMERGEMODE='auto'; set useMultistageEngine=true; SELECT k FROM a ORDER BY k",
        "k 1 2 3"
      },
      {
        "select /*+ JOINOPTIONS(JOIN_STRATEGY='Sorted') */ A.K, B.* from A join B on (b.K = a.k)",
        "A.k,B.k,s,t 2,2,2,9 3,3,3,1"
      },
      {
        "SELECT " + HINT + " x.k, y.k AS later FROM a x JOIN a AS y ON y.k = x.k + 1",
        "k,later 1,2 2,3"
      },
      {
        "SELECT " + HINT + " tags FROM a LEFT OUTER JOIN b ON a.k = b.k WHERE s LIKE '3%'",
        "tags \"[\"\"y\"\"]\""
      },
      {
        "SET sortedAsofJoin=true; SELECT t FROM a ASOF JOIN b MATCH_CONDITION(a.k > b.k) ON true",
        "t 9"
      },
    };
  }

  @Test(dataProvider = "ordinary")
  public void ordinarySqlIsAnswered(String sql, String expected) {
    assertEquals(
        String.join(" ", Command.query(tables, sql, "--format=CSV").output().lines().toList()),
        expected);
  }

  @DataProvider
  public Object[][] unsupported() {
    return new Object[][] {
      {"SELECT 1", "without FROM"},
      {ON.replace(" a.k FROM", " DISTINCT a.k FROM"), "DISTINCT"},
      {ON.replace(" a.k FROM", " count(*) FROM"), "aggregate COUNT"},
      {"SELECT count(*) FROM a WHERE max(k) > 1", "aggregate MAX"},
      {"SELECT count(*) FROM a WHERE k IN (SELECT k FROM b)", "subquery"},
      {"SELECT k FROM a ORDER BY max(k)", "aggregate MAX"},
      {ON + "GROUP BY a.k", "GROUP BY"},
      {"SELECT k FROM a HAVING k > 1 ORDER BY k", "HAVING"},
      {"SELECT rank() OVER (ORDER BY k) FROM a ORDER BY k", "window function"},
      {"SELECT k FROM a UNION SELECT k FROM b ORDER BY k", "UNION"},
      {"WITH c AS (SELECT k FROM a) SELECT k FROM c ORDER BY k", "WITH"},
      {"SELECT k FROM (SELECT k FROM a) c ORDER BY k", "subquery"},
      {"SELECT k FROM a WHERE k IN (SELECT k FROM b) ORDER BY k", "subquery"},
      {"SELECT k FROM a WHERE k = ? ORDER BY k", "? parameter"},
      {"SELECT a.k FROM a JOIN b ON a.k = b.k", "joinOptions(join_strategy='sorted')"},
      {ON.replace("sorted", "hash"), "join_strategy='hash'"},
      {ON + "JOIN b c ON c.k = a.k", "more than two tables"},
      {JOIN + "CROSS JOIN b", "CROSS JOIN"},
      {JOIN + ", b WHERE a.k = b.k", "comma"},
      {JOIN + "NATURAL JOIN b", "NATURAL JOIN"},
      {JOIN + "JOIN b USING (k)", "USING"},
      {JOIN + "JOIN b ON a.k < b.k", "no usable key"},
      {JOIN + "JOIN b ON a.k = b.k OR a.k = b.t", "no usable key"},
      {JOIN + "JOIN b ON a.k = b.s", "comparing a.k (number) with b.s (text)"},
      {JOIN + "JOIN b ON CAST(a.k AS VARCHAR) = b.s", "'CAST(a.k AS VARCHAR)'"},
      {JOIN + "JOIN b ON a.k IS NOT DISTINCT FROM b.k", "IS NOT DISTINCT FROM"},
      {JOIN + "JOIN b ON b.k BETWEEN a.k AND TIMESTAMPADD(MONTH, 1, a.k)", "MONTH"},
      {JOIN + "LEFT JOIN b ON a.k = b.k WHERE COALESCE(b.t, 1) = 1", "COALESCE"},
      {JOIN + "ASOF JOIN b MATCH_CONDITION(a.k = b.k) ON true", "MATCH_CONDITION"},
      {JOIN + "ASOF JOIN b MATCH_CONDITION(a.k > b.k) ON a.k < b.t", "not just equalities"},
      {ON + "ORDER BY b.t", "ORDER BY b.t"},
      {ON.replace(" a.k FROM", " a.k + 1 FROM"), "'a.k + 1' in a join's SELECT"},
    };
  }

  @Test
  public void onlyQueriesAreRun() {
    Command.query(tables, "DELETE FROM a").assertFails("SORTED_UNSUPPORTED_SQL", "DELETE");
  }

  @Test
  public void storedOrderIsTheSameOnAnyNumberOfServers() throws IOException {
    List<Path> table =
        List.of(new TestTable("t", "k INT").with("5 1 / 9 2 / 3 / 8 0").write(newFolder()));
    for (int servers = 1; servers <= 3; servers++) {
      assertEquals(
          Command.query(table, "SELECT * FROM t", "--format=csv", "--servers=" + servers).rows(),
          "5 1 9 2 3 8 0");
    }
  }

  @Test(dataProvider = "unsupported")
  public void whatItCannotAnswerIsRefusedByName(String sql, String name) {
    Command.query(tables, sql).assertFails("SORTED_UNSUPPORTED_SQL", name, "multi-stage engine");
  }

  @DataProvider
  public Object[][] mistakes() {
    return new Object[][] {
      {" ", "SORTED_BAD_SQL", "empty"},
      {"SELECT order FROM a ORDER BY k", "SORTED_BAD_SQL", "reserved word"},
      {"SELECT k FROM a ORDER BY", "SORTED_BAD_SQL", "line 1, column"},
      {"SELECT k FROM a ORDER k", "SORTED_BAD_SQL", "line 1, column"},
      {"SELECT k FROM a ORDER BY k; SELECT k FROM b", "SORTED_BAD_SQL", "more than one statement"},
      {"SELECT k FROM b WHERE s = \u2018x\u2019 ORDER BY k", "SORTED_BAD_SQL", "QUOTATION MARK"},
      {"SELECT\u00A0k FROM a ORDER BY k", "SORTED_BAD_SQL", "NO-BREAK SPACE"},
      {"SET timeoutMs=soon; SELECT k FROM a ORDER BY k", "SORTED_BAD_SQL", "single quotes"},
      {"SELECT k FROM a ORDER BY 2", "SORTED_BAD_SQL", "from 1 to 1"},
      {"SELECT k FROM a ORDER BY k LIMIT 1.5", "SORTED_BAD_SQL", "LIMIT must be a whole number"},
      {JOIN + "JOIN a ON a.k = a.k", "SORTED_BAD_SQL", "alias"},
      {"SELECT k FROM c ORDER BY k", "SORTED_UNKNOWN_TABLE", "'c'. The tables are a, b"},
      {"SELECT k FROM a_REALTIME ORDER BY k", "SORTED_UNKNOWN_TABLE", "a_REALTIME"},
      {"SELECT z.k FROM a ORDER BY k", "SORTED_UNKNOWN_TABLE", "'z'"},
      {"SELECT nope FROM b ORDER BY k", "SORTED_UNKNOWN_COLUMN", "'nope': b has k, s, t"},
      {"SELECT k FROM b WHERE abs(nope) = 1 ORDER BY k", "SORTED_UNKNOWN_COLUMN", "'nope'"},
      {ON + "WHERE k = 1", "SORTED_UNKNOWN_COLUMN", "write a.k or b.k"},
      {"SELECT k FROM a ORDER BY tags", "SORTED_BAD_KEY", "'tags' is a multi-value column"},
      {JOIN + "JOIN b ON a.tags = b.s", "SORTED_BAD_KEY", "'tags' is a multi-value column"},
      {
        "SET sortedSelectionMergeMode='yes'; SELECT k FROM a ORDER BY k",
        "SORTED_BAD_OPTION",
        "'yes', but it must be one of [OFF, ON, AUTO]"
      },
      {
        "SET sortedSelectionMergeBlockSize=0; SELECT k FROM a ORDER BY k",
        "SORTED_BAD_OPTION",
        "sortedSelectionMergeBlockSize is '0'"
      },
      {"SET timeoutMs=0; SELECT k FROM a ORDER BY k", "SORTED_BAD_OPTION", "timeoutMs"},
      {"SET sortedMemoryBytes='lots'; " + ON, "SORTED_BAD_OPTION", "'lots'"},
      {"SELECT nosuch(k) FROM a ORDER BY k", "SORTED_INVALID_QUERY", "nosuch"},
      {"SELECT k FROM a WHERE k = 'one' ORDER BY k", "SORTED_", "one"},
    };
  }

  @Test(dataProvider = "mistakes")
  public void aMistakeGetsOneLineThatNamesIt(String sql, String code, String cause) {
    Command.query(tables, sql).assertFails(code, cause);
  }

  @Test
  public void sqlIsReadFromStandardInputInUnicodeOnly() {
    String sql = "SELECT k FROM a WHERE userName = '\u00e9va' ORDER BY k\r\n";
    String[] arguments = {"query", "--table", "a=" + tables.get(0), "--format=csv", "-"};
    for (Charset charset : List.of(UTF_8, StandardCharsets.UTF_16LE, StandardCharsets.UTF_16BE)) {
      assertEquals(
          Command.run(("\uFEFF" + sql).getBytes(charset), Map.of(), arguments).rows(), "3");
    }
    Command.run(sql.getBytes(StandardCharsets.ISO_8859_1), Map.of(), arguments)
        .assertFails("save it as UTF-8");
  }

  @Test
  public void explainShowsTheJoinAndEachSidesServerPlan() {
    String plan = explain(JOIN + "LEFT JOIN b ON a.k = b.k AND b.t > 2 ORDER BY a.k DESC LIMIT 5");
    assertContains(
        plan,
        "OUTPUT(offset:0,limit:5)",
        "MERGE_JOIN(kind:EQUI,type:LEFT,mergeOn:KEY,on:a.k = b.k)",
        "MERGE_STREAMS(table:a,order:[k DESC]",
        "MERGE_STREAMS(table:b,order:[k DESC]",
        "predicate:t > '2'");
    assertEquals(StringUtils.countMatches(plan, "COMBINE_SELECT_ORDERBY_STREAMING"), 2, plan);
    assertFalse(plan.contains("SORT("), plan);
    assertContains(explain(JOIN + "FULL JOIN b ON a.k = b.k ORDER BY a.k"), "SORT(a.k)");
    assertFalse(
        explain("SET sortedSelectionMergeMode='OFF';", "SELECT k FROM a ORDER BY k")
            .contains("ORDERBY_STREAMING"));
  }

  @Test
  public void aJoinOnTimeMergesInTheStoredOrderUnlessTheHintSaysOtherwise() {
    String byTime =
        "SELECT " + HINT + " x.k FROM b x ASOF JOIN b y MATCH_CONDITION(x.k > y.k) ON x.t = y.t";
    String byKey =
        "SELECT " + HINT + " x.k FROM b x ASOF JOIN b y MATCH_CONDITION(x.t > y.t) ON x.k = y.k";
    assertContains(explain(byTime), "kind:ASOF", "mergeOn:TIME");
    assertContains(explain(byKey), "mergeOn:KEY");
    assertContains(
        explain(byKey.replace("'sorted'", "'sorted', merge_order='time'")), "mergeOn:TIME");
    assertContains(explain(JOIN + "JOIN b ON b.k - a.k BETWEEN -1 AND 1"), "kind:INTERVAL");
  }

  @Test
  public void badArgumentsExitWithTwo() {
    String table = "a=" + tables.get(0);
    Map<String, List<String>> cases =
        Map.of(
            "give --table NAME=DIR or --controller", List.of(),
            "--table takes NAME=DIR", List.of("--table", "somewhere"),
            "twice", List.of("--table", table, "--table", "A=other"),
            "--servers must be from 1 to 64", List.of("--table", table, "--servers", "0"),
            "does not go with --controller", List.of("--table", table, "--server-tls", "true"),
            "needs --format csv", List.of("--table", table, "--escape-formulas"),
            "'xml'", List.of("--table", table, "--format", "xml"));
    cases.forEach(
        (message, flags) -> {
          Command run =
              Command.query(List.of(), "SELECT k FROM a ORDER BY k", flags.toArray(String[]::new));
          assertEquals(run.status(), 2, run.err());
          assertContains(run.err(), message);
        });
    assertContains(Command.run().err(), "demo", "query", "inspect", "bench");
    assertContains(Command.run("query", "--help").output(), "--controller");
  }

  private String explain(String sql) {
    return explain("", sql);
  }

  private String explain(String options, String sql) {
    return Command.query(tables, options + "EXPLAIN PLAN FOR " + sql).output();
  }
}
