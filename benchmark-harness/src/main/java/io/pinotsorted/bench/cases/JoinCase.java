package io.pinotsorted.bench.cases;

import io.pinotsorted.bench.data.Dataset;
import io.pinotsorted.bench.data.Ticks;
import io.pinotsorted.bench.engine.Contestant;
import io.pinotsorted.bench.engine.Engines;
import io.pinotsorted.bench.engine.Query;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A join of trades and quotes.
 *
 * @param firstOnly asks only for the earliest rows. They then have no column of the trade but its
 *     time, so that rows which tie at the limit are the same
 */
record JoinCase(
    Join join, Ticks trades, Ticks quotes, boolean firstOnly, List<String> pluginOptions)
    implements BenchCase {
  private static final int FIRST_ROWS = 10;

  @Override
  public String name() {
    return "join/%s/%s"
        .formatted(join.name().toLowerCase(Locale.ROOT), firstOnly ? FIRST_ROWS : "all");
  }

  @Override
  public List<Dataset> datasets() {
    return List.of(trades, quotes);
  }

  @Override
  public Set<Contestant> contestants() {
    return EnumSet.of(Contestant.ON, Contestant.DUCKDB);
  }

  @Override
  public String sql(Contestant contestant) {
    boolean duckDb = contestant.isDuckDb();
    Stream<String> options = Stream.concat(Stream.of(Engines.EVERY_CORE), pluginOptions.stream());
    return "%sSELECT %s%s FROM trades t %s%s"
        .formatted(
            duckDb ? "" : Query.settings(options.toList()),
            duckDb ? "" : "/*+ joinOptions(join_strategy='sorted') */ ",
            firstOnly ? "t.ts, q.price" : "t.ts, q.price AS bid, t.symbol, t.price",
            join.clause(duckDb),
            firstOnly ? " ORDER BY t.ts LIMIT " + FIRST_ROWS : "");
  }

  @Override
  public Query prepare(Contestant contestant, Engines engines) throws Exception {
    return contestant.isDuckDb()
        ? engines.duckDb().prepareOnEachRun(sql(contestant))
        : engines.reader(contestant).prepare(sql(contestant));
  }

  @Override
  public Function<Contestant, AnswerCheck> answer(Engines engines) {
    Map<Object, NavigableMap<Long, Object>> bids = new HashMap<>();
    for (int segment = 0; segment < quotes.segments(); segment++) {
      for (@Nullable Object[] quote : quotes.rows(segment)) {
        group(bids, quote).put(time(quote), quote[2]);
      }
    }
    long limit = firstOnly ? FIRST_ROWS : Long.MAX_VALUE;
    long count = 0;
    long sum = 0;
    for (int segment = 0; segment < trades.segments(); segment++) {
      for (@Nullable Object[] trade : trades.rows(segment)) {
        for (Object bid : join.matches(time(trade), group(bids, trade))) {
          if (count < limit) {
            count++;
            sum += RowHash.of(row(trade, bid));
          }
        }
      }
    }
    long rows = count;
    long hashSum = sum;
    return contestant -> UnorderedCheck.exactly(rows, hashSum);
  }

  private @Nullable Object[] row(@Nullable Object[] trade, Object bid) {
    return firstOnly
        ? new Object[] {trade[0], bid}
        : new Object[] {trade[0], bid, trade[1], trade[2]};
  }

  private NavigableMap<Long, Object> group(
      Map<Object, NavigableMap<Long, Object>> groups, @Nullable Object[] tick) {
    return groups.computeIfAbsent(join.bySymbol() ? tick[1] : "", key -> new TreeMap<>());
  }

  private static long time(@Nullable Object[] tick) {
    return (Long) Objects.requireNonNull(tick[0]);
  }
}
