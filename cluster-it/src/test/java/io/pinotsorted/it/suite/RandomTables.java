package io.pinotsorted.it.suite;

import io.pinotsorted.it.table.Table;
import io.pinotsorted.it.table.TableLoader;
import java.io.IOException;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HexFormat;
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
final class RandomTables {
  /** A key column and its values, ascending. They include Pinot's placeholders for null. */
  private record Key(String name, DataType type, List<?> values) {}

  private static final int RANKS = 8;
  private static final int NULL_RANK = -1;
  private static final int PARTITIONS = 4;
  private static final List<Integer> INTS =
      List.of(Integer.MIN_VALUE, -3, 0, 1, 2, 7, 10, Integer.MAX_VALUE);
  private static final List<Key> KEYS =
      List.of(
          new Key("k_int", DataType.INT, INTS),
          new Key(
              "k_long",
              DataType.LONG,
              List.of(
                  Long.MIN_VALUE, -1L, 0L, 7L, 1L << 32, 1L << 53, (1L << 53) + 1, Long.MAX_VALUE)),
          new Key(
              "k_float",
              DataType.FLOAT,
              List.of(Float.NEGATIVE_INFINITY, -2.5f, -0.1f, 0f, 1e-30f, 0.1f, 16_777_216f, 3e38f)),
          new Key(
              "k_double",
              DataType.DOUBLE,
              List.of(Double.NEGATIVE_INFINITY, -1e300, -0.1, 0d, 0.1, 0.3, 0.1 + 0.2, 1e300)),
          new Key(
              "k_string",
              DataType.STRING,
              List.of(
                  "", "10", "2", "Zed", "null", "shared prefix a", "shared prefix b", "\u00e9")),
          new Key(
              "k_bytes",
              DataType.BYTES,
              Stream.of("", "00", "0000", "01", "7f", "80", "80ff", "ff")
                  .map(HexFormat.of()::parseHex)
                  .toList()),
          new Key(
              "k_decimal",
              DataType.BIG_DECIMAL,
              Stream.of("-7.5", "-0.001", "0", "0.1", "2", "11", "11.000000000000000001", "12345")
                  .map(BigDecimal::new)
                  .toList()),
          new Key(
              "k_time",
              DataType.TIMESTAMP,
              List.of(0L, 1L, 999L, 1000L, 86_400_000L, 1L << 40, (1L << 40) + 1, 1L << 41)),
          new Key(
              "k_bool",
              DataType.BOOLEAN,
              List.of(false, false, false, false, true, true, true, true)));

  static final List<String> KEY_COLUMNS = KEYS.stream().map(Key::name).toList();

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

  private final SplittableRandom random = Seeds.random("tables", 0);
  private int nextId;

  private RandomTables() {}

  /** Loads the tables into the shared cluster on first use. */
  static synchronized Oracle load() throws IOException, SQLException {
    if (oracle == null) {
      List<Table> tables = new RandomTables().tables();
      TableLoader loader = new TableLoader(SharedCluster.get());
      loader.load(tables);
      loader.createLogical(shape("logical"), List.of("sorted_OFFLINE", "mixed_OFFLINE"));
      loader.createLogical(shape("logical_hybrid"), List.of("hybrid_OFFLINE", "hybrid_REALTIME"));
      Oracle h2 = new Oracle();
      for (Table table : tables) {
        h2.load(table);
      }
      h2.execute("CREATE TABLE logical AS SELECT * FROM sorted UNION ALL SELECT * FROM mixed");
      h2.execute("CREATE TABLE logical_hybrid AS SELECT * FROM hybrid");
      oracle = h2;
    }
    return oracle;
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
          rank -> Math.floorMod(INTS.get(Math.max(rank, 0)), PARTITIONS) == partition;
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
    List<Integer> ranks = new ArrayList<>();
    for (int count = random.nextInt(3, 14); count > 0; count--) {
      ranks.add(Seeds.pick(random, choices));
    }
    if (sorted) {
      ranks.sort(Comparator.naturalOrder());
    }
    return ranks.stream().map(rank -> row(rank, firstDay)).toList();
  }

  private Object[] row(int rank, int firstDay) {
    List<Object> row = new ArrayList<>();
    row.add(nextId++);
    row.add(20_000 + firstDay + nextId % 3);
    row.add(random.nextInt(6) == 0 ? null : random.nextInt(3));
    row.add(random.nextInt(6) == 0 ? null : random.nextInt(10));
    KEYS.forEach(key -> row.add(rank == NULL_RANK ? null : key.values().get(rank)));
    return row.toArray();
  }
}
