package io.pinotsorted.core.group;

import io.pinotsorted.core.vector.Vector;
import org.apache.pinot.common.request.context.ExpressionContext;
import org.jspecify.annotations.Nullable;

/** Collects a {@link Fold}. */
final class FoldCollector implements Collector {
  private final Fold fold;
  private final @Nullable ExpressionContext argument;
  private final FoldedNumbers numbers;

  /** With no argument it counts rows, and reads nothing. */
  FoldCollector(Fold fold, @Nullable ExpressionContext argument, boolean startsNull) {
    this.fold = fold;
    this.argument = argument;
    this.numbers = new FoldedNumbers(fold, startsNull, false);
  }

  Fold fold() {
    return fold;
  }

  @Nullable ExpressionContext argument() {
    return argument;
  }

  @Override
  public void add(int[] groups, int numGroups, Arguments arguments) {
    if (argument == null) {
      numbers.count(groups, numGroups);
    } else {
      numbers.add(groups, numGroups, arguments.values(argument));
    }
  }

  @Override
  public Vector take(int numGroups) {
    return numbers.take(numGroups, false);
  }
}
