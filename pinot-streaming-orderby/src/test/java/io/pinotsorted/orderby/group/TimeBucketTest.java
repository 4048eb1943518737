package io.pinotsorted.orderby.group;

import static io.pinotsorted.testkit.Seeds.oneOf;
import static io.pinotsorted.testkit.table.TestTable.row;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.core.order.Monotone;
import io.pinotsorted.orderby.testing.TestBroker;
import io.pinotsorted.orderby.testing.TestServer;
import io.pinotsorted.testkit.Seeds;
import io.pinotsorted.testkit.table.TestTable;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import org.apache.pinot.common.request.context.RequestContextUtils;
import org.joda.time.DateTimeZone;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/**
 * Keys that are taken to be monotone, where that is least likely: at clock changes, around zero and
 * near overflow. Pinot's own plan, which hashes every row's key, is the oracle.
 */
public class TimeBucketTest {
  private static final int TABLES = 25;
  private static final int KEYS_PER_TABLE = 40;
  private static final long HOUR = 3_600_000;

  /** Clocks that change by half an hour, at midnight, across midnight, and by a whole day. */
  private static final List<String> ZONES =
      List.of(
          "America/New_York",
          "Australia/Lord_Howe",
          "America/Sao_Paulo",
          "America/St_Johns",
          "America/Havana",
          "Pacific/Apia",
          "Asia/Kathmandu");

  private final TestBroker broker = new TestBroker(1);
  private int searched;

  @Test
  public void bucketsAreThoseOfPinotsPlan() {
    Seeds.forEach(TABLES, this::checkTable);
    assertTrue(searched > TABLES * KEYS_PER_TABLE / 2, "Only " + searched + " were read in order");
  }

  /** There the clock changed at a minute past midnight, so buckets start in the skipped hour. */
  @Test
  public void aBucketOfSeveralUnitsMayFallSoonAfterAClockChange() {
    DateTimeZone zone = DateTimeZone.forID("America/St_Johns");
    long spring = zone.nextTransition(Instant.parse("2005-01-01T00:00:00Z").toEpochMilli());
    for (long change : List.of(spring, zone.nextTransition(spring))) {
      try (TestTable table = new TestTable("t", "ts LONG")) {
        table.sealed(400, n -> row(change + (n - 200) * 30_000L));
        check(
            table,
            "SELECT DATETIMECONVERT(ts, '1:MILLISECONDS:EPOCH', '1:MINUTES:EPOCH', '7:MINUTES', '%s'), COUNT(*) FROM t GROUP BY 1 ORDER BY 1 LIMIT 99"
                .formatted(zone));
      }
    }
  }

  @DataProvider
  static Object[] notMonotone() {
    return new Object[] {
      "HOUR(ts)",
      "MOD(ts, 7)",
      "ABS(ts)",
      "0 - ts",
      "ts * -1",
      "1000 / ts",
      "ts + ts",
      "CAST(ts AS STRING)",
      "TODATETIME(ts, 'yyyy-MM-dd')",
      "DATETIMECONVERT(ts, '1:MILLISECONDS:EPOCH', '1:DAYS:SIMPLE_DATE_FORMAT:dd', '1:DAYS')",
      "DATETRUNC('DAY', ts * 1000, 'MILLISECONDS', 'America/St_Johns')",
    };
  }

  @Test(dataProvider = "notMonotone")
  public void otherKeysAreNotTakenToBeInOrder(String key) {
    assertEquals(Monotone.of(RequestContextUtils.getExpression(key)), Optional.empty());
  }

  private void checkTable(Random random) {
    String zone = Seeds.pick(random, ZONES);
    try (TestTable table = new TestTable("t", "ts LONG")) {
      long centre = centre(random, DateTimeZone.forID(zone));
      for (int segment = 0; segment < 3; segment++) {
        long reach = oneOf(random, 50L, HOUR / 2, 3 * HOUR, 50 * HOUR, 9000 * HOUR);
        long from = centre - random.nextLong(2 * reach);
        table.sealed(
            random.longs(400, from, from + 2 * reach).sorted().mapToObj(ts -> row(ts)).toList());
      }
      for (int i = 0; i < KEYS_PER_TABLE; i++) {
        check(
            table,
            "SELECT %s, COUNT(*), MINLONG(ts) FROM t GROUP BY 1 ORDER BY 1 %s LIMIT %d"
                .formatted(key(random, zone), oneOf(random, "", "DESC"), oneOf(random, 2, 2000)));
      }
    }
  }

