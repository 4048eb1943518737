package io.pinotsorted.bench.report;

import java.util.Arrays;

/** The median and range of some samples. */
public record Spread(double median, double min, double max) {
  public static Spread of(double[] samples) {
    double[] sorted = samples.clone();
    Arrays.sort(sorted);
    int last = sorted.length - 1;
    return new Spread((sorted[last / 2] + sorted[(last + 1) / 2]) / 2, sorted[0], sorted[last]);
  }
}
