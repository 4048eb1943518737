package io.pinotsorted.bench.cases;

import io.pinotsorted.bench.engine.Query;
import java.util.Optional;

/** Reads one result and says what is wrong with it. */
public interface AnswerCheck extends Query.Sink {
  /** Asked after the last row; empty if the answer is right. */
  Optional<String> fault();
}
