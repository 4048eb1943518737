package io.pinotsorted.orderby.merge;

import io.pinotsorted.core.group.Aggregate;
import io.pinotsorted.core.memory.MemoryLease;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.merge.StreamMerge;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.ForwardingStream;
import io.pinotsorted.core.stream.Key;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.KeyRanges;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.core.vector.ValueSize;
import io.pinotsorted.orderby.read.ValueReader;
import io.pinotsorted.orderby.segment.GroupQuery;
import io.pinotsorted.orderby.segment.ReadSize;
import io.pinotsorted.orderby.segment.SegmentGroups;
import io.pinotsorted.orderby.segment.StreamingGroupByOperator;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Merges segments' partial groups, behind the same {@link Frontier} as rows: the unopened segments
 * play as one stream of bounds, and when that is read again its first segment's turn has come.
 * Workers group a batch ahead in the open segments, and in the next few to be opened.
 */
final class GroupMerge implements OrderedStream {
  private static final int FIRST_BATCH = 256;
  private static final int SMALLEST_BATCH = 32;
  private static final int GROWTH = 4;
  private static final int SEGMENTS_AHEAD = 3;

  /** The batches of all open segments together may take as much as this many full ones. */
  private static final int BATCHES_IN_ALL = 2;

  /** No segment is read ahead if one group of each would take more than this many batches. */
  private static final int BATCHES_AHEAD = 8;

  /** A segment's share is never less than this, or than one group. */
  private static final int SMALLEST_SHARE_BYTES = 32 << 10;

  private final Frontier<Input> frontier;
  private final SchemaCheck schemas;
  private final WorkerPool workers;
  private final Workspace workspace;
  private final MemoryLease memory;
  private final int blockSize;
  private final long limit;
  private final StreamMerge merge;
  private KeyRanges wanted = KeyRanges.ALL;
  private int numOpen;
  private int numAhead;
  private long groupBytes;
  private long partialsGiven;

  /** Opens the first segment, which tells the types of the keys. */
  GroupMerge(
      MergeSpec spec,
      GroupQuery groups,
      List<StreamingGroupByOperator> leaves,
      SchemaCheck schemas,
      WorkerPool workers,
      Workspace workspace) {
    this.schemas = schemas;
    this.workers = workers;
    this.workspace = workspace;
    this.memory = new MemoryLease(workspace);
    this.blockSize = spec.blockSize();
    this.limit = groups.request().limit();
    this.groupBytes = (long) ValueSize.SLOT * (groups.keys().size() + groups.aggregates().size());
    if (Aggregate.areHeavy(groups.aggregates())) {
      groupBytes += groups.aggregates().stream().mapToLong(Aggregate::leastStateBytes).sum();
    }
    this.frontier =
        new Frontier<>(
            leaves.stream().map(Input::new).toList(), spec.query(), groups.leading(), schemas);
    Input first = frontier.remove();
    SegmentGroups opened = first.open();
    schemas.accepts(first.leaf.getIndexSegment(), opened.schema());
    this.merge = new StreamMerge(List.of(), opened.order(), workspace, () -> blockSize);
    merge.add(new Gate(first, opened.order()));
  }

  @Override
  public KeyOrder order() {
    return merge.order();
  }

  @Override
  public @Nullable Batch next() {
    Batch batch = merge.next();
    partialsGiven += batch == null ? 0 : batch.size();
    return batch;
  }

  @Override
  public void skipTo(Key key) {
    keepOnly(KeyRanges.from(order(), key));
  }

  @Override
  public void keepOnly(KeyRanges ranges) {
    if (ranges.suits(order())) {
      wanted = wanted.and(ranges);
      merge.keepOnly(ranges);
    }
  }

  /** Segments are left to their owner, which must first wait for the workers. */
  @Override
  public void close() {
    merge.close();
    memory.releaseAll();
  }

  private void admit(Input input) {
    if (input.ahead == null && !input.leaf.layout().mayHold(wanted)) {
      input.leaf.passOver();
      return;
    }
    // A query that has needed a second segment is likely to need as much of the next ones.
    int numEarlier = frontier.numRemoved() - 1;
    if (numEarlier > 0) {
      long likelyNeeded = (limit - partialsGiven) / Math.max(1, partialsGiven / numEarlier);
      int count =
          (int) Math.max(0, Math.min(likelyNeeded, (long) SEGMENTS_AHEAD * workers.maxWorkers()));
      frontier.peek(count).stream()
          .filter(next -> next.leaf.layout().mayHold(wanted))
          .forEach(Input::readAhead);
    }
    numOpen++;
    merge.add(input);
  }

