package io.pinotsorted.orderby.read;

import static org.testng.Assert.assertEquals;

import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.testng.annotations.Test;

/** Dictionaries that end before, at and after the end of a page. */
public class DecodedNumbersTest {
  @Test
  public void everyIdGivesItsNumber() {
    for (int length : new int[] {1, 32_767, 32_768, 32_769, 100_000}) {
      for (long step : new long[] {21_000, 1L << 40}) {
        long[] numbers = LongStream.range(0, length).map(id -> id * step - (1L << 35)).toArray();
        DecodedNumbers decoded =
            new DecodedNumbers(
                length,
                (first, count, into) -> System.arraycopy(numbers, first, into, 0, count),
                step < Integer.MAX_VALUE);
        int[] backwards = IntStream.range(0, length).map(id -> length - 1 - id).toArray();
        long[] actual = new long[length];
        decoded.decode(backwards, length, actual, backwards, 0);
        assertEquals(actual, numbers);
      }
    }
  }
}
