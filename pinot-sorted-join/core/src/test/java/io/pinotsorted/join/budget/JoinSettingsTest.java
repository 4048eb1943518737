package io.pinotsorted.join.budget;

import static org.testng.Assert.assertEquals;

import io.pinotsorted.join.testing.Server;
import io.pinotsorted.join.testing.ServerFixture;
import io.pinotsorted.orderby.error.SelectionError;
import java.util.HashMap;
import java.util.Map;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

public class JoinSettingsTest extends ServerFixture {
  @Test
  public void defaults() {
    assertEquals(
        ofServer(),
        new JoinSettings(
            10_000,
            64L << 20,
            true,
            4L << 30,
            new JoinSettings.Ceilings(100_000, 1L << 30, true, 16L << 30)));
    assertEquals(
        JoinResources.SERVER_MEMORY_KEY.defaultValue().longValue(),
        Runtime.getRuntime().maxMemory() / 8);
    assertEquals(JoinResources.SERVER_SPILL_BYTES_KEY.defaultValue().longValue(), 32L << 30);
    assertEquals(JoinResources.SPILL_DIR_KEY.defaultValue(), System.getProperty("java.io.tmpdir"));
  }

  @Test
  public void anOptionBeatsTheServersDefault() {
    JoinSettings defaults =
        ofServer("sorted.join.memory.bytes", "1M", "sorted.join.spill.bytes", "2M");
    assertEquals(defaults, new JoinSettings(10_000, 1 << 20, true, 2 << 20, defaults.ceilings()));
    Map<String, String> options =
        Server.pairs(
            "SORTEDJOINMEMORYBYTES",
            "3m",
            "sortedjoinspillbytes",
            "4K",
            "sortedJoinSpill",
            "FALSE",
            "streamingSortedMailboxReceiveBlockSize",
            5);
    assertEquals(
        defaults.withQueryOptions(options),
        new JoinSettings(5, 3 << 20, false, 4 << 10, defaults.ceilings()));
  }

  @DataProvider
  Object[][] ceilings() {
    return new Object[][] {
      {"sorted.join.max.memory.bytes", 100, "sortedJoinMemoryBytes", 101},
      {"sorted.join.max.spill.bytes", 100, "sortedJoinSpillBytes", 101},
      {"sorted.join.max.block.size", 100, "streamingSortedMailboxReceiveBlockSize", 101},
      {"sorted.join.spill.enabled", false, "sortedJoinSpill", true}
    };
  }

  @Test(dataProvider = "ceilings")
  public void noQueryRaisesACeiling(String key, Object ceiling, String option, Object above) {
    JoinSettings settings = ofServer(key, ceiling);
    assertEquals(settings.withQueryOptions(Server.pairs(option, ceiling)), settings);
    assertFails(
        SelectionError.SORTED_BAD_OPTION,
        () -> settings.withQueryOptions(Server.pairs(option, above)),
        option,
        "pinot.server.query.executor." + key);
  }

  @Test
  public void badValuesNameTheirKey() {
    assertFails(
        SelectionError.SORTED_BAD_OPTION,
        () -> server.query("sortedJoinMemoryBytes", -1),
        "sortedJoinMemoryBytes is '-1'");
    assertFails(
        SelectionError.SORTED_BAD_CONFIG,
        () -> ofServer("sorted.join.spill.bytes", "lots"),
        "sorted.join.spill.bytes is 'lots'");
    assertFails(
        SelectionError.SORTED_BAD_CONFIG,
        () -> ofServer("sorted.join.memory.bytes", "2G"),
        "sorted.join.max.memory.bytes");
  }

  private static JoinSettings ofServer(Object... keys) {
    return JoinSettings.ofServer(
        new PinotConfiguration(new HashMap<String, Object>(Server.pairs(keys))));
  }
}
