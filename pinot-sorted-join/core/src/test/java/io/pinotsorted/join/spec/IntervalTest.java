package io.pinotsorted.join.spec;

import static io.pinotsorted.join.spec.Comparison.Operator.EQUAL;
import static io.pinotsorted.join.spec.Comparison.Operator.GREATER;
import static io.pinotsorted.join.spec.Comparison.Operator.GREATER_OR_EQUAL;
import static io.pinotsorted.join.spec.Comparison.Operator.LESS;
import static io.pinotsorted.join.spec.Comparison.Operator.LESS_OR_EQUAL;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertThrows;
import static org.testng.Assert.assertTrue;

import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

public class IntervalTest {
  private static final Comparison FROM = new Comparison(right(0), GREATER_OR_EQUAL, left(-2));
  private static final Comparison TO = new Comparison(right(0), LESS, left(3));

  @Test
  public void boundsAreFoundEitherWayRound() {
    List<Comparison> mirrored =
        List.of(
            new Comparison(left(3), GREATER, right(0)),
            new Comparison(left(-2), LESS_OR_EQUAL, right(0)));
    Interval interval = Interval.find(mirrored).orElseThrow();
    assertEquals(interval, new Interval(FROM, TO));
    assertTrue(mirrored.stream().allMatch(interval::covers));
  }

  @Test
  public void theTightestBoundsWinAndTheRestAreLeftOver() {
    Comparison looser = new Comparison(right(9), GREATER, left(0));
    Interval interval = Interval.find(List.of(looser, TO, FROM)).orElseThrow();
    assertEquals(interval, new Interval(FROM, TO));
    assertFalse(interval.covers(looser));
  }

  @Test
  public void anEqualityIsBothBounds() {
    Comparison shifted = new Comparison(right(0), EQUAL, left(5));
    assertEquals(Interval.find(List.of(shifted)), Optional.of(new Interval(shifted, shifted)));
    assertFalse(Interval.find(List.of(shifted, TO)).orElseThrow().covers(shifted));
  }

  @Test
  public void eachPairOfColumnsHasItsOwnInterval() {
    Comparison other = new Comparison(new Operand(Side.RIGHT, 7, DataType.INT), EQUAL, left(1));
    assertEquals(
        Interval.findAll(List.of(FROM, other, TO)),
        List.of(new Interval(FROM, TO), new Interval(other, other)));
  }

  @DataProvider
  Object[] uselessUpperBounds() {
    return new Object[] {
      new Comparison(right(0), GREATER, left(1)),
      new Comparison(left(0), LESS, left(1)),
      new Comparison(right(0), LESS, right(1)),
      new Comparison(right(0), LESS, new Operand(Side.LEFT, 7, DataType.LONG)),
      new Comparison(right(0), LESS, left(Double.NaN)),
      new Comparison(right(0), LESS, left(Double.POSITIVE_INFINITY)),
      new Comparison(right(0), LESS, new Operand(Side.LEFT, 0, DataType.STRING))
    };
  }

  @Test(dataProvider = "uselessUpperBounds")
  public void oneBoundIsNoInterval(Comparison useless) {
    assertEquals(Interval.find(List.of(FROM, useless)), Optional.empty());
    assertThrows(IllegalArgumentException.class, () -> new Interval(FROM, useless));
  }

  @Test
  public void wholeOffsetsStayExact() {
    assertEquals(left(new BigDecimal("9007199254740993.0")).offset(), 9007199254740993L);
    assertEquals(left(new BigDecimal("0.5")).offset(), 0.5);
    assertEquals(left(new BigDecimal("1e30")).offset(), 1e30);
    assertEquals(left(2), left(2L));
  }

  private static Operand left(Number offset) {
    return new Operand(Side.LEFT, 0, DataType.LONG, offset);
  }

  private static Operand right(Number offset) {
    return new Operand(Side.RIGHT, 1, DataType.LONG, offset);
  }
}
