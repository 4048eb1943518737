package io.pinotsorted.it.bench;

import com.google.errorprone.annotations.FormatMethod;
import io.pinotsorted.it.bench.Runner.Timing;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Prints results as they come, as the rows of a Markdown table, and remarks after it. */
final class Report {
  private final PrintStream out;
  private final List<String> remarks = new ArrayList<>();
  private @Nullable BenchCase previous;
  private double previousMillis;

  Report(PrintStream out) {
    this.out = out;
  }

  void add(BenchCase benchCase, @Nullable Timing stock, Timing sorted) {
    if (previous == null) {
      out.println(
          "| Case | Rows | Pinot, ms | Sorted, ms | Speed-up | Target"
              + " | Server CPU, ms: Pinot | Sorted |\n|---|--:|--:|--:|--:|---|--:|--:|");
    } else if (previous.name().equals(benchCase.name())) {
      remark(
          format(
              "%s: %,d rows take %.1f times as long as %,d",
              benchCase.name(),
              benchCase.rows(),
              sorted.median() / previousMillis,
              previous.rows()));
    }
    previous = benchCase;
    previousMillis = sorted.median();

    double speedUp = stock == null ? 0 : stock.median() / sorted.median();
    int target = benchCase.target();
    out.println(
        format(
            "| %s | %,d | %s | %s | %s | %s | %s | %,.0f |",
            benchCase.name(),
            benchCase.rows(),
            stock == null ? "not run" : spread(stock),
            spread(sorted),
            stock == null ? "" : format("%.1fx", speedUp),
            target == 0 ? "" : target + (speedUp >= target ? "x, met" : "x, **missed**"),
            stock == null ? "" : format("%,.0f", stock.serverCpu()),
            sorted.serverCpu()));
  }

  void remark(String text) {
    remarks.add(text);
  }

  void finish() {
    out.println();
    remarks.forEach(remark -> out.println("- " + remark));
  }

  private static String spread(Timing timing) {
    return format("%,.0f (%,.0f to %,.0f)", timing.median(), timing.min(), timing.max());
  }

  @FormatMethod
  private static String format(String format, Object... values) {
    return String.format(Locale.ROOT, format, values);
  }
}
