package io.pinotsorted.bench.data;

import io.pinotsorted.it.table.Table;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.AbstractList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/**
 * A row a second from 300 devices, as a stream of two partitions leaves them: each pair of segments
 * holds one stretch of time.
 *
 * @param byDevice whether a sealed segment is sorted on {@code device}, and not on {@code ts}
 * @param live whether the last pair are consuming
 */
public record Readings(int rowsPerSegment, boolean byDevice, boolean live) implements Dataset {
  private static final long FIRST_MILLIS = 1_700_000_000_000L;
  private static final int PARTITIONS = 2;
  private static final int DEVICES = 300;
  private static final int AMOUNTS = 10_000;

  /** Just after its last row. */
  public long now() {
    return FIRST_MILLIS + 1000L * segments() * rowsPerSegment;
  }

  @Override
  public String tableName() {
    return (live ? "live" : "readings") + (byDevice ? "_by_device" : "_by_time");
  }

  @Override
  public String id() {
    return "%s-%sx%s".formatted(tableName(), segments(), rowsPerSegment);
  }

  @Override
  public List<Column> columns() {
    Column time = new Column("ts", DataType.LONG, false);
    Column device = new Column("device", DataType.INT, false);
    Column amount = new Column("amount", DataType.INT, false);
    return byDevice ? List.of(device, time, amount) : List.of(time, device, amount);
  }

  @Override
  public int segments() {
    return BenchTable.SEGMENTS;
  }

  @Override
  public int consuming() {
    return live ? PARTITIONS : 0;
  }

  @Override
  public void configure(Table table) {
    table.timedBy("ts");
  }

  /** A view, because a cluster's loader holds every segment's rows at once. */
  @Override
  public List<@Nullable Object[]> rows(int segment) {
    SplittableRandom random = new SplittableRandom(segment);
    int partition = segment % PARTITIONS;
    int[] device =
        random
            .ints(rowsPerSegment, 0, DEVICES / PARTITIONS)
            .map(it -> PARTITIONS * it + partition)
            .toArray();
    int[] amount = random.ints(rowsPerSegment, 0, AMOUNTS).toArray();
    int[] stored = IntStream.range(0, rowsPerSegment).toArray();
    if (byDevice && segment < segments() - consuming()) {
      IntArrays.stableSort(stored, (a, b) -> Integer.compare(device[a], device[b]));
    }
    long firstSecond = (long) (segment - partition) * rowsPerSegment + partition;
    return new AbstractList<>() {
      @Override
      public @Nullable Object[] get(int doc) {
        int n = stored[doc];
        long ts = FIRST_MILLIS + 1000 * (firstSecond + (long) PARTITIONS * n);
        return byDevice
            ? new Object[] {device[n], ts, amount[n]}
            : new Object[] {ts, device[n], amount[n]};
      }

      @Override
      public int size() {
        return rowsPerSegment;
      }
    };
  }
}
