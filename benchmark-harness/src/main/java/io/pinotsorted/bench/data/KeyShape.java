package io.pinotsorted.bench.data;

import it.unimi.dsi.fastutil.HashCommon;
import java.util.AbstractList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/** Other keys for the rows of a {@link BenchTable} whose ids are dense. Each keeps their order. */
public enum KeyShape {
  /** About a million apart, with no common step. */
  SPARSE,

  /** Runs of a thousand, far apart. */
  CLUSTERED,

  /** Texts that share their first nine characters. */
  TEXT,

  /** A third of the orders have one id. */
  HOT;

  private static final int GAP = 1_000_003;
  private static final int CLUSTER = 1_000;

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** The {@code id} and {@code amount} of a table's first rows. */
  public Dataset of(BenchTable table, int rows) {
    return new Rows(this, table, rows);
  }

  private record Rows(KeyShape shape, BenchTable table, int count) implements Dataset {
    @Override
    public String tableName() {
      return shape.label() + "_" + table.tableName();
    }

    @Override
    public String id() {
      return "cluster-%s-%s".formatted(tableName(), count);
    }

    @Override
    public List<Column> columns() {
      return List.of(
          new Column("id", shape == TEXT ? DataType.STRING : DataType.LONG, false),
          new Column("amount", DataType.INT, false));
    }

    @Override
    public int segments() {
      return BenchTable.SEGMENTS;
    }

    /** A view, because a cluster's loader holds every segment's rows at once. */
    @Override
    public List<@Nullable Object[]> rows(int segment) {
      List<@Nullable Object[]> dense = table.first(count).rows(segment);
      return new AbstractList<>() {
        @Override
        public @Nullable Object[] get(int doc) {
          @Nullable Object[] row = dense.get(doc);
          return new @Nullable Object[] {key((Long) Objects.requireNonNull(row[0])), row[1]};
        }

        @Override
        public int size() {
          return dense.size();
        }
      };
    }

    private Object key(long id) {
      return switch (shape) {
        case SPARSE -> id * GAP + Math.floorMod(HashCommon.murmurHash3(id), GAP);
        case CLUSTERED -> ((id / CLUSTER) << Integer.SIZE) + id % CLUSTER;
        case TEXT -> "customer-" + StringUtils.leftPad(Long.toString(id), 10, '0');
        case HOT -> table == BenchTable.ORDERS && id / (count / 3) == 1 ? count / 3L : id;
      };
    }
  }
}
