package io.pinotsorted.core.merge;

import java.util.Arrays;

/**
 * A tournament that finds the input whose head comes first. Inputs sit in numbered slots, each with
 * the long prefix of its head; a {@link TieBreaker} is asked only about equal prefixes.
 *
 * <pre>
 *             3:b            Each node holds the winner below it. Setting a slot
 *           /     \          replays one path, one comparison a level.
 *        3:b       5:c       The runner-up is the best sibling along the
 *       /   \     /   \      winner's path: here 5:c, against 7:a.
 *     7:a   3:b 5:c  empty
 * </pre>
 *
 * <p>Nodes hold winners, not losers, so that any slot can be filled at any time. The depth then
 * follows the number of inputs that are open at once, not the number that exist.
 *
 * <p>Whenever a slot's head changes, call {@link #set} or {@link #clear} on it before anything
 * else.
 */
public final class MergeTree {
  public static final int NONE = -1;

  /** Orders the heads of two filled slots whose prefixes are equal. */
  @FunctionalInterface
  public interface TieBreaker {
    int compare(int slot, int otherSlot);
  }

  private final TieBreaker tieBreaker;
  private int capacity = 1;
  private long[] prefixes = {Long.MAX_VALUE, Long.MAX_VALUE};
  private int[] winners = {NONE, NONE};

  public MergeTree(TieBreaker tieBreaker) {
    this.tieBreaker = tieBreaker;
  }

  /** The slot whose head comes first, or {@link #NONE} if all are empty. */
  public int winner() {
    return winners[1];
  }

  /** Fills a slot or gives it a new head. It wins full ties, so that runs stay whole. */
  public void set(int slot, long prefix) {
    while (slot >= capacity) {
      grow();
    }
    replay(capacity + slot, prefix, slot);
  }

  public void clear(int slot) {
    if (slot < capacity) {
      replay(capacity + slot, Long.MAX_VALUE, NONE);
    }
  }

  /** The slot that would win if the winner were cleared, or {@link #NONE}. */
  public int runnerUp() {
    int best = NONE;
    if (winner() != NONE) {
      long bestPrefix = Long.MAX_VALUE;
      for (int node = capacity + winner(); node > 1; node >>= 1) {
        long prefix = prefixes[node ^ 1];
        if (prefix <= bestPrefix) {
          best = prefix < bestPrefix ? winners[node ^ 1] : breakTie(best, winners[node ^ 1]);
          bestPrefix = prefix;
        }
      }
    }
    return best;
  }

  private void replay(int leaf, long leafPrefix, int leafSlot) {
    long[] prefixes = this.prefixes;
    int[] winners = this.winners;
    long prefix = leafPrefix;
    int winner = leafSlot;
    for (int node = leaf; node > 1; node >>= 1) {
      prefixes[node] = prefix;
      winners[node] = winner;
      long rivalPrefix = prefixes[node ^ 1];
      int rival = winners[node ^ 1];
      if (rivalPrefix == prefix) {
        winner = breakTie(winner, rival);
      } else {
        // A mask, not a branch: which side wins is as good as random.
        long difference = rivalPrefix - prefix;
        long rivalWins = (difference ^ ((rivalPrefix ^ prefix) & (difference ^ rivalPrefix))) >> 63;
        prefix += difference & rivalWins;
        winner ^= (winner ^ rival) & (int) rivalWins;
      }
    }
    prefixes[1] = prefix;
    winners[1] = winner;
  }

  private int breakTie(int slot, int rival) {
    if (slot == NONE || rival == NONE) {
      return Math.max(slot, rival);
    }
    return tieBreaker.compare(slot, rival) <= 0 ? slot : rival;
  }

  /** The old tree becomes the left half of the new, so no match is replayed. */
  private void grow() {
    long[] grownPrefixes = new long[4 * capacity];
    int[] grownWinners = new int[4 * capacity];
    Arrays.fill(grownPrefixes, Long.MAX_VALUE);
    Arrays.fill(grownWinners, NONE);
    for (int width = 1; width <= capacity; width *= 2) {
      System.arraycopy(prefixes, width, grownPrefixes, 2 * width, width);
      System.arraycopy(winners, width, grownWinners, 2 * width, width);
    }
    grownPrefixes[1] = prefixes[1];
    grownWinners[1] = winners[1];
    prefixes = grownPrefixes;
    winners = grownWinners;
    capacity *= 2;
  }
}
