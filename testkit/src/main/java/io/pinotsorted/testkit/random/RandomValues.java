package io.pinotsorted.testkit.random;

import io.pinotsorted.testkit.Seeds;
import java.util.Iterator;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.BaseStream;

/** Draws the values of one column, as Pinot stores them. {@link ValueRange} has any type's. */
public interface RandomValues {
  Object next(RandomGenerator random);

  static RandomValues among(List<?> values) {
    return random -> Seeds.pick(random, values);
  }

  /** Gives each of the values once, in their order. */
  static RandomValues inTurn(BaseStream<?, ?> values) {
    Iterator<?> iterator = values.iterator();
    return random -> iterator.next();
  }

  default RandomValues withNulls(double share) {
    return random -> random.nextDouble() < share ? null : next(random);
  }
}
