package io.pinotsorted.join.plan;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.join.plan.JoinRule.Input;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

public class JoinRuleTest {
  private static final long CAP = 1 << 20;
  private static final Input SORTED = new Input(true, 0, Long.MAX_VALUE);
  private static final Input UNSORTED = new Input(false, 0, Long.MAX_VALUE);
  private static final Input SMALL = new Input(false, 0, JoinRule.SMALL_ROWS);
  private static final Input SMALL_SORTED = new Input(true, 0, JoinRule.SMALL_ROWS);
  private static final Input PAST_CAP = new Input(false, CAP + 1, CAP + 1);

  @DataProvider
  public Object[][] sides() {
    return new Object[][] {
      {SORTED, SORTED, true},
      {SMALL, SORTED, true},
      {SORTED, SMALL, true},
      {UNSORTED, PAST_CAP, true},
      {SORTED, UNSORTED, false},
      {UNSORTED, SMALL_SORTED, false},
      {SMALL, SMALL_SORTED, false},
      {UNSORTED, UNSORTED, false},
      {PAST_CAP, SMALL, false},
    };
  }

  @Test(dataProvider = "sides")
  public void aJoinMergesWhereItsLargeSidesAreInOrder(Input left, Input right, boolean merges) {
    assertEquals(JoinRule.objection(left, right, true, false, CAP).isEmpty(), merges);
  }

  @Test
  public void oneWorkerIsAnObjectionOnlyWherePinotHashes() {
    assertTrue(JoinRule.objection(SORTED, SORTED, true, true, CAP).isPresent());
    assertTrue(JoinRule.objection(UNSORTED, UNSORTED, false, true, CAP).isEmpty());
  }
}
