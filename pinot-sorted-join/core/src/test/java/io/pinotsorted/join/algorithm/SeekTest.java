package io.pinotsorted.join.algorithm;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.join.spec.JoinSpec;
import io.pinotsorted.join.spec.JoinType;
import io.pinotsorted.join.spec.MergeOn;
import io.pinotsorted.join.spec.Residual;
import io.pinotsorted.join.spec.RowLimit;
import io.pinotsorted.join.spec.Side;
import io.pinotsorted.testkit.Seeds;
import io.pinotsorted.testkit.stream.AssertingStream;
import io.pinotsorted.testkit.stream.Feed;
import io.pinotsorted.testkit.stream.Rows;
import io.pinotsorted.testkit.stream.ServerFixture;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** What seeking saves, and what it must leave alone. */
public class SeekTest extends ServerFixture {
  private static final int DENSE = 100_000;
  private static final int SPARSE = 50;

  @DataProvider
  Object[][] joinsWithASparseSide() {
    List<JoinSpec> specs = new ArrayList<>();
    for (JoinType type : JoinType.values()) {
      specs.add(Joins.equi(type));
      Stream.of(MergeOn.values()).forEach(on -> specs.add(Joins.within(type, 2, on)));
    }
    specs.add(Joins.latest(JoinType.INNER, MergeOn.KEY));
    specs.add(Joins.latest(JoinType.LEFT, MergeOn.KEY));
    return specs.stream()
        .flatMap(spec -> Stream.of(Side.values()).map(side -> new Object[] {spec, side}))
        .toArray(Object[][]::new);
  }

  @Test(dataProvider = "joinsWithASparseSide")
  public void theDenseSideReadsLittleUnlessItIsPreserved(JoinSpec spec, Side sparseSide)
      throws Exception {
    Feed sparse =
        Feed.generate(SPARSE, SPARSE, i -> Rows.row(i * DENSE / SPARSE, i * DENSE / SPARSE));
    Feed dense = Joins.counting(DENSE);
    boolean sparseLeft = sparseSide == Side.LEFT;
    boolean preserved = sparseLeft ? spec.type().padsRightRows() : spec.type().padsLeftRows();

    assertEquals(
        count(spec, sparseLeft ? sparse : dense, sparseLeft ? dense : sparse),
        preserved ? DENSE : SPARSE);
    assertTrue(
        preserved ? dense.rowsSkipped() == 0 : dense.rowsRead() <= 1000,
        "read " + dense.rowsRead());
  }

  /** The guide has every fourth key of the first half, and then few. */
  @Test
  public void keysAreSentOnlyWhileTheySkipEnoughRowsToPay() throws Exception {
    int close = DENSE / 8;
    Feed guide =
        Feed.generate(
            close + SPARSE,
            100,
            i -> Rows.row(i < close ? 4 * i : DENSE / 2 + (i - close) * (DENSE / 2 / SPARSE), 0));
    Feed dense = Joins.counting(DENSE);
    assertEquals(count(Joins.equi(JoinType.LEFT), guide, dense), close + SPARSE);
    assertEquals((double) dense.rowsRead(), DENSE / 2d, DENSE / 20d);
  }

  @Test
  public void anAsofJoinOnTimeKeepsAnOldRowOfARareKey() throws Exception {
    Feed trade = Feed.of(Rows.parse("7," + 2 * DENSE), 1);
    Feed quotes = Feed.generate(DENSE, 100, i -> Rows.row(i == 1 ? 7 : 8, i));
    assertEquals(count(Joins.latest(JoinType.INNER, MergeOn.TIME), trade, quotes), 1);
    assertEquals(quotes.rowsSkipped(), 0);
  }

  @Test
  public void anAsofJoinOnTimeSkipsLeftRowsThatPrecedeEveryRightRow() throws Exception {
    Feed trades = Joins.hotKey(DENSE);
    assertEquals(
        count(
            Joins.latest(JoinType.INNER, MergeOn.TIME),
            trades,
            Feed.of(Rows.parse("1," + (DENSE - 5)), 1)),
        5);
    assertTrue(trades.rowsRead() <= 2000, "read " + trades.rowsRead());
  }

  @Test
  public void withKeysFirstTheLeftSideReadsOnlyThoseKeys() throws Exception {
    Feed dense = Joins.counting(DENSE);
    Feed keys = Feed.generate(SPARSE, 7, i -> Rows.row(1000 * i + 500, 0));
    try (Workspace workspace = server.query()) {
      MergeJoin join =
          Joins.open(Joins.equi(JoinType.SEMI), dense, keys, workspace)
              .withKeysFirst(keysOfScan -> {});
      assertEquals((long) AssertingStream.passingSkipsOn(() -> Rows.count(join)), SPARSE);
    }
    assertEquals(dense.rowsRead(), SPARSE);
  }

  @Test
  public void aSemiJoinThatIsReadToItsEndSeesFewKeysBeforeAnyLeftRow() throws Exception {
    for (boolean toEnd : List.of(true, false)) {
      Feed dense = Joins.counting(DENSE).in(Joins.KEY).inRanges(100, Seeds.random(Seeds.FIRST));
      Feed keys = Feed.generate(SPARSE, 1, i -> Rows.row(1000 * i + 500, 0)).in(Joins.KEY);
      try (Workspace workspace = server.query();
          JoinStream join =
              JoinStream.of(
                  Joins.equi(JoinType.SEMI),
                  new JoinInput(Rows.ints(Joins.WIDTH), dense),
                  new JoinInput(Rows.ints(Joins.WIDTH), keys),
                  Residual.NONE,
                  RowLimit.NONE,
                  KeyOrder.NONE,
                  workspace)) {
        if (toEnd) {
          join.expectReadToEnd();
        }
        int first = AssertingStream.passingSkipsOn(() -> Rows.nextRows(join)).size();
        assertEquals(keys.rowsRead() == SPARSE, toEnd, keys.rowsRead() + " keys were read");
        assertEquals(first + AssertingStream.passingSkipsOn(() -> Rows.count(join)), SPARSE);
      }
      assertEquals(dense.rowsRead() == SPARSE, toEnd, dense.rowsRead() + " rows were read");
    }
  }

  @Test
  public void lookingAheadForKeysReadsOnlyTwoBatchesEarly() {
    Feed sparse = Feed.generate(1000, 10, i -> Rows.row(100 * i, 0));
    try (Workspace workspace = server.query();
        MergeJoin join =
            Joins.open(Joins.equi(JoinType.LEFT), sparse, Joins.counting(DENSE), workspace)) {
      int joined = 0;
      for (List<Object[]> rows = Rows.nextRows(join); rows != null; rows = Rows.nextRows(join)) {
        joined += rows.size();
        assertTrue(sparse.rowsRead() <= joined + 30, sparse.rowsRead() + " read for " + joined);
      }
    }
  }

  private long count(JoinSpec spec, Feed left, Feed right) throws Exception {
    try (Workspace workspace = server.query()) {
      return AssertingStream.passingSkipsOn(
          () -> Rows.count(Joins.open(spec, left, right, workspace)));
    }
  }
}
