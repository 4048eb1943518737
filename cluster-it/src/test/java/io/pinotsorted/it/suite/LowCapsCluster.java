package io.pinotsorted.it.suite;

import io.pinotsorted.it.cluster.Cluster;
import io.pinotsorted.it.cluster.Jvm;
import io.pinotsorted.it.cluster.LocalCluster;
import io.pinotsorted.it.cluster.NodeSetup;
import java.io.IOException;

/**
 * A cluster whose nodes set Pinot's caps and trim sizes so low that small tables pass them. Past a
 * cap on rows, the first server fails the query and the second cuts it short.
 */
final class LowCapsCluster {
  static final int MAX_GROUPS = 25;
  static final int MAX_ROWS = 30;

  private static final String SERVER = "pinot.server.query.executor.";
  private static final NodeSetup THROWS =
      NodeSetup.PLUGIN
          .with(SERVER + "num.groups.limit", "" + MAX_GROUPS)
          // If this holder has to grow, Pinot leaves no room in it for a null key, and throws.
          .with(SERVER + "max.init.group.holder.capacity", "" + MAX_GROUPS)
          .with(SERVER + "mse.max.init.group.holder.capacity", "4")
          .with(SERVER + "min.init.indexed.table.capacity", "4")
          .with(SERVER + "min.segment.group.trim.size", "2")
          .with(SERVER + "min.server.group.trim.size", "2")
          .with(SERVER + "mse.min.group.trim.size", "2")
          .with(SERVER + "groupby.trim.threshold", "8")
          .with("pinot.broker.min.group.trim.size", "2")
          .with("pinot.broker.groupby.trim.threshold", "8")
          .with("pinot.broker.min.init.indexed.table.capacity", "4")
          .with("pinot.broker.mse.enable.group.trim", "true")
          .with("pinot.query.join.max.rows", "" + MAX_ROWS)
          .with("pinot.query.window.max.rows", "" + MAX_ROWS);
  private static final NodeSetup BREAKS =
      THROWS
          .with("pinot.query.join.overflow.mode", "BREAK")
          .with("pinot.query.window.overflow.mode", "BREAK");

  private static LocalCluster cluster;

  private LowCapsCluster() {}

  static synchronized Cluster get() throws IOException {
    if (cluster == null) {
      cluster = LocalCluster.start(Jvm.quickStart(), THROWS, BREAKS);
    }
    return cluster;
  }

  static synchronized void stop() {
    if (cluster != null) {
      cluster.close();
      cluster = null;
    }
  }
}
