package io.pinotsorted.orderby.config;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import io.pinotsorted.core.config.MergeMode;
import io.pinotsorted.core.config.Syntax;
import java.util.Map;
import java.util.Optional;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.apache.pinot.spi.exception.QueryException;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

public class SelectionSettingsTest {
  private static final SelectionSettings DEFAULTS = server(Map.of());

  @Test
  public void defaults() {
    assertEquals(DEFAULTS, new SelectionSettings(MergeMode.OFF, 0.8, 10_000, 100_000, false));
  }

  @Test
  public void queryOptionsBeatServerKeysInAnyLetterCase() {
    SelectionSettings server =
        server(
            Map.of(
                "Sorted.Selection.Merge.Mode", "auto",
                "sorted.selection.merge.auto.min.sorted.ratio", "0.5",
                "sorted.selection.merge.block.size", "7",
                "sorted.selection.merge.max.block.size", "9",
                "sorted.selection.merge.single.stage", "TRUE"));
    assertEquals(server, new SelectionSettings(MergeMode.AUTO, 0.5, 7, 9, true));
    assertEquals(server.withQueryOptions(Map.of("timeoutMs", "5")), server);
    assertEquals(
        server.withQueryOptions(
            Map.of(
                "SORTEDSELECTIONMERGEMODE", " on ",
                "sortedSelectionMergeAutoMinSortedRatio", "1",
                "sortedselectionmergeblocksize", "9",
                "sortedSelectionMergeSingleStage", "False")),
        new SelectionSettings(MergeMode.ON, 1, 9, 9, false));
  }

  @Test
  public void theSwitchSetsWhatIsNotSetByName() {
    SelectionSettings auto = server(Map.of("sorted.execution", "auto"));
    assertEquals(auto, new SelectionSettings(MergeMode.AUTO, 0.8, 10_000, 100_000, true));
    assertEquals(DEFAULTS.withQueryOptions(Map.of("sortedExecution", "auto")), auto);
    assertEquals(auto.withQueryOptions(Map.of("sortedExecution", "off")).mode(), MergeMode.OFF);
    assertEquals(
        DEFAULTS.withQueryOptions(
            Map.of(
                "sortedExecution", "on",
                "sortedSelectionMergeMode", "off",
                "sortedSelectionMergeSingleStage", "false")),
        DEFAULTS);
    assertEquals(
        server(
            Map.of(
                "sorted.execution", "auto",
                "sorted.selection.merge.mode", "off",
                "sorted.selection.merge.single.stage", "false")),
        DEFAULTS);
  }

  @DataProvider
  public Object[][] badOptions() {
    return new Object[][] {
      {"sortedExecution", "true", "'true', but it must be one of [OFF, ON, AUTO]"},
      {"sortedSelectionMergeMode", "yes", "'yes', but it must be one of [OFF, ON, AUTO]"},
      {"sortedSelectionMergeAutoMinSortedRatio", "80", "'80', but it must be a number from 0 to 1"},
      {"sortedSelectionMergeAutoMinSortedRatio", "NaN", "'NaN', but it must be a number"},
      {"sortedSelectionMergeBlockSize", "0", "'0', but it must be a whole number from 1"},
      {"sortedSelectionMergeBlockSize", "100001", "100001, but this server allows at most 100000"},
      {"sortedSelectionMergeSingleStage", "1", "'1', but it must be one of [true, false]"}
    };
  }

  @Test(dataProvider = "badOptions")
  public void badOptionIsNamedWithWhatIsAllowed(String name, String value, String complaint) {
    assertFails(
        () -> DEFAULTS.withQueryOptions(Map.of(name, value)),
        "SORTED_BAD_OPTION: " + name + " is " + complaint);
  }

  @Test
  public void optionSetToTwoValuesIsRefused() {
    Map<String, String> twice =
        Map.of("sortedSelectionMergeMode", "ON", "SORTEDSELECTIONMERGEMODE", "OFF");
    assertFails(
        () -> DEFAULTS.withQueryOptions(twice),
        "SORTED_BAD_OPTION: sortedSelectionMergeMode is set twice");
  }

  @Test
  public void badServerKeyIsNamedInFull() {
    String start = "SORTED_BAD_CONFIG: pinot.server.query.executor.sorted.selection.merge.";
    assertFails(
        () -> server(Map.of("sorted.selection.merge.mode", "ON")),
        start + "mode is 'ON', but it must be one of [OFF, AUTO]");
    assertFails(
        () -> server(Map.of("sorted.selection.merge.max.block.size", "5")),
        start + "block.size is 10000, but it must be at most 5");
  }

  @Test
  public void sizesTakeBinaryUnits() {
    Map.of("12", 12L, "64k", 65_536L, "16 MB", 16L << 20, "2GiB", 2L << 30)
        .forEach((text, n) -> assertEquals(Syntax.bytes().parser().apply(text), Optional.of(n)));
    for (String bad : new String[] {"-1", "1.5G", "M", "9999999999T"}) {
      assertEquals(Syntax.bytes().parser().apply(bad), Optional.empty(), bad);
    }
  }

  @Test
  public void otherPinotVersionsAreRefusedByName() {
    SupportedPinot.check("1.5.1-acme");
    assertFails(
        () -> SupportedPinot.check("1.5.10"),
        "SORTED_UNSUPPORTED_PINOT: Pinot Sorted runs on Apache Pinot 1.5.1, but this is Pinot 1.5.10");
  }

  private static SelectionSettings server(Map<String, Object> keys) {
    return SelectionSettings.ofServer(new PinotConfiguration(keys));
  }

  private static void assertFails(Runnable action, String start) {
    String message = expectThrows(QueryException.class, action::run).getMessage();
    assertTrue(message.startsWith(start), message);
  }
}
