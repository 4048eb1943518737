package io.pinotsorted.join.algorithm;

import io.pinotsorted.core.memory.MemoryLease;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.sort.BatchSort;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.ForwardingStream;
import io.pinotsorted.core.stream.Key;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.KeyRanges;
import io.pinotsorted.core.stream.MappedStream;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.join.spec.HashSpec;
import io.pinotsorted.join.spec.Residual;
import io.pinotsorted.join.spec.RowLimit;
import io.pinotsorted.join.spec.Side;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Holds one side in a hash table, and streams the other past it. The probe side's order, bounds and
 * seeks pass through, unless the join {@link HashSpec#endsWithBuildRows ends with build rows}.
 *
 * <p>All of the build side is read before any of the probe side. If it does not fit the budget, the
 * join goes on as a {@link PartitionedJoin}.
 */
public final class LookupJoin implements JoinStream {
  /** A key's slots, its id, and the row's place among that key's. */
  public static final int TABLE_BYTES_PER_ROW = 32;

  private final HashSpec spec;
  private final JoinInput build;
  private final JoinInput probe;
  private final Residual residual;
  private final RowLimit rowLimit;
  private final KeyOrder order;
  private final Workspace workspace;
  private final MemoryLease memory;
  private @Nullable KeyFilter filter;
  private @Nullable JoinTable table;
  private @Nullable JoinStream partitioned;
  private Iterator<Batch> results = Collections.emptyIterator();
  private Key reached = Key.START;
  private boolean built;
  private boolean probeEnded;
  private long rowsHeld;

  private record KeyFilter(FilterKeys keys, Consumer<KeyRanges> scan) {}

  public LookupJoin(
      HashSpec spec,
      JoinInput build,
      JoinInput probe,
      Residual residual,
      RowLimit rowLimit,
      Workspace workspace) {
    this.spec = spec;
    this.build = build.watched();
    this.probe = probe.watched();
    this.residual = residual;
    this.rowLimit = rowLimit;
    this.order = orderOf(spec, probe.rows().order(), build.schema().size());
    this.workspace = workspace;
    this.memory = new MemoryLease(workspace);
  }

  /** The probe side's order, over the joined row. */
  public static KeyOrder orderOf(HashSpec spec, KeyOrder probe, int leftWidth) {
    int offset = spec.build() == Side.LEFT ? leftWidth : 0;
    return spec.endsWithBuildRows()
        ? KeyOrder.NONE
        : new KeyOrder(SortKey.moved(probe.keys(), column -> column + offset), probe.isRanged());
  }

  /**
   * Before the probe side is read, tells {@code scan} the values of one key that can match; or all
   * values, if the build side has more than {@code mostKeys}.
   */
  public LookupJoin filtering(int key, int mostKeys, Consumer<KeyRanges> scan) {
    filter =
        new KeyFilter(
            new FilterKeys(spec.keys(spec.build()).get(key), mostKeys, workspace.batchBytes() / 2),
            scan);
    return this;
  }

  @Override
  public KeyOrder order() {
    return order;
  }

  @Override
  public @Nullable Batch next() {
    if (!built) {
      built = true;
      readBuildSide();
      if (filter != null && !probeEnded) {
        filter.scan.accept(filter.keys.toRanges());
      }
      filter = null;
    }
    if (partitioned != null) {
      return partitioned.next();
    }
    while (results.hasNext() || !probeEnded) {
      workspace.checkpoint();
      if (!results.hasNext()) {
        probeWith(Objects.requireNonNull(table));
      }
      Batch rows = results.hasNext() ? results.next() : Batch.EMPTY;
      Key bound =
          results.hasNext() && order.compare(rows.bound(), reached) < 0 ? rows.bound() : reached;
      rows = (rows.isEmpty() ? Batch.EMPTY : rows).withBound(bound);
      if (!rows.isEmpty() || rows.hasBound()) {
        return rows;
      }
    }
    close();
    return null;
  }

  @Override
  public void skipTo(Key key) {
    if (!order.isNone() && !probeEnded) {
      (partitioned != null ? partitioned : probe.rows()).skipTo(key);
    }
  }

  @Override
  public void keepOnly(KeyRanges wanted) {
    if (!order.isNone() && !probeEnded) {
      (partitioned != null ? partitioned : probe.rows()).keepOnly(wanted);
    }
  }

  @Override
  public boolean rowLimitReached() {
    return partitioned != null && partitioned.rowLimitReached();
  }

  @Override
  public long peakRowsHeld() {
    return Math.max(rowsHeld, partitioned == null ? 0 : partitioned.peakRowsHeld());
  }

  @Override
  public void close() {
    probeEnded = true;
    table = null;
    results = Collections.emptyIterator();
    memory.releaseAll();
    if (partitioned != null) {
      partitioned.close();
    }
    build.rows().close();
    probe.rows().close();
  }

  private void readBuildSide() {
    Deque<Batch> parts = new ArrayDeque<>();
    long bytes = 0;
    for (Batch batch = nextToBuild(); batch != null; batch = nextToBuild()) {
      workspace.checkpoint();
      if (batch.isEmpty()) {
        continue;
      }
      parts.add(batch.withBound(Key.START));
      long more = batch.bytes() + (long) TABLE_BYTES_PER_ROW * batch.size();
      bytes += more;
      // A table that is no larger than a batch may always be kept, as the batch would be.
      if (bytes <= workspace.batchBytes()) {
        memory.pin(more);
      }
      if (rowsHeld + batch.size() > rowLimit.maxRows()
          || (bytes > workspace.batchBytes() && !memory.tryHold(more))) {
        partition(parts);
        return;
      }
      rowsHeld += batch.size();
    }
    // In one piece, so that a probe reaches a row in one step.
    table =
        new JoinTable(
            spec,
            List.of(parts.isEmpty() ? build.noRows() : Batch.concat(List.copyOf(parts))),
            residual);
    probeEnded = parts.isEmpty() && !spec.type().pads(spec.probe());
  }

  private @Nullable Batch nextToBuild() {
    Batch batch = build.rows().next();
    if (batch != null && filter != null) {
      filter.keys.add(batch);
    }
    return batch;
  }

  private void partition(Deque<Batch> firstParts) {
    OrderedStream all =
        new ForwardingStream(MappedStream.withoutOrder(build.rows())) {
          @Override
          public @Nullable Batch next() {
            Batch batch = firstParts.isEmpty() ? nextToBuild() : firstParts.remove();
            memory.shrinkTo(firstParts.stream().mapToLong(Batch::bytes).sum());
            return batch == null ? null : batch.withBound(Key.START);
          }
        };
    partitioned =
        new PartitionedJoin(
            spec, new JoinInput(build.schema(), all), probe, residual, rowLimit, order, workspace);
  }

  private void probeWith(JoinTable held) {
    Batch batch = probe.rows().next();
    probeEnded = batch == null;
    reached = batch == null || order.isNone() ? Key.START : probe.rows().order().reachedBy(batch);
    if (batch != null && batch.isEmpty()) {
      return;
    }
    HashJoin join = new HashJoin(held, List.of(batch == null ? probe.noRows() : batch), probeEnded);
    if (batch != null && order.isRanged() && join.fansOut(workspace)) {
      Batch sorted = batch.pick(BatchSort.all(batch, probe.rows().order()));
      results = new HashJoin(held, List.of(sorted), false).rows(order.sorted(), workspace);
    } else {
      results = join.rows(KeyOrder.NONE, workspace);
    }
  }
}
