package io.pinotsorted.bench.cases;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;

/** The joins of trades {@code t} and quotes {@code q}, as SQL and as look-ups for the oracle. */
enum Join {
  EQUI("JOIN quotes q ON t.ts = q.ts", false),
  BAND("JOIN quotes q ON q.ts BETWEEN t.ts - 2 AND t.ts + 2", false),
  WINDOW("JOIN quotes q ON t.symbol = q.symbol AND q.ts BETWEEN t.ts - 1000 AND t.ts", true),
  ASOF("ASOF JOIN quotes q MATCH_CONDITION(t.ts >= q.ts) ON t.symbol = q.symbol", true);

  private final String clause;
  private final boolean bySymbol;

  Join(String clause, boolean bySymbol) {
    this.clause = clause;
    this.bySymbol = bySymbol;
  }

  String clause(boolean forDuckDb) {
    return this == ASOF && forDuckDb
        ? "ASOF JOIN quotes q ON t.symbol = q.symbol AND t.ts >= q.ts"
        : clause;
  }

  boolean bySymbol() {
    return bySymbol;
  }

  /** Those of the quotes, held by time, that a trade at {@code time} is joined with. */
  <Q> Collection<Q> matches(long time, NavigableMap<Long, Q> quotes) {
    return switch (this) {
      case EQUI -> quotes.subMap(time, true, time, true).values();
      case BAND -> quotes.subMap(time - 2, true, time + 2, true).values();
      case WINDOW -> quotes.subMap(time - 1000, true, time, true).values();
      case ASOF -> {
        Map.Entry<Long, Q> latest = quotes.floorEntry(time);
        yield latest == null ? List.of() : List.of(latest.getValue());
      }
    };
  }
}
