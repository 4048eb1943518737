package io.pinotsorted.planner.step;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.RowRange;
import io.pinotsorted.join.spec.Comparison;
import io.pinotsorted.join.spec.HashSpec;
import io.pinotsorted.join.spec.Interval;
import io.pinotsorted.join.spec.JoinSpec;
import io.pinotsorted.join.spec.JoinType;
import io.pinotsorted.join.spec.MergeOn;
import io.pinotsorted.join.spec.Operand;
import io.pinotsorted.join.spec.Side;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.exception.QueryException;
import org.testng.annotations.Test;

public class StepCodecTest {
  private static final List<SortKey> KEY = List.of(new SortKey(1, DataType.STRING, false, true));

  @Test
  public void stepsArriveAsTheyLeft() {
    for (Number offset : List.of(5L, 5.0, -0.0, 1e300, Long.MIN_VALUE)) {
      Operand right = new Operand(Side.RIGHT, 0, DataType.LONG);
      Operand left = new Operand(Side.LEFT, 2, DataType.LONG, offset);
      Interval interval =
          new Interval(
              new Comparison(right, Comparison.Operator.GREATER, left),
              new Comparison(right, Comparison.Operator.LESS, left));
      assertArrives(
          new Step.MergeJoin(
              JoinSpec.interval(JoinType.LEFT, KEY, KEY, interval, MergeOn.TIME),
              KeyOrder.NONE,
              false,
              true));
    }
    assertArrives(
        new Step.LookupJoin(
            new HashSpec(JoinType.SEMI, KEY, KEY, Set.of(0), Side.LEFT),
            new KeyOrder(KEY, true),
            0,
            9,
            false));
    assertArrives(new Step.Receive(RowRange.ALL, true, false));
    assertArrives(new Step.KeepMailboxes());
  }

  @Test
  public void anotherVersionIsRefusedByName() {
    for (int version : List.of(Step.VERSION - 1, Step.VERSION + 1)) {
      Map<String, String> text = new HashMap<>(StepCodec.encode(new Step.KeepMailboxes()));
      text.put("version", Integer.toString(version));
      String message =
          expectThrows(QueryException.class, () -> StepCodec.decode(text)).getMessage();
      assertTrue(message.startsWith("SORTED_PROTOCOL_MISMATCH: "), message);
    }
  }

  private static void assertArrives(Step step) {
    assertEquals(StepCodec.decode(StepCodec.encode(step)), step);
  }
}
