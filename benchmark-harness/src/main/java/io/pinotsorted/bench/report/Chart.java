package io.pinotsorted.bench.report;

import com.google.errorprone.annotations.FormatMethod;
import io.pinotsorted.bench.engine.Contestant;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;

/** A dot plot in SVG: a row for each case, and a mark for each contestant on a log axis of time. */
final class Chart {
  private static final int WIDTH = 880;
  private static final int LEFT = 235;
  private static final int RIGHT = WIDTH - 35;
  private static final int TOP = 78;
  private static final int ROW_HEIGHT = 30;
  private static final double LANE_HEIGHT = 4;

  /** Shapes differ as well as colours, which come from a palette that suits colour blindness. */
  private record Mark(String colour, String path) {}

  private final List<CaseResult> cases;
  private final List<Contestant> contestants;
  private final Function<Figures, Spread> measure;
  private final int firstDecade;
  private final int lastDecade;
  private final StringBuilder svg = new StringBuilder();

  private Chart(List<CaseResult> cases, Function<Figures, Spread> measure) {
    this.cases = cases;
    this.contestants = CaseResult.contestantsOf(cases);
    this.measure = measure;
    DoubleSummaryStatistics millis = new DoubleSummaryStatistics();
    for (CaseResult result : cases) {
      for (Contestant contestant : contestants) {
        result.figures(contestant).map(measure).ifPresent(it -> millis.accept(it.median()));
      }
    }
    firstDecade = millis.getCount() == 0 ? 0 : (int) Math.floor(Math.log10(millis.getMin()));
    lastDecade = millis.getCount() == 0 ? 1 : (int) Math.floor(Math.log10(millis.getMax())) + 1;
  }

  static String draw(String title, List<CaseResult> cases, Function<Figures, Spread> measure) {
    return new Chart(cases, measure).draw(title);
  }

  private String draw(String title) {
    int bottom = TOP + cases.size() * ROW_HEIGHT;
    add(
        "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' role='img'"
            + " font-family='sans-serif' font-size='12' fill='#222'>",
        WIDTH, bottom + 28);
    add("<title>%s</title><rect width='100%%' height='100%%' fill='#fff'/>", escape(title));
    add("<text x='12' y='22' font-size='15' font-weight='bold'>%s</text>", escape(title));
    add("<text x='%d' y='22' text-anchor='end'>Median, log scale; left is faster</text>", RIGHT);
    drawLegend();
    for (int row = 0; row < cases.size(); row += 2) {
      int y = TOP + row * ROW_HEIGHT;
      add("<rect y='%d' width='%d' height='%d' fill='#f3f4f6'/>", y, WIDTH, ROW_HEIGHT);
    }
    for (int decade = firstDecade; decade <= lastDecade; decade++) {
      double millis = Math.pow(10, decade);
      add("<path d='M%.1f %dV%d' stroke='#ccc'/>", x(millis), TOP, bottom);
      for (int y : new int[] {TOP - 6, bottom + 16}) {
        add(
            "<text x='%.1f' y='%d' text-anchor='middle'>%s</text>",
            x(millis), y, Units.time(millis));
      }
    }
    for (int row = 0; row < cases.size(); row++) {
      drawCase(cases.get(row), TOP + (row + 0.5) * ROW_HEIGHT);
    }
    return svg.append("</svg>\n").toString();
  }

  private void drawLegend() {
    int x = LEFT;
    for (Contestant contestant : contestants) {
      drawMark(contestant, x, 44);
      add("<text x='%d' y='48'>%s</text>", x + 10, contestant.label());
      x += 40 + 7 * contestant.label().length();
    }
  }

  private void drawCase(CaseResult result, double middle) {
    add("<text x='12' y='%.1f'>%s</text>", middle + 4, escape(result.name()));
    for (int lane = 0; lane < contestants.size(); lane++) {
      Contestant contestant = contestants.get(lane);
      // Each has its own height in the row, so that equal times do not hide each other.
      double y = middle + (lane - (contestants.size() - 1) / 2.0) * LANE_HEIGHT;
      result
          .figures(contestant)
          .map(measure)
          .ifPresent(it -> drawMark(contestant, x(it.median()), y));
    }
  }

  private void drawMark(Contestant contestant, double x, double y) {
    Mark mark =
        switch (contestant) {
          case STOCK -> new Mark("#d55e00", "m-4 -4h8v8h-8z");
          case ON -> new Mark("#0072b2", "m-5 0a5 5 0 1 0 10 0a5 5 0 1 0 -10 0");
          case AUTO -> new Mark("#56b4e9", "m0 -5l5 5l-5 5l-5 -5z");
          case BASELINE, ONE_THREAD ->
              new Mark("#009e73", "m-1.5 -5h3v3.5h3.5v3h-3.5v3.5h-3v-3.5h-3.5v-3h3.5z");
          case FLOOR -> new Mark("#444", "m-1.5 -6h3v12h-3z");
          case DUCKDB -> new Mark("#e69f00", "m0 -5l5 9h-10z");
          case DUCKDB_UNREAD -> new Mark("#cc79a7", "m0 5l5 -9h-10z");
        };
    add("<path d='M%.1f %.1f%s' fill='%s'/>", x, y, mark.path(), mark.colour());
  }

  private double x(double millis) {
    return LEFT + (RIGHT - LEFT) * (Math.log10(millis) - firstDecade) / (lastDecade - firstDecade);
  }

  @FormatMethod
  private void add(String format, Object... values) {
    svg.append(String.format(Locale.ROOT, format, values)).append('\n');
  }

  private static String escape(String text) {
    return text.replace("&", "&amp;").replace("<", "&lt;");
  }
}
