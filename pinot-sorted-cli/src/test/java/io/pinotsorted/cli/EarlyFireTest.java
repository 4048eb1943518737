package io.pinotsorted.cli;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.cli.testing.Command;
import io.pinotsorted.cli.testing.WithFolder;
import io.pinotsorted.testkit.table.TestTable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.lang3.StringUtils;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.Test;

public class EarlyFireTest extends WithFolder {
  private static final String UNPAID =
      "SELECT /*+ joinOptions(join_strategy='sorted', early_fire='5') */ o.id, p.ts"
          + " FROM orders o LEFT JOIN payments p ON o.id = p.id AND p.ts BETWEEN o.ts AND o.ts + 60";

  private List<Path> tables;

  @BeforeClass
  void writeTables() throws IOException {
    Path folder = newFolder();
    tables =
        List.of(
            new TestTable("orders", "id INT, ts LONG").with("1,0 3,20 / 2,10").write(folder),
            new TestTable("payments", "id INT, ts LONG").with("1,3 / 2,30 2,40").write(folder));
  }

  @Test
  public void anAlertIsRaisedAndTakenBack() {
    Command run = query(UNPAID);
    assertTrue(run.output().startsWith("op,id,ts"));
    assertEquals(run.rows(), "+I,1,3 +I,2, +I,3, -U,2, +U,2,30 +I,2,40");
    assertEquals(query(UNPAID + " WHERE p.ts IS NULL").rows(), "+I,2, +I,3, -U,2,");
    assertEquals(query(UNPAID + " LIMIT 2 OFFSET 1").rows(), "+I,2, +I,3,");
    Command.assertContains(query("EXPLAIN PLAN FOR " + UNPAID).output(), "CHANGELOG(earlyFire:5)");
  }

  @Test
  public void whatGivesNoChangelogIsRefusedByName() {
    for (String sql :
        List.of(
            UNPAID.replace("LEFT ", ""),
            UNPAID + " ORDER BY o.ts",
            StringUtils.substringBefore(UNPAID, " AND"),
            UNPAID.replace("'5'", "'5', merge_order='key'"))) {
      query(sql).assertFails("SORTED_EARLY_FIRE_UNSUPPORTED");
    }
    query(UNPAID.replace("'5'", "'-5'")).assertFails("SORTED_BAD_OPTION", "early_fire is '-5'");
  }

  private Command query(String sql) {
    return Command.query(tables, sql, "--format=csv", "--no-escape-formulas", "--servers=2");
  }
}
