package io.pinotsorted.bench.cases;

import io.pinotsorted.bench.data.Dataset;
import io.pinotsorted.bench.engine.Contestant;
import io.pinotsorted.bench.engine.Engines;
import io.pinotsorted.bench.engine.Query;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/** One question that the contestants all answer. */
public interface BenchCase {
  /** Such as {@code layout/interleaved-asc/10k}: the group, the variant and the limit. */
  String name();

  List<Dataset> datasets();

  Set<Contestant> contestants();

  /** How many copies of the query run at once. */
  default int clients() {
    return 1;
  }

  /** How many times faster than stock ON should be, or 0 where the case itself sets no target. */
  default double speedUpTarget() {
    return 0;
  }

  /** False for a case that is only observed. */
  default boolean isTimed() {
    return true;
  }

  /** Runs before any timing, and returns what it saw as lines for the report. */
  default List<String> observe(Set<Contestant> chosen, Engines engines) throws Exception {
    return List.of();
  }

  String sql(Contestant contestant);

  Query prepare(Contestant contestant, Engines engines) throws Exception;

  /** Works out the right answer from the generated rows, and gives a fresh check on each call. */
  Function<Contestant, AnswerCheck> answer(Engines engines) throws Exception;

  /** Whether a time-out is a result to publish, and no failure of the run. */
  default boolean mayTimeOut() {
    return false;
  }

  /** On a cluster: whether the case fails if no server merges anything. */
  default boolean mustMerge() {
    return true;
  }
}
