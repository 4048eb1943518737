package io.pinotsorted.multistage.plan;

import static org.testng.Assert.assertThrows;
import static org.testng.Assert.assertTrue;

import java.util.stream.Stream;
import org.testng.annotations.Test;

/** Pinot takes a minute to plan a query this deep, so the benchmark runs the real one. */
public class DeepPlansTest {
  private static final int STAGES = 600;
  private static final int CALLS_PER_STAGE = 10;

  @Test
  public void aRewriteThatOverflowsTheUsualStackHasRoom() {
    assertThrows(StackOverflowError.class, () -> descend(STAGES * CALLS_PER_STAGE));
    assertTrue(DeepPlans.withStackFor(STAGES, () -> descend(STAGES * CALLS_PER_STAGE)));
  }

  @Test
  public void aFailureKeepsItsType() {
    assertThrows(
        NumberFormatException.class,
        () -> DeepPlans.withStackFor(STAGES, () -> Integer.parseInt("x") > 0));
  }

  /** Through a stream, as the rewrite does. */
  private static boolean descend(int depth) {
    return depth == 0 || Stream.of(depth - 1).map(DeepPlansTest::descend).toList().get(0);
  }
}
