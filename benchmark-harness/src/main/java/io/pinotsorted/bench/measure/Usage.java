package io.pinotsorted.bench.measure;

import com.sun.management.OperatingSystemMXBean;
import com.sun.management.ThreadMXBean;
import it.unimi.dsi.fastutil.longs.Long2LongMap;
import it.unimi.dsi.fastutil.longs.Long2LongOpenHashMap;
import java.lang.management.ManagementFactory;

/** What the whole process has used since this was made: every thread, the collector's included. */
final class Usage {
  private static final OperatingSystemMXBean SYSTEM =
      ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

  private final Long2LongMap allocatedAtStart = allocatedByThread();
  private final long cpuAtStart = SYSTEM.getProcessCpuTime();

  double cpuMillis() {
    return (SYSTEM.getProcessCpuTime() - cpuAtStart) / 1e6;
  }

  double allocatedMegabytes() {
    long bytes = 0;
    for (Long2LongMap.Entry thread : allocatedByThread().long2LongEntrySet()) {
      bytes += Math.max(0, thread.getLongValue() - allocatedAtStart.get(thread.getLongKey()));
    }
    return bytes / (double) (1 << 20);
  }

  private static Long2LongMap allocatedByThread() {
    long[] ids = THREADS.getAllThreadIds();
    return new Long2LongOpenHashMap(ids, THREADS.getThreadAllocatedBytes(ids));
  }
}
