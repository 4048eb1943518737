package io.pinotsorted.cli.parts;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.pinotsorted.cli.output.BatchWriter;
import io.pinotsorted.cli.output.CsvCounts;
import io.pinotsorted.client.run.RowChecksum;
import io.pinotsorted.core.stream.Batch;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.IOFunction;
import org.apache.commons.io.function.IORunnable;
import org.jspecify.annotations.Nullable;

/**
 * Encodes several parts at once, while the reader cuts the next. Each has a thread, and they are
 * committed in their order.
 *
 * <pre>
 *   part 0   write write finish ─► commit
 *   part 1         write write finish ─┴─► commit
 * </pre>
 */
final class PartEncoders implements AutoCloseable {
  private static final long HEAP = Runtime.getRuntime().maxMemory();

  /** A Parquet part holds a row group, so each needs some room. */
  private static final int PARTS_AT_ONCE =
      (int) Math.max(1, Math.min(Runtime.getRuntime().availableProcessors(), HEAP / (128 << 20)));

  /** How far the reader may run ahead, in batches that wait for their encoders. */
  private static final int WAITING_BYTES = (int) Math.min(HEAP / 16, 1 << 30);

  private final PartFolder folder;
  private final boolean summed;
  private final IOFunction<OutputStream, BatchWriter> writers;
  private final ExecutorService threads =
      Executors.newCachedThreadPool(
          new ThreadFactoryBuilder().setDaemon(true).setNameFormat("export-part-%d").build());
  private final Semaphore parts = new Semaphore(PARTS_AT_ONCE);
  private final Semaphore bytes = new Semaphore(WAITING_BYTES);
  private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
  private final AtomicReference<CsvCounts> csvCounts = new AtomicReference<>(CsvCounts.NONE);
  private CompletableFuture<?> committed = CompletableFuture.completedFuture(null);
  private @Nullable Part open;
  private int nextNumber;

  private final class Part implements AutoCloseable {
    final int number = nextNumber++;
    final FileChannel file = folder.beginPart(number);
    final BatchWriter writer = writers.apply(Channels.newOutputStream(file));
    CompletableFuture<?> done = CompletableFuture.completedFuture(null);

    long checksum;

    Part() throws IOException {}

    void write(Batch rows) throws IOException {
      writer.write(rows);
      checksum += summed ? RowChecksum.of(rows) : 0;
    }

    @Override
    public void close() throws IOException {
      try (file) {
        writer.close();
      }
    }
  }

  /** If {@code summed}, each part is recorded with its {@link RowChecksum}. */
  PartEncoders(PartFolder folder, boolean summed, IOFunction<OutputStream, BatchWriter> writers) {
    this.summed = summed;
    this.folder = folder;
    this.writers = writers;
    this.nextNumber = folder.numParts();
  }

  /** Adds rows to the open part, or to a new one. It throws what any part has failed with. */
  void write(Batch rows) throws IOException {
    Part part = part();
    int size = (int) Math.min(rows.bytes(), WAITING_BYTES);
    bytes.acquireUninterruptibly(size);
    part.done =
        after(part.done, () -> part.write(rows)).whenComplete((none, cause) -> bytes.release(size));
  }

  /** Ends the open part, or else an empty one. */
  void endPart(long rows, List<@Nullable String> lastKey) throws IOException {
    Part part = part();
    open = null;
    CompletableFuture<?> whole =
        after(
            part.done,
            () -> {
              part.writer.finish();
              part.file.force(false);
            });
    committed =
        after(
                CompletableFuture.allOf(committed, whole),
                () -> {
                  csvCounts.accumulateAndGet(part.writer.csvCounts(), CsvCounts::plus);
                  folder.commitPart(
                      new Checkpoint.Part(
                          rows, part.file.size(), lastKey, summed ? part.checksum : null));
                })
            .whenComplete(
                (none, cause) -> {
                  IOUtils.closeQuietly(part::close);
                  parts.release();
                });
  }

  /** Waits until every part that has been ended is committed. */
  void awaitCommitted() throws IOException {
    settle(committed);
    throwIfFailed();
  }

  /** Of the parts that have been committed. */
  CsvCounts csvCounts() {
    settle(committed);
    return Objects.requireNonNull(csvCounts.get());
  }

  /** The parts that were ended are still committed. The open one is dropped. */
  @Override
  public void close() throws IOException {
    settle(committed);
    try (Part unfinished = open) {
      if (unfinished != null) {
        settle(unfinished.done);
      }
    } finally {
      threads.shutdown();
      folder.abandonParts();
    }
  }

  private Part part() throws IOException {
    throwIfFailed();
    if (open == null) {
      parts.acquireUninterruptibly();
      open = new Part();
    }
    return open;
  }

  /** The step is left out if an earlier one has failed. */
  private CompletableFuture<?> after(CompletableFuture<?> earlier, IORunnable step) {
    return earlier.thenRunAsync(
        () -> {
          try {
            step.run();
          } catch (IOException | RuntimeException | Error e) {
            failure.compareAndSet(null, e);
            throw new CompletionException(e);
          }
        },
        threads);
  }

  private void throwIfFailed() throws IOException {
    Throwable cause = failure.get();
    if (cause != null) {
      Throwables.throwIfUnchecked(cause);
      throw (IOException) cause;
    }
  }

  private static void settle(CompletableFuture<?> work) {
    work.handle((none, cause) -> true).join();
  }
}
