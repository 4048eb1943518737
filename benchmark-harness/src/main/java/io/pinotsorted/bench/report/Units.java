package io.pinotsorted.bench.report;

import java.math.BigDecimal;
import java.math.MathContext;

/** Figures as people read them: three significant digits and a unit. */
final class Units {
  private static final MathContext THREE_DIGITS = new MathContext(3);

  private Units() {}

  static String number(double value) {
    return Double.isFinite(value)
        ? BigDecimal.valueOf(value).round(THREE_DIGITS).stripTrailingZeros().toPlainString()
        : Double.toString(value);
  }

  static String time(double millis) {
    return millis >= 1000 ? number(millis / 1000) + " s" : number(millis) + " ms";
  }

  static String timeWithRange(Spread millis) {
    double unit = millis.median() >= 1000 ? 1000 : 1;
    return "%s (%s–%s)"
        .formatted(time(millis.median()), number(millis.min() / unit), number(millis.max() / unit));
  }

  static String allocated(Figures figures) {
    return figures.allocatedMb() == null ? "" : size(figures.allocatedMb().median());
  }

  static String size(double megabytes) {
    if (megabytes < 1) {
      return number(megabytes * 1024) + " KB";
    }
    return megabytes >= 1024 ? number(megabytes / 1024) + " GB" : number(megabytes) + " MB";
  }

  static String heap(Outcome.Heap heap) {
    if (heap.completesAtMb() == null) {
      return "over " + heap.failsAtMb() + " MB";
    }
    String completes = heap.completesAtMb() + " MB";
    return heap.failsAtMb() == null ? "at most " + completes : completes;
  }
}
