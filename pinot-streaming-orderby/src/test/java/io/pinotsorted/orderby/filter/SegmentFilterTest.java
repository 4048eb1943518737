package io.pinotsorted.orderby.filter;

import static org.testng.Assert.assertEquals;

import io.pinotsorted.orderby.testing.TestServer;
import io.pinotsorted.orderby.testing.TestTable;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.testng.annotations.Test;

public class SegmentFilterTest {
  @Test
  public void consumingSegmentMayGetItsFirstNullWhileItIsRead() {
    try (TestTable t = TestTable.ofInts("k").consuming(TestTable.range(0, 5))) {
      String sql = TestServer.NULLS + "SELECT k FROM t WHERE k > 1 AND k <> 3 ORDER BY k";
      QueryContext query = new TestServer().request(t, sql).query();
      try (DocSource docs = new SegmentFilter(t.segments().get(0), query).matches(false)) {
        t.ingest(0, (Object) null);
        t.ingest(0, 9);
        assertEquals(docs.next(10), new int[] {2, 4, 5});
      }
    }
  }
}