  private void check(TestTable table, String sql) {
    TestServer server = new TestServer();
    if (!server.request(table, sql).collect().errors().isEmpty()) {
      // Pinot's function refuses one of the values.
      return;
    }
    assertEquals(broker.text(table, TestServer.SORTED + sql), broker.text(table, sql), sql);

    String plan = server.request(table, TestServer.SORTED + "EXPLAIN PLAN FOR " + sql).explain();
    searched += plan.contains("WARDS") ? 1 : 0;
  }

  private static long centre(Random random, DateTimeZone zone) {
    return random.nextInt(3) > 0
        ? zone.nextTransition(random.nextLong(400_000_000_000L, 1_320_000_000_000L))
        : oneOf(
            random,
            0L,
            -1_000_000_000_000L,
            (long) Integer.MAX_VALUE,
            1L << 53,
            Long.MAX_VALUE / 1000,
            Long.MIN_VALUE / 60_000,
            Long.MAX_VALUE - 20_000 * HOUR);
  }

  private static String key(Random random, String zone) {
    String calendar = oneOf(random, "SECOND", "MINUTE", "HOUR", "DAY", "WEEK", "MONTH", "YEAR");
    String unit = oneOf(random, "SECONDS", "MINUTES", "HOURS", "DAYS");
    int width = oneOf(random, 1, 7, 15, 60_000);
    String convert =
        "DATETIMECONVERT(ts, '1:MILLISECONDS:EPOCH', '1:%s:EPOCH', '%d:%s'"
            .formatted(oneOf(random, "MILLISECONDS", unit), oneOf(random, 1, 7, 15), unit);
    return oneOf(
        random,
        "DATETRUNC('%s', ts)".formatted(calendar),
        "DATETRUNC('%s', ts, 'MILLISECONDS', '%s')".formatted(calendar, zone),
        "DATETRUNC('%s', ts, 'MILLISECONDS', '%s')".formatted(oneOf(random, "HOUR", "DAY"), zone),
        "DATETRUNC('%s', ts, 'MICROSECONDS', '%s', '%s')".formatted(calendar, zone, unit),
        "DATETRUNC('%s', ts, 'SECONDS', '%s')".formatted(calendar, zone),
        "DATETRUNC('%s', FROMEPOCHSECONDS(TOEPOCHSECONDS(ts)))".formatted(calendar),
        convert + ")",
        convert + ", '" + zone + "')",
        "TIMECONVERT(ts, 'MILLISECONDS', '%s')".formatted(oneOf(random, unit, "WEEKS", "MONTHS")),
        "TIMECONVERT(ts, '%s', 'MILLISECONDS')".formatted(unit),
        "%sEPOCH%s(ts)".formatted(oneOf(random, "TO", "FROM"), unit),
        "TOEPOCH%s%s(ts, %d)".formatted(unit, oneOf(random, "ROUNDED", "BUCKET"), width),
        "FROMEPOCH%sBUCKET(ts, %d)".formatted(unit, width),
        "DATEBIN('%dm', ts, '2001-02-03 04:05:06')".formatted(width),
        "ROUND(ts, %d)".formatted(width),
        "INTDIV(ts, %d)".formatted(width),
        "%s((ts - %d) / %d) * %<d".formatted(oneOf(random, "FLOOR", "CEIL"), HOUR, width),
        "CAST(ts / %d AS %s)".formatted(width, oneOf(random, "INT", "LONG", "FLOAT")),
        "CAST(ts AS %s)".formatted(oneOf(random, "INT", "DOUBLE")));
  }
}
