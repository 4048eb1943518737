package io.pinotsorted.it;

import io.pinotsorted.it.cluster.Broker;
import io.pinotsorted.it.cluster.LocalCluster;
import io.pinotsorted.it.table.SampleTables;
import io.pinotsorted.it.table.TableLoader;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code bin/pinot-sorted demo --cluster}. */
@Command(
    name = "pinot-sorted demo --cluster",
    description = "Starts a Pinot cluster with the plugin on loopback, and loads sample tables.")
public final class DemoCluster implements Callable<Integer> {
  private static final String JOIN =
      "SELECT /*+ joinOptions(join_strategy='sorted') */ a.id, a.ts, b.ts"
          + " FROM events a JOIN events b ON a.id = b.id ORDER BY a.id LIMIT 3";
  private static final String ASOF =
      "SELECT /*+ joinOptions(join_strategy='sorted') */ t.ts, t.symbol, t.price, q.bid"
          + " FROM trades t ASOF JOIN quotes q MATCH_CONDITION(t.ts >= q.ts)"
          + " ON t.symbol = q.symbol ORDER BY t.ts LIMIT 3";
  private static final String PAGE =
      "SET sortedSelectionMergeMode = 'AUTO'; SET streamingSortedMailboxReceive = true;"
          + " SELECT id, ts FROM events ORDER BY id LIMIT 3 OFFSET 20000";

  @Option(names = "--exit", description = "Stop after the sample queries.")
  private boolean exit;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  public static void main(String[] args) {
    Commands.run(DemoCluster::new, args);
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    System.err.println("Starting ZooKeeper, a controller, a broker and two servers...");
    try (LocalCluster cluster = LocalCluster.start()) {
      new TableLoader(cluster).load(SampleTables.all());
      Broker broker = cluster.broker();
      for (String sql : List.of(JOIN, ASOF, PAGE)) {
        System.out.println("\n" + sql);
        broker.query(sql).rows().forEach(row -> System.out.println("  " + row));
      }
      System.out.printf(
          "%nBroker:     %s%nController: %s%nLogs:       %s%n%n",
          broker.http().url(), cluster.controller().url(), cluster.logs());
      System.out.printf(
          "curl %s/query -d '{\"sql\": \"SELECT COUNT(*) FROM events\"}'%n", broker.http().url());
      if (!exit) {
        System.err.println("\nCtrl-C stops the cluster and deletes its data.");
        new CountDownLatch(1).await();
      }
    }
    return 0;
  }
}
