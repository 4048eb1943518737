package io.pinotsorted.core.config;

import static io.pinotsorted.core.error.SortedError.SORTED_BAD_CONFIG;
import static org.testng.Assert.assertEquals;

import io.pinotsorted.core.memory.ResourceSettings;
import io.pinotsorted.core.memory.Resources;
import io.pinotsorted.testkit.stream.ServerFixture;
import java.util.List;
import java.util.Map;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Keys and options that look like the plugin's, but are not. */
public class UnknownNamesTest extends ServerFixture {
  private static final String PREFIX = "pinot.server.query.executor.";

  @DataProvider
  Object[][] slips() {
    return new Object[][] {
      {"sorted.join.memory.bytes", "sorted.memory.bytes"},
      {"sorted.join.spill.enabled", "sorted.spill.enabled"},
      {"sorted.join.spill.bytes", "sorted.spill.bytes"},
      {"sorted.join.max.memory.bytes", "sorted.max.memory.bytes"},
      {"sorted.join.max.spill.bytes", "sorted.max.spill.bytes"},
      {"sorted.join.server.memory.bytes", "sorted.server.memory.bytes"},
      {"sorted.join.server.spill.bytes", "sorted.server.spill.bytes"},
      {"sorted.join.spill.dir", "sorted.spill.dir"},
      {"sorted.executon", "sorted.execution"},
      {"sorted_memory_bytes", "sorted.memory.bytes"},
      {"sortedExecution", "sorted.execution"},
      {"sorted.spill.directory", "sorted.spill.dir"},
    };
  }

  @Test(dataProvider = "slips")
  public void anUnknownKeyStopsAServer(String typed, String meant) {
    assertFails(
        SORTED_BAD_CONFIG,
        () -> Resources.shared(executorConfig(Map.of(PREFIX + typed, "1"), Map.of())),
        "Did you mean " + PREFIX + meant + "?");
  }

  @Test
  public void everyUnknownKeyIsNamedAtOnce() {
    Map<String, String> keys = Map.of(PREFIX + "sorted.x", "1", PREFIX + "sorted.y", "1");
    assertFails(
        SORTED_BAD_CONFIG,
        () -> Resources.start(executorConfig(keys, Map.of())),
        PREFIX + "sorted.x is not a key",
        PREFIX + "sorted.y is not a key");
  }

  @Test
  public void whatPinotReadsAsARealKeyIsOneAndOtherKeysAreLeftAlone() {
    Map<String, String> keys =
        Map.of(
            PREFIX + "Sorted.MEM_ORY.by-tes",
            "5",
            PREFIX + "sort.anything",
            "1",
            "pinot.broker.sorted.execution",
            "AUTO",
            "pinot.sorted.execution",
            "AUTO");
    Map<String, String> environment = Map.of("SORTED_PORT", "1", "PINOT_SORTED_PORT", "1");
    assertEquals(ResourceSettings.ofServer(executorConfig(keys, environment)).memoryBytes(), 5);
  }

  @Test
  public void anOptionWithAWordTooManyGetsANote() {
    for (String rest : List.of("MemoryBytes", "Spill", "SpillBytes")) {
      assertEquals(
          Spelling.ofOptions(List.of("sortedJoin" + rest, "sortedJoinFallback", "timeoutMs")),
          List.of(
              "the option sortedJoin%s is ignored: did you mean sorted%s?".formatted(rest, rest)));
    }
  }

  private static PinotConfiguration executorConfig(
      Map<String, String> keys, Map<String, String> environment) {
    return new PinotConfiguration(keys, environment).subset("pinot.server.query.executor");
  }
}
