package io.pinotsorted.it.suite;

import static io.pinotsorted.testkit.oracle.Answers.row;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.it.cluster.Answer;
import io.pinotsorted.it.cluster.Await;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.Test;

/** A query that cannot finish ends with an error, and leaves the servers idle and well. */
public class FailureIT extends ClusterTest {
  /** Fails on the key 300,000 alone, long after the first blocks have gone. */
  private static final String POISON =
      "CAST(REPLACE(CAST(v AS VARCHAR), '300000', 'poison') AS INT)";

  static final Pattern TIMED_OUT = Pattern.compile("(?i)tim(e|ed|ing) ?out|deadline");

  @BeforeClass
  public void loadTables() throws IOException {
    LargeTables.load();
  }

  @Test
  public void cancellingEndsAJoinWhoseSendersAreWaiting() throws Exception {

    long joinsBefore = meter(JOINS_MERGED);
    Future<Answer> answer =
        broker.inBackground(
            blockSize(100)
                + "SET clientQueryId = 'doomed'; SELECT "
                + SORTED
                + " SUM(a.v - b.v) FROM parity a JOIN parity b ON b.k BETWEEN a.k - 50000 AND a.k");
    // With no equality key there is one worker.
    Await.until("the join runs", () -> meter(JOINS_MERGED) > joinsBefore || answer.isDone());
    broker.cancel("doomed");
    assertFails(answer.get(60, TimeUnit.SECONDS), "ancel");
    assertRecovers();
  }

  @Test
  public void aTimeOutEndsAJoinInsideAHotKey() throws IOException {
    Answer answer = broker.query("SET timeoutMs = 2000; " + LargeTables.endlessJoin("flat"));
    assertFails(answer);
    assertTrue(TIMED_OUT.matcher(answer.errors()).find(), answer.errors());
    assertRecovers();
  }

  @Test
  public void cancellingEndsAJoinInsideAHotKey() throws Exception {
    long joinsBefore = meter(JOINS_MERGED);
    Future<Answer> answer =
        broker.inBackground(
            "SET timeoutMs = 200000; SET clientQueryId = 'doomed'; "
                + LargeTables.endlessJoin("flat"));
    Await.until(
        "both workers join", () -> meter(JOINS_MERGED) >= joinsBefore + 2 || answer.isDone());

    broker.cancel("doomed");

    assertFails(answer.get(60, TimeUnit.SECONDS), "ancel");
    assertRecovers();
  }

  @Test
  public void anErrorInALeafReachesTheUserThroughAJoin() throws IOException {
    String poisoned = "(SELECT k, " + POISON + " AS v FROM parity)";
    for (String from : List.of(poisoned + " a JOIN parity b", "parity a JOIN " + poisoned + " b")) {
      assertFails(
          broker.query("SELECT " + SORTED + " MAX(a.v), MAX(b.v) FROM " + from + " ON a.k = b.k"),
          "poison");
    }
    assertRecovers();
  }

  @Test
  public void anErrorInALeafReachesTheUserThroughAReceive() throws IOException {
    assertFails(
        broker.query(
            STREAMING
                + "SELECT k, "
                + POISON
                + " FROM parity ORDER BY k LIMIT 100000 OFFSET 250000"),
        "poison");
    assertRecovers();
  }

  @Test
  public void anErrorInAResidualReachesTheUser() throws IOException {
    String residual =
        POISON
            .replace("(v ", "(a.v ")
            .replace("'poison'", "CONCAT('poison', CAST(b.v AS VARCHAR))");
    assertFails(
        broker.query(
            "SELECT %s COUNT(*) FROM parity a JOIN parity b ON a.k = b.k AND %s >= 0"
                .formatted(SORTED, residual)),
        "poison");
    assertRecovers();
  }

  private void assertRecovers() throws IOException {
    assertNothingLeft();
    assertEquals(
        mergedJoin(
            "SELECT "
                + SORTED
                + " COUNT(*) FROM parity a JOIN parity b ON a.k = b.v WHERE a.v < 5 AND b.k < 9"),
        List.of(row(5)));
  }
}
