package io.pinotsorted.cli.demo;

import io.pinotsorted.segments.SegmentWriter;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.apache.pinot.spi.config.table.TableType;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.utils.builder.TableConfigBuilder;

/**
 * Five days of events from four stream partitions, so that each day's four segments overlap, and
 * payments for some of the events. Both tables are sorted on {@code ts}, which is unique. A small
 * table has each customer's country.
 */
final class DemoData {
  static final int DAYS = 5;
  static final int PARTITIONS = 4;
  static final int EVENTS_PER_PAYMENT = 5;

  private static final long FIRST_DAY = Instant.parse("2025-01-01T00:00:00Z").toEpochMilli();
  private static final long DAY_MILLIS = Duration.ofDays(1).toMillis();
  private static final int CUSTOMERS = 10_000;
  private static final List<String> COUNTRIES = List.of("BR", "DE", "IN", "JP", "KE", "PT", "US");
  private static final List<String> ACTIONS = List.of("view", "search", "add", "remove", "buy");

  private final int rowsPerSegment;

  DemoData(int rowsPerSegment) {
    this.rowsPerSegment = rowsPerSegment;
  }

  /** Returns each table's folder. */
  Map<String, Path> write(Path parent) throws IOException {
    Path events = parent.resolve("events");
    Path payments = parent.resolve("payments");
    SegmentWriter eventWriter = writer("events", List.of("ts", "customer", "action"));
    SegmentWriter paymentWriter = writer("payments", List.of("ts", "customer", "amount"));
    for (int d = 0; d < DAYS; d++) {
      int day = d;
      for (int p = 0; p < PARTITIONS; p++) {
        int partition = p;
        eventWriter.write(
            events,
            "events_day" + day + "_p" + partition,
            rowsPerSegment,
            row -> event(time(day, row * PARTITIONS + partition)));
      }
    }
    // One segment, so that at full size it has more groups than Pinot keeps.
    int paymentsPerDay = rowsPerSegment * PARTITIONS / EVENTS_PER_PAYMENT;
    paymentWriter.write(
        payments,
        "payments_all",
        DAYS * paymentsPerDay,
        row -> payment(time(row / paymentsPerDay, row % paymentsPerDay * EVENTS_PER_PAYMENT)));
    Path customers = parent.resolve("customers");
    writer("customers", List.of("customer", "country"))
        .write(
            customers,
            "customers_all",
            CUSTOMERS,
            row -> new Object[] {row, COUNTRIES.get(row % COUNTRIES.size())});
    return Map.of("events", events, "payments", payments, "customers", customers);
  }

  private long time(int day, int eventOfDay) {
    return FIRST_DAY
        + day * DAY_MILLIS
        + eventOfDay * DAY_MILLIS / (rowsPerSegment * (long) PARTITIONS);
  }

  private static Object[] event(long ts) {
    SplittableRandom random = new SplittableRandom(ts);
    return new Object[] {
      ts, random.nextInt(CUSTOMERS), ACTIONS.get(random.nextInt(ACTIONS.size()))
    };
  }

  private static Object[] payment(long ts) {
    SplittableRandom random = new SplittableRandom(ts);
    return new Object[] {ts, random.nextInt(CUSTOMERS), random.nextInt(20_000) / 100.0};
  }

  private static SegmentWriter writer(String table, List<String> columns) {
    Map<String, DataType> types =
        Map.of("ts", DataType.LONG, "customer", DataType.INT, "amount", DataType.DOUBLE);
    Schema.SchemaBuilder schema = new Schema.SchemaBuilder().setSchemaName(table);
    columns.forEach(
        name -> schema.addSingleValueDimension(name, types.getOrDefault(name, DataType.STRING)));
    return new SegmentWriter(
        new TableConfigBuilder(TableType.OFFLINE).setTableName(table).build(),
        schema.build(),
        columns);
  }
}
