package io.pinotsorted.cli;

import static io.pinotsorted.cli.testing.Command.assertContains;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.util.concurrent.Uninterruptibles;
import io.pinotsorted.cli.testing.Command;
import io.pinotsorted.cli.testing.FakeController;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.commons.lang3.StringUtils;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/**
 * {@code inspect --queries} on a broker of set answers. The cluster suite runs it on a real one.
 */
public class InspectQueriesTest {
  private static final String CUT = "SELECT user_id, COUNT(*) FROM clicks GROUP BY user_id";
  private static final String FAILS = "SELECT fails FROM orders";
  private static final String COLUMN =
      "{'columnName':'%s','dataType':'LONG','sorted':%s,'cardinality':5000}";

  private final List<String> asked = new CopyOnWriteArrayList<>();
  private final List<String> updated = new CopyOnWriteArrayList<>();
  private FakeController controller;

  /** Two real-time tables, in which {@code ts} merely ascends. */
  @BeforeMethod
  void start() throws IOException {
    asked.clear();
    updated.clear();
    controller = new FakeController(null);
    controller.answer("/tables", "{'tables':['clicks','orders']}");
    controller.answer(
        "/instances/Broker_1", "{'hostName':'127.0.0.1','port':" + controller.port() + "}");
    for (String table : List.of("clicks", "orders")) {
      controller.answer("/tables/" + table, "{'REALTIME':{'tableName':'" + table + "_REALTIME'}}");
      controller.answer("/tables/" + table + "/livebrokers", "['Broker_1']");
      controller.answer("/segments/" + table + "_REALTIME", "[{'REALTIME':['a']}]");
      controller.answer(
          "/segments/" + table + "_REALTIME/a/metadata",
          "{'segment.total.docs':'900000','columns':[%s,%s]}"
              .formatted(COLUMN.formatted("ts", true), COLUMN.formatted("user_id", false)));
      controller.handlers.put(
          "PUT /tables/" + table,
          config -> {
            updated.add(table);
            return new FakeController.Answer(200, "{}");
          });
    }
    controller.handlers.put("POST /query/sql", this::answer);
  }

  @AfterMethod
  void stop() {
    controller.close();
  }

  @Test
  public void itEndsWithTheTablesThatGainAndAppliesOnlyThose() {
    String file =
        CUT + ";\n" + CUT.replace("clicks", "Orders") + ";\n" + FAILS + ";\nDELETE FROM orders";
    Command run = inspect(file);
    assertContains(
        run.output(),
        "Line 1: " + CUT,
        "The answers DIFFER. Pinot's was cut short (numGroupsLimitReached).",
        "Merged groups of t by k.",
        "AUTO fails.\n  Under AUTO: no room",
        "orders: line 2 is answered in full only under AUTO; line 3 is failing");
    assertTrue(run.out().endsWith("Tables to switch on: clicks.\n"), run.out());
    assertContains(run.err(), "line 4 is left out", "Running 3 distinct queries", "Round 8 of 8");
    assertEquals(
        asked.stream().filter(it -> it.endsWith(CUT)).map(it -> it.split(" ")[0]).limit(4).toList(),
        List.of("OFF", "AUTO", "AUTO", "OFF"));
    assertEquals(asked.stream().filter(it -> it.endsWith(FAILS)).count(), 2);
    assertFalse(asked.toString().contains("DELETE"));
    assertEquals(updated, List.of());

    assertContains(inspect(file, "--apply").output(), "clicks_REALTIME: metadata.customConfigs");
    assertEquals(updated, List.of("clicks"));
  }

  @DataProvider
  static Object[] savedFiles() {
    String lines = "-- café's\r\n" + CUT + " ;\r\n\r\n/* ; */ SELECT 'é' FROM orders -- last\r\n";
    return new Object[] {
      lines.getBytes(UTF_8),
      ("\uFEFF" + lines).getBytes(UTF_8),
      ("\uFEFF" + lines).getBytes(StandardCharsets.UTF_16LE),
      lines.getBytes(StandardCharsets.UTF_16),
      lines.replace("\n", "").getBytes(UTF_8),
    };
  }

