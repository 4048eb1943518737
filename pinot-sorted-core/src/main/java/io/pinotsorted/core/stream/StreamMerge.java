package io.pinotsorted.core.stream;

import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.order.KeyOrder;
import io.pinotsorted.core.order.MergeTree;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A k-way merge of sorted streams. It holds one block of each, checks their order, and hands over
 * what it has before it waits for more. Rows that tie come in no promised order.
 */
public final class StreamMerge implements BlockStream {
  /** Wins in a row after which a stream is likely enough to have a run to search for its end. */
  private static final int WINS_BEFORE_GALLOP = 3;

  private final OrderedCursor[] cursors;
  private final KeyOrder order;
  private final MergeTree tree = new MergeTree(this::compareHeads);
  private final int blockSize;

  /** The inputs whose next block is needed before another row can be chosen. */
  private final IntArrayList starved = new IntArrayList();

  public StreamMerge(List<Source> sources, KeyOrder order, Workspace workspace) {
    this.cursors =
        sources.stream()
            .map(source -> new OrderedCursor(source, order, workspace))
            .toArray(OrderedCursor[]::new);
    this.order = order;
    this.blockSize = workspace.settings().blockSize();
    for (int slot = cursors.length - 1; slot >= 0; slot--) {
      starved.add(slot);
    }
  }

  @Override
  public @Nullable List<@Nullable Object[]> next() {
    while (!starved.isEmpty()) {
      int slot = starved.popInt();
      if (cursors[slot].fill()) {
        tree.set(slot, cursors[slot].prefix());
      }
    }
    return tree.winner() == MergeTree.NONE ? null : mergeLoadedRows();
  }

  @Override
  public void close() {
    while (tree.winner() != MergeTree.NONE) {
      tree.clear(tree.winner());
    }
    for (OrderedCursor cursor : cursors) {
      cursor.close();
    }
  }

  private List<@Nullable Object[]> mergeLoadedRows() {
    long loaded = 0;
    for (OrderedCursor cursor : cursors) {
      loaded += cursor.remaining();
    }
    List<@Nullable Object[]> block = new ArrayList<>((int) Math.min(loaded, blockSize));
    int lastWinner = MergeTree.NONE;
    int wins = 0;
    while (block.size() < blockSize) {
      int slot = tree.winner();
      OrderedCursor cursor = cursors[slot];
      wins = slot == lastWinner ? wins + 1 : 1;
      lastWinner = slot;
      int run = wins < WINS_BEFORE_GALLOP ? 1 : Math.min(runOf(cursor), blockSize - block.size());
      for (int i = 0; i < run; i++) {
        block.add(cursor.row(i));
      }
      cursor.advance(run);
      if (!cursor.hasRow()) {
        tree.clear(slot);
        starved.add(slot);
        break;
      }
      tree.set(slot, cursor.prefix());
    }
    return block;
  }

  private int runOf(OrderedCursor winner) {
    int runnerUp = tree.runnerUp();
    if (runnerUp == MergeTree.NONE) {
      return winner.remaining();
    }
    return winner.countBefore(cursors[runnerUp].prefix(), cursors[runnerUp].row(), order, true);
  }

  private int compareHeads(int slot, int otherSlot) {
    OrderedCursor cursor = cursors[slot];
    return cursor.isWholeKey(cursor.prefix())
        ? 0
        : order.compare(cursor.row(), cursors[otherSlot].row());
  }
}
