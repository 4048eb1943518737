package io.pinotsorted.core.memory;

import static org.testng.Assert.assertEquals;

import io.pinotsorted.core.error.SortedError;
import io.pinotsorted.testkit.stream.Server;
import io.pinotsorted.testkit.stream.ServerFixture;
import java.util.HashMap;
import java.util.Map;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

public class ResourceSettingsTest extends ServerFixture {
  @Test
  public void defaults() {
    assertEquals(
        ofServer(),
        new ResourceSettings(
            10_000,
            64L << 20,
            true,
            4L << 30,
            new ResourceSettings.Ceilings(100_000, 1L << 30, true, 16L << 30)));
    assertEquals(
        Resources.SERVER_MEMORY_KEY.defaultValue().longValue(),
        Runtime.getRuntime().maxMemory() / 8);
    assertEquals(Resources.SERVER_SPILL_BYTES_KEY.defaultValue().longValue(), 32L << 30);
    assertEquals(Resources.SPILL_DIR_KEY.defaultValue(), System.getProperty("java.io.tmpdir"));
  }

  @Test
  public void anOptionBeatsTheServersDefault() {
    ResourceSettings defaults = ofServer("sorted.memory.bytes", "1M", "sorted.spill.bytes", "2M");
    assertEquals(
        defaults, new ResourceSettings(10_000, 1 << 20, true, 2 << 20, defaults.ceilings()));
    Map<String, String> options =
        Server.pairs(
            "SORTEDMEMORYBYTES",
            "3m",
            "sortedspillbytes",
            "4K",
            "sortedSpill",
            "FALSE",
            "streamingSortedMailboxReceiveBlockSize",
            5);
    assertEquals(
        defaults.withQueryOptions(options),
        new ResourceSettings(5, 3 << 20, false, 4 << 10, defaults.ceilings()));
  }

  @DataProvider
  Object[][] ceilings() {
    return new Object[][] {
      {"sorted.max.memory.bytes", 100, "sortedMemoryBytes", 101},
      {"sorted.max.spill.bytes", 100, "sortedSpillBytes", 101},
      {"sorted.join.max.block.size", 100, "streamingSortedMailboxReceiveBlockSize", 101},
      {"sorted.spill.enabled", false, "sortedSpill", true}
    };
  }

  @Test(dataProvider = "ceilings")
  public void noQueryRaisesACeiling(String key, Object ceiling, String option, Object above) {
    ResourceSettings settings = ofServer(key, ceiling);
    assertEquals(settings.withQueryOptions(Server.pairs(option, ceiling)), settings);
    assertFails(
        SortedError.SORTED_BAD_OPTION,
        () -> settings.withQueryOptions(Server.pairs(option, above)),
        option,
        "pinot.server.query.executor." + key);
  }

  @Test
  public void oneOptionCannotHaveTwoValues() {
    assertFails(
        SortedError.SORTED_BAD_OPTION,
        () -> server.query("sortedSpill", true, "SORTEDSPILL", false),
        "set twice");
  }

  @Test
  public void badValuesNameTheirKey() {
    assertFails(
        SortedError.SORTED_BAD_OPTION,
        () -> server.query("sortedMemoryBytes", -1),
        "sortedMemoryBytes is '-1'");
    assertFails(
        SortedError.SORTED_BAD_CONFIG,
        () -> ofServer("sorted.spill.bytes", "lots"),
        "sorted.spill.bytes is 'lots'");
    assertFails(
        SortedError.SORTED_BAD_CONFIG,
        () -> ofServer("sorted.memory.bytes", "2G"),
        "sorted.max.memory.bytes");
  }

  private static ResourceSettings ofServer(Object... keys) {
    return ResourceSettings.ofServer(
        new PinotConfiguration(new HashMap<String, Object>(Server.pairs(keys))));
  }
}
