package io.pinotsorted.bench.cases;

import com.google.common.base.Preconditions;
import io.pinotsorted.bench.engine.Contestant;
import io.pinotsorted.bench.engine.Engines;
import io.pinotsorted.bench.report.Spread;
import io.pinotsorted.client.OrderedReader;
import io.pinotsorted.client.OrderedRows;
import it.unimi.dsi.fastutil.doubles.DoubleArrayList;
import it.unimi.dsi.fastutil.doubles.DoubleList;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Times the first and the last row of an ordered join, which the reader takes through a broker. */
record StreamedJoin(BenchCase totals) implements ClusterCase.Observer {
  static final String NAME = "streamed-join";
  private static final String JOIN = " FROM orders a JOIN payments b ON a.id = b.id";
  static final String TOTALS = "SELECT COUNT(*), SUM(CAST(a.amount - b.amount AS BIGINT))" + JOIN;
  private static final String ROWS =
      "SELECT a.id, a.amount, b.amount, b.symbol" + JOIN + " ORDER BY a.id";

  private static final Duration WARM_UP = Duration.ofSeconds(30);
  private static final int RUNS = 11;

  @Override
  public List<String> observe(Set<Contestant> chosen, Engines engines) throws Exception {
    if (!chosen.contains(Contestant.ON)) {
      return List.of();
    }
    engines.use(totals.datasets());
    Function<Contestant, AnswerCheck> checks = totals.answer(engines);
    DoubleList first = new DoubleArrayList();
    DoubleList whole = new DoubleArrayList();
    try (OrderedReader reader = OrderedReader.builder().controller(engines.controller()).build()) {
      for (long warm = System.nanoTime() + WARM_UP.toNanos(); whole.size() < RUNS; ) {
        long start = System.nanoTime();
        try (OrderedRows rows = reader.query(ROWS)) {
          Preconditions.checkState(rows.hasNext(), "The join has no rows");
          long firstAt = System.nanoTime();
          check(rows, checks.apply(Contestant.ON));
          if (start - warm > 0) {
            first.add((firstAt - start) / 1e6);
            whole.add((System.nanoTime() - start) / 1e6);
          }
        }
      }
    }
    double firstMs = Spread.of(first.toDoubleArray()).median();
    double wholeMs = Spread.of(whole.toDoubleArray()).median();
    return List.of(
        String.format(
            Locale.ROOT,
            "the first row comes after %.1f ms, which is 1/%.0f of the %.0f ms for all",
            firstMs,
            wholeMs / firstMs,
            wholeMs));
  }

  private static void check(OrderedRows rows, AnswerCheck totals) {
    long count = 0;
    long sum = 0;
    for (long last = Long.MIN_VALUE; rows.hasNext(); count++) {
      @Nullable Object[] row = rows.next();
      long id = numberAt(row, 0);
      Preconditions.checkState(id > last, "The rows are out of order");
      last = id;
      sum += numberAt(row, 1) - numberAt(row, 2);
    }
    totals.accept(List.<@Nullable Object[]>of(new Object[] {count, sum}));
    Preconditions.checkState(totals.fault().isEmpty(), totals.fault());
  }

  private static long numberAt(@Nullable Object[] row, int column) {
    return ((Number) Objects.requireNonNull(row[column])).longValue();
  }
}
