package io.pinotsorted.it.suite;

import static io.pinotsorted.testkit.Seeds.pick;
import static io.pinotsorted.testkit.oracle.Answers.parse;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.it.cluster.Answer;
import io.pinotsorted.it.cluster.Http;
import io.pinotsorted.it.table.Table;
import io.pinotsorted.it.table.TableLoader;
import io.pinotsorted.testkit.Seeds;
import io.pinotsorted.testkit.table.TestTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.testng.annotations.Test;

/**
 * Many queries at once, some timed out or cancelled at random moments, while segments come and go.
 * Each ends with the right answer or with an error that it asked for, and nothing is left behind.
 */
public class FaultsUnderLoadIT extends ClusterTest {
  private static final int CLIENTS = 32;
  private static final int QUERIES_A_CLIENT = Integer.getInteger("cluster.queries", 4);
  private static final int SEGMENTS = 4;
  private static final int ROWS = 20_000;
  private static final String STABLE = " a.k < " + ROWS;

  /** What Pinot reports when a segment is dropped between a query's routing and its run. */
  private static final Pattern DROPPED = Pattern.compile("segments? .*(missing|unavailable)");

  private static final Pattern STOPPED = Pattern.compile(FailureIT.TIMED_OUT.pattern() + "|cancel");

  /** How Pinot's send words a cancellation that finds it serialising a block. */
  private static final String SEND_INTERRUPTED = "Thread interrupted while processing rows";

  private final Set<String> answeredRequests = ConcurrentHashMap.newKeySet();
  private final AtomicInteger stops = new AtomicInteger();

  private record Query(String sql, List<List<Object>> answer) {}

  private static final List<Query> QUERIES =
      List.of(
          join("COUNT(*) FROM churn a JOIN churn b ON a.k = b.k WHERE" + STABLE, "" + ROWS),
          join("a.k, b.v FROM churn a JOIN churn b ON a.k = b.k ORDER BY a.k LIMIT 2", "0,0 1,1"),
          join(
              "COUNT(*) FROM churn a JOIN churn b ON b.k BETWEEN a.k - 1 AND a.k WHERE" + STABLE,
              "" + (2 * ROWS - 1)),
          join(
              "COUNT(*) FROM churn a ASOF JOIN churn b MATCH_CONDITION(a.k > b.k) ON true WHERE"
                  + STABLE,
              "" + (ROWS - 1)),
          new Query(
              STREAMING + "SELECT v FROM churn ORDER BY k LIMIT 2 OFFSET 15000",
              parse("15000 15001")));

  private static Query join(String afterHint, String answer) {
    return new Query("SELECT " + SORTED + " " + afterHint, parse(answer));
  }

  @Test
  public void everyQueryEndsRightOrStoppedAndNothingIsLeft() throws Exception {
    Table table = LargeTables.keyAndValue("churn");
    for (int i = 0; i < SEGMENTS; i++) {
      table.segment(i % 2, segment(i));
    }
    load(table);

    ExecutorService pool = Executors.newFixedThreadPool(CLIENTS);
    try {
      List<Future<?>> clients = new ArrayList<>();
      for (int i = 0; i < CLIENTS; i++) {
        int client = i;
        clients.add(pool.submit(() -> runQueries(client)));
      }
      for (int round = 0; !clients.stream().allMatch(Future::isDone); round++) {
        churn(table, round);
      }
      for (Future<?> client : clients) {
        client.get();
      }
    } finally {
      pool.shutdownNow();
    }
    assertTrue(
        answeredRequests.size() > CLIENTS && stops.get() > 0,
        answeredRequests.size() + " answers and " + stops + " stops");
    assertNothingLeft(
        mailbox -> !answeredRequests.contains(StringUtils.substringBefore(mailbox, "|")));
  }

  private static List<Object[]> segment(int first) {
    return IntStream.iterate(first, k -> k < ROWS, k -> k + SEGMENTS)
        .mapToObj(k -> new Object[] {k, k})
        .toList();
  }

  /** Replaces a segment by one with the same rows, and adds and drops one that no answer sees. */
  private void churn(Table table, int round) throws IOException {
    TableLoader loader = new TableLoader(cluster);
    int replaced = round % SEGMENTS;
    // Stored the other way round each time, or the controller would see no change.
    List<Object[]> rows = new ArrayList<>(segment(replaced));
    if (round / SEGMENTS % 2 == 0) {
      Collections.reverse(rows);
    }
    loader.push(table, "churn_" + replaced, rows);
    loader.push(table, "extra_" + round, TestTable.numbers((2 * ROWS + round) + ",0"));
    if (round > 0) {
      cluster.controller().delete("/segments/churn_OFFLINE/extra_" + (round - 1));
    }
  }

  private Void runQueries(int client) throws Exception {
    SplittableRandom random = Seeds.clusterRandom("load", client);
    for (int i = 0; i < QUERIES_A_CLIENT; i++) {
      Query query = pick(random, QUERIES);
      String id = "load-" + client + "-" + i;
      int fault = random.nextInt(4);
      int moment = random.nextInt(20, 1500);
      String sql =
          blockSize(pick(random, List.of(100, 10_000)))
              + "SET clientQueryId = '%s'; SET timeoutMs = %d; "
                  .formatted(id, fault == 0 ? moment : 200_000)
              + query.sql();
      Future<Answer> pending = broker.inBackground(sql);
      if (fault == 1) {
        Thread.sleep(moment);
        cancelIfRunning(id);
      }
      Answer answer = pending.get();
      if (!answer.failed()) {
        assertEquals(answer.rows(), query.answer(), sql + "\n" + answer.json());
        answeredRequests.add(answer.json().path("requestId").asText());
      } else if ((fault <= 1 && STOPPED.matcher(answer.errors()).find())
          || (fault == 1 && answer.errors().contains(SEND_INTERRUPTED))) {
        stops.incrementAndGet();
      } else {
        assertTrue(DROPPED.matcher(answer.errors()).find(), answer.errors() + "\nfrom " + sql);
      }
    }
    return null;
  }

  private void cancelIfRunning(String id) throws IOException {
    try {
      broker.cancel(id);
    } catch (Http.Refusal refusal) {
      assertEquals(refusal.status(), 404, refusal.getMessage());
    }
  }
}
