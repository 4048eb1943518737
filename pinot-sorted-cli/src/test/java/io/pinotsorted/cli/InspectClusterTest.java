package io.pinotsorted.cli;

import static io.pinotsorted.cli.testing.Command.assertContains;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;

import io.pinotsorted.cli.testing.Command;
import io.pinotsorted.cli.testing.FakeController;
import java.io.IOException;
import org.apache.commons.lang3.ArrayUtils;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.Test;

/** {@code inspect --controller} on set answers. The cluster suite runs it on a real controller. */
public class InspectClusterTest {
  private static final String COLUMN =
      "{'columnName':'%s','dataType':'LONG','sorted':%s,'cardinality':%d,'minValue':%d,'maxValue':%d}";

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
  public void anUndeclaredOrderGetsItsConfig() {
    String report = inspect().output().replaceAll(" +", " ");
    assertContains(
        report,
        "3 segments, of which 2 sealed ones were looked at",
        "ts 0 of 2 1 time column",
        "user 2 of 2 2",
        "set operations on user.",
        "time buckets of ts",
        "{\"tableIndexConfig\":{\"sortedColumn\":[\"user\"]},\"metadata\":{\"customConfigs\":{\"sorted.execution\":\"AUTO\"}}}");
    assertFalse(report.contains("day"), report);
  }

  @Test
  public void theAdviceFollowsTheConfig() {
    configure("['user']", "AUTO");
    assertContains(inspect().output(), "needs nothing more");
    configure("['ts']", "ATUO");
    assertContains(
        inspect().output(), "declares ts as sorted, but", "Did you mean AUTO?", "[\"user\"]");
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
    return "{'columns':[%s,%s,%s]}"
        .formatted(
            COLUMN.formatted("user", true, 9, 1, 9),
            COLUMN.formatted("ts", false, 9, start, start + 9),
            COLUMN.formatted("day", true, 1, start, start));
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