  private final class Gate extends ForwardingStream {
    private @Nullable Input first;

    Gate(Input first, KeyOrder order) {
      super(frontier.asBounds(order));
      this.first = first;
    }

    @Override
    public @Nullable Batch next() {
      admit(first != null ? first : frontier.remove());
      first = null;
      return input.next();
    }
  }

  private final class Input implements OrderedStream, Frontier.Entry {
    private final StreamingGroupByOperator leaf;
    private WorkerPool.@Nullable Task<Optional<Batch>> ahead;
    private int batchSize = FIRST_BATCH;
    private long numGiven;
    private long bytesAhead;

    Input(StreamingGroupByOperator leaf) {
      this.leaf = leaf;
    }

    @Override
    public StreamingGroupByOperator leaf() {
      return leaf;
    }

    @Override
    public KeyOrder order() {
      return GroupMerge.this.order();
    }

    @Override
    public @Nullable Batch next() {
      Batch batch = (ahead == null ? read(nextSize(), wanted) : workers.join(ahead)).orElse(null);
      numAhead -= ahead == null ? 0 : 1;
      ahead = null;
      memory.pin(-bytesAhead);
      bytesAhead = 0;
      boolean first = numGiven == 0;
      if ((first && !schemas.accepts(leaf.getIndexSegment(), open().schema())) || batch == null) {
        numOpen--;
        leaf.close();
        return null;
      }
      if (batch.isEmpty()) {
        return batch;
      }
      numGiven += batch.size();
      groupBytes = Math.max(1, batch.bytes() / batch.size());
      if (!first && numGiven <= limit && workers.maxWorkers() > 0) {
        readAhead();
      }
      return batch;
    }

    @Override
    public void close() {}

    SegmentGroups open() {
      try {
        return leaf.open();
      } catch (RuntimeException e) {
        throw SegmentFailure.of(leaf.getIndexSegment(), e);
      }
    }

    void readAhead() {
      long ofAll = groupBytes * Math.max(numOpen, numAhead + 1);
      if (ahead == null && ofAll <= BATCHES_AHEAD * workspace.batchBytes()) {
        int size = nextSize();
        bytesAhead = size * groupBytes;
        memory.pin(bytesAhead);
        numAhead++;
        KeyRanges keys = wanted;
        ahead = workers.start(() -> read(size, keys));
      }
    }

    /** One group past the limit shows that the last within it is whole. */
    private int nextSize() {
      long share = BATCHES_IN_ALL * workspace.batchBytes() / (groupBytes * Math.max(1, numOpen));
      long needed = Math.max(limit - numGiven, SMALLEST_BATCH);
      long fewest = Math.max(1, Math.min(SMALLEST_BATCH, SMALLEST_SHARE_BYTES / groupBytes));
      long size = Math.min(Math.min(batchSize, blockSize), Math.max(fewest, share));
      batchSize = (int) Math.min((long) GROWTH * batchSize, ValueReader.MAX_DOCS);
      return (int) (needed < size ? needed + 1 : size);
    }

    /** Empty at the end. Half of what was asked for is enough to repay a task. */
    private Optional<Batch> read(int size, KeyRanges keys) {
      try {
        leaf.keepOnly(keys);
        leaf.open();
        List<Batch> parts = new ArrayList<>(1);
        long bytes = 0;
        Key bound = Key.START;
        for (int count = 0; count <= size / 2 && bytes < workspace.batchBytes() / GROWTH; ) {
          Batch part = leaf.nextBatch(new ReadSize(size - count, 0, Long.MAX_VALUE));
          if (part == null) {
            break;
          }
          bound = part.bound();
          if (part.isEmpty()) {
            return Optional.of((parts.isEmpty() ? part : Batch.concat(parts)).withBound(bound));
          }
          parts.add(part);
          count += part.size();
          bytes += part.bytes();
        }
        return parts.isEmpty()
            ? Optional.empty()
            : Optional.of(Batch.concat(parts).withBound(bound));
      } catch (RuntimeException e) {
        throw SegmentFailure.of(leaf.getIndexSegment(), e);
      }
    }
  }
}
