package io.pinotsorted.it.suite;

import static io.pinotsorted.it.suite.LargeTables.ROWS;
import static io.pinotsorted.testkit.oracle.Answers.parse;
import static io.pinotsorted.testkit.oracle.Answers.row;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import io.pinotsorted.it.cluster.Answer;
import io.pinotsorted.testkit.oracle.Answers;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** What shows only when inputs outgrow the mailboxes: skew, early stops and bounded memory. */
public class LargeInputIT extends ClusterTest {
  private static final String SELF_JOIN = " FROM parity a JOIN parity b ON a.k = b.k";

  @BeforeClass
  public void loadTables() throws IOException {
    LargeTables.load();
  }

  @DataProvider
  public Object[][] parallelisms() {
    return new Object[][] {{1}, {2}, {3}, {4}};
  }

  /** Each sender feeds only some of its receivers, which deadlocks a naive merge. */
  @Test(dataProvider = "parallelisms")
  public void placementThatFollowsTheHashDoesNotDeadlock(int parallelism) throws IOException {
    String options = blockSize(200) + "SET stageParallelism = " + parallelism + "; ";
    for (String hash : List.of("absHashCode", "hashCode", "murmur")) {
      String sql =
          options
              + "SET hashFunction = '%s'; ".formatted(hash)
              + "SELECT %s COUNT(*), SUM(CAST(b.v AS BIGINT))".formatted(SORTED)
              + SELF_JOIN;
      assertEquals(mergedJoin(sql), List.of(row(ROWS, ROWS * (ROWS - 1) / 2)), sql);
    }
  }

  @Test(dataProvider = "parallelisms")
  public void skewUnderTwoJoinsAndAnOrderDoesNotDeadlock(int parallelism) throws IOException {
    String sql =
        blockSize(200)
            + "SET stageParallelism = %d; SELECT %s a.k, c.v".formatted(parallelism, SORTED)
            + SELF_JOIN
            + " JOIN parity c ON b.k = c.k ORDER BY a.k LIMIT 2 OFFSET 100000";
    assertEquals(mergedJoin(sql), parse("100000,100000 100001,100001"));
    assertNothingLeft();
  }

  @Test
  public void aJoinLargerThanMaxRowsInJoinRunsWhereTheHashJoinFails() throws IOException {
    String select = "SET maxRowsInJoin = 1000; SELECT %s COUNT(*)" + SELF_JOIN;
    assertFails(broker.query(select.formatted("")), "number of rows limit");
    assertEquals(mergedJoin(select.formatted(SORTED)), List.of(row(ROWS)));
  }

  @Test
  public void aLimitAboveTheJoinStopsTheScans() throws IOException {
    for (String tail : List.of(" LIMIT 10", " ORDER BY a.k LIMIT 10")) {
      Answer answer =
          broker.query(blockSize(100) + "SELECT " + SORTED + " a.k, b.v" + SELF_JOIN + tail);
      assertEquals(answer.rows().size(), 10);
      answer.rows().forEach(row -> assertEquals(row.get(0), row.get(1)));
      assertLeavesSentLittle(answer);
    }
  }

  @Test
  public void paddedRowsOfAnIntervalJoinArriveBeforeTheInputEnds() throws IOException {
    String gappy = "(SELECT * FROM parity WHERE MOD(v, 100) >= 10) b";
    for (String from :
        List.of(
            "parity a LEFT JOIN " + gappy,
            gappy + " RIGHT JOIN parity a",
            "parity a FULL JOIN " + gappy)) {
      Answer answer =
          broker.query(
              NULLS
                  + blockSize(100)
                  + "SELECT %s a.k FROM %s ON b.k BETWEEN a.k - 1 AND a.k + 1 WHERE b.k IS NULL LIMIT 3"
                      .formatted(SORTED, from));
      Answers.assertSameInAnyOrder(answer.rows(), parse("0 1 2"), answer.sql());
      assertLeavesSentLittle(answer);
    }
  }

