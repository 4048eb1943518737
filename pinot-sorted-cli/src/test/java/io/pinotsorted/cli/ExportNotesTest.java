package io.pinotsorted.cli;

import static io.pinotsorted.cli.testing.Command.HINT;
import static io.pinotsorted.cli.testing.Command.assertContains;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;

import com.google.common.collect.ObjectArrays;
import io.pinotsorted.cli.testing.Command;
import io.pinotsorted.cli.testing.WithFolder;
import io.pinotsorted.testkit.table.TestTable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.Test;

/** The text of a null in CSV, and what an export says of itself on standard error. */
public class ExportNotesTest extends WithFolder {
  private static final String LONE = "SELECT s FROM t ORDER BY k";
  private static final String PAIRS = "SELECT k, s FROM t ORDER BY k";

  private List<Path> tables;

  @BeforeClass
  void writeTables() throws IOException {
    Path folder = newFolder();
    tables =
        List.of(
            new TestTable("t", "k INT, s STRING").with("1,a 2,null 3,NULL").write(folder),
            new TestTable("many", "k INT").sealed(50_000, k -> new Object[] {k}).write(folder));
  }

  @Test
  public void aBlankLineStaysAndGetsANote() {
    Command lone = csv(LONE);
    assertEquals(lone.output(), "s\r\na\r\n\r\nNULL\r\n");
    assertContains(lone.err(), "1 blank line", "--null-text");
    for (Command other : List.of(csv(PAIRS), csv(LONE + " LIMIT 1"), csv(LONE, "--null-text=N"))) {
      assertEquals(other.status(), 0, other.err());
      assertFalse(other.err().contains("blank"), other.err());
    }
  }

  @Test
  public void aValueThatEqualsTheNullTextIsQuoted() {
    assertEquals(csv(LONE, "--null-text=NULL").rows(), "a NULL \"NULL\"");
    assertEquals(csv(PAIRS, "--null-text=3").rows(), "1,a 2,3 \"3\",NULL");
  }

  @Test
  public void aNullTextThatCannotBeWrittenIsRefused() {
    Command quoted = csv(LONE, "--null-text=a,b");
    assertEquals(quoted.status(), 2);
    assertContains(quoted.err(), "--null-text cannot hold");
    Command table = Command.query(tables, LONE, "--null-text=N");
    assertEquals(table.status(), 2);
    assertContains(table.err(), "--null-text needs --format csv");
  }

  @Test
  public void aJoinThatOutlivesOneInputDoesNotSoundCutShort() {
    Command join = csv("SELECT " + HINT + " t.k FROM t JOIN many ON t.k = many.k");
    assertEquals(join.rows(), "1 2 3");
    assertFalse(join.err().contains("stopped"), join.err());
    assertContains(join.err(), "3 rows in", "servers sent");
  }

  private Command csv(String sql, String... flags) {
    return Command.query(tables, sql, ObjectArrays.concat("--format=csv", flags));
  }
}
