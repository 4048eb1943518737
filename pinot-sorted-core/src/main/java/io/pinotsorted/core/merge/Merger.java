package io.pinotsorted.core.merge;

import static java.util.Objects.requireNonNull;

import io.pinotsorted.core.memory.MemoryLease;
import io.pinotsorted.core.order.KeyPrefix;
import io.pinotsorted.core.stream.Cursor;
import io.pinotsorted.core.stream.Gallop;
import io.pinotsorted.core.stream.Key;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.KeyRanges;
import io.pinotsorted.core.stream.OrderedStream;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Decides the sequence of rows from inputs that share an order. It copies no row and never waits:
 * its owner loads an input when told to, and may add inputs at any time.
 *
 * <p>An input with no row plays with the place that it has reached. While others have rows before
 * that place, it is not asked for more.
 */
public final class Merger {
  /** Wins in a row after which searching for the end of a run beats replaying the tree. */
  private static final int STREAK_FOR_RUN = 3;

  /** Among runs as long as this, a {@link Sweep} would only add work. */
  private static final int LONG_RUN = 32;

  private final KeyOrder order;
  private final MemoryLease memory;
  private final boolean leadsWithTwoNumbers;
  private final long nullPrefix;
  private final MergeTree tree = new MergeTree(this::breakTie);
  private final IntArrayList freeSlots = new IntArrayList();
  private @Nullable Input[] inputs = new Input[4];
  private int numInputs;
  private int stepsUntilSweep = Sweep.worthwhileRows(0);

  /** One stream of the merge. */
  public static final class Input {
    private final OrderedStream stream;
    private final Cursor cursor;
    private final int slot;
    private Selection.@Nullable Slice slice;

    /**
     * Of the second key, if the first two are numbers: most ties are then broken by one more long.
     */
    private long @Nullable [] secondPrefixes;

    private Input(OrderedStream stream, Cursor cursor, int slot) {
      this.stream = stream;
      this.cursor = cursor;
      this.slot = slot;
    }

    public OrderedStream stream() {
      return stream;
    }

    Cursor cursor() {
      return cursor;
    }

    /** The slice that its next row would extend. */
    Selection.Slice sliceIn(Selection selection) {
      if (slice == null || !slice.continuesIn(selection, cursor.batch(), cursor.row())) {
        slice = selection.newSlice(stream, cursor.batch(), cursor.row());
      }
      return slice;
    }
  }

  /** {@code memory} is charged for a batch of each input. */
  public Merger(KeyOrder order, MemoryLease memory) {
    this.order = order;
    this.memory = memory;
    this.leadsWithTwoNumbers =
        order.size() > 1
            && KeyPrefix.isExact(order.key(0).storedType())
            && KeyPrefix.isExact(order.key(1).storedType());
    this.nullPrefix = order.key(0).nullPrefix();
  }

  /** Reads nothing yet. No row of {@code stream} may precede one that has been selected. */
  public Input add(OrderedStream stream) {
    int slot = freeSlots.isEmpty() ? numInputs : freeSlots.popInt();
    if (slot == inputs.length) {
      inputs = Arrays.copyOf(inputs, 2 * slot);
    }
    Input input = new Input(stream, new Cursor(stream, memory), slot);
    inputs[slot] = input;
    numInputs++;
    tree.set(slot, input.cursor.prefix());
    return input;
  }

  /** The inputs that have not ended. */
  public int numInputs() {
    return numInputs;
  }

  /** No row that is still to be selected precedes it. There must be an input. */
  public Key bound() {
    return input(tree.winner()).cursor.headKey();
  }

  /** The rows that are at hand, but no more than fit in {@code bytes} on average. */
  int rowsWithin(long bytes) {
    long rows = 0;
    long rowBytes = 1;
    for (Input input : inputs) {
      if (input != null && input.cursor.hasRow()) {
        rows += input.cursor.remaining();
        rowBytes = Math.max(rowBytes, input.cursor.batch().bytes() / input.cursor.batch().size());
      }
    }
    return (int) Math.min(Math.min(rows, Integer.MAX_VALUE), Math.max(1, bytes / rowBytes));
  }

  /**
   * Selects rows until there is no room, or no input is left, or the next row cannot be told
   * without another batch. In that last case it returns the input to {@link #load}.
   */
  public @Nullable Input select(Selection into) {
    int previous = MergeTree.NONE;
    int streak = 0;
    for (int slot = tree.winner(); slot != MergeTree.NONE; slot = tree.winner()) {
      Input input = input(slot);
      Cursor cursor = input.cursor;
      if (!cursor.hasRow()) {
        return input;
      }
      if (into.room() == 0) {
        break;
      }
      if (stepsUntilSweep <= 0 && sweep(cursor.prefix(), into)) {
        continue;
      }
      streak = slot == previous ? streak + 1 : 0;
      previous = slot;
      int count = streak < STREAK_FOR_RUN ? 1 : runLength(input, into.room());
      into.add(input.sliceIn(into), count);
      stepsUntilSweep = count < LONG_RUN ? stepsUntilSweep - 1 : Sweep.worthwhileRows(numInputs);
      // With no bound it would lose ties to other inputs, whose rows may be dearer to reach.
      boolean needsBatch = count == cursor.remaining() && !cursor.batch().hasBound();
      cursor.advance(count);
      tree.set(slot, cursor.prefix());
      if (needsBatch) {
        return input;
      }
    }
    return null;
  }

