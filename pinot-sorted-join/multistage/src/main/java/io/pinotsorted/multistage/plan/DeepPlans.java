package io.pinotsorted.multistage.plan;

import io.pinotsorted.core.error.SortedError;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BooleanSupplier;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.pinot.spi.query.QueryThreadContext;

/**
 * The rewrite recurses through every stage, with several times the frames of Pinot's own planner.
 * So a plan of many stages is rewritten on a thread whose stack is sized for it.
 */
final class DeepPlans {
  private static final int STAGES_ON_ANY_STACK = 32;
  private static final long STACK_BYTES_PER_STAGE = 64 << 10;

  private DeepPlans() {}

  static boolean withStackFor(int stages, BooleanSupplier rewrite) {
    if (stages <= STAGES_ON_ANY_STACK) {
      return rewrite.getAsBoolean();
    }
    ExecutorService thread =
        Executors.newSingleThreadExecutor(
            task -> new Thread(null, task, "sorted-planner", stages * STACK_BYTES_PER_STAGE));
    try {
      ExecutorService inQuery =
          QueryThreadContext.getIfAvailable() == null
              ? thread
              : QueryThreadContext.contextAwareExecutorService(thread);
      return inQuery.submit(rewrite::getAsBoolean).get();
    } catch (ExecutionException e) {
      throw ExceptionUtils.asRuntimeException(Objects.requireNonNull(e.getCause()));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw SortedError.SORTED_CANCELLED.exception(
          "The broker was interrupted while it planned", e);
    } finally {
      thread.shutdownNow();
    }
  }
}
