package io.pinotsorted.cli.load;

import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.pinot.segment.spi.memory.PinotDataBuffer;

/** The threads and buffers that the process has gained since this was made. */
final class Leftovers {
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  /** Pools of the whole process, which start on first use and idle for a minute or for ever. */
  private static final Pattern SHARED_THREADS =
      Pattern.compile(
          "grpc-(default|shared)-.*|ForkJoinPool\\.commonPool-.*|Cleaner-\\d+|Attach Listener|CompletableFutureDelayScheduler");

  /** Netty keeps a few for each arena and event loop. A leak by queries would be many more. */
  private static final int POOLED_BUFFERS = 8 + 8 * Runtime.getRuntime().availableProcessors();

  private final Set<Thread> threads = Thread.getAllStackTraces().keySet();
  private final long segmentBuffers = segmentBuffers();
  private final long directBuffers = reachableDirectBuffers();

  /** Waits for the list to empty, since servers and threads stop a moment after their readers. */
  static void awaitNone(Supplier<List<String>> find) throws InterruptedException {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    for (List<String> left = find.get(); !left.isEmpty(); left = find.get()) {
      if (System.nanoTime() > deadline) {
        throw new AssertionError("Left over: " + left);
      }
      Thread.sleep(100);
    }
  }

  List<String> find() {
    List<String> left = new ArrayList<>();
    for (Thread thread : Thread.getAllStackTraces().keySet()) {
      if (!threads.contains(thread) && !SHARED_THREADS.matcher(thread.getName()).matches()) {
        left.add("thread " + thread.getName());
      }
    }
    if (segmentBuffers() > segmentBuffers) {
      left.add("segment buffers " + PinotDataBuffer.getBufferInfo());
    }
    long gained = reachableDirectBuffers() - directBuffers;
    if (gained > POOLED_BUFFERS) {
      left.add(gained + " direct buffers");
    }
    return left;
  }

  private static long segmentBuffers() {
    return PinotDataBuffer.getDirectBufferCount() + PinotDataBuffer.getMmapBufferCount();
  }

  private static long reachableDirectBuffers() {
    // The collector only queues buffers for freeing, so count until the count stops falling.
    long count = Long.MAX_VALUE;
    long previous;
    do {
      previous = count;
      System.gc();
      count =
          ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
              .filter(pool -> pool.getName().equals("direct"))
              .mapToLong(BufferPoolMXBean::getCount)
              .sum();
    } while (count < previous);
    return count;
  }
}
