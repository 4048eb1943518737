package io.pinotsorted.bench.data;

import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.AbstractList;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/**
 * The tables of the cluster's group cases. Both have a row a second, in 20 segments that are cut by
 * time, so that each segment holds about 42 hours at full scale.
 */
public enum GroupTable {
  /** Sorted on {@code ts}; {@code device} has 2,000 values. */
  EVENTS,
  /** Sorted on {@code user_id}, which has a sixth as many values as the table has rows. */
  CLICKS;

  private static final long FIRST_MILLIS = 1_700_000_000_000L;
  static final int DEVICES = 2_000;
  private static final int ROWS_PER_USER = 6;
  private static final int AMOUNTS = 10_000;

  /** {@code rows} must be a multiple of {@link BenchTable#SEGMENTS}. */
  public Dataset of(int rows) {
    return new Rows(this, rows / BenchTable.SEGMENTS);
  }

  private record Rows(GroupTable table, int rowsPerSegment) implements Dataset {
    @Override
    public String tableName() {
      return table.name().toLowerCase(Locale.ROOT);
    }

    @Override
    public String id() {
      return "groups-%s-%sx%s".formatted(tableName(), segments(), rowsPerSegment);
    }

    @Override
    public List<Column> columns() {
      Column time = new Column("ts", DataType.LONG, false);
      Column amount = new Column("amount", DataType.INT, false);
      return table == EVENTS
          ? List.of(time, new Column("device", DataType.INT, false), amount)
          : List.of(new Column("user_id", DataType.LONG, false), time, amount);
    }

    @Override
    public int segments() {
      return BenchTable.SEGMENTS;
    }

    /** A view, because a cluster's loader holds every segment's rows at once. */
    @Override
    public List<@Nullable Object[]> rows(int segment) {
      SplittableRandom random =
          new SplittableRandom(segment + ((long) tableName().hashCode() << 32));
      int owners =
          table == EVENTS ? DEVICES : Math.max(1, segments() * rowsPerSegment / ROWS_PER_USER);
      int[] owner = random.ints(rowsPerSegment, 0, owners).toArray();
      int[] amount = random.ints(rowsPerSegment, 0, AMOUNTS).toArray();
      int[] stored = IntStream.range(0, rowsPerSegment).toArray();
      if (table == CLICKS) {
        IntArrays.stableSort(stored, (a, b) -> Integer.compare(owner[a], owner[b]));
      }
      return new AbstractList<>() {
        @Override
        public @Nullable Object[] get(int doc) {
          int n = stored[doc];
          long ts = FIRST_MILLIS + 1000 * ((long) segment * rowsPerSegment + n);
          return table == EVENTS
              ? new Object[] {ts, owner[n], amount[n]}
              : new Object[] {(long) owner[n], ts, amount[n]};
        }

        @Override
        public int size() {
          return rowsPerSegment;
        }
      };
    }
  }
}