  @Test
  public void aJoinThatSucceedsReleasesEveryMailbox() throws IOException {
    assertNothingLeft();
    // Earlier failures leave Pinot's empty mailboxes, which may expire meanwhile.
    long before = probes().held("mailboxes");
    mergedJoin("SELECT " + SORTED + " COUNT(*)" + SELF_JOIN);
    assertNothingLeft();
    assertTrue(probes().held("mailboxes") <= before);
  }

  @Test
  public void aFilteredColocatedSelfJoinStopsAtItsLimit() throws IOException {
    List<List<Object>> rows =
        mergedJoin(
            "SELECT "
                + sortedWith("is_colocated_by_join_keys='true'")
                + " a.k, a.v, b.v"
                + SELF_JOIN
                + " WHERE a.v BETWEEN 1000 AND 2000 LIMIT 10");
    assertEquals(Set.copyOf(rows).size(), 10);
    for (List<Object> row : rows) {
      long k = (Long) row.get(0);
      assertTrue(k >= 1000 && k <= 2000 && row.equals(row(k, k, k)), row.toString());
    }
  }

  @Test
  public void anEmptySideStopsTheOther() throws IOException {
    String none = "(SELECT * FROM parity WHERE MOD(v, 2) = 5)";
    for (String from : List.of(none + " a JOIN parity b", "parity a JOIN " + none + " b")) {
      Answer answer =
          broker.query(
              blockSize(100) + "SELECT " + SORTED + " a.v, b.v FROM " + from + " ON a.k = b.k");
      assertEquals(answer.rows(), List.of());
      assertLeavesSentLittle(answer);
    }
  }

  @Test
  public void equalKeysOnTwoServersGiveEveryRowOnce() throws IOException {
    List<List<Object>> rows =
        mergedReceive(STREAMING + "SELECT k, v FROM flat ORDER BY k LIMIT 1000000");
    assertEquals(
        rows.stream().mapToLong(row -> (Long) row.get(1)).sorted().toArray(),
        LongStream.range(0, ROWS).toArray());
  }

  @Test
  public void aBlockSizeIsNoCapOnTheResult() throws IOException {
    assertEquals(
        mergedReceive(STREAMING + "SELECT k FROM parity WHERE k <= 10000 ORDER BY k LIMIT 20000"),
        LongStream.rangeClosed(0, 10_000).mapToObj(Answers::row).toList());
  }

  @Test
  public void finishedAndEmptySendersDoNotHoldUpTheOthers() throws IOException {
    String select = STREAMING + "SELECT k FROM parity WHERE %s ORDER BY k LIMIT 3";
    assertEquals(mergedReceive(select.formatted("k = 0 OR MOD(k, 2) = 1")), parse("0 1 3"));
    assertEquals(mergedReceive(select.formatted("MOD(k, 2) = 1")), parse("1 3 5"));
    assertNothingLeft();
  }

  @Test
  public void aDeepPageComesFromEitherEnd() throws IOException {
    String select =
        "SET sortedSelectionMergeMode = 'AUTO'; SET streamingSortedMailboxReceive = true;"
            + " SELECT k, v FROM parity ORDER BY k %s LIMIT 2 OFFSET 20000";
    assertEquals(mergedReceive(select.formatted("")), parse("20000,20000 20001,20001"));
    assertEquals(mergedReceive(select.formatted("DESC")), parse("379999,379999 379998,379998"));
  }

  /** A stopped leaf loses its scan statistics, but its stage still counts the rows it emitted. */
  private void assertLeavesSentLittle(Answer answer) throws IOException {
    List<JsonNode> leaves =
        answer.json().path("stageStats").findParents("table").stream()
            .filter(operator -> operator.path("type").asText().equals("LEAF"))
            .toList();
    assertEquals(leaves.size(), 2, answer.json().path("stageStats").toString());
    long emitted = leaves.stream().mapToLong(leaf -> leaf.path("emittedRows").asLong()).sum();
    assertTrue(emitted < ROWS / 4, emitted + " rows left the leaves of " + answer.sql());
    assertNothingLeft();
  }
}
