package io.pinotsorted.bench.loops;

import com.google.common.collect.Lists;
import io.pinotsorted.core.memory.Resources;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.merge.StreamMerge;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.BatchRows;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.OrderedStream;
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
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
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
  private static final DataSchema SCHEMA =
      new DataSchema(
          new String[] {"key", "value"},
          new ColumnDataType[] {ColumnDataType.LONG, ColumnDataType.DOUBLE});
  private static final int BLOCK_ROWS = 1000;

  @Param("2")
  public int inputs;

  private final Resources resources = Resources.start(new PinotConfiguration());
  private List<List<Batch>> rows = List.of();

  /** Each key is in each input once, on average. */
  @Setup
  public void generate() {
    SplittableRandom random = new SplittableRandom(0);
    int size = Loops.ROWS / inputs;
    rows = Stream.generate(() -> sortedRows(random, size)).limit(inputs).toList();
  }

  @Benchmark
  public long merge() {
    List<Held> sources = rows.stream().map(Held::new).toList();
    try (Workspace workspace = resources.open("loop", Map.of(), () -> {})) {
      return count(new StreamMerge(sources, new KeyOrder(KEY), workspace));
    }
  }

  /** Joins the first two inputs. */
  @Benchmark
  public long join() {
    try (Workspace workspace = resources.open("loop", Map.of(), () -> {})) {
      return count(
          new MergeJoin(
              JoinSpec.equi(JoinType.INNER, KEY, KEY),
              new JoinInput(SCHEMA, new Held(rows.get(0))),
              new JoinInput(SCHEMA, new Held(rows.get(1))),
              Residual.NONE,
              RowLimit.NONE,
              workspace));
    }
  }

  private static List<Batch> sortedRows(SplittableRandom random, int size) {
    List<@Nullable Object[]> sorted = new ArrayList<>(size);
    for (long key : random.longs(size, 0, size).sorted().toArray()) {
      sorted.add(new Object[] {key, random.nextDouble()});
    }
    return Lists.partition(sorted, BLOCK_ROWS).stream()
        .map(block -> BatchRows.toBatch(block, SCHEMA.getColumnDataTypes()))
        .toList();
  }

  private static long count(OrderedStream stream) {
    long count = 0;
    for (Batch block = stream.next(); block != null; block = stream.next()) {
      count += block.size();
    }
    return count;
  }

  private static final class Held implements OrderedStream {
    private final Iterator<Batch> batches;

    Held(List<Batch> rows) {
      batches = rows.iterator();
    }

    @Override
    public KeyOrder order() {
      return new KeyOrder(KEY);
    }

    @Override
    public @Nullable Batch next() {
      return batches.hasNext() ? batches.next() : null;
    }

    @Override
    public void close() {}
  }
}
