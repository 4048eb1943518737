package io.pinotsorted.it.suite;

import static io.pinotsorted.testkit.Seeds.pick;

import io.pinotsorted.it.table.Table;
import io.pinotsorted.it.table.TableLoader;
import io.pinotsorted.testkit.Seeds;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.pinot.spi.data.FieldSpec.DataType;

/**
 * Small seeded tables for joins on time. Each row draws a tick, and has it in a time column of each
 * type, so that plain loops over ticks give the answer for them all.
 */
final class Ticks {
  /** {@code symbol}, {@code tick} and {@code v} may be null. */
  record Row(long id, Integer symbol, Integer tick, Integer v) {}

  /** A time column: {@code start + tick * step}. */
  enum Clock {
    T_INT(DataType.INT, -10, 1),
    T_LONG(DataType.LONG, 1e12, 1000),
    T_FLOAT(DataType.FLOAT, -4, 0.5),
    T_DOUBLE(DataType.DOUBLE, -2, 0.25),
    T_TIME(DataType.TIMESTAMP, 1.7e12, 1000);

    private final DataType type;
    private final double start;
    private final double step;

    Clock(DataType type, double start, double step) {
      this.type = type;
      this.start = start;
      this.step = step;
    }

    String column() {
      return name().toLowerCase(Locale.ROOT);
    }

    /** SQL for the time of {@code side}, some ticks later. */
    String shifted(String side, int ticks) {
      String time = side + "." + column();
      if (ticks == 0) {
        return time;
      } else if (type == DataType.TIMESTAMP) {
        return "TIMESTAMPADD(SECOND, " + ticks + ", " + time + ")";
      }
      BigDecimal amount = BigDecimal.valueOf(Math.abs(ticks) * step).stripTrailingZeros();
      return time + (ticks < 0 ? " - " : " + ") + amount.toPlainString();
    }

    private Object at(int tick) {
      double time = start + tick * step;
      return step < 1 ? (Object) time : (Object) (long) time;
    }
  }

  static final List<String> TABLES = List.of("by_time", "by_symbol", "by_nothing", "by_time_live");

  private static final int TICKS = 24;
  private static final Comparator<Integer> AS_STORED = Comparator.nullsFirst(Integer::compare);
  private static final Comparator<Row> BY_TIME = Comparator.comparing(Row::tick, AS_STORED);
  private static Ticks loaded;

  private final SplittableRandom random = Seeds.clusterRandom("ticks", 0);
  private final Map<String, List<Row>> rows = new HashMap<>();
  private long nextId;

  private Ticks() {}

  /** Loads the tables into the shared cluster on first use. */
  static synchronized Ticks load() throws IOException {
    if (loaded == null) {
      Ticks ticks = new Ticks();
      new TableLoader(SharedCluster.get())
          .load(
              ticks.table("by_time", BY_TIME).sortedOn("t_long"),
              ticks.table("by_symbol", Comparator.comparing(Row::symbol, AS_STORED)).sortedOn("s"),
              ticks.table("by_nothing", Comparator.comparing(Row::id)),
              ticks.table("by_time_live", BY_TIME).sortedOn("t_long"));
      loaded = ticks;
    }
    return loaded;
  }

  /** A subquery for Pinot, and its rows. */
  record Input(String sql, List<Row> rows) {}

  Input input(SplittableRandom choices) {
    String table = pick(choices, TABLES);
    return switch (choices.nextInt(8)) {
      case 0 -> filtered(table, "MOD(id, 2) = 5", row -> false);
      case 1, 2 -> filtered(table, "MOD(id, 3) = 0", row -> row.id() % 3 == 0);
      default -> new Input(table, rows.get(table));
    };
  }

  private Input filtered(String table, String condition, Predicate<Row> test) {
    return new Input(
        "(SELECT * FROM " + table + " WHERE " + condition + ")",
        rows.get(table).stream().filter(test).toList());
  }

  private Table table(String name, Comparator<Row> order) {
    Table table = new Table(name).column("id", DataType.LONG).dayColumn("d");
    table.column("s", DataType.INT).column("v", DataType.INT);
    Arrays.stream(Clock.values()).forEach(clock -> table.column(clock.column(), clock.type));
    for (int i = 0; i < 3; i++) {
      table.segment(i % 2, stored(name, order, 20_000));
    }
    if (name.endsWith("live")) {
      // The boundary is a day before the last offline one, whose rows the broker then hides.
      table.segment(0, stored("hidden", order, 20_001));
      table.consuming(stored(name, Comparator.comparing(Row::id), 20_001));
    }
    return table;
  }

  private List<Object[]> stored(String table, Comparator<Row> order, int day) {
    List<Row> drawn =
        Stream.generate(() -> new Row(nextId++, orNull(3), orNull(TICKS), orNull(10)))
            .limit(random.nextInt(6, 16))
            .toList();
    rows.computeIfAbsent(table, name -> new ArrayList<>()).addAll(drawn);
    return drawn.stream().sorted(order).map(row -> values(row, day)).toList();
  }

  private static Object[] values(Row row, int day) {
    List<Object> values = new ArrayList<>(Arrays.asList(row.id(), day, row.symbol(), row.v()));
    for (Clock clock : Clock.values()) {
      values.add(row.tick() == null ? null : clock.at(row.tick()));
    }
    return values.toArray();
  }

  private Integer orNull(int bound) {
    return random.nextInt(8) == 0 ? null : random.nextInt(bound);
  }
}
