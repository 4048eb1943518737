package io.pinotsorted.bench.loops;

import io.pinotsorted.core.merge.MergeTree;
import java.util.Arrays;
import java.util.PriorityQueue;
import java.util.SplittableRandom;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** Merges fully interleaved sorted inputs of longs, against the JDK's binary heap. */
@State(Scope.Thread)
@OperationsPerInvocation(Loops.ROWS)
public class MergeTreeLoop {
  @Param("100")
  public int inputs;

  private long[][] keys = {};

  @Setup
  public void generate() {
    SplittableRandom random = new SplittableRandom(0);
    keys = new long[inputs][];
    Arrays.setAll(keys, input -> random.longs(Loops.ROWS / inputs).sorted().toArray());
  }

  @Benchmark
  public long tree() {
    int[] positions = new int[inputs];
    MergeTree tree = new MergeTree((slot, other) -> 0);
    for (int input = 0; input < inputs; input++) {
      tree.set(input, keys[input][0]);
    }
    long digest = 0;
    for (int input = tree.winner(); input != MergeTree.NONE; input = tree.winner()) {
      digest = 31 * digest + input;
      if (++positions[input] < keys[input].length) {
        tree.set(input, keys[input][positions[input]]);
      } else {
        tree.clear(input);
      }
    }
    return digest;
  }

  @Benchmark
  public long priorityQueue() {
    int[] positions = new int[inputs];
    PriorityQueue<Integer> heap =
        new PriorityQueue<>((a, b) -> Long.compare(keys[a][positions[a]], keys[b][positions[b]]));
    for (int input = 0; input < inputs; input++) {
      heap.add(input);
    }
    long digest = 0;
    for (Integer input = heap.poll(); input != null; input = heap.poll()) {
      digest = 31 * digest + input;
      if (++positions[input] < keys[input].length) {
        heap.add(input);
      }
    }
    return digest;
  }
}
