package io.pinotsorted.multistage;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.core.exchange.MailboxKeeper;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.Test;

/** Runs the trades-and-quotes example of docs/joins.md, so that its output stays real. */
public class ManualTest extends EngineTestBase {
  private static final Pattern EXAMPLE =
      Pattern.compile("```sql\n([^`]*FROM trades[^`]*);\n```\n\n```\n([^`]*)```");

  private String manual;
  private List<MatchResult> examples;

  @BeforeClass
  public void loadExample() throws Exception {
    engine.brokerKeeper = new MailboxKeeper(MailboxKeeper.PERIOD);
    manual = Files.readString(Path.of("../../docs/joins.md"));
    examples = EXAMPLE.matcher(manual).results().toList();
    add(
        "trades",
        "price",
        new Object[][] {{1000L, "ACME", 10.5}, {1500L, "BOLT", 7.25}, {3000L, "ACME", 11.0}});
    add(
        "quotes",
        "bid",
        new Object[][] {{400L, "ACME", 10.0}, {900L, "ACME", 10.25}, {2000L, "BOLT", 7.0}});
  }

  @Test
  public void theQueriesGiveTheRowsShown() throws Exception {
    assertEquals(examples.size(), 2);
    for (MatchResult example : examples) {
      assertEquals(
          merged(example.group(1)).stream().map(ManualTest::line).toList(),
          example.group(2).lines().toList());
    }
  }

  @Test
  public void explainGivesThePlanShown() throws Exception {
    engine.catalog.leastRowsClaimed = 0;
    String plan =
        engine
            .explain(examples.get(0).group(1))
            .lines()
            .filter(line -> !line.contains("Subtree Omitted"))
            .map(line -> line.replaceAll("@[\\d.:]+\\|\\[\\d+]|->\\{.*| null$", "") + "\n")
            .collect(Collectors.joining());
    assertTrue(manual.contains(plan), "\n" + plan);
  }

  @Test
  public void serversGiveThePlanShown() throws Exception {
    String plan = engine.explainAskingServers(examples.get(0).group(1));
    int start = plan.lastIndexOf('\n', plan.indexOf("table=[quotes]")) + 1;
    String quotes = plan.substring(start).stripTrailing().stripIndent();
    assertTrue(manual.contains(quotes), "\n" + quotes + "\n");
  }

  private static String line(List<Object> row) {
    return row.stream()
        .map(value -> String.valueOf(value).replaceFirst("\\.0$", ""))
        .collect(Collectors.joining(","));
  }

  private static void add(String name, String value, Object[][] rows) throws Exception {
    String fields = "ts LONG, symbol STRING, " + value + " DOUBLE";
    TestEngine.shared().catalog.add(TestData.table(name + "_OFFLINE", fields, "ts").sealed(rows));
  }
}
