package io.pinotsorted.it.reader;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertNotEquals;
import static org.testng.Assert.assertNotNull;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.cli.files.ScratchFolder;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.commons.io.file.PathUtils;
import org.apache.pinot.common.utils.TarCompressionUtils;
import org.testng.annotations.AfterClass;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.Test;

/** The packaged command, as a process, on segments of its user's. */
@Test(timeOut = 300_000)
public class InstalledCommandIT {
  private static final String QUICK = "-Xmx256m -XX:TieredStopAtLevel=1";

  private ScratchFolder scratch;
  private Installation installation;
  private String table;

  @BeforeClass
  void install() throws IOException {
    scratch = new ScratchFolder();
    installation = new Installation(scratch.newFolder());
    Path folder = scratch.newFolder();
    Tables.writeSegment(
        folder, "t_0", 100_000, row -> new Object[] {(long) row, 0, row == 7 ? "\u00e9" : "e"});
    Path archive =
        Files.createDirectory(scratch.path().resolve("deep store")).resolve("t_0.tar.gz");
    TarCompressionUtils.createCompressedTarFile(folder.resolve("t_0").toFile(), archive.toFile());
    table = "t=" + archive.getParent();
  }

  @AfterMethod
  void nothingIsLeftBehind() throws IOException {
    assertTrue(PathUtils.isEmptyDirectory(installation.temporaryFolder()));
  }

  @AfterClass(alwaysRun = true)
  void remove() {
    scratch.close();
  }

  public void onlyRowsReachStandardOutputAndTheyAreUtf8InAnyLocale() throws Exception {
    Process command =
        installation.start(QUICK, "query", "--table", table, "--format", "jsonl", "-");
    try (OutputStream in = command.getOutputStream()) {
      in.write("SELECT k, s FROM t WHERE s = '\u00e9' ORDER BY k;".getBytes(UTF_8));
    }
    assertEquals(
        new String(command.getInputStream().readAllBytes(), UTF_8), "{\"k\":7,\"s\":\"\u00e9\"}\n");
    assertEquals(command.waitFor(), 0);
    assertTrue(installation.errors().matches("1 row in .*\n"), installation.errors());
  }

  public void aTerminatedCommandRemovesWhatItUnpacked() throws Exception {
    Process command =
        installation.start(QUICK, "query", "--table", table, "SELECT * FROM t ORDER BY k");
    assertNotNull(command.inputReader(UTF_8).readLine());
    assertFalse(PathUtils.isEmptyDirectory(installation.temporaryFolder()));
    command.toHandle().destroy();
    assertNotEquals(command.waitFor(), 0);
  }

  /**
   * The tests' class path has more than the command's, so only this shows that nothing is missing
   * from it.
   */
  public void typedFormatsNeedOnlyThePackagedJars() throws Exception {
    for (Map.Entry<String, String> magic :
        Map.of("arrow", "ARROW1", "parquet", "PAR1").entrySet()) {
      Process command =
          installation.start(
              QUICK,
              "query",
              "--table",
              table,
              "--format",
              magic.getKey(),
              "SELECT * FROM t ORDER BY k");
      String file =
          new String(command.getInputStream().readAllBytes(), StandardCharsets.ISO_8859_1);
      assertEquals(command.waitFor(), 0, installation.errors());
      assertTrue(file.startsWith(magic.getValue()) && file.endsWith(magic.getValue()));
      assertTrue(installation.errors().matches("100,000 rows in .*\n"), installation.errors());
    }
  }

  public void theBenchmarkSaysThatItNeedsACheckout() throws Exception {
    assertEquals(installation.start(QUICK, "bench").waitFor(), 1);
    assertTrue(installation.errors().contains("only from a checkout"), installation.errors());
  }
}
