package io.pinotsorted.it.suite;

import io.pinotsorted.it.table.Table;
import io.pinotsorted.it.table.TableLoader;
import java.io.IOException;
import org.apache.pinot.spi.data.FieldSpec.DataType;

/** Tables of {@code k, v} that fill many blocks. */
final class LargeTables {
  static final int ROWS_A_SERVER = 200_000;
  static final long ROWS = 2L * ROWS_A_SERVER;

  private static boolean loaded;

  private LargeTables() {}

  /**
   * In {@code parity}, {@code k} counts from 0, with the even keys on one server and the odd ones
   * on the other. In {@code flat}, every {@code k} is 1. In both, {@code v} counts from 0.
   */
  static synchronized void load() throws IOException {
    if (!loaded) {
      Table parity = keyAndValue("parity");
      Table flat = keyAndValue("flat");
      for (int i = 0; i < 2; i++) {
        int server = i;
        parity.segment(server, ROWS_A_SERVER, n -> new Object[] {2 * n + server, 2 * n + server});
        flat.segment(server, ROWS_A_SERVER, n -> new Object[] {1, 2 * n + server});
      }
      new TableLoader(SharedCluster.get()).load(parity, flat);
      loaded = true;
    }
  }

  static Table keyAndValue(String name) {
    return new Table(name).column("k", DataType.INT).column("v", DataType.INT).sortedOn("k");
  }

  /** A join of {@code table}, whose keys are all equal, that makes too many rows to ever end. */
  static String endlessJoin(String table) {
    return "SELECT %s SUM(a.v - b.v) FROM %s a JOIN %s b ON a.k = b.k"
        .formatted(ClusterTest.SORTED, table, table);
  }
}
