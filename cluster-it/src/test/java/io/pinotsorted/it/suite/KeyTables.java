package io.pinotsorted.it.suite;

import static io.pinotsorted.testkit.random.EdgeValues.RANKS;

import io.pinotsorted.it.table.Table;
import io.pinotsorted.it.table.TableLoader;
import io.pinotsorted.testkit.Seeds;
import io.pinotsorted.testkit.oracle.Oracle;
import io.pinotsorted.testkit.random.EdgeValues;
import io.pinotsorted.testkit.random.RandomSegments;
import io.pinotsorted.testkit.random.RandomValues;
import io.pinotsorted.testkit.random.ValueRange;
import io.pinotsorted.testkit.table.Column;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.pinot.spi.data.FieldSpec.DataType;

/**
 * Small seeded tables of every layout, in the cluster and in the oracle. Each row draws one rank,
 * and has that rank's value in a key column of each type, so one order sorts them all.
 */
final class KeyTables {

  private static final int NULL_RANK = -1;
  private static final int PARTITIONS = 4;
  private static final int RANK = 4;
  private static final List<Column> KEYS =
      Column.parse(
          "k_int INT, k_long LONG, k_float FLOAT, k_double DOUBLE, k_string STRING, k_bytes BYTES,"
              + " k_decimal BIG_DECIMAL, k_time TIMESTAMP, k_bool BOOLEAN");

  static final List<String> KEY_COLUMNS = KEYS.stream().map(Column::name).toList();

  /** Tables whose rows with one {@code k_int} are all on one server, the same in each. */
  static final List<String> PARTITIONED = List.of("parted", "parted_too", "parted_hybrid");

  static final String PARTITION_HINT =
      "partition_function='Modulo', partition_key='k_int', partition_size='" + PARTITIONS + "'";
  static final List<String> ALL =
      List.of(
          "sorted",
          "raw",
          "mixed",
          "lone",
          "hybrid",
          "parted",
          "parted_hybrid",
          "logical",
          "logical_hybrid");

  private static Oracle oracle;

  private final SplittableRandom random = Seeds.clusterRandom("tables", 0);
  private final RandomValues ids = RandomValues.inTurn(IntStream.iterate(0, id -> id + 1));

  private KeyTables() {}

  /** Loads the tables into the shared cluster on first use. */
  static synchronized Oracle load() throws IOException, SQLException {
    if (oracle == null) {
      List<Table> tables = new KeyTables().tables();
      TableLoader loader = new TableLoader(SharedCluster.get());
      loader.load(tables);
      loader.createLogical(shape("logical"), List.of("sorted_OFFLINE", "mixed_OFFLINE"));
      loader.createLogical(shape("logical_hybrid"), List.of("hybrid_OFFLINE", "hybrid_REALTIME"));
      Oracle h2 = new Oracle();
      for (Table table : tables) {
        copy(table, h2);
      }
      h2.execute("CREATE TABLE logical AS SELECT * FROM sorted UNION ALL SELECT * FROM mixed");
      h2.execute("CREATE TABLE logical_hybrid AS SELECT * FROM hybrid");
      oracle = h2;
    }
    return oracle;
  }

  /** Loads the rows that a query sees: of a hybrid table, those on each side of its boundary. */
  static void copy(Table table, Oracle h2) throws SQLException {
    List<Object[]> offline = new ArrayList<>();
    for (Table.Segment segment : table.segments()) {
      IntStream.range(0, segment.numRows()).mapToObj(segment.rowAt()).forEach(offline::add);
    }
    List<Object[]> realtime = new ArrayList<>();
    table.streamPartitions().forEach(realtime::addAll);
    if (!offline.isEmpty() && !realtime.isEmpty()) {
      int day = table.columnNames().indexOf("d");
      int boundary = offline.stream().mapToInt(row -> (int) row[day]).max().orElseThrow() - 1;
      offline.removeIf(row -> (int) row[day] > boundary);
      realtime.removeIf(row -> (int) row[day] <= boundary);
    }
    offline.addAll(realtime);
    // A row is null in the columns that were added after it was stored.
    offline.replaceAll(row -> Arrays.copyOf(row, table.columns().size()));
    h2.load(table.name(), table.columns(), offline);
  }

  private static Table shape(String name) {
    Table table = new Table(name).column("id", DataType.INT).dayColumn("d");
    table.column("j", DataType.INT).column("v", DataType.INT);
    KEYS.forEach(key -> table.column(key.name(), key.type()));
    return table;
  }

  private List<Table> tables() {
    Table sorted = shape("sorted").sortedOn("k_int");
    Table raw = shape("raw");
    KEY_COLUMNS.forEach(raw::raw);
    Table mixed = shape("mixed");
    Table lone = shape("lone").sortedOn("k_int").segment(1, rows(true, someRanks(), 1));
    Table hybrid = shape("hybrid").sortedOn("k_int");
    for (int i = 0; i < 4; i++) {
      sorted.segment(i % 2, rows(true, someRanks(), 1));
      raw.segment(i % 2, rows(true, someRanks(), 1));
      mixed.segment(random.nextInt(2), rows(i % 2 == 0, someRanks(), 1));
    }
    for (int i = 0; i < 2; i++) {
      hybrid.segment(i, rows(true, someRanks(), 1)).consuming(rows(false, someRanks(), 2));
    }
    List<Table> tables = new ArrayList<>(List.of(sorted, raw, mixed, lone, hybrid));
    PARTITIONED.forEach(name -> tables.add(partitioned(name)));
    return tables;
  }

  private Table partitioned(String name) {
    Table table = shape(name).sortedOn("k_int").partitionedByModulo("k_int", PARTITIONS);
    for (int i = 0; i < PARTITIONS; i++) {
      int partition = i;
      IntPredicate ranks =
          rank ->
              Math.floorMod((Integer) keyValue(DataType.INT, Math.max(rank, 0)), PARTITIONS)
                  == partition;
      table.segment(partition % 2, rows(true, ranks, 1));
      if (name.endsWith("hybrid")) {
        table.consuming(rows(false, ranks, 2));
      }
    }
    return table;
  }

  private IntPredicate someRanks() {
    int mask = random.nextInt(1, 1 << (RANKS + 1));
    return rank -> (mask >> (rank + 1) & 1) != 0;
  }

  /** Days run from {@code firstDay} for three, so the two halves of a hybrid table overlap. */
  private List<Object[]> rows(boolean sorted, IntPredicate allowed, int firstDay) {
    List<Integer> choices = IntStream.range(NULL_RANK, RANKS).filter(allowed).boxed().toList();
    List<RandomValues> columns =
        List.of(
            ids,
            RandomValues.inTurn(
                IntStream.iterate(0, i -> i + 1).map(i -> 20_000 + firstDay + i % 3)),
            ValueRange.of(DataType.INT, 0, 3).withNulls(1 / 6d),
            ValueRange.of(DataType.INT, 0, 10).withNulls(1 / 6d),
            RandomValues.among(choices));
    return RandomSegments.rows(random, random.nextInt(3, 14), columns).stream()
        .sorted(Comparator.comparing(row -> sorted ? (Integer) row[RANK] : 0))
        .map(KeyTables::withKeys)
        .toList();
  }

  /** Puts a key of each type in place of the row's rank. */
  private static Object[] withKeys(Object[] row) {
    return Stream.concat(
            Arrays.stream(row, 0, RANK),
            KEYS.stream().map(key -> keyValue(key.type(), (Integer) row[RANK])))
        .toArray();
  }

  private static Object keyValue(DataType type, int rank) {
    return rank == NULL_RANK ? null : EdgeValues.ascending(type).get(rank);
  }
}
