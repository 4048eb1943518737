package io.pinotsorted.core.group;

import io.pinotsorted.core.memory.MemoryLease;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.vector.Vector;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Keys and their states. Each row's group is found first, so a state is counted before it is made,
 * and rows are refused from the first whose group has no room.
 */
final class GroupTable {
  private final GroupKeys keys;
  private final GroupSource source;
  private final List<Aggregate> aggregates;
  private final Workspace workspace;
  private final MemoryLease memory;
  private List<Collector> collectors = List.of();
  private int size;
  private long bytesHeld;
  private boolean full;

  GroupTable(GroupKeys keys, GroupSource source, List<Aggregate> aggregates, Workspace workspace) {
    this.keys = keys;
    this.source = source;
    this.aggregates = aggregates;
    this.workspace = workspace;
    this.memory = new MemoryLease(workspace);
  }

  int size() {
    return size;
  }

  /** If so, it must be emptied before it is given more rows. */
  boolean isFull() {
    return full;
  }

  long bytes() {
    return bytes(size);
  }

  /** What the states grew by for each of the latest rows. */
  long bytesPerRow() {
    return collectors.stream().mapToLong(Collector::bytesPerRow).sum();
  }

  /**
   * Adds the first rows, and returns how many. An empty table takes at least one.
   *
   * @param maxBytes what the groups may take before any value is added to them
   */
  int add(Batch rows, Batch keyColumns, int maxGroups, long maxBytes) {
    if (collectors.size() < aggregates.size()) {
      collectors =
          IntStream.range(0, aggregates.size())
              .mapToObj(i -> aggregates.get(i).newCollector(source.arguments(rows, i)))
              .toList();
    }
    int[] groups = keys.assign(keyColumns);
    long each = Math.max(1, bytesPerGroup());
    long room = Math.min(Math.min(maxGroups, maxBytes / each), keys.size());
    // A table that is no larger than a batch may always be kept, as the batch would be.
    room = tryHold(bytes((int) room)) ? room : Math.min(room, workspace.batchBytes() / each);
    size = (int) Math.max(Math.max(1, size), room);
    int count = groups.length;
    if (size < keys.size()) {
      full = true;
      // Groups are numbered as they first appear.
      count =
          IntStream.range(0, count).filter(row -> groups[row] >= size).findFirst().orElseThrow();
    }
    if (count > 0) {
      collect(rows.slice(0, count), count == groups.length ? groups : Arrays.copyOf(groups, count));
    }
    return count;
  }

  /** Gives the keys and then a partial result for each aggregate, and starts again. */
  Batch take() {
    Vector[] partials = collectors.stream().map(it -> it.take(size)).toArray(Vector[]::new);
    Batch groups = keys.take(keys.size()).slice(0, size).withColumns(partials);
    size = 0;
    full = false;
    close();
    return groups;
  }

  void close() {
    bytesHeld = 0;
    memory.releaseAll();
  }

  private void collect(Batch rows, int[] groups) {
    for (int i = 0; i < collectors.size(); i++) {
      Arguments arguments = source.arguments(rows, i);
      int[] taken = arguments.rows();
      int[] own = taken == null ? groups : Arguments.pick(groups, taken);
      if (own.length > 0) {
        collectors.get(i).expect(arguments, own.length);
      }
      reserve();
      if (own.length > 0) {
        collectors.get(i).add(own, size, arguments);
      }
    }
    reserve();
  }

  /** What the budget refuses is pinned, which fails the query if the heap has no room for it. */
  private void reserve() {
    long bytes = bytes();
    full |= !tryHold(bytes) && bytes > workspace.batchBytes();
    memory.pinOnly(Math.max(0, bytes - bytesHeld) + Aggregate.COPIES_TO_WRITE * bytesPerGroup());
  }

  private boolean tryHold(long bytes) {
    if (bytes > bytesHeld && memory.tryHold(bytes - bytesHeld)) {
      bytesHeld = bytes;
    }
    return bytes <= bytesHeld;
  }

  private long bytesPerGroup() {
    long bytes = 0;
    for (Collector collector : collectors) {
      bytes += collector.bytesPerGroup();
    }
    return bytes;
  }

  private long bytes(int numGroups) {
    long bytes = keys.bytes();
    for (Collector collector : collectors) {
      bytes += collector.bytes(numGroups);
    }
    return bytes;
  }
}
