package io.pinotsorted.core.parallel;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertSame;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.Test;

public class WorkerPoolTest {
  private ExecutorService pool;
  private WorkerPool helpers;

  @BeforeMethod
  public void startPool() {
    pool = Executors.newSingleThreadExecutor();
    helpers = new WorkerPool(pool, 1);
  }

  @AfterMethod
  public void stopPool() {
    pool.shutdownNow();
  }

  @Test(timeOut = 60_000)
  public void busyPoolDelaysNothing() {
    Semaphore gate = new Semaphore(0);
    pool.execute(gate::acquireUninterruptibly);
    assertSame(helpers.join(helpers.start(Thread::currentThread)), Thread.currentThread());
    helpers.close();
    gate.release();
  }

  @Test(timeOut = 60_000)
  public void refusingPoolDelaysNothing() {
    pool.shutdown();
    assertEquals(helpers.join(helpers.start(() -> "done")), "done");
  }

  @Test(timeOut = 60_000)
  public void workerLeavesThePoolWhenIdle() throws Exception {
    helpers.start(() -> "unclaimed");
    assertEquals(pool.submit(() -> "another query's turn").get(), "another query's turn");
  }

  @Test(timeOut = 60_000)
  public void failureReachesTheQuerysThread() {
    WorkerPool.Task<Object> task =
        helpers.start(
            () -> {
              throw new StackOverflowError("deep");
            });
    assertEquals(
        expectThrows(StackOverflowError.class, () -> helpers.join(task)).getMessage(), "deep");
  }

  @Test(timeOut = 60_000)
  public void closeOutlastsARunningTaskEvenIfInterrupted() {
    Thread closer = Thread.currentThread();
    Semaphore started = new Semaphore(0);
    AtomicBoolean closing = new AtomicBoolean();
    AtomicBoolean finished = new AtomicBoolean();
    AtomicBoolean secondRan = new AtomicBoolean();
    helpers.start(
        () -> {
          started.release();
          while (!closing.get() || closer.getState() != Thread.State.WAITING) {
            Thread.onSpinWait();
          }
          return finished.getAndSet(true);
        });
    started.acquireUninterruptibly();
    helpers.start(() -> secondRan.getAndSet(true));
    closing.set(true);
    closer.interrupt();
    helpers.close();
    assertTrue(Thread.interrupted());
    assertTrue(finished.get());
    assertFalse(secondRan.get());
  }
}
