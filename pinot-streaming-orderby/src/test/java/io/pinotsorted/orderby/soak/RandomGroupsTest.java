package io.pinotsorted.orderby.soak;

import static io.pinotsorted.testkit.Seeds.oneOf;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.core.metrics.SortedMeter;
import io.pinotsorted.orderby.testing.TestBroker;
import io.pinotsorted.orderby.testing.TestServer;
import io.pinotsorted.testkit.Seeds;
import io.pinotsorted.testkit.oracle.Answers;
import io.pinotsorted.testkit.oracle.Oracle;
import io.pinotsorted.testkit.table.TestTable;
import java.sql.SQLException;
import java.util.List;
import java.util.Random;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.testng.annotations.Test;

/**
 * Random groups over random tables, on one server or several and through Pinot's reducer, against
 * H2.
 */
public class RandomGroupsTest {
  private static final int TABLES = 30;
  private static final int QUERIES_PER_TABLE = 60;

  private long rowsChecked;

  @Test
  public void groupsAgreeWithH2() {
    long before = SortedMeter.SORTED_QUERIES_DECLINED.count();
    Seeds.forEach(TABLES, this::checkTable);
    assertTrue(
        rowsChecked > TABLES * QUERIES_PER_TABLE,
        "The answers are too often empty to show anything");
    assertEquals(SortedMeter.SORTED_QUERIES_DECLINED.count(), before, "Some were left to Pinot");
  }

  private void checkTable(Random random) {
    SelectionTable table =
        new SelectionTable(
            random,
            random.nextInt(15) == 0 ? SelectionTable.Size.LARGE : SelectionTable.Size.SMALL);
    try (TestTable segments = table.table();
        Oracle oracle = new Oracle(DataType::getStoredType)) {
      oracle.load("with_nulls", segments.fields(), table.visibleRows());
      oracle.load("with_placeholders", segments.fields(), table.withPlaceholders());
      for (int i = 0; i < QUERIES_PER_TABLE; i++) {
        RandomGroups groups = new RandomGroups(random, table);
        String sql = options(random) + groups.pinot();
        Sql h2 = groups.over(groups.nullHandling() ? "with_nulls" : "with_placeholders");
        List<List<Object>> actual = new TestBroker(1 + random.nextInt(3)).storedRows(segments, sql);
        Answers.assertPage(
            actual,
            oracle.query(h2.h2(), h2.parameters().toArray()),
            groups.page(),
            sql + " over " + segments.columns());
        rowsChecked += actual.size();
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Pinot's margin is lifted, as the test is of what servers do within it. */
  private static String options(Random random) {
    return TestServer.SORTED
        + TestServer.blockSize(oneOf(random, 1, 2, 7, 257, 10_000, 10_000, 20_000))
        + oneOf(
            random, "", "", "", "SET sortedMemoryBytes = 0; ", "SET sortedMemoryBytes = '300K'; ")
        + oneOf(random, "", "", "SET numGroupsLimit = 2; ")
        + "SET minServerGroupTrimSize = 100000; SET maxExecutionThreads = %d; "
            .formatted(1 + random.nextInt(3));
  }
}
