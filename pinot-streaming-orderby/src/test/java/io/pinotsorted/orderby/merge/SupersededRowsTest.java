package io.pinotsorted.orderby.merge;

import static io.pinotsorted.testkit.Seeds.oneOf;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.orderby.spi.FirstRows;
import io.pinotsorted.orderby.testing.Answer;
import io.pinotsorted.orderby.testing.TestServer;
import io.pinotsorted.testkit.Seeds;
import io.pinotsorted.testkit.oracle.Answers;
import io.pinotsorted.testkit.random.RandomSegments;
import io.pinotsorted.testkit.random.ValueRange;
import io.pinotsorted.testkit.stream.Rows;
import io.pinotsorted.testkit.table.Column;
import io.pinotsorted.testkit.table.Column.Storage;
import io.pinotsorted.testkit.table.TestTable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.testng.annotations.Test;

/** Scans for a reader who wants only each key's first rows by time. */
public class SupersededRowsTest {
  private static final String SCAN =
      "SELECT k, ts, v FROM t %s ORDER BY k %s LIMIT " + Integer.MAX_VALUE;
  private static final SortKey LATEST = new SortKey(1, DataType.LONG, false, true);

  private final TestServer server = new TestServer();
  private int scansThatDropped;

  @Test
  public void olderSegmentsGiveOnlyTheKeysThatNewerOnesLack() {
    try (TestTable table =
        new TestTable("t", "k INT, ts LONG, v INT")
            .with("1,10,0 2,11,0 3,12,0 / 1,20,0 3,21,0 3,22,0 / 1,22,0 4,30,0")) {
      Answer answer =
          server
              .request(table, TestServer.ON + SCAN.formatted("", ""))
              .askingFor(new FirstRows(List.of(0), LATEST, 1))
              .stream();

      // The last two segments share the time 22, so neither beats the other.
      Answers.assertSameInAnyOrder(
          Answers.of(answer.rows()), Answers.parse("1,20,0 1,22,0 2,11,0 3,21,0 3,22,0 4,30,0"));
    }
  }

  @Test
  public void noRowIsDroppedUnlessAnotherOfItsKeyBeatsIt() {
    Seeds.forEach(40, this::checkTable);
    assertTrue(scansThatDropped > 40, scansThatDropped + " scans dropped a row");
  }

  private void checkTable(Random random) {
    DataType keyType = oneOf(random, DataType.INT, DataType.STRING);
    try (TestTable table =
        new TestTable(
            Column.of("k", keyType, Storage.DICTIONARY),
            Column.of("ts", DataType.LONG, oneOf(random, Storage.values())),
            Column.of("v", DataType.STRING, Storage.DICTIONARY))) {
      RandomSegments segments =
          new RandomSegments(random, table).consuming(0.1).unsorted(0.1).upserted(0.2);
      int keys = oneOf(random, 3, 200);
      int stride = oneOf(random, 5, 9, 10, 30);
      for (int left = 2 + random.nextInt(5); left > 0; left--) {
        segments.add(
            1 + random.nextInt(300),
            List.of(
                ValueRange.of(keyType, 0, keys).withNulls(oneOf(random, 0d, 0.1)),
                ValueRange.of(DataType.LONG, stride * random.nextInt(6), 10)
                    .withNulls(oneOf(random, 0d, 0d, 0d, 0.3)),
                ValueRange.of(DataType.STRING, 0, 5)));
      }
      for (int i = 0; i < 12; i++) {
        checkScan(table, random);
      }
    }
  }

  private void checkScan(TestTable table, Random random) {
    String sql =
        TestServer.ON
            + oneOf(random, "", TestServer.NULLS)
            + TestServer.blockSize(oneOf(random, 2, 30, 10_000))
            + SCAN.formatted(oneOf(random, "", "WHERE MOD(ts, 3) = 0"), oneOf(random, "", "DESC"));
    SortKey by = new SortKey(1, DataType.LONG, random.nextBoolean(), random.nextBoolean());
    List<Object[]> all = server.stream(table, sql).rows();

    List<Object[]> kept =
        server.request(table, sql).askingFor(new FirstRows(List.of(0), by, 1)).stream().rows();

    Rows.assertSameRows(firstOfEachKey(kept, by), firstOfEachKey(all, by));
    scansThatDropped += kept.size() < all.size() ? 1 : 0;
  }

  /** With their ties. */
  private static List<Object[]> firstOfEachKey(List<Object[]> rows, SortKey by) {
    Map<Object, Object[]> first = new HashMap<>();
    return Rows.sorted(rows, List.of(by)).stream()
        .filter(row -> Rows.tie(row, first.computeIfAbsent(row[0], key -> row), List.of(by)))
        .toList();
  }
}
