package io.pinotsorted.orderby.plan;

import static io.pinotsorted.orderby.testing.TestServer.AUTO;
import static io.pinotsorted.orderby.testing.TestServer.NULLS;
import static io.pinotsorted.orderby.testing.TestServer.ON;
import static io.pinotsorted.testkit.table.TestTable.range;
import static io.pinotsorted.testkit.table.TestTable.values;
import static org.apache.pinot.common.datatable.DataTable.MetadataKey.NUM_SEGMENTS_PROCESSED;
import static org.testng.Assert.assertEquals;

import io.pinotsorted.orderby.testing.Answer;
import io.pinotsorted.orderby.testing.TestServer;
import io.pinotsorted.testkit.table.TestTable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.pinot.segment.spi.SegmentContext;
import org.testng.annotations.Test;

/** Each table's first segment is repeated until there are a thousand. */
public class LimitReachTest {
  private static final int SEGMENTS = 1000;

  private final TestServer server = new TestServer();

  @Test
  public void keepsOnlyTheSegmentsThatTheLimitReaches() {
    try (TestTable t = TestTable.ofInts("k").with("50 51 / 0 1 9 / 2 3 / 9 10 / 90 91 / 80 95")) {
      check(t, "ORDER BY k LIMIT 3", "0 1 2", 3);
      check(t, "ORDER BY k LIMIT 6", "0 1 2 3 9 9", 3);
      check(t, "ORDER BY k LIMIT 8", "0 1 2 3 9 9 10 50", SEGMENTS - 2);
      check(t, "ORDER BY k LIMIT 1 OFFSET 7", "0 1 2 3 9 9 10 50", SEGMENTS - 2);
      check(t, "ORDER BY k DESC LIMIT 2", "95 91", 2);
    }
  }

  @Test
  public void keepsASegmentThatTiesWithTheLastRow() {
    try (TestTable t = TestTable.ofInts("k", "v").with("50,0 / 1,5 2,5 / 2,4 3,0")) {
      assertEquals(run(t, ON + "SELECT k, v FROM t ORDER BY k, v LIMIT 2").text(), "1,5 2,4");
    }
  }

  @Test
  public void aFilterOrAnUpsertMayHideTheRowsThatFillTheLimit() {
    try (TestTable t = TestTable.ofInts("k").with("50 51 / 0 1 2")) {
      check(t, "WHERE k <> 1 ORDER BY k LIMIT 3", "0 2 50", SEGMENTS);
    }
    try (TestTable t = TestTable.ofInts("k").with("50 51 / 0 1 2").keeping(2)) {
      check(t, "ORDER BY k LIMIT 2", "2 50", SEGMENTS);
    }
  }

  @Test
  public void segmentsWithNullsOrNoBoundsAreKeptAndNotCounted() {
    try (TestTable t =
        TestTable.ofInts("k")
            .with("50 51 / 10 11 12")
            .sealed(values(null, null, null, 0))
            .consuming(range(5, 5))) {
      check(t, "ORDER BY k LIMIT 3", "0 5 10", 3);
      check(t, "ORDER BY k DESC LIMIT 4", "null null null 51", SEGMENTS - 1);
    }
  }

  @Test
  public void aDeepLimitKeepsEverySegment() {
    try (TestTable t = TestTable.ofInts("k").with("5000").sealed(range(0, 2000))) {
      Answer deep = run(t, ON + "SELECT k FROM t ORDER BY k LIMIT 1001");
      assertEquals(deep.stat(NUM_SEGMENTS_PROCESSED), SEGMENTS);
    }
  }

  private void check(TestTable table, String afterFrom, String rows, int numKept) {
    for (String mode : List.of(AUTO, ON)) {
      Answer answer = run(table, mode + NULLS + "SELECT k FROM t " + afterFrom);
      assertEquals(answer.text(), rows, afterFrom);
      assertEquals(answer.stat(NUM_SEGMENTS_PROCESSED), numKept, afterFrom);
    }
  }

  private Answer run(TestTable table, String sql) {
    List<SegmentContext> many = new ArrayList<>(table.segments());
    many.addAll(0, Collections.nCopies(SEGMENTS - many.size(), many.get(0)));
    return server.request(table.schema(), many, sql).stream();
  }
}
