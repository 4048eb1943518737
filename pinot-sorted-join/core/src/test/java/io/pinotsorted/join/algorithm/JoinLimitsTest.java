package io.pinotsorted.join.algorithm;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.core.error.SortedError;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.metrics.SortedMeter;
import io.pinotsorted.join.spec.JoinType;
import io.pinotsorted.join.spec.MergeOn;
import io.pinotsorted.join.spec.Residual;
import io.pinotsorted.join.spec.RowLimit;
import io.pinotsorted.testkit.stream.Feed;
import io.pinotsorted.testkit.stream.Rows;
import io.pinotsorted.testkit.stream.ServerFixture;
import org.apache.pinot.common.metrics.ServerMetrics;
import org.apache.pinot.spi.metrics.PinotMetricUtils;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** What each kind of join does when it must hold more than it may. */
public class JoinLimitsTest extends ServerFixture {
  private static final int HELD = 5000;

  /** A join in which every right row must be held at once, and then matches one left row. */
  private enum Holder {
    KEY_GROUP,
    WINDOW,
    LATEST_ROWS;

    MergeJoin open(RowLimit limit, Workspace workspace) {
      Feed everyKey = Feed.generate(HELD, 100, i -> Rows.row(i, HELD));
      return switch (this) {
        case KEY_GROUP ->
            Joins.open(
                Joins.equi(JoinType.INNER),
                Joins.hotKey(1),
                Joins.hotKey(HELD),
                Residual.NONE,
                limit,
                workspace);
        case WINDOW ->
            Joins.open(
                Joins.within(JoinType.INNER, HELD, MergeOn.TIME),
                everyKey,
                Joins.counting(HELD),
                Residual.NONE,
                limit,
                workspace);
        case LATEST_ROWS ->
            Joins.open(
                Joins.latest(JoinType.INNER, MergeOn.TIME),
                everyKey,
                Joins.counting(HELD),
                Residual.NONE,
                limit,
                workspace);
      };
    }
  }

  @BeforeClass
  public void keepMetrics() {
    ServerMetrics.register(new ServerMetrics(PinotMetricUtils.getPinotMetricsRegistry()));
  }

  @DataProvider
  Object[] holders() {
    return Holder.values();
  }

  @Test(dataProvider = "holders")
  public void rowsPastTheRowLimitSpill(Holder holder) {
    long metered = SortedMeter.SORTED_BYTES_SPILLED.count();
    try (Workspace workspace = server.query()) {
      MergeJoin join = holder.open(new RowLimit(2000, true), workspace);
      assertEquals(Rows.count(join), HELD);
      assertFalse(join.rowLimitReached());
      assertEquals(join.peakRowsHeld(), HELD);
      assertTrue(workspace.bytesSpilled() > 0);
      assertEquals(SortedMeter.SORTED_BYTES_SPILLED.count() - metered, workspace.bytesSpilled());
    }
  }

  @Test(dataProvider = "holders")
  public void withoutSpillTheRowLimitIsExact(Holder holder) {
    try (Workspace workspace = server.query("sortedSpill", false)) {
      assertEquals(Rows.count(holder.open(new RowLimit(HELD, false), workspace)), HELD);
      MergeJoin join = holder.open(new RowLimit(HELD - 1, false), workspace);
      assertFails(
          SortedError.SORTED_JOIN_ROW_LIMIT, () -> Rows.count(join), "4999", "maxRowsInJoin");
    }
  }

  @Test(dataProvider = "holders")
  public void withoutSpillBreakGivesAPartialAnswerAndSaysSo(Holder holder) {
    try (Workspace workspace = server.query("sortedSpill", false)) {
      MergeJoin join = holder.open(new RowLimit(2000, true), workspace);
      assertEquals(Rows.count(join), 2000);
      assertTrue(join.rowLimitReached());
      assertEquals(workspace.bytesSpilled(), 0);
    }
  }

  @Test(dataProvider = "holders")
  public void withoutSpillTheMemoryBudgetFailsTheQuery(Holder holder) {
    try (Workspace workspace = server.query("sortedSpill", false, "sortedMemoryBytes", "16K")) {
      MergeJoin join = holder.open(RowLimit.NONE, workspace);
      assertFails(
          SortedError.SORTED_MEMORY_LIMIT,
          () -> Rows.count(join),
          "16384 bytes (sortedMemoryBytes)");
    }
  }

  @Test(dataProvider = "holders")
  public void aFullDiskBudgetFailsTheQuery(Holder holder) {
    try (Workspace workspace = server.query("sortedSpillBytes", "4K")) {
      MergeJoin join = holder.open(new RowLimit(10, false), workspace);
      assertFails(
          SortedError.SORTED_SPILL_LIMIT, () -> Rows.count(join), "4096 bytes (sortedSpillBytes)");
      join.close();
      server.assertNothingHeld();
    }
  }

  @Test
  public void theRowLimitDoesNotBoundRowsJoined() {
    try (Workspace workspace = server.query("sortedSpill", false)) {
      MergeJoin join =
          Joins.open(
              Joins.equi(JoinType.INNER),
              Joins.counting(HELD),
              Joins.counting(HELD),
              Residual.NONE,
              new RowLimit(1, false),
              workspace);
      assertEquals(Rows.count(join), HELD);
    }
  }
}
