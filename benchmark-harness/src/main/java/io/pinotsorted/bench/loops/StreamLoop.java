package io.pinotsorted.bench.loops;

import com.google.common.collect.Lists;
import io.pinotsorted.core.memory.Resources;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.order.KeyOrder;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.BlockStream;
import io.pinotsorted.core.stream.Source;
import io.pinotsorted.core.stream.StreamMerge;
import io.pinotsorted.join.algorithm.JoinInput;
import io.pinotsorted.join.algorithm.MergeJoin;
import io.pinotsorted.join.spec.JoinSpec;
import io.pinotsorted.join.spec.JoinType;
import io.pinotsorted.join.spec.Residual;
import io.pinotsorted.join.spec.RowLimit;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** Merges or joins interleaved streams of rows that are already in memory. */
@State(Scope.Thread)
@OperationsPerInvocation(Loops.ROWS)
public class StreamLoop {
  private static final List<SortKey> KEY = List.of(new SortKey(0, DataType.LONG, true, true));
  private static final int BLOCK_ROWS = 1000;

  @Param("2")
  public int inputs;

  private final Resources resources = Resources.start(new PinotConfiguration());
  private List<List<@Nullable Object[]>> rows = List.of();

  /** Each key is in each input once, on average. */
  @Setup
  public void generate() {
    SplittableRandom random = new SplittableRandom(0);
    int size = Loops.ROWS / inputs;
    rows = Stream.generate(() -> sortedRows(random, size)).limit(inputs).toList();
  }

  @Benchmark
  public long merge() {
    List<Source> sources = rows.stream().map(it -> new Source("input", new Held(it))).toList();
    try (Workspace workspace = resources.open("loop", Map.of(), () -> {})) {
      return count(new StreamMerge(sources, new KeyOrder(KEY), workspace));
    }
  }

  /** Joins the first two inputs. */
  @Benchmark
  public long join() {
    try (Workspace workspace = resources.open("loop", Map.of(), () -> {})) {
      return count(
          MergeJoin.open(
              JoinSpec.equi(JoinType.INNER, KEY, KEY),
              new JoinInput("left", List.of("key", "value"), new Held(rows.get(0))),
              new JoinInput("right", List.of("key", "value"), new Held(rows.get(1))),
              Residual.NONE,
              RowLimit.NONE,
              workspace));
    }
  }

  private static List<@Nullable Object[]> sortedRows(SplittableRandom random, int size) {
    List<@Nullable Object[]> sorted = new ArrayList<>(size);
    for (long key : random.longs(size, 0, size).sorted().toArray()) {
      sorted.add(new Object[] {key, random.nextDouble()});
    }
    return sorted;
  }

  private static long count(BlockStream stream) {
    long count = 0;
    for (List<?> block = stream.next(); block != null; block = stream.next()) {
      count += block.size();
    }
    return count;
  }

  private static final class Held implements BlockStream {
    private final Iterator<List<@Nullable Object[]>> blocks;

    Held(List<@Nullable Object[]> rows) {
      blocks = Lists.partition(rows, BLOCK_ROWS).iterator();
    }

    @Override
    public @Nullable List<@Nullable Object[]> next() {
      // A copy, because a block belongs to its reader.
      return blocks.hasNext() ? new ArrayList<>(blocks.next()) : null;
    }

    @Override
    public void close() {}
  }
}
