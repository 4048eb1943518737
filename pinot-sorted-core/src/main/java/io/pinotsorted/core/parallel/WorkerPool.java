package io.pinotsorted.core.parallel;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ForkJoinPool;
import java.util.function.Supplier;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.pinot.core.util.QueryMultiThreadingUtils;
import org.apache.pinot.core.util.trace.TraceRunnable;
import org.apache.pinot.spi.accounting.ThreadResourceSnapshot;
import org.apache.pinot.spi.exception.EarlyTerminationException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Offers work to a shared pool without depending on it. The query's thread runs any task that no
 * worker has started, so a busy pool delays nothing; a worker leaves as soon as it finds no task,
 * so none is ever parked.
 */
public final class WorkerPool {
  /** Asked for once, since in a container the answer is read from files. */
  public static final int CORES = Runtime.getRuntime().availableProcessors();

  private static final Logger LOGGER = LoggerFactory.getLogger(WorkerPool.class);

  private final ExecutorService pool;
  private final int maxWorkers;
  private final Deque<Task<?>> waiting = new ArrayDeque<>();
  private int workersCalled;
  private int tasksOnWorkers;
  private long cpuNanos;
  private long allocatedBytes;

  public WorkerPool(ExecutorService pool, int maxWorkers) {
    this.pool = pool;
    this.maxWorkers = maxWorkers;
  }

  /** The caller runs every task. */
  public static WorkerPool none() {
    return new WorkerPool(ForkJoinPool.commonPool(), 0);
  }

  /**
   * With no {@code maxThreads}, as many workers as Pinot would take. The query's thread counts as
   * one.
   */
  public static WorkerPool of(ExecutorService pool, int maxThreads) {
    return new WorkerPool(
        pool,
        Math.min(
            CORES - 1,
            maxThreads > 0 ? maxThreads - 1 : QueryMultiThreadingUtils.MAX_NUM_THREADS_PER_QUERY));
  }

  public int maxWorkers() {
    return maxWorkers;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Each task carries its own result.
  public <T> Task<T> start(Supplier<T> work) {
    Task<T> task = new Task<>(work);
    if (enqueueAndReserveWorker(task)) {
      try {
        pool.submit(new Worker());
      } catch (RuntimeException refused) {
        // The place stays taken, so a pool that is full is not asked again and again.
        LOGGER.debug("The worker pool refused a task, which the query's thread will run", refused);
      }
    }
    return task;
  }

  /** A task that the caller has run itself. */
  public static <T> Task<T> doNow(Supplier<T> work) {
    Task<T> task = new Task<>(work);
    task.run();
    return task;
  }

  /** The task's result, or what it threw. Runs other tasks while a worker finishes this one. */
  public <T> T join(Task<T> task) {
    for (Task<?> next = claimOrAwait(task); next != null; next = claimOrAwait(task)) {
      next.run();
    }
    try {
      return task.result.join();
    } catch (CompletionException e) {
      throw ExceptionUtils.<RuntimeException>rethrow(e.getCause());
    }
  }

  /** Returns once no task runs or ever will, even if interrupted: segments are unmapped next. */
  public synchronized void close() {
    waiting.clear();
    boolean interrupted = false;
    while (tasksOnWorkers > 0) {
      try {
        wait();
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  public synchronized long cpuNanos() {
    return cpuNanos;
  }

  public synchronized long allocatedBytes() {
    return allocatedBytes;
  }

  private synchronized boolean enqueueAndReserveWorker(Task<?> task) {
    waiting.add(task);
    boolean free = workersCalled < maxWorkers;
    workersCalled += free ? 1 : 0;
    return free;
  }

  /** A task for the query's thread to run, or null once {@code wanted} is done. */
  private synchronized @Nullable Task<?> claimOrAwait(Task<?> wanted) {
    while (!wanted.result.isDone()) {
      if (!waiting.isEmpty()) {
        return waiting.remove(wanted) ? wanted : waiting.remove();
      }
      try {
        wait();
      } catch (InterruptedException e) {
        throw new EarlyTerminationException("Interrupted while waiting for a worker", e);
      }
    }
    return null;
  }

  private synchronized @Nullable Task<?> claimOrLeave() {
    if (waiting.isEmpty()) {
      workersCalled--;
      return null;
    }
    tasksOnWorkers++;
    return waiting.remove();
  }

  private synchronized void finished(long taskCpuNanos, long taskBytes) {
    tasksOnWorkers--;
    cpuNanos += taskCpuNanos;
    allocatedBytes += taskBytes;
    notifyAll();
  }

  /** Work that has been started, to be joined at most once. */
  public static final class Task<T> {
    private final Supplier<T> work;
    private final CompletableFuture<T> result = new CompletableFuture<>();

    private Task(Supplier<T> work) {
      this.work = work;
    }

    private void run() {
      try {
        result.complete(work.get());
      } catch (Throwable t) {
        result.completeExceptionally(t);
      }
    }
  }

  private final class Worker extends TraceRunnable {
    @Override
    public void runJob() {
      ThreadResourceSnapshot usage = new ThreadResourceSnapshot();
      for (Task<?> task = claimOrLeave(); task != null; task = claimOrLeave()) {
        try {
          task.run();
        } finally {
          finished(usage.getCpuTimeNs(), usage.getAllocatedBytes());
          usage.reset();
        }
      }
    }
  }
}
