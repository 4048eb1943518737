package io.pinotsorted.join.plan;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.join.plan.JoinRule.Input;
import io.pinotsorted.join.spec.JoinSpec;
import io.pinotsorted.join.spec.JoinType;
import java.util.List;
import org.apache.pinot.spi.data.FieldSpec.DataType;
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
  public void keepingEveryLeftRowAgainstASmallSideGainsOnlyByOrder() {
    List<SortKey> key = List.of(new SortKey(0, DataType.INT, true, true));
    JoinSpec outer = JoinSpec.equi(JoinType.LEFT, key, key);
    assertTrue(JoinRule.gainsOnlyByOrder(outer, SORTED, SMALL, CAP));
    assertFalse(JoinRule.gainsOnlyByOrder(outer, SORTED, SMALL, 5));
    assertFalse(JoinRule.gainsOnlyByOrder(outer, SORTED, SORTED, CAP));
    assertFalse(
        JoinRule.gainsOnlyByOrder(JoinSpec.equi(JoinType.INNER, key, key), SORTED, SMALL, CAP));
  }

  @Test
  public void oneWorkerIsAnObjectionOnlyWherePinotHashes() {
    assertTrue(JoinRule.objection(SORTED, SORTED, true, true, CAP).isPresent());
    assertTrue(JoinRule.objection(UNSORTED, UNSORTED, false, true, CAP).isEmpty());
  }
}
