package io.pinotsorted.it.suite;

import static io.pinotsorted.testkit.oracle.Answers.row;
import static org.testng.Assert.assertEquals;

import io.pinotsorted.it.cluster.Cluster;
import io.pinotsorted.it.table.Table;
import io.pinotsorted.it.table.TableLoader;
import java.io.IOException;
import java.util.List;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.testng.annotations.Test;

/**
 * The Dockerfile builds, and its image merges. {@code -Dcluster.docker} runs the whole suite on it.
 */
public class ContainerClusterIT {
  @Test
  public void theImageMergesAJoin() throws IOException {
    try (Cluster cluster = ContainerCluster.start()) {
      new TableLoader(cluster)
          .load(
              new Table("t")
                  .column("k", DataType.INT)
                  .segment(0, 100, i -> new Object[] {2 * i})
                  .segment(1, 100, i -> new Object[] {2 * i + 1}));
      // A hash join would fail at this row limit.
      String sql =
          "SET maxRowsInJoin = 10; SELECT "
              + ClusterTest.SORTED
              + " COUNT(*) FROM t a JOIN t b ON a.k = b.k";
      assertEquals(cluster.broker().query(sql).rows(), List.of(row(200)));
    }
  }
}
