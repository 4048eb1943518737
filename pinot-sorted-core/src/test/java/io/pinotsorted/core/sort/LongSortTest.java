package io.pinotsorted.core.sort;

import static org.testng.Assert.assertEquals;

import io.pinotsorted.core.order.LongSort;
import java.util.Random;
import java.util.stream.LongStream;
import org.testng.annotations.Test;

public class LongSortTest {
  @Test
  public void agreesWithTheJdkOnAnyRangeOfBits() {
    Random random = new Random(1);
    for (int round = 0; round < 1000; round++) {
      int lowBit = random.nextInt(Long.SIZE);
      long mask = (-1L >>> random.nextInt(Long.SIZE)) << random.nextInt(Long.SIZE);
      long base = random.nextLong();
      long[] values =
          random
              .longs(random.nextInt(round % 10 == 0 ? 9000 : 400))
              .map(bits -> base ^ (bits & mask))
              .toArray();
      long[] expected = LongStream.of(values).sorted().toArray();
      LongSort.byBits(values, lowBit);
      assertEquals(
          LongStream.of(values).map(value -> value >> lowBit).toArray(),
          LongStream.of(expected).map(value -> value >> lowBit).toArray());
      assertEquals(LongStream.of(values).sorted().toArray(), expected);
    }
  }
}
