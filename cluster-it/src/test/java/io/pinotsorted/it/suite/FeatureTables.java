package io.pinotsorted.it.suite;

import io.pinotsorted.it.cluster.Cluster;
import io.pinotsorted.it.suite.PromiseTest.Engine;
import io.pinotsorted.it.table.Table;
import io.pinotsorted.it.table.TableLoader;
import io.pinotsorted.testkit.Seeds;
import io.pinotsorted.testkit.oracle.Oracle;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import org.apache.pinot.spi.data.FieldSpec.DataType;

/**
 * Small seeded tables with the features that change how Pinot reads a segment. In each, {@code id}
 * is unique. Columns {@code k} and {@code s} have more values than the low cap on groups, {@code u}
 * has fewer but enough to be trimmed, and {@code j} has three. A name starts with its feature.
 */
final class FeatureTables {
  static final String DAY = "DATETRUNC('DAY', ts)";

  static final List<String> ALL =
      List.of(
          "sorted_one",
          "sorted_two",
          "unsorted_one",
          "unsorted_two",
          "tree_one",
          "tree_two",
          "stamped_one",
          "stamped_two",
          "upserts_sealed",
          "upserts_consuming",
          "added_reloaded",
          "added_unreloaded");

  private static final int SEGMENT_ROWS = 50;
  private static final int ID = 0;
  private static final int K = 1;
  private static final int TS = 6;
  private static final long DAY_MILLIS = Duration.ofDays(1).toMillis();

  private final SplittableRandom random = Seeds.clusterRandom("feature tables", 0);
  private int nextRow;

  private FeatureTables() {}

  /** Pinot reads neither a star-tree nor a bare dictionary for a column that holds nulls. */
  static boolean hasNulls(String table) {
    return !table.startsWith("tree") && !table.equals("upserts_sealed");
  }

  /**
   * The column that holds the value of {@link #DAY}, which H2 would work out in the local time
   * zone. Over a timestamp index, Pinot's engines give it different types.
   */
  static String storedDay(Engine engine) {
    return engine == Engine.SINGLE_STAGE ? "day_start" : "day_millis";
  }

  static Oracle load(Cluster cluster) throws IOException, SQLException {
    FeatureTables maker = new FeatureTables();
    List<Table> tables = ALL.stream().map(maker::table).toList();
    TableLoader loader = new TableLoader(cluster);
    loader.load(tables);
    Oracle oracle = new Oracle();
    for (Table table : tables) {
      if (table.name().startsWith("added")) {
        maker.addColumn(loader, table);
      }
      KeyTables.copy(table, oracle);
      if (table.name().startsWith("upserts")) {
        oracle.execute(
            "DELETE FROM %1$s WHERE gone OR d NOT IN (SELECT MAX(d) FROM %1$s GROUP BY id)"
                .formatted(table.name()));
      }
    }
    // Until a segment is reloaded, Pinot reads a column that it lacks as the default, not as null.
    oracle.execute(
        "UPDATE added_unreloaded SET extra = COALESCE(extra, " + Integer.MIN_VALUE + ")");
    return oracle;
  }

  private Table table(String name) {
    Table table = new Table(name);
    List.of("id", "k", "u", "j").forEach(column -> table.column(column, DataType.INT));
    table.column("s", DataType.STRING).column("v", DataType.LONG);
    table.column("ts", DataType.TIMESTAMP).column("day_start", DataType.TIMESTAMP);
    table.column("day_millis", DataType.LONG);
    table.dayColumn("d").column("gone", DataType.BOOLEAN);
    if (name.startsWith("upserts")) {
      return withUpserts(table);
    }
    if (name.startsWith("stamped")) {
      table.sortedOn("ts").withTimestampIndex("ts");
    } else if (!name.startsWith("unsorted")) {
      table.sortedOn("k");
    }
    if (name.startsWith("tree")) {
      table.withStarTree(List.of("k", "u"), "COUNT__*", "SUM__v");
    }
    int lone = name.startsWith("unsorted") ? 1 : 0;
    for (int i = 0; i < 3; i++) {
      List<Object[]> rows = rows(table);
      // Under AUTO one server of this table merges, and the other declines.
      if (name.startsWith("stamped") && !(name.endsWith("two") && i == 1)) {
        sort(rows, TS);
      } else if (!name.startsWith("unsorted")) {
        sort(rows, K);
      }
      table.segment(name.endsWith("one") ? lone : i % 2, rows);
    }
    return table;
  }

  /** Each id has a few versions, of which some delete it. */
  private Table withUpserts(Table table) {
    table.sortedOn("k").withUpserts("id", "d", "gone").partitionedByModulo("id", 2);
    for (int partition = 0; partition < 2; partition++) {
      List<Object[]> stream = new ArrayList<>();
      for (int i = 0; i < 2; i++) {
        List<Object[]> rows = rows(table);
        for (Object[] row : rows) {
          row[ID] = 2 * random.nextInt(SEGMENT_ROWS) + partition;
        }
        if (table.name().endsWith("sealed")) {
          table.segment(partition, sort(rows, K));
        } else {
          stream.addAll(rows);
        }
      }
      if (!stream.isEmpty()) {
        table.consuming(stream);
      }
    }
    return table;
  }

  /** Only the newest segment has values of {@code extra}. */
  private void addColumn(TableLoader loader, Table table) throws IOException {
    loader.addColumn(table, "extra", DataType.INT);
    if (table.name().equals("added_reloaded")) {
      loader.reload(table);
    }
    List<Object[]> rows = sort(rows(table), K);
    loader.addSegment(table, 0, rows.size(), rows::get);
  }

  private List<Object[]> rows(Table table) {
    List<Object[]> rows = new ArrayList<>();
    for (int i = 0; i < SEGMENT_ROWS; i++) {
      long day = (20_000 + random.nextInt(40)) * DAY_MILLIS;
      Object[] row = {
        nextRow,
        orNull(table, random.nextInt(60)),
        orNull(table, random.nextInt(LowCapsCluster.MAX_GROUPS - 5)),
        orNull(table, random.nextInt(3)),
        orNull(table, "s" + random.nextInt(40)),
        orNull(table, random.nextLong(-20, 100)),
        day + random.nextLong(DAY_MILLIS),
        day,
        day,
        20_000 + nextRow++,
        random.nextInt(4) == 0,
        random.nextInt(40)
      };
      rows.add(Arrays.copyOf(row, table.columns().size()));
    }
    return rows;
  }

  private Object orNull(Table table, Object value) {
    return hasNulls(table.name()) && random.nextInt(12) == 0 ? null : value;
  }

  /** A null is stored as its type's least value. */
  private static List<Object[]> sort(List<Object[]> rows, int column) {
    rows.sort(
        Comparator.comparing(
            row -> (Number) row[column],
            Comparator.nullsFirst(Comparator.comparingLong(Number::longValue))));
    return rows;
  }
}
