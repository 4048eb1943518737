package io.pinotsorted.cli.workload;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.List;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.Test;

/** Which queries are found in a file. */
public class WorkloadTest {
  private static final String TIME = "2027/01/01 09:00:00.123 INFO [QueryLogger] [jersey-1] ";
  private static final String ENDED =
      TIME + "requestId=%d,table=t_OFFLINE,timeMs=3,queryEngine=%s,clientIp=unknown,query=%s\n";

  private final List<String> notes = new ArrayList<>();

  @BeforeMethod
  void forgetNotes() {
    notes.clear();
  }

  @Test
  public void aScriptIsCutAtItsOwnSemicolonsOnly() throws IOException {
    assertEquals(
        found(
            """
            -- Bob's report; weekly
            /* first;
               part */ SELECT ';--' AS "a;b" FROM t; -- done
            ;;
            SET enableNullHandling = true;
            set SortedExecution = 'OFF'; SET timeoutMs = 5;
            SELECT /*+ hint */ k // why
            FROM t JOIN u ON t.k = u.k
            -- SELECT 1;
            """),
        List.of(
            "3 1 false SELECT ';--' AS \"a;b\" FROM t",
            "7 1 true SET enableNullHandling = true;\nSELECT /*+ hint */ k // why\nFROM t JOIN u ON t.k = u.k"));
    assertEquals(notes, List.of());
  }

  @Test
  public void paragraphsAreStatementsOnlyIfEachIsOne() throws IOException {
    assertEquals(
        found("SELECT a FROM t\n\n\n-- next\nSELECT b FROM t;\nSELECT c\n\nFROM t"),
        List.of(
            "1 1 false SELECT a FROM t",
            "5 1 false SELECT b FROM t",
            "6 1 false SELECT c\n\nFROM t"));
  }

  @Test
  public void onlyQueriesAreKept() throws IOException {
    assertEquals(
        found(
            "INSERT INTO t FROM FILE 'x';\nDELETE FROM t;\nEXPLAIN PLAN FOR SELECT a FROM t;\nSELEC a;\nSELECT a FROM t"),
        List.of("5 1 false SELECT a FROM t"));
    assertEquals(notes.size(), 4);
    assertTrue(
        notes.get(3).startsWith("The statement at line 4 is left out: SORTED_BAD_SQL"),
        notes.get(3));
  }

  @Test
  public void eachShapeComesOnceBeforeAnyComesTwice() throws IOException {
    assertEquals(
        found(
            """
            SELECT b FROM t;
            SELECT a FROM t WHERE k IN (1, 2);
            SELECT a FROM t WHERE k IN (3);
            select a  from t /* again */ where k in (3);
            """),
        List.of(
            "3 2 false SELECT a FROM t WHERE k IN (3)",
            "1 1 false SELECT b FROM t",
            "2 1 false SELECT a FROM t WHERE k IN (1, 2)"));
  }

  @Test
  public void aLogGivesEachRequestOnceWithItsEngineAndItsWholeText() throws IOException {
    String log =
        TIME
            + "Starting; it's a broker\n"
            + TIME
            + "SQL query for request 1: SELECT a\nFROM t WHERE k = 12\n"
            + TIME
            + "SQL query for request 2: SET sortedExecution='ON'; SELECT b FROM t;\n"
            + TIME
            + "requestId=1 tables=[t_OFFLINE] AUTO by the query\n"
            + ENDED.formatted(1, "multiStage", "SELECT a\nFROM t WHERE k = 1")
            + ENDED.formatted(3, "singleStage", "SELECT c,query FROM t\nLIMIT 3")
            + TIME
            + "It failed\njava.lang.Error: x\n\tat y\n"
            + ENDED.formatted(4, "singleStage", "SELECT c,query FROM t LIMIT 3");
    assertEquals(
        found(log),
        List.of(
            "8 2 false SELECT c,query FROM t\nLIMIT 3",
            "2 1 true SELECT a\nFROM t WHERE k = 12",
            "4 1 false SELECT b FROM t"));
    assertEquals(notes, List.of());
  }

  /** Each as its line, its count, whether it is multi-stage, and the text to send. */
  private List<String> found(String file) throws IOException {
    Workload workload = Workload.read(new BufferedReader(new StringReader(file)), notes::add);
    return workload.queries().stream()
        .map(it -> it.line() + " " + workload.timesOf(it) + " " + it.multiStage() + " " + it.sql())
        .toList();
  }
}
