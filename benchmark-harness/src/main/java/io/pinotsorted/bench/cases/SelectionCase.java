package io.pinotsorted.bench.cases;

import io.pinotsorted.bench.cases.Selection.Route;
import io.pinotsorted.bench.data.Dataset;
import io.pinotsorted.bench.data.Events;
import io.pinotsorted.bench.engine.Contestant;
import io.pinotsorted.bench.engine.Engines;
import io.pinotsorted.bench.engine.PinotServer;
import io.pinotsorted.bench.engine.Query;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/** A selection at one limit. */
record SelectionCase(
    String name, Selection selection, int limit, Set<Contestant> contestants, int clients)
    implements BenchCase {
  SelectionCase {
    contestants = EnumSet.copyOf(contestants);
    contestants.add(Contestant.BASELINE);
  }

  @Override
  public List<Dataset> datasets() {
    return List.of(selection.table());
  }

  @Override
  public String sql(Contestant contestant) {
    return selection.sql(contestant, limit);
  }

  @Override
  public Query prepare(Contestant contestant, Engines engines) throws Exception {
    String sql = sql(contestant);
    if (contestant.isDuckDb()) {
      return engines.duckDb().prepare(sql, contestant == Contestant.DUCKDB);
    }
    if (selection.route() == Route.GRPC) {
      return engines.grpc(contestant, selection.table()).prepare(sql);
    }
    if (selection.route() == Route.READER) {
      return engines.reader(contestant).prepare(sql);
    }
    PinotServer server = engines.pinot(contestant);
    return (selection.route() == Route.UNPRUNED ? server.withoutPruners() : server)
        .prepare(engines.segments(selection.table()), sql, selection.route() != Route.SINGLE_STAGE);
  }

  @Override
  public Function<Contestant, AnswerCheck> answer(Engines engines) throws Exception {
    EventFacts facts =
        engines.once(
            "facts " + selection.doubled(),
            EventFacts.class,
            () -> new EventFacts(selection.table(), selection.doubled()));
    int valBelow = selection.valBelow().orElse(Events.VAL_RANGE);
    return new SelectionAnswer(facts, selection.order(), valBelow, limit)::checkFor;
  }
}
