package io.pinotsorted.cli;

import static io.pinotsorted.cli.testing.Command.assertContains;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;

import io.pinotsorted.cli.testing.Command;
import io.pinotsorted.cli.testing.FakeController;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.commons.lang3.ArrayUtils;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.Test;

/** {@code inspect --controller} on set answers. The cluster suite runs it on a real controller. */
public class InspectClusterTest {
  private static final String COLUMN =
      "{'columnName':'%s','dataType':'%s','sorted':%s,'cardinality':%d,'minValue':%d,'maxValue':%d}";

  private FakeController controller;

  /**
   * Two segments that are sorted on {@code user} and cut by {@code ts}, and one that is consuming.
   */
  @BeforeMethod
  void start() throws IOException {
    controller = new FakeController(null);
    controller.answer("/tables", "{'tables':['clicks']}");
    controller.answer("/segments/clicks_REALTIME", "[{'REALTIME':['a','b','consuming']}]");
    controller.answer("/segments/clicks_REALTIME/a/metadata", segment(0));
    controller.answer("/segments/clicks_REALTIME/b/metadata", segment(10));
    controller.answer("/segments/clicks_REALTIME/consuming/metadata", "{}");
    configure("[]", "");
  }

  @AfterMethod
  void stop() {
    controller.close();
  }

  @Test
  public void anOrderThatIsNotDeclaredIsFoundButNotAdvised() {
    String report = inspect().output().replaceAll(" +", " ");
    assertContains(
        report,
        "3 segments, of which 2 sealed ones were looked at",
        "ts 0 of 2 1 time column",
        "user 2 of 2 2",
        "set operations on user or name.",
        "time buckets of ts",
        "--apply --table clicks");
    assertFalse(report.contains("day") || report.contains("sortedColumn"), report);
  }

  @Test
  public void aSmallTableIsNotSaidToGain() {
    controller.answer("/segments/clicks_REALTIME", "[{'REALTIME':['a']}]");
    controller.answer("/segments/clicks_REALTIME/a/metadata", segment(0).replace("50000", "5"));
    String report = inspect().output();
    assertContains(report, "With about 5 rows it is too small to gain");
    assertFalse(report.contains("May gain") || report.contains("--apply"), report);
  }

  @Test
  public void applyChangesOnlyTheSwitch() throws IOException {
    String half = "{'tableName':'clicks_%s','quota':{'storage':'${QUOTA}'}%s}";
    String custom = ",'metadata':{'customConfigs':{'owner':'ops',%s}}";
    controller.answer(
        "/tables/clicks",
        "{'OFFLINE':%s,'REALTIME':%s}"
            .formatted(
                half.formatted("OFFLINE", ""),
                half.formatted("REALTIME", custom.formatted("'Sorted.Execution':'off'"))));
    List<String> written = new CopyOnWriteArrayList<>();
    controller.handlers.put(
        "PUT /tables/clicks",
        config -> {
          written.add(config.toString().replace('"', '\''));
          return new FakeController.Answer(200, "{}");
        });
    assertContains(
        inspect("--apply", "--table", "Clicks").output(),
        "clicks_OFFLINE: metadata.customConfigs.sorted.execution was not set, and is now \"AUTO\".",
        "clicks_REALTIME: metadata.customConfigs.sorted.execution was \"off\", and");
    assertEquals(
        written,
        List.of(
            half.formatted("OFFLINE", ",'metadata':{'customConfigs':{'sorted.execution':'AUTO'}}"),
            half.formatted("REALTIME", custom.formatted("'sorted.execution':'AUTO'"))));

    configure("[]", "DISABLED");
    Command refused = inspect("--apply", "--table", "clicks");
    assertEquals(refused.status(), 1);
    assertContains(refused.out(), "not changed, as someone has set");
    assertEquals(inspect("--apply").status(), 2);
    assertEquals(written.size(), 2);
  }

  @Test
  public void theAdviceFollowsTheConfig() {
    configure("['user']", "AUTO");
    assertContains(inspect().output(), "needs nothing more");
    configure("['ts']", "ATUO");
    assertContains(
        inspect().output(), "declares ts as sorted, but", "Did you mean AUTO?", "--apply");
    controller.answer("/cluster/configs", "{'pinot.sorted.execution':'DISABLED'}");
    assertContains(inspect().output(), "Nothing merges while");
  }

  @Test
  public void oneUnreadableTableHidesNoOther() {
    controller.answer("/tables", "{'tables':['broken','clicks']}");
    Command run = inspect();
    assertEquals(run.status(), 1);
    assertContains(run.out(), "broken: SORTED_CLUSTER_UNAVAILABLE", "clicks_REALTIME: 3 segments");
    assertEquals(inspect("--table", "Clicks").status(), 0);
    inspect("--table", "click").assertFails("SORTED_UNKNOWN_TABLE", "broken, clicks");
    assertEquals(inspect("--table", "clicks=/data").status(), 2);
  }

  private static String segment(int start) {
    return "{'segment.total.docs':'50000','columns':[%s,%s,%s,%s]}"
        .formatted(
            COLUMN.formatted("name", "STRING", true, 9, 1, 9),
            COLUMN.formatted("user", "LONG", true, 9, 1, 9),
            COLUMN.formatted("ts", "LONG", false, 9, start, start + 9),
            COLUMN.formatted("day", "LONG", true, 1, start, start));
  }

  private void configure(String sortedColumn, String mode) {
    controller.answer(
        "/tables/clicks",
        "{'REALTIME':{'segmentsConfig':{'timeColumnName':'ts'},'tableIndexConfig':{'sortedColumn':%s},'metadata':{'customConfigs':{'sorted.execution':'%s'}}}}"
            .formatted(sortedColumn, mode));
  }

  private Command inspect(String... flags) {
    return Command.run(
        ArrayUtils.addAll(new String[] {"inspect", "--controller", controller.url()}, flags));
  }
}
