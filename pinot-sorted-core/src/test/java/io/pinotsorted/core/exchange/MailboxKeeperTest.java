package io.pinotsorted.core.exchange;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import com.google.common.base.Ticker;
import com.google.common.cache.CacheBuilder;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.pinot.spi.exception.QueryErrorCode;
import org.apache.pinot.spi.query.QueryExecutionContext;
import org.apache.pinot.spi.query.QueryExecutionContext.QueryType;
import org.testng.annotations.Test;

/** Against a cache that is built as Pinot's is, on a clock that the test moves. */
public class MailboxKeeperTest {
  private final MailboxKeeper keeper = new MailboxKeeper(MailboxKeeper.PERIOD);
  private long nanos;

  @Test
  public void onlyTheMailboxesOfRunningQueriesOutliveTheCache() {
    Ticker clock =
        new Ticker() {
          @Override
          public long read() {
            return nanos;
          }
        };
    Map<String, String> cache =
        CacheBuilder.newBuilder()
            .ticker(clock)
            .expireAfterAccess(Duration.ofMinutes(5))
            .<String, String>build()
            .asMap();
    QueryExecutionContext running = query(7, Duration.ofHours(1));
    QueryExecutionContext cancelled = query(8, Duration.ofHours(1));
    QueryExecutionContext timedOut = query(9, Duration.ofSeconds(-1));
    List<QueryExecutionContext> queries = List.of(running, cancelled, timedOut);
    queries.forEach(query -> keeper.keep(query, cache));
    for (String id : List.of("7|2|0|1|0", "7|1|0|2|0|sorted", "77|1|0|0|0", "8|1|0", "9|1|0")) {
      cache.put(id, "mailbox");
    }
    cancelled.terminate(QueryErrorCode.QUERY_CANCELLATION, "cancelled");

    for (int minute = 0; minute < 11; minute++) {
      nanos += MailboxKeeper.PERIOD.toNanos();
      keeper.renew();
    }

    assertEquals(
        Set.copyOf(cache.keySet()), Set.of(running.getCid() + "|2|0|1|0", "7|1|0|2|0|sorted"));
  }

  @Test
  public void aCancelledQueryLeavesNoMailbox() throws InterruptedException {
    Map<String, String> cache = new ConcurrentHashMap<>(Map.of("7|1|0", "", "77|1|0", ""));
    QueryExecutionContext cancelled = query(7, Duration.ofHours(1));
    MailboxKeeper.dropIfCancelled(cancelled, cache);
    MailboxKeeper.dropIfCancelled(query(77, Duration.ofHours(1)), cache);

    cancelled.terminate(QueryErrorCode.QUERY_CANCELLATION, "cancelled");
    for (int tries = 0; tries < 600 && cache.size() > 1; tries++) {
      Thread.sleep(50);
    }

    assertEquals(cache.keySet(), Set.of("77|1|0"));
  }

  @Test
  public void aQueryThatTimesOutFirstNeedsNoKeeping() {
    assertFalse(keeper.isNeededFor(query(1, Duration.ofMinutes(4))));
    assertTrue(keeper.isNeededFor(query(1, Duration.ofMinutes(5))));
  }

  private static QueryExecutionContext query(long id, Duration timeout) {
    long now = System.currentTimeMillis();
    long end = now + timeout.toMillis();
    return new QueryExecutionContext(QueryType.MSE, id, "" + id, "", now, end, end, "", "", "");
  }
}
