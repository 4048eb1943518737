package io.pinotsorted.cli;

import static io.pinotsorted.cli.testing.Command.assertContains;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.cli.testing.Command;
import io.pinotsorted.cli.testing.WithFolder;
import io.pinotsorted.testkit.table.TestTable;
import java.io.IOException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.Test;

public class InspectTest extends WithFolder {
  private String table;

  @BeforeClass
  void writeTable() throws IOException {
    table =
        "t="
            + new TestTable("t", "ts INT, day STRING, v INT, tags INT[]")
                .with("0,mon,2,1 20,mon,1,1 / 10,mon,1,1 30,mon,2,1 / 40,tue,2,1 49,tue,1,1")
                .write(newFolder());
  }

  @Test
  public void everyColumnIsListedAndTheBestIsDrawn() {
    String report = Command.run("inspect", "--table", table).output();
    assertContains(
        report.replaceAll(" +", " "),
        "t: 3 segments, 6 rows",
        "ts INT 3 of 3 (100%) 2 merges: ",
        "v INT 1 of 3 (33%) 3 declines: ",
        "tags INT_ARRAY cannot be a key");
    assertContains(
        report,
        """
        Ranges of ts (= sorted, ~ unsorted):
          |=====================                             | t_0
          |          =====================                   | t_1
          |                                        ==========| t_2
          from 0 to 49
        """);
  }

  @Test
  public void oneColumnMayBeChosen() {
    String report = Command.run("inspect", "--table", table, "--column", "V").output();
    assertContains(report, "Ranges of v", "~~~| t_0", "===| t_1");
    assertFalse(report.contains("tags"), report);
    assertContains(
        Command.run("inspect", "--table", table, "--column", "day").output(), "from mon to tue");
    Command.run("inspect", "--table", table, "--column", "x").assertFails("no column 'x'");
    Command.run("inspect", "--table", table, "--column", "tags").assertFails("multi-value");
  }

  @Test
  public void theDecisionIsTheOneThatAServerExplains() {
    for (String column : List.of("ts", "v")) {
      String report = Command.run("inspect", "--table", table, "--column", column).output();
      Matcher reason = Pattern.compile("(?:merges|declines): (.+)").matcher(report);
      assertTrue(reason.find(), report);
      String sql =
          "SET sortedSelectionMergeMode='AUTO'; EXPLAIN PLAN FOR SELECT %s FROM t ORDER BY %s";
      assertContains(
          Command.run("query", "--table", table, sql.formatted(column, column)).output(),
          reason.group(1));
    }
  }
}
