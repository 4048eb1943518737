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
import java.util.Map;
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
  private static final Map<String, Object> TRIMMING =
      Map.of(
          "min.segment.group.trim.size",
          1,
          "min.server.group.trim.size",
          1,
          "groupby.trim.threshold",
          1);

  private long rowsChecked;
  private int madeExact;
  private int exactAtOnce;

  @Test
  public void groupsAgreeWithH2() {
    long checkedBefore = rowsChecked;
    long before = SortedMeter.SORTED_QUERIES_DECLINED.count();
    Seeds.forEach(TABLES, random -> checkTable(random, false));
    assertTrue(
        rowsChecked - checkedBefore > TABLES * QUERIES_PER_TABLE,
        "The answers are too often empty to show anything");
    assertEquals(SortedMeter.SORTED_QUERIES_DECLINED.count(), before, "Some were left to Pinot");
  }

  @Test
  public void aBrokerThatChecksAgreesWithH2WhateverServersDropOrTrim() {
    Seeds.forEach(TABLES / 3, random -> checkTable(random, true));

    assertTrue(madeExact > TABLES && exactAtOnce > TABLES, madeExact + " and " + exactAtOnce);
  }

  private void checkTable(Random random, boolean checks) {
    SelectionTable table =
        new SelectionTable(
            random,
            random.nextInt(15) == 0 ? SelectionTable.Size.LARGE : SelectionTable.Size.SMALL);
    try (TestTable segments = table.table();
        Oracle oracle = new Oracle(DataType::getStoredType)) {
      oracle.load("with_nulls", segments.fields(), table.visibleRows());
      oracle.load("with_placeholders", segments.fields(), table.withPlaceholders());
      for (int i = 0; i < QUERIES_PER_TABLE; i++) {
        RandomGroups groups = new RandomGroups(random, table, checks);
        String sql = (checks ? underAuto(random) : options(random)) + groups.pinot();
        Sql h2 = groups.over(groups.nullHandling() ? "with_nulls" : "with_placeholders");
        int servers = 1 + random.nextInt(3);
        TestBroker broker =
            checks ? TestBroker.checking(servers, TRIMMING) : new TestBroker(servers);
        List<List<Object>> actual = broker.storedRows(segments, sql);
        madeExact += checks && broker.tookExactPath() ? 1 : 0;
        exactAtOnce += checks && !broker.tookExactPath() ? 1 : 0;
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

  private static String underAuto(Random random) {
    return "SET sortedExecution = 'AUTO'; SET sortedSelectionMergeAutoMinSortedRatio = 1; "
        + oneOf(
            random,
            "",
            "SET numGroupsLimit = 2; ",
            "SET numGroupsLimit = 2; SET sortedMemoryBytes = 0; ");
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
