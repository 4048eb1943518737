package io.pinotsorted.it;

import io.pinotsorted.it.bench.BenchCommand;

/** {@code bin/pinot-sorted bench --cluster}. */
public final class ClusterBench {
  private ClusterBench() {}

  public static void main(String[] args) {
    Commands.run(BenchCommand::new, args);
  }
}
