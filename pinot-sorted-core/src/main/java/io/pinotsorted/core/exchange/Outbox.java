package io.pinotsorted.core.exchange;

import io.pinotsorted.core.memory.MemoryLease;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.Key;
import io.pinotsorted.core.stream.KeyRanges;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.core.stream.StreamMonitor;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.math.NumberUtils;
import org.jspecify.annotations.Nullable;

/**
 * A sender's half of an exchange; {@link Inbox} is a receiver's. It splits a stream among its
 * receivers, and reads on no faster than they do.
 *
 * <pre>
 *           ── rows and bounds ─────────────────────────────►
 *   sender                                                     receiver
 *           ◄─ "read two more", "only these keys", "no more" ─
 * </pre>
 *
 * <p>It holds one batch, or gathers a few large ones so that no message is small. A lane that gets
 * none of a batch's rows is sent its bound: a merge needs the next row of every sender, and would
 * otherwise wait for the end of one whose keys all hash elsewhere. One thread calls {@link #next},
 * and any may speak for a receiver.
 */
public final class Outbox {
  /**
   * Fewer rows do not repay a message, its reply, and the threads that both wake. A receiver's
   * range has a message of each sender, and a column of 512 KB can make G1 mark the whole heap.
   */
  private static final int MESSAGE_ROWS = 16_384;

  /** A smaller batch is a sign that the input is slow, so nothing is kept waiting for the next. */
  private static final int LARGE_BATCH = 1024;

  /** A message costs about as much as so many rows do. */
  private static final int COST_OF_A_MESSAGE = 4096;

  private static final int SHARE_OF_EARLIER_ROWS = 8;

  private static final int MOST_BATCHES_GATHERED = 2;

  private final OrderedStream input;
  private final Routing routing;
  private final Terms terms;
  private final Wait wait;
  private final MemoryLease memory;
  private final List<Receiver> receivers;
  private final @Nullable Batch[] pending;
  private final AtomicBoolean seeksChanged = new AtomicBoolean();
  private final AtomicInteger listening;
  private KeyRanges wanted = KeyRanges.ALL;
  private final long maxBytes;
  private final Partitioner gathered;
  private Key reached = Key.START;
  private long gatheredRows;
  private long gatheredBytes;
  private long rowsSent;
  private long roundsSent;
  private boolean started;
  private boolean inputEnded;

  /**
   * How a sender treats its receivers.
   *
   * @param window how many blocks a receiver may have unread
   * @param filter if there is one, nothing is read until the receivers have said which values of a
   *     column they want. It is then given those
   * @param readToEnd whether no limit or seek will spare it rows. Nobody then needs the first rows
   *     early, so even the first messages are large
   */
  public record Terms(int window, @Nullable Consumer<KeyRanges> filter, boolean readToEnd) {}

  /** How the sender's thread sleeps. */
  public interface Wait {
    /** Returns at once if it rang since the last wait. Throws if the query ends meanwhile. */
    void await();

    void ring();
  }

  /** What one receiver has said. */
  public final class Receiver {
    private final AtomicInteger unread = new AtomicInteger();
    private final AtomicBoolean stopped = new AtomicBoolean();
    private volatile KeyRanges wanted = KeyRanges.ALL;
    private volatile @Nullable KeyRanges filter;

    public void onRead(int blocks) {
      unread.addAndGet(-blocks);
      wait.ring();
    }

    /** Messages may overtake each other, but each stays true. */
    public synchronized void onWanted(KeyRanges ranges) {
      wanted = wanted.and(ranges);
      seeksChanged.set(true);
      wait.ring();
    }

    /** Its part of what {@link Terms#filter} is given. */
    public void onFilter(KeyRanges values) {
      filter = values;
      seeksChanged.set(true);
      wait.ring();
    }

    /** Returns whether it was the last to stop. It may be repeated. */
    public boolean onStop() {
      boolean last = !stopped.getAndSet(true) && listening.decrementAndGet() == 0;
      seeksChanged.set(true);
      wait.ring();
      return last;
    }
  }

  public Outbox(OrderedStream input, Routing routing, Terms terms, Wait wait, Workspace workspace) {
    this.input = StreamMonitor.watch(input);
    this.routing = routing;
    this.gathered = new Partitioner(routing);
    this.terms = terms;
    this.wait = wait;
    this.memory = new MemoryLease(workspace);
    this.maxBytes = MOST_BATCHES_GATHERED * workspace.batchBytes();
    this.receivers = Stream.generate(Receiver::new).limit(routing.receivers()).toList();
    this.pending = new Batch[routing.readers().size()];
    this.listening = new AtomicInteger(routing.receivers());
    this.started = terms.filter() == null;
  }

  public Receiver receiver(int index) {
    return receivers.get(index);
  }

