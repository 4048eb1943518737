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
  int clients();

  String sql(Contestant contestant);

  Query prepare(Contestant contestant, Engines engines) throws Exception;

  /** Works out the right answer from the generated rows, and gives a fresh check on each call. */
  Function<Contestant, AnswerCheck> answer(Engines engines) throws Exception;
}
