package io.pinotsorted.orderby;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.core.metrics.SortedMeter;
import java.util.List;
import org.apache.pinot.common.metrics.ServerMetrics;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.apache.pinot.spi.metrics.PinotMetricUtils;
import org.apache.pinot.spi.metrics.PinotMetricsRegistry;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.Test;

/** A server's meters, in a registry of their own. */
public class MetersTest {
  private ServerMetrics shared;
  private PinotMetricsRegistry registry;

  @BeforeMethod
  void replaceMetrics() throws Exception {
    shared = ServerMetrics.get();
    ServerMetrics.deregister();
    registry = PinotMetricUtils.getPinotMetricsRegistry(new PinotConfiguration());
    ServerMetrics.register(
        new ServerMetrics("acme.", registry, /* tables= */ false, List.of("orders")));
  }

  @AfterMethod
  void restoreMetrics() {
    ServerMetrics.deregister();
    ServerMetrics.register(shared);
  }

  @Test
  public void theyExistFromTheStartAndFollowPinotsSettings() {
    new SortedSelectionPlanMaker().init(new PinotConfiguration());
    for (String name :
        List.of("RowsRead", "JoinsMerged", "BytesSpilled", "MemoryBytesInUse", "DiskBytesInUse")) {
      assertTrue(has("acme.sorted" + name), name);
    }
    assertFalse(has("acme.sortedQueriesRerun"), "That is a broker's");
    assertEquals(SortedMeter.SORTED_ROWS_READ.count(), 0);

    SortedMeter.SORTED_ROWS_READ.add(
        List.of("orders_OFFLINE", "orders_REALTIME", "clicks_OFFLINE"), 5);
    assertEquals(SortedMeter.SORTED_ROWS_READ.count(), 5);
    assertEquals(SortedMeter.SORTED_ROWS_READ.count("orders"), 5);
    assertTrue(has("acme.orders.sortedRowsRead") && has("acme.allTables.sortedRowsRead"));
    assertFalse(has("acme.clicks.sortedRowsRead"));
  }

  private boolean has(String name) {
    return registry.allMetrics().keySet().stream().anyMatch(it -> it.toString().contains(name));
  }
}
