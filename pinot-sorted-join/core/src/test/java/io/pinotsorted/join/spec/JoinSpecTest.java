package io.pinotsorted.join.spec;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertThrows;

import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.join.spec.Comparison.Operator;
import io.pinotsorted.testkit.stream.Rows;
import java.util.List;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.testng.annotations.Test;

public class JoinSpecTest {
  private static final List<SortKey> KEY = List.of(Rows.FIRST_INT);
  private static final Operand LEFT_TIME = new Operand(Side.LEFT, 1, DataType.INT);
  private static final Operand RIGHT_TIME = new Operand(Side.RIGHT, 2, DataType.INT);
  private static final Comparison BACKWARD =
      new Comparison(LEFT_TIME, Operator.GREATER, RIGHT_TIME);

  @Test
  public void equiJoinsStateTheirOutputOrders() {
    List<SortKey> rightKey = List.of(Rows.intKey(3));
    assertEquals(JoinSpec.equi(JoinType.INNER, KEY, KEY).outputOrders(3), List.of(KEY, rightKey));
    assertEquals(JoinSpec.equi(JoinType.LEFT, KEY, KEY).outputOrders(3), List.of(KEY));
    assertEquals(JoinSpec.equi(JoinType.SEMI, KEY, KEY).outputOrders(3), List.of(KEY));
    assertEquals(JoinSpec.equi(JoinType.RIGHT, KEY, KEY).outputOrders(3), List.of(rightKey));
    assertEquals(JoinSpec.equi(JoinType.FULL, KEY, KEY).outputOrders(3), List.of());
  }

  @Test
  public void joinsOnTimeStateTheirInputOrders() {
    assertEquals(asof(BACKWARD, MergeOn.TIME).leftOrder(), List.of(Rows.intKey(1)));
    assertEquals(asof(BACKWARD, MergeOn.KEY).rightOrder(), List.of(Rows.FIRST_INT, Rows.intKey(2)));
    Comparison forward = new Comparison(LEFT_TIME, Operator.LESS, RIGHT_TIME);
    assertEquals(
        asof(forward, MergeOn.TIME).leftOrder(),
        List.of(new SortKey(1, DataType.INT, false, true)));
  }

  @Test
  public void whatCannotBeMergedIsRefused() {
    List<Runnable> refused =
        List.of(
            () -> JoinSpec.equi(JoinType.INNER, List.of(), List.of()),
            () -> JoinSpec.equi(JoinType.INNER, KEY, List.of()),
            () ->
                JoinSpec.equi(
                    JoinType.INNER, KEY, List.of(new SortKey(0, DataType.DOUBLE, true, true))),
            () ->
                JoinSpec.equi(
                    JoinType.INNER, KEY, List.of(new SortKey(0, DataType.INT, false, true))),
            () ->
                JoinSpec.equi(
                    JoinType.INNER, KEY, List.of(new SortKey(0, DataType.INT, true, false))),
            () -> JoinSpec.asof(JoinType.FULL, KEY, KEY, BACKWARD, MergeOn.KEY),
            () -> asof(new Comparison(LEFT_TIME, Operator.EQUAL, RIGHT_TIME), MergeOn.KEY),
            () -> asof(new Comparison(LEFT_TIME, Operator.LESS, LEFT_TIME), MergeOn.KEY));
    refused.forEach(spec -> assertThrows(IllegalArgumentException.class, spec::run));
  }

  private static JoinSpec asof(Comparison match, MergeOn mergeOn) {
    return JoinSpec.asof(JoinType.LEFT, KEY, KEY, match, mergeOn);
  }
}
