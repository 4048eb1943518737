package io.pinotsorted.orderby.segment;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertNull;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.core.memory.Resources;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.orderby.testing.TestServer;
import io.pinotsorted.testkit.table.TestTable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.segment.spi.SegmentContext;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.apache.pinot.spi.query.QueryThreadContext;
import org.testng.annotations.Test;

public class CutoffTest {
  private static final SortKey KEY = new SortKey(0, DataType.INT, true, true);

  @Test
  public void enoughRowsComeUpToTheCutoffAndFewMore() {
    Random random = new Random(1);
    for (int needed : new int[] {1, 7, 1024, 2049, 30_000}) {
      Cutoff cutoff = new Cutoff(needed);
      List<Integer> seen = new ArrayList<>();
      for (int segment = 0; segment < 12; segment++) {
        int[] rows = random.ints(needed / 2 + 1).sorted().toArray();
        cutoff.learn(KEY, rows.length, row -> rows[row]);
        IntStream.of(rows).forEach(seen::add);
        Cutoff.Sample last = cutoff.find(KEY);
        assertTrue(last != null || segment < 2);
        if (last != null) {
          long upTo = seen.stream().filter(value -> value <= (Integer) last.value()).count();
          assertTrue(upTo >= needed && upTo <= needed * 1.02, upTo + " for " + needed);
        }
      }
      assertNull(cutoff.find(new SortKey(0, DataType.STRING, true, true)));
    }
  }

  @Test
  public void laterSegmentKeepsOnlyRowsUpToTheCutoff() {
    try (TestTable t = TestTable.ofInts("k").sealed(shuffled(0, 999)).sealed(shuffled(-5, 5))) {
      t.sealed(shuffled(80, 2000));
      QueryContext query =
          new TestServer().request(t, "SELECT k FROM t ORDER BY k LIMIT 100").query();
      SharedState shared =
          new SharedState(query, List.of(), null, Resources.shared(new PinotConfiguration()));
      List<Integer> kept = new ArrayList<>();
      try (QueryThreadContext thread = QueryThreadContext.openForSseTest();
          Workspace workspace = shared.start()) {
        for (SegmentContext segment : t.segments()) {
          var leaf =
              new StreamingSelectionOrderByOperator(
                  segment,
                  SegmentLayout.of(List.of(segment.getIndexSegment()), query).get(0),
                  shared);
          leaf.open();
          kept.add(leaf.nextBatch(new ReadSize(1000, workspace.batchBytes(), 100)).size());
          leaf.open().shareCutoff();
          leaf.close();
        }
      }
      // The first two segments have 100 rows up to 88.
      assertEquals(kept, List.of(100, 11, 9));
    }
  }

  private static List<Object[]> shuffled(int first, int last) {
    List<Object[]> rows = new ArrayList<>(TestTable.range(first, last));
    Collections.shuffle(rows, new Random(1));
    return rows;
  }
}
