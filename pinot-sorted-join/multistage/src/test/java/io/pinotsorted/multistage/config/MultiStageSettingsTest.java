package io.pinotsorted.multistage.config;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.expectThrows;

import io.pinotsorted.core.config.MergeMode;
import io.pinotsorted.planner.config.MultiStageSettings;
import java.util.Map;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.apache.pinot.spi.exception.QueryException;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

public class MultiStageSettingsTest {
  @DataProvider
  Object[][] slips() {
    return new Object[][] {
      {"pinot.broker.sorted.executon", "pinot.broker.sorted.execution"},
      {"pinot.broker.streaming.sorted.mailbox", "pinot.broker.streaming.sorted.mailbox.receive"},
      {"pinot.broker.sorted.memory.bytes", "pinot.server.query.executor.sorted.memory.bytes"},
      {"pinot.sorted.executon", "pinot.sorted.execution"},
    };
  }

  @Test(dataProvider = "slips")
  public void anUnknownKeyStopsABroker(String typed, String meant) {
    PinotConfiguration config = new PinotConfiguration(Map.of(typed, "AUTO"));
    assertEquals(
        expectThrows(QueryException.class, () -> MultiStageSettings.ofBroker(config)).getMessage(),
        "SORTED_BAD_CONFIG: %s is not a key of the plugin. Did you mean %s?"
            .formatted(typed, meant));
  }

  /** Pinot adds all of the cluster's config to each node's. */
  @Test
  public void theKeysOfServersAndOfTheClusterAreLeftToThem() {
    Map<String, String> keys =
        Map.of(
            "pinot.broker.Sorted.Execution", "AUTO",
            "pinot.sorted.execution", "DISABLED",
            "pinot.server.query.executor.sorted.memory.bytes", "1M");
    PinotConfiguration config = new PinotConfiguration(keys, Map.of("PINOT_SORTED_PORT", "1"));
    assertEquals(MultiStageSettings.ofBroker(config).execution(), MergeMode.AUTO);
  }
}