  @Test(dataProvider = "savedFiles")
  public void aFileIsReadAsPeopleSaveIt(Object bytes) {
    assertContains(
        inspect((byte[]) bytes).output(), "Line 2: " + CUT, "Line 4: SELECT 'é' FROM orders\n");
    assertEquals(
        Set.copyOf(asked),
        Set.of(
            "OFF " + CUT,
            "AUTO " + CUT,
            "OFF SELECT 'é' FROM orders",
            "AUTO SELECT 'é' FROM orders"));
  }

  @Test
  public void aSortedColumnIsAdvisedOnlyIfNoQueryUsesThePresentOrder() {
    String slow = "SELECT slow, ts FROM clicks ORDER BY user_id;";
    assertContains(
        inspect(slow).output(),
        "should help line 1",
        "{\"tableIndexConfig\":{\"sortedColumn\":[\"user_id\"]}}");
    for (String other : List.of("ORDER BY ts DESC", "WHERE ts > 5")) {
      assertFalse(
          inspect(slow + "SELECT 1 FROM clicks " + other).output().contains("sortedColumn"));
    }
  }

  @Test
  public void aQueryThatOnlyTheOtherEngineRunsIsComparedThere() {
    controller.handlers.put(
        "POST /query/sql",
        request ->
            request.toString().contains("useMultistageEngine=true")
                ? answer(request)
                : new FakeController.Answer(
                    200, "{\"exceptions\":[{\"errorCode\":150,\"message\":\"no\"}]}"));
    assertContains(
        inspect(FAILS).output(), "orders: line 1 is failing or answered otherwise under AUTO.");
    assertContains(
        inspect("SET useMultistageEngine = false; " + FAILS).out(), "OFF fails, AUTO fails.");
  }

  @Test
  public void nothingIsComparedUnderDisabled() {
    controller.answer(
        "/query/sql", "{'traceInfo':{'sortedExecution':'DISABLED by the cluster config'}}");
    controller.handlers.remove("POST /query/sql");
    Command run = inspect(CUT);
    assertEquals(run.status(), 1);
    assertContains(
        run.out(),
        "as the switch is DISABLED by the cluster config.",
        "clicks: line 1 is not compared.");
  }

  @Test
  public void whatTheBudgetLeavesOutIsNamed() {
    String file =
        IntStream.range(0, 40)
            .mapToObj(i -> "SELECT slow, " + i + " FROM clicks;\n")
            .collect(Collectors.joining());
    assertContains(inspect(file, "--max-seconds", "1").out(), "The time ran out before lines ");
    assertTrue(asked.size() < 40, asked.toString());
  }

  @Test
  public void badInputIsRefusedByItsCause() {
    inspect("-- nothing").assertFails("SORTED_BAD_SQL", "has no SELECT");
    inspect("SELECT 'é'".getBytes(StandardCharsets.ISO_8859_1)).assertFails("save it as UTF-8");
    Command.run("inspect", "--controller", controller.url(), "--queries", "missing.sql")
        .assertFails("cannot read queries from missing.sql");
    controller.handlers.put("POST /query/sql", request -> new FakeController.Answer(200, "{}"));
    Command stock = inspect(CUT);
    assertEquals(stock.status(), 1);
    assertContains(stock.err(), "lacks the plugin");
  }

  private FakeController.Answer answer(JsonNode request) {
    String sql = request.path("sql").asText();
    String mode =
        StringUtils.substringBetween(
            request.path("queryOptions").asText(), "sortedExecution=", ";");
    asked.add(mode + " " + sql);
    boolean off = mode.equals("OFF");
    boolean cut = off && sql.contains("GROUP BY");
    if (sql.contains("slow")) {
      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(50));
    }
    String json =
        !off && sql.equals(FAILS)
            ? "{'exceptions':[{'errorCode':245,'message':'no room'}]}"
            : "{'resultTable':{'rows':[[%d]]},'numGroupsLimitReached':%s,'traceInfo':{'sortedExecution':'%s by the query'}}"
                .formatted(cut ? 1 : 2, cut, off ? mode : "merged groups of t by k; AUTO");
    return new FakeController.Answer(200, json.replace('\'', '"'));
  }

  private Command inspect(String file, String... flags) {
    return inspect(file.getBytes(UTF_8), flags);
  }

  private Command inspect(byte[] file, String... flags) {
    return Command.run(
        file,
        Map.of(),
        ArrayUtils.addAll(
            new String[] {"inspect", "--controller", controller.url(), "--queries", "-"}, flags));
  }
}
