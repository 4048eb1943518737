package io.pinotsorted.bench.engine;

import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A parsed query that one thread can run again and again. */
public interface Query extends AutoCloseable {
  /** Takes the rows of a result, a block at a time. */
  interface Sink {
    void accept(List<@Nullable Object[]> rows);
  }

  /** The statements that set these {@code name=value} query options. */
  static String settings(List<String> options) {
    return options.stream().map(option -> "SET " + option + "; ").collect(Collectors.joining());
  }

  void run(Sink sink) throws Exception;

  @Override
  default void close() {}
}
