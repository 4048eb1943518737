package io.pinotsorted.core.merge;

import static org.testng.Assert.assertEquals;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.testng.annotations.Test;

public class MergeTreeTest {
  private static final long[] PREFIXES = {Long.MIN_VALUE, -2, -1, 0, 1, 2, Long.MAX_VALUE};

  @Test
  public void winnerAndRunnerUpAreTheFirstTwoOfASort() {
    Random random = new Random(1);
    for (int round = 0; round < 200; round++) {
      Map<Integer, Long> heads = new HashMap<>();
      Comparator<Integer> tieOrder = Comparator.reverseOrder();
      Comparator<Integer> order =
          Comparator.<Integer, Long>comparing(heads::get).thenComparing(tieOrder);
      MergeTree tree = new MergeTree(tieOrder::compare);
      int numSlots = 1 + random.nextInt(40);
      for (int step = 0; step < 200; step++) {
        int slot = random.nextInt(numSlots);
        if (random.nextInt(3) == 0) {
          heads.remove(slot);
          tree.clear(slot);
        } else {
          heads.put(
              slot, round % 2 == 0 ? random.nextLong() : PREFIXES[random.nextInt(PREFIXES.length)]);
          tree.set(slot, heads.get(slot));
        }
        List<Integer> sorted = heads.keySet().stream().sorted(order).toList();
        assertEquals(tree.winner(), sorted.isEmpty() ? MergeTree.NONE : sorted.get(0));
        assertEquals(tree.runnerUp(), sorted.size() < 2 ? MergeTree.NONE : sorted.get(1));
      }
    }
  }
}
