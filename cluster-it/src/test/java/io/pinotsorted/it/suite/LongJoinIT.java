package io.pinotsorted.it.suite;

import static io.pinotsorted.testkit.oracle.Answers.parse;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.it.cluster.Answer;
import io.pinotsorted.it.cluster.Jvm;
import io.pinotsorted.it.cluster.LocalCluster;
import io.pinotsorted.it.cluster.NodeSetup;
import io.pinotsorted.it.table.Table;
import io.pinotsorted.it.table.TableLoader;
import java.time.Duration;
import java.util.concurrent.Future;
import org.testng.annotations.Test;

/** A join outlasts the five minutes that Pinot gives a mailbox, on nodes that others keep busy. */
public class LongJoinIT {
  private static final int ROWS_A_SERVER = 3_700;

  /** Each of the two workers takes 100 ms over each of its rows. */
  private static final String SLOW_JOIN =
      "SET timeoutMs = 540000; "
          + ClusterTest.blockSize(100)
          + "SELECT "
          + ClusterTest.SORTED
          + " MOD(a.k, 2), COUNT(*) FROM t a JOIN t b ON a.k = b.k AND sleep(a.v + b.v) = 100"
          + " GROUP BY 1 ORDER BY 1";

  @Test
  public void aSixMinuteJoinFinishesBesideOtherQueries() throws Exception {
    if (!Boolean.getBoolean("cluster.longJoin")) {
      throw Skips.because("LongJoinIT takes over six minutes; run it with -Dcluster.longJoin");
    }
    // Pinot's sleep() waits only where assertions are on.
    Jvm jvm = Jvm.withFlags("-Xmx1g", "-ea:org.apache.pinot.common.function.FunctionUtils");
    try (LocalCluster cluster = LocalCluster.start(jvm, NodeSetup.PLUGIN)) {
      Table table = LargeTables.keyAndValue("t");
      table.segment(0, ROWS_A_SERVER, i -> new Object[] {i, 50});
      table.segment(1, ROWS_A_SERVER, i -> new Object[] {ROWS_A_SERVER + i, 50});
      new TableLoader(cluster).load(table);

      long start = System.nanoTime();
      Future<Answer> slow = cluster.broker().inBackground(SLOW_JOIN);
      int others = 0;
      for (; !slow.isDone(); others++) {
        // Pinot evicts a mailbox only when another query uses the cache.
        String other = "SELECT COUNT(*) FROM t a JOIN t b ON a.k = b.k WHERE a.k < 5 AND b.k < 5";
        assertEquals(cluster.broker().query(other).rows(), parse("5"));
        Thread.sleep(500);
      }
      Duration took = Duration.ofNanos(System.nanoTime() - start);
      System.out.printf("The join ended after %d s, beside %d queries%n", took.toSeconds(), others);
      assertEquals(slow.get().rows(), parse("0,%d 1,%1$d".formatted(ROWS_A_SERVER)));
      assertTrue(took.toMinutes() >= 6, "Too quick to prove anything: " + took);
    }
  }
}
