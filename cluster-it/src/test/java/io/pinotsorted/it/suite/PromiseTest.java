package io.pinotsorted.it.suite;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.it.cluster.Answer;
import io.pinotsorted.it.cluster.Broker;
import io.pinotsorted.it.cluster.Rerun;
import io.pinotsorted.it.table.Table;
import io.pinotsorted.testkit.oracle.Answers;
import io.pinotsorted.testkit.table.TestTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.testng.annotations.AfterClass;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.DataProvider;

/** Checks that an answer under {@code AUTO} is exact, or that the query fails by name. */
public abstract class PromiseTest extends ClusterTest {
  /** So that Pinot's own plan gives its columns where a cap on rows would fail it. */
  private static final String OFF =
      "SET sortedExecution = 'OFF'; SET maxRowsInJoin = 10000000; SET maxRowsInWindow = 10000000; ";

  /** Queries under {@code OFF} that Pinot's own plan failed, which can leave it blocks. */
  private final Set<Answer> failedUnderOff = ConcurrentHashMap.newKeySet();

  /** Pinot's two engines. */
  public enum Engine {
    SINGLE_STAGE,
    MULTI_STAGE;

    Answer ask(Broker broker, String sql) throws IOException {
      return this == SINGLE_STAGE ? broker.querySingleStage(sql) : broker.query(sql);
    }
  }

  @DataProvider
  public Object[][] servers() {
    return new Object[][] {{1}, {2}};
  }

  @DataProvider
  public Object[][] enginesAndServers() {
    return onOneServerAndTwo((Object[]) Engine.values());
  }

  @BeforeClass
  public void forgetWhatOthersLeft() throws IOException {
    assertNothingLeft(mailbox -> true);
  }

  /** A first run that fails at one of Pinot's caps must not leave its blocks behind. */
  @AfterClass
  public void failedRunsLeftNothing() throws IOException {
    assertNothingLeft(mailbox -> failedUnderOff.stream().anyMatch(answer -> answer.owns(mailbox)));
  }

  /** Each case twice, followed by a number of servers. */
  static Object[][] onOneServerAndTwo(Object... cases) {
    List<Object[]> all = new ArrayList<>();
    for (Object each : cases) {
      all.add(new Object[] {each, 1});
      all.add(new Object[] {each, 2});
    }
    return all.toArray(Object[][]::new);
  }

  /**
   * INT columns. Segments are written as {@code "1,10 2,null / 3,30"}, and go round the servers.
   */
  static Table ints(String name, String columns, String segments, int... servers) {
    Table table = new Table(name);
    for (String column : columns.split(", ")) {
      table.column(column, DataType.INT);
    }
    String[] parts = segments.split(" / ");
    for (int i = 0; i < parts.length; i++) {
      table.segment(servers[i % servers.length], TestTable.numbers(parts[i]));
    }
    return table;
  }

  /**
   * Runs a query under {@code AUTO}, where it may take the exact path. It must succeed, be flagged
   * as cut in no way, and have the columns that {@code OFF} gives.
   */
  Answer uncut(Engine engine, String sql) throws IOException {
    Answer answer = engine.ask(broker.allowing(Rerun.EXACT), AUTO + sql);
    assertEquals(answer.errors(), "", describe(answer));
    assertEquals(answer.cuts(), List.of(), answer.cuts() + " are set by " + describe(answer));
    Answer pinots = engine.ask(broker, OFF + sql);
    if (pinots.errors().contains("\"segmentBoundaryValue\" is null")) {
      failedUnderOff.add(pinots);
      // Pinot can fail where a segment's last row has a null key. The order changes no column.
      pinots = engine.ask(broker, OFF + sql.replaceFirst(" ORDER BY [^()]*(?= LIMIT)", ""));
    } else if (pinots.failed() && engine == Engine.SINGLE_STAGE) {
      // Pinot fails on a HAVING if no aggregate is selected. It has no effect on the columns.
      pinots = engine.ask(broker, OFF + sql.replaceFirst(" HAVING .*?(?= ORDER BY| LIMIT|$)", ""));
    }
    assertEquals(pinots.errors(), "", describe(pinots));
    assertEquals(answer.columns(), pinots.columns(), describe(answer));
    return answer;
  }

  /** The rows must come in this order. Numbers compare by value, as {@link #uncut} checks types. */
  Answer assertExact(Engine engine, String sql, List<List<Object>> expected) throws IOException {
    Answer answer = uncut(engine, sql);
    assertEquals(
        Answers.byValue(answer.rows()),
        Answers.byValue(expected),
        "%s for %s from %s".formatted(answer.rows(), expected, describe(answer)));
    return answer;
  }

  static void assertRefused(Answer answer, String name) {
    assertFailsWithNoRows(answer);
    assertContains(answer.errors(), name);
  }

  static void assertFailsWithNoRows(Answer answer) {
    assertTrue(answer.failed(), "no error from " + describe(answer));
    assertEquals(answer.json().at("/resultTable/rows").size(), 0, "rows of " + describe(answer));
  }

  static String describe(Answer answer) {
    return answer.sql() + "\n" + answer.report() + "\n";
  }
}
