package io.pinotsorted.cli.load;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.testng.annotations.DataProvider;

/**
 * Runs queries from 32 threads while tables change. The seed fixes the tables, each query and its
 * fault; how the threads interleave is up to the machine.
 */
public final class Storm {
  static final int CLIENTS = 32;

  private static final long FIRST_SEED = Long.getLong("load.seed", 1);
  private static final int ROUNDS = Integer.getInteger("load.rounds", 1);
  private static final Duration PATIENCE = Duration.ofMinutes(5);
  private static final int CHANGE_PAUSE_MILLIS = 10;

  private final long seed;
  private final int queries;
  private final Set<String> wanted;
  private final Map<String, Integer> tally = new ConcurrentSkipListMap<>();
  private final AtomicInteger started = new AtomicInteger();
  private volatile boolean over;

  interface Attempt {
    /** Runs and checks one query, and names how it ended. */
    String run(SplittableRandom random) throws Exception;
  }

  /** Goes on past {@code queries} until every {@code wanted} ending has been seen. */
  Storm(long seed, int queries, Set<String> wanted) {
    this.seed = seed;
    this.queries = queries;
    this.wanted = wanted;
  }

  @DataProvider
  public static Object[] seeds() {
    return LongStream.range(FIRST_SEED, FIRST_SEED + ROUNDS).boxed().toArray();
  }

  void run(List<LiveTable> changing, Attempt attempt) throws InterruptedException {
    ExecutorService threads = Executors.newCachedThreadPool();
    CompletionService<Void> tasks = new ExecutorCompletionService<>(threads);
    changing.forEach(table -> tasks.submit(changes(table)));
    for (int i = 0; i < CLIENTS; i++) {
      tasks.submit(client(attempt));
    }
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    try {
      for (int i = 0; i < CLIENTS + changing.size(); i++) {
        Future<Void> done = tasks.poll(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
        if (done == null) {
          throw new AssertionError(
              "Seed %d hangs, or never ends in all of %s: %s".formatted(seed, wanted, tally));
        }
        done.get();
      }
    } catch (ExecutionException e) {
      throw new AssertionError(
          "Replay with -Dload.seed=%d. %s".formatted(seed, e.getCause()), e.getCause());
    } finally {
      over = true;
      threads.shutdownNow();
      threads.awaitTermination(1, TimeUnit.MINUTES);
    }
    System.out.printf("Seed %d, %d queries: %s%n", seed, started.get(), tally);
  }

  private Callable<Void> client(Attempt attempt) {
    return () -> {
      while (!over) {
        int number = started.incrementAndGet();
        tally.merge(attempt.run(new SplittableRandom((seed << 32) + number)), 1, Integer::sum);
        if (number >= queries && tally.keySet().containsAll(wanted)) {
          over = true;
        }
      }
      return null;
    };
  }

  private Callable<Void> changes(LiveTable table) {
    return () -> {
      SplittableRandom random = new SplittableRandom(seed);
      while (!over) {
        table.change(random);
        Thread.sleep(random.nextInt(2 * CHANGE_PAUSE_MILLIS));
      }
      return null;
    };
  }
}
