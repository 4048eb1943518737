package io.pinotsorted.join.algorithm;

import static io.pinotsorted.testkit.stream.Rows.parse;
import static org.testng.Assert.assertEquals;

import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.join.spec.JoinSpec;
import io.pinotsorted.join.spec.JoinType;
import io.pinotsorted.join.spec.MergeOn;
import io.pinotsorted.join.spec.Residual;
import io.pinotsorted.testkit.stream.Feed;
import io.pinotsorted.testkit.stream.Rows;
import io.pinotsorted.testkit.stream.ServerFixture;
import java.math.BigDecimal;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Rows are a key and a time, and match within 10 of each other. */
public class ChangelogTest extends ServerFixture {
  @DataProvider
  public Object[][] sequences() {
    return new Object[][] {
      {JoinType.LEFT, 5, "1,0", "1,3", "+I,1,0,1,3"},
      {JoinType.LEFT, 5, "1,0", "1,5", "+I,1,0,1,5"},
      {
        JoinType.LEFT,
        5,
        "1,0",
        "1,6 1,7 1,9",
        "+I,1,0,null,null -U,1,0,null,null +U,1,0,1,6 +I,1,0,1,7 +I,1,0,1,9"
      },
      {JoinType.LEFT, 0, "1,4", "1,2 1,8", "+I,1,4,1,2 +I,1,4,1,8"},
      {JoinType.LEFT, 5, "1,0", "2,1 1,11", "+I,1,0,null,null"},
      {
        JoinType.LEFT,
        50,
        "1,0 2,20 2,70",
        "2,21 2,71",
        "+I,2,20,2,21 +I,1,0,null,null +I,2,70,2,71"
      },
      {
        JoinType.LEFT,
        5,
        "null,0 1,null",
        "null,0 1,null",
        "+I,null,0,null,null +I,1,null,null,null"
      },
      {
        JoinType.RIGHT,
        2,
        "1,7 1,8",
        "1,0",
        "+I,null,null,1,0 -U,null,null,1,0 +U,1,7,1,0 +I,1,8,1,0"
      },
      {
        JoinType.FULL,
        2,
        "1,0 2,9",
        "2,1 1,8",
        "+I,1,0,null,null +I,null,null,2,1 -U,1,0,null,null +U,1,0,1,8 -U,null,null,2,1 +U,2,9,2,1"
      },
      {JoinType.FULL, 2, "", "1,0", "+I,null,null,1,0"},
    };
  }

  @Test(dataProvider = "sequences")
  public void theSequenceIsExact(
      JoinType type, int delay, String left, String right, String expected) {
    for (int size : new int[] {1, 2, 10_000}) {
      try (Workspace workspace = server.query("streamingSortedMailboxReceiveBlockSize", size)) {
        List<Object[]> rows =
            Rows.drain(
                open(
                    type,
                    delay,
                    Feed.of(parse(left), size),
                    Feed.of(parse(right), size),
                    workspace),
                size);
        assertEquals(
            rows.stream()
                .map(row -> Stream.of(row).map(String::valueOf).collect(Collectors.joining(",")))
                .collect(Collectors.joining(" ")),
            expected);
      }
    }
  }

  @Test
  public void itHoldsOnlyItsWindow() {
    try (Workspace workspace =
        server.query(
            "sortedMemoryBytes",
            "512K",
            "sortedSpill",
            false,
            "streamingSortedMailboxReceiveBlockSize",
            100)) {
      assertEquals(
          Rows.count(
              open(JoinType.FULL, 30, Joins.counting(300_000), Joins.counting(300_000), workspace)),
          300_000);
    }
  }

  private static Changelog open(
      JoinType type, int delay, Feed left, Feed right, Workspace workspace) {
    JoinSpec spec = Joins.within(type, 10, MergeOn.TIME);
    return new Changelog(
        spec,
        new JoinInput(Rows.ints(Joins.WIDTH), left.in(spec.leftOrder())),
        new JoinInput(Rows.ints(Joins.WIDTH), right.in(spec.rightOrder())),
        Residual.NONE,
        BigDecimal.valueOf(delay),
        workspace);
  }
}
