package io.pinotsorted.cli.demo;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.cli.testing.Command;
import io.pinotsorted.cli.testing.WithFolder;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.lang3.StringUtils;
import org.testng.annotations.Test;

public class DemoTest extends WithFolder {
  @Test
  public void everyPairOfAnswersAgreesAndThePlanIsShown() throws IOException {
    StringWriter out = new StringWriter();
    assertTrue(new Demo(new PrintWriter(out), 100).run(newFolder()), out.toString());
    assertEquals(StringUtils.countMatches(out.toString(), "The answers agree."), 5);
    Command.assertContains(
        out.toString(),
        "2,000 ",
        "ON agrees with Pinot once that cap is raised",
        "100 rows, after ",
        "A plain loop over Pinot's own sort of all events agrees.",
        "MERGE_JOIN",
        "COMBINE_SELECT_ORDERBY_STREAMING");
  }

  @Test
  public void aFolderInUseIsLeftAlone() throws IOException {
    Path file = Files.createFile(newFolder().resolve("mine"));
    Command run = Command.run("demo", "--keep", file.getParent().toString());
    assertEquals(run.status(), 2);
    Command.assertContains(run.err(), "not an empty folder");
  }
}
