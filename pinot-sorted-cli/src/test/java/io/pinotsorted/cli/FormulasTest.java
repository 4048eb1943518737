package io.pinotsorted.cli;

import static io.pinotsorted.cli.testing.Command.assertContains;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;

import io.pinotsorted.cli.testing.Command;
import io.pinotsorted.cli.testing.WithFolder;
import io.pinotsorted.testkit.table.TestTable;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.io.file.PathUtils;
import org.apache.commons.lang3.ArrayUtils;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.Test;

/** Text that a spreadsheet would run, in the command's CSV. */
public class FormulasTest extends WithFolder {
  private static final String SQL = "SELECT k, s FROM t ORDER BY k";

  /** The query with which the first release wrote the folder {@code unescaped-export}. */
  private static final String RELEASED_SQL = "SET sortedJoinMemoryBytes = '1M'; " + SQL;

  private List<Path> tables;

  @BeforeClass
  void writeTable() throws IOException {
    tables =
        List.of(
            new TestTable("t", "k INT, s STRING")
                .with("1,=1+1 2,plain 3,@x 4,-y")
                .write(newFolder()));
  }

  @Test
  public void formulasAreEscapedAndCountedByDefault() throws IOException {
    for (Command run : List.of(csv(SQL), csv(SQL, "--escape-formulas"))) {
      assertEquals(run.rows(), "1,\"'=1+1\" 2,plain 3,\"'@x\" 4,\"'-y\"");
      assertContains(run.err(), "Escaped 3 formulas", "--no-escape-formulas");
    }
    assertContains(csv("SELECT k AS \"=k\" FROM t ORDER BY k").err(), "Escaped 1 formula ");
    assertContains(
        csv(SQL, "--output=" + newFolder(), "--rows-per-file=1").err(), "Escaped 3 formulas");
  }

  @Test
  public void nothingIsSaidWhenNothingIsEscaped() {
    Command raw = csv(SQL, "--no-escape-formulas");
    assertEquals(raw.rows(), "1,=1+1 2,plain 3,@x 4,-y");
    Command numbers = csv("SELECT k - 2 FROM t ORDER BY k LIMIT 1");
    assertEquals(numbers.rows(), "-1.0");
    assertFalse((raw.err() + numbers.err()).contains("formula"), raw.err() + numbers.err());
  }

  @Test
  public void theFlagIsForCsvAlone() {
    Command run = Command.query(tables, SQL, "--format=jsonl", "--no-escape-formulas");
    assertEquals(run.status(), 2);
    assertContains(run.err(), "--no-escape-formulas needs --format csv");
  }

  @Test
  public void anExportOfTheReleaseResumesUnescapedUnderItsOldCommand() throws Exception {
    for (String sql : List.of(RELEASED_SQL, RELEASED_SQL.replace("Join", ""))) {
      Path folder = begunByTheRelease();
      Command run = csv(sql, "--rows-per-file=2", "--resume", "--output=" + folder);
      assertEquals(run.status(), 0, run.err());
      assertContains(run.err(), "Going on after 2 rows", "begun without escaping formulas");
      assertEquals(Files.readString(folder.resolve("part-00001.csv")), "k,s\r\n3,@x\r\n4,-y\r\n");
    }
  }

  @Test
  public void anExportCannotChangeItsEscapingPartWay() throws Exception {
    csv(SQL, "--escape-formulas", "--resume", "--output=" + begunByTheRelease())
        .assertFails("SORTED_CANNOT_RESUME", "escape-formulas=false");
    String output = "--output=" + newFolder();
    csv(SQL, output).output();
    csv(SQL, output, "--resume").output();
    csv(SQL, output, "--resume", "--no-escape-formulas")
        .assertFails("SORTED_CANNOT_RESUME", "escape-formulas=true");
  }

  private Path begunByTheRelease() throws IOException, URISyntaxException {
    Path folder = newFolder();
    PathUtils.copyDirectory(Path.of(getClass().getResource("unescaped-export").toURI()), folder);
    return folder;
  }

  private Command csv(String sql, String... flags) {
    return Command.query(tables, sql, ArrayUtils.add(flags, "--format=csv"));
  }
}