  /**
   * Waits until there is a block for a lane that has room, and gives those of all such lanes. Null
   * is the end: of the input, or of every receiver's interest.
   */
  public @Nullable Batch @Nullable [] next() {
    while (listening.get() > 0) {
      if (seeksChanged.getAndSet(false)) {
        applySeeks();
      }
      @Nullable Batch[] ready = new Batch[pending.length];
      Arrays.setAll(ready, this::takeIfRoom);
      if (Stream.of(ready).anyMatch(Objects::nonNull)) {
        return ready;
      }
      if (!started || holdsRows() || (!inputEnded && noLaneHasRoom())) {
        wait.await();
        continue;
      }
      if (inputEnded) {
        break;
      }
      Batch batch = input.next();
      inputEnded = batch == null;
      if (batch == null ? gatheredRows > 0 : !gather(wanted.keep(batch, input.order()))) {
        distribute();
      }
    }
    return null;
  }

  private boolean holdsRows() {
    return Stream.of(pending).anyMatch(part -> part != null && !part.isEmpty());
  }

  /**
   * Without this, a sender whose rows all go to stopped receivers would race on for the bounds
   * alone.
   */
  private boolean noLaneHasRoom() {
    return IntStream.range(0, pending.length)
        .allMatch(lane -> pending[lane] != null || isDead(lane));
  }

  private boolean isDead(int lane) {
    List<Integer> readers = routing.readers().get(lane);
    return !readers.isEmpty() && readers.stream().allMatch(it -> receivers.get(it).stopped.get());
  }

  /** Returns whether to read on before anything is sent. */
  private boolean gather(Batch batch) {
    gatheredBytes += batch.bytes();
    gatheredRows += batch.size();
    gathered.add(batch);
    reached = input.order().later(reached, input.order().reachedBy(batch));
    // The parts, and their encoded form.
    memory.pinOnly(2 * gatheredBytes);
    return (batch.size() >= LARGE_BATCH || (terms.readToEnd() && isGrowing(batch)))
        && gatheredBytes + batch.bytes() <= maxBytes
        && gatheredRows + batch.size() / 2 < rowsToGather();
  }

  /** A scan's first batches are small however quick it is, but each adds much to those before. */
  private boolean isGrowing(Batch batch) {
    return batch.size() > (rowsSent + gatheredRows) / SHARE_OF_EARLIER_ROWS;
  }

  /**
   * What is on its way to a reader who stops or seeks is wasted. So it stays in proportion to what
   * has been read, and to what the messages would cost anyway. That waste and the number of
   * messages together are least if the proportion grows with the root of the lanes.
   */
  private long rowsToGather() {
    long lanes = pending.length;
    // The first window is sent whether or not anybody reads.
    long read = roundsSent < terms.window() ? 0 : rowsSent;
    return NumberUtils.min(
        MESSAGE_ROWS * lanes,
        terms.readToEnd() ? Long.MAX_VALUE : rowsSent,
        (long) (read * Math.sqrt((double) lanes)) / SHARE_OF_EARLIER_ROWS
            + COST_OF_A_MESSAGE * lanes);
  }

  private void distribute() {
    Batch[] parts = gathered.deal();
    for (int lane = 0; lane < parts.length; lane++) {
      offer(lane, parts[lane].withBound(reached));
    }
    rowsSent += gatheredRows;
    roundsSent++;
    gatheredRows = 0;
    gatheredBytes = 0;
  }

  /** A bound that is still waiting for room gives way to whatever comes next. */
  private void offer(int lane, Batch part) {
    Batch kept =
        pending.length == 1
            ? wanted.keep(part, input.order())
            : receivers.get(lane).wanted.keep(part, input.order());
    if (!kept.isEmpty() || kept.hasBound()) {
      pending[lane] = kept;
    }
  }

  private @Nullable Batch takeIfRoom(int lane) {
    Batch part = pending[lane];
    if (part == null) {
      return null;
    }
    List<Receiver> live =
        routing.readers().get(lane).stream()
            .map(receivers::get)
            .filter(it -> !it.stopped.get())
            .toList();
    if (live.stream().anyMatch(it -> it.unread.get() >= terms.window())) {
      return null;
    }
    pending[lane] = null;
    live.forEach(it -> it.unread.incrementAndGet());
    return isDead(lane) ? null : part;
  }

  /** The input may leave out only what no receiver wants. */
  private void applySeeks() {
    List<Receiver> live = receivers.stream().filter(it -> !it.stopped.get()).toList();
    List<KeyRanges> filters = live.stream().map(it -> it.filter).filter(Objects::nonNull).toList();
    if (!started
        && (filters.size() == live.size() || filters.stream().anyMatch(KeyRanges::isAll))) {
      started = true;
      filters.stream().reduce(KeyRanges::or).ifPresent(Objects.requireNonNull(terms.filter()));
    }
    wanted = live.stream().map(it -> it.wanted).reduce(KeyRanges::or).orElse(wanted);
    if (!wanted.isAll() && !inputEnded) {
      input.keepOnly(wanted);
    }
    for (int lane = 0; lane < pending.length; lane++) {
      Batch part = pending[lane];
      if (part != null) {
        pending[lane] = null;
        offer(lane, part);
      }
    }
  }
}
