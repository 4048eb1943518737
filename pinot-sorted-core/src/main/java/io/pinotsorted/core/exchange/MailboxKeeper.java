package io.pinotsorted.core.exchange;

import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.concurrent.BasicThreadFactory;
import org.apache.pinot.spi.query.QueryExecutionContext;

/**
 * Keeps the mailboxes of long queries in a node's cache. Pinot cancels a mailbox five minutes after
 * it was last looked up, however busy it is, so this looks each one up again in time.
 */
public final class MailboxKeeper {
  /** A fifth of the time that Pinot gives a mailbox. */
  public static final Duration PERIOD = Duration.ofMinutes(1);

  /** Blocks that were on their way would make their mailboxes anew. */
  private static final long LAST_BLOCKS_MS = 1000;

  private final Duration period;

  /**
   * Each query with the cache that has its mailboxes. Pinot tells nobody that a query has
   * succeeded, so one is forgotten when Pinot lets go of it.
   */
  private final Map<QueryExecutionContext, Map<String, ?>> queries =
      Collections.synchronizedMap(new WeakHashMap<>());

  private boolean started;

  public MailboxKeeper(Duration period) {
    this.period = period;
  }

  /** Whether the query's time-out is far enough off for a mailbox to expire first. */
  public boolean isNeededFor(QueryExecutionContext query) {
    return query.getPassiveDeadlineMs() - query.getStartTimeMs() > 4 * period.toMillis();
  }

  /**
   * Keeps all of the query's mailboxes, also those yet to be made, until it ends.
   *
   * @param cache by mailbox id, which starts with the request's. Its {@code get} renews an entry
   */
  public void keep(QueryExecutionContext query, Map<String, ?> cache) {
    queries.put(query, cache);
    start();
  }

  /**
   * Forgets the query's mailboxes if it is cancelled, as a broker does to one that has failed.
   * Pinot would keep what a finished sender has sent for five minutes, and a query that always
   * takes the exact path always fails once.
   */
  @SuppressWarnings("FutureReturnValueIgnored") // At worst, the mailboxes expire.
  public static void dropIfCancelled(QueryExecutionContext query, Map<String, ?> cache) {
    String prefix = query.getRequestId() + "|";
    CompletableFuture<Void> running = new CompletableFuture<>();
    running.whenCompleteAsync(
        (none, cancelled) -> cache.keySet().removeIf(id -> id.startsWith(prefix)),
        CompletableFuture.delayedExecutor(LAST_BLOCKS_MS, TimeUnit.MILLISECONDS));
    query.addTask(running);
  }

  void renew() {
    Map<QueryExecutionContext, Map<String, ?>> running;
    synchronized (queries) {
      queries.keySet().removeIf(MailboxKeeper::hasEnded);
      running = Map.copyOf(queries);
    }
    Set<String> requests = new HashSet<>();
    Set<Map<String, ?>> caches = Collections.newSetFromMap(new IdentityHashMap<>());
    running.forEach(
        (query, cache) -> {
          requests.add(Long.toString(query.getRequestId()));
          caches.add(cache);
        });
    for (Map<String, ?> cache : caches) {
      List.copyOf(cache.keySet()).stream()
          .filter(id -> requests.contains(StringUtils.substringBefore(id, '|')))
          .forEach(cache::get);
    }
  }

  private static boolean hasEnded(QueryExecutionContext query) {
    return query.getTerminateException() != null
        || System.currentTimeMillis() > query.getPassiveDeadlineMs();
  }

  @SuppressWarnings("FutureReturnValueIgnored") // It runs for as long as the process does.
  private synchronized void start() {
    if (!started) {
      started = true;
      Executors.newSingleThreadScheduledExecutor(
              BasicThreadFactory.builder()
                  .namingPattern("sorted-mailbox-keeper")
                  .daemon(true)
                  .build())
          .scheduleAtFixedRate(
              this::renew, period.toMillis(), period.toMillis(), TimeUnit.MILLISECONDS);
    }
  }
}
