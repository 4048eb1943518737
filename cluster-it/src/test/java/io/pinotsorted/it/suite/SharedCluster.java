package io.pinotsorted.it.suite;

import io.pinotsorted.it.cluster.Cluster;
import io.pinotsorted.it.cluster.LocalCluster;
import java.io.IOException;

/** The one cluster that the suite runs on: local processes, or containers with -Dcluster.docker. */
final class SharedCluster {
  private static Cluster cluster;
  private static IOException failure;

  private SharedCluster() {}

  static synchronized Cluster get() throws IOException {
    if (cluster == null && failure == null) {
      try {
        cluster =
            Boolean.getBoolean("cluster.docker") ? ContainerCluster.start() : LocalCluster.start();
      } catch (IOException e) {
        failure = e;
      }
    }
    if (failure != null) {
      throw failure;
    }
    return cluster;
  }

  static synchronized void stop() throws IOException {
    if (cluster != null) {
      cluster.close();
      cluster = null;
    }
  }
}
