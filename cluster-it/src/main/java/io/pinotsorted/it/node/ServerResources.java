package io.pinotsorted.it.node;

import com.google.common.cache.Cache;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.pinot.core.data.manager.InstanceDataManager;
import org.apache.pinot.segment.local.data.manager.SegmentDataManager;
import org.apache.pinot.segment.local.data.manager.TableDataManager;
import org.apache.pinot.spi.services.ServiceStartable;

/**
 * Counts what queries hold on a server. Pinot publishes none of it, and the default build lacks the
 * server's classes, so it is reached by reflection.
 */
final class ServerResources {
  private static final List<String> PATH_TO_MAILBOXES =
      List.of(
          "_workerQueryServer",
          "_queryWorkerService",
          "_queryRunner",
          "_mailboxService",
          "_receivingMailboxCache");

  private final InstanceDataManager tables;
  private final Cache<?, ?> mailboxes;

  ServerResources(ServiceStartable starter) throws ReflectiveOperationException {
    Object owner = MethodUtils.invokeMethod(starter, "getServerInstance");
    tables = (InstanceDataManager) MethodUtils.invokeMethod(owner, "getInstanceDataManager");
    for (String field : PATH_TO_MAILBOXES) {
      owner = FieldUtils.readField(owner, field, true);
    }
    mailboxes = (Cache<?, ?>) owner;
  }

  Map<String, Long> count() throws ReflectiveOperationException {
    Map<String, Long> counts = new TreeMap<>();
    counts.put("queryThreads", queryThreads());
    counts.put("segmentReferences", segmentReferences());
    counts.put("spillFiles", openSpillFiles());
    counts.put("mailboxes", mailboxes.size());
    for (Map.Entry<?, ?> mailbox : mailboxes.asMap().entrySet()) {
      long blocks = (Integer) MethodUtils.invokeMethod(mailbox.getValue(), "getNumPendingBlocks");
      if (blocks > 0) {
        counts.put("blocks in " + mailbox.getKey(), blocks);
      }
    }
    return counts;
  }

  static long queryThreads() {
    return Thread.getAllStackTraces().values().stream().filter(ServerResources::runsQuery).count();
  }

  /** A spill file has no name in its folder, so only the list of open files shows it. */
  private static long openSpillFiles() {
    return OpenFiles.of(ProcessHandle.current()).stream()
        .filter(file -> file.contains(".spill"))
        .count();
  }

  /** Beyond the table's own reference, and the one taken here to look. */
  private long segmentReferences() {
    long references = 0;
    for (String name : tables.getAllTables()) {
      TableDataManager table = tables.getTableDataManager(name);
      if (table != null) {
        for (SegmentDataManager segment : table.acquireAllSegments()) {
          references += segment.getReferenceCount() - 2;
          table.releaseSegment(segment);
        }
      }
    }
    return references;
  }

  private static boolean runsQuery(StackTraceElement[] stack) {
    return Arrays.stream(stack)
        .map(StackTraceElement::getClassName)
        .anyMatch(
            name ->
                name.startsWith("org.apache.pinot.query.runtime.operator.")
                    || name.startsWith("org.apache.pinot.core.operator.")
                    || (name.startsWith("io.pinotsorted.")
                        && !name.startsWith("io.pinotsorted.it.")));
  }
}
