package io.pinotsorted.core.window;

import static java.util.Objects.requireNonNull;

import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.spill.RowBuffer;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.vector.NumberVector;
import io.pinotsorted.core.vector.ObjectVector;
import io.pinotsorted.core.vector.ValueSize;
import io.pinotsorted.core.vector.Vector;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.jspecify.annotations.Nullable;

/**
 * A queue of values that can also be read by number. A short one is a small array, since there may
 * be some for each partition. The older values of a long one are pages, which spill.
 */
final class ValueBuffer {
  private static final int MIN_CAPACITY = 4;
  private static final Map<ColumnDataType, Vector> EMPTY =
      Stream.of(ColumnDataType.values())
          .collect(Collectors.toMap(type -> type, type -> Vector.allocate(type, 0)));

  private final WindowMemory windowMemory;
  private @Nullable RowBuffer pages;
  private Vector recent;
  private Vector found;
  private int numRecent;
  private long recentStart;

  /** Of the recent values. One that is repeated in a run counts once. */
  private long objectBytes;

  /** The newest value may go on being repeated, so it is no reason to make a page. */
  private long newestBytes;

  private long first;

  ValueBuffer(ColumnDataType storedType, WindowMemory windowMemory) {
    this.windowMemory = windowMemory;
    this.recent = requireNonNull(EMPTY.get(storedType));
    this.found = recent;
  }

  /** The number of the oldest value. */
  long first() {
    return first;
  }

  /** The number that the next value will get. */
  long end() {
    return recentStart + numRecent;
  }

  long size() {
    return end() - first;
  }

  void add(Vector values, int index) {
    if (numRecent == recent.capacity() || objectBytes - newestBytes >= windowMemory.pageBytes) {
      makeRoom();
    }
    recent.put(numRecent++, values, index);
    if (recent instanceof ObjectVector && startsRun(numRecent - 1)) {
      newestBytes = ValueSize.of(values.get(index));
      countObjects(newestBytes);
    }
  }

  /** For a buffer of LONGs. */
  void addNumber(long value) {
    if (numRecent == recent.capacity()) {
      makeRoom();
    }
    ((NumberVector) recent).put(numRecent++, value);
  }

  /**
   * Makes {@link #vector} the one that has a value, until the buffer changes, and gives its place.
   */
  int seek(long number) {
    if (number >= recentStart) {
      found = recent;
      return (int) (number - recentStart);
    }
    int index = requireNonNull(pages).seek(number);
    found = pages.batch().column(0);
    return index;
  }

  Vector vector() {
    return found;
  }

  /** Moves the oldest values to a range of {@code target}. */
  void moveTo(Vector target, int from, int to) {
    for (int place = from; place < to; ) {
      int index = seek(first);
      int atHand = first >= recentStart ? numRecent : requireNonNull(pages).batch().size();
      int count = Math.min(to - place, atHand - index);
      if (count == 1) {
        target.put(place, found, index);
      } else {
        target.copy(found, index, place, count);
      }
      place += count;
      drop(count);
    }
  }

  /** Drops the oldest values. */
  void drop(long count) {
    first += count;
    if (pages != null && !pages.isEmpty()) {
      pages.dropBefore(Math.min(first, recentStart));
    }
    if (first == end()) {
      forgetRecent(numRecent);
    }
  }

  void clear() {
    if (first < end()) {
      drop(size());
    }
  }

  void close() {
    clear();
    replaceRecent(requireNonNull(EMPTY.get(recent.storedType())));
  }

  private void makeRoom() {
    forgetRecent((int) Math.max(0, first - recentStart));
    if (2 * ((long) ValueSize.SLOT * numRecent + objectBytes - newestBytes)
        > windowMemory.pageBytes) {
      if (pages == null) {
        Workspace workspace = windowMemory.workspace;
        int onDisk = RowBuffer.sequentialPageBytes(workspace);
        pages = new RowBuffer(workspace, WindowMemory.HOLDER, Integer.MAX_VALUE, onDisk);
      }
      if (pages.isEmpty()) {
        pages.dropBefore(recentStart);
      }
      pages.add(new Batch(new Vector[] {recent.copyOf(0, numRecent, numRecent)}, numRecent));
      forgetRecent(numRecent);
    } else if (2 * numRecent >= recent.capacity()) {
      replaceRecent(recent.copyOf(0, numRecent, Math.max(MIN_CAPACITY, 2 * recent.capacity())));
    }
  }

  /** Shifts the rest to the front. */
  private void forgetRecent(int count) {
    int rest = numRecent - count;
    if (recent instanceof ObjectVector objects) {
      for (int index = 0; index < count; index++) {
        if (index == numRecent - 1 || startsRun(index + 1)) {
          countObjects(-ValueSize.of(objects.get(index)));
        }
      }
      newestBytes = rest == 0 ? 0 : newestBytes;
      objects.copy(objects, count, 0, rest);
      Arrays.fill(objects.values(), rest, numRecent, null);
    } else if (rest > 0) {
      recent.copy(recent, count, 0, rest);
    }
    recentStart += count;
    numRecent = rest;
  }

  @SuppressWarnings("ReferenceEquality")
  private boolean startsRun(int index) {
    return index == 0 || recent.get(index) != recent.get(index - 1);
  }

  private void replaceRecent(Vector next) {
    windowMemory.add((long) ValueSize.SLOT * (next.capacity() - recent.capacity()));
    recent = next;
    found = next;
  }

  private void countObjects(long change) {
    objectBytes += change;
    windowMemory.add(change);
  }
}