  /** Waits for the next batch of an input that has no row. Returns false if it has ended. */
  public boolean load(Input input) {
    input.slice = null;
    input.cursor.load();
    if (input.cursor.isEnded()) {
      tree.clear(input.slot);
      inputs[input.slot] = null;
      freeSlots.push(input.slot);
      numInputs--;
      return false;
    }
    enter(input);
    return true;
  }

  public void skipTo(Key key) {
    for (Input input : inputs) {
      if (input != null) {
        input.cursor.skipTo(key);
        tree.set(input.slot, input.cursor.prefix());
      }
    }
  }

  public void keepOnly(KeyRanges wanted) {
    for (Input input : inputs) {
      if (input != null) {
        input.cursor.keepOnly(wanted);
        enter(input);
      }
    }
  }

  public void close() {
    for (Input input : inputs) {
      if (input != null) {
        input.cursor.close();
      }
    }
  }

  /** Returns whether it selected rows. After a poor sweep, the tree has its turn for a while. */
  private boolean sweep(long lowest, Selection into) {
    int worthwhile = Sweep.worthwhileRows(numInputs);
    stepsUntilSweep = worthwhile;
    if (into.room() < worthwhile || !(into.sweepsAnyKey() || order.isWholeKey(lowest))) {
      return false;
    }
    List<Input> open = Arrays.stream(inputs).filter(Objects::nonNull).toList();
    int rows = Sweep.run(open, order, lowest, into);
    open.forEach(input -> tree.set(input.slot, input.cursor.prefix()));
    stepsUntilSweep = rows < worthwhile ? worthwhile : 2 * numInputs;
    return rows > 0;
  }

  /** Plays an input whose batch has changed. */
  private void enter(Input input) {
    Cursor cursor = input.cursor;
    if (leadsWithTwoNumbers && cursor.hasRow()) {
      input.secondPrefixes =
          cursor
              .batch()
              .column(order.key(1).column())
              .prefixes(order.key(1), cursor.batch().size());
    }
    tree.set(input.slot, cursor.prefix());
  }

  /** How many of the leader's rows come no later than the runner-up's head. */
  private int runLength(Input input, int room) {
    Cursor leader = input.cursor;
    int from = leader.row();
    int to = from + Math.min(room, leader.remaining());
    int runnerUp = tree.runnerUp();
    if (runnerUp == MergeTree.NONE) {
      return to - from;
    }
    Input rival = input(runnerUp);
    long rivalPrefix = rival.cursor.prefix();
    return Gallop.endOfRun(
            from + 1,
            to,
            row -> {
              long prefix = leader.prefixAt(row);
              return prefix == rivalPrefix
                  ? compareTied(input, row, rival) <= 0
                  : prefix < rivalPrefix;
            })
        - from;
  }

  private int breakTie(int slot, int rival) {
    Input input = input(slot);
    return compareTied(input, input.cursor.row(), input(rival));
  }

  /** Compares a row or the head of one cursor with the head of another, given equal prefixes. */
  private int compareTied(Input input, int row, Input other) {
    Cursor cursor = input.cursor;
    Cursor rival = other.cursor;
    if (cursor.hasRow() && rival.hasRow()) {
      long[] second = input.secondPrefixes;
      long[] rivalSecond = other.secondPrefixes;
      if (second != null
          && rivalSecond != null
          && rival.prefix() != nullPrefix
          && second[row] != rivalSecond[rival.row()]) {
        return Long.compare(second[row], rivalSecond[rival.row()]);
      }
      return order.isWholeKey(rival.prefix())
          ? 0
          : order.compare(cursor.batch(), row, rival.batch(), rival.row());
    }
    int keys = Math.min(cursor.headKeys(), rival.headKeys());
    int result = order.compare(0, keys, cursor.batch(), row, rival.batch(), rival.row());
    // A place with fewer keys may hide an earlier row. One with all cannot, so a row goes first.
    result = result != 0 ? result : Integer.compare(cursor.headKeys(), rival.headKeys());
    return result != 0 ? result : Boolean.compare(rival.hasRow(), cursor.hasRow());
  }

  private Input input(int slot) {
    return requireNonNull(inputs[slot]);
  }
}
