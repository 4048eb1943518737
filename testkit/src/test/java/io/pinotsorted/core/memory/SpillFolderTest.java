package io.pinotsorted.core.memory;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.core.error.SortedError;
import io.pinotsorted.core.spill.RowBuffer;
import io.pinotsorted.testkit.stream.Rows;
import io.pinotsorted.testkit.stream.ServerFixture;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.testng.SkipException;
import org.testng.annotations.Test;

public class SpillFolderTest extends ServerFixture {
  /** A process that spills, says so, and waits to be killed. */
  public static final class Spiller {
    private Spiller() {}

    public static void main(String[] args) throws IOException {
      start(Path.of(args[0])).open("query", Map.of(), () -> {}).newFile().append(new byte[99], 99);
      System.out.println("spilled");
      System.in.read();
    }
  }

  @Test
  public void filesArePrivateNamelessAndClosedWithTheirWorkspace() throws IOException {
    try (Workspace workspace = server.query()) {
      workspace.newFile().append(new byte[10], 10);
      List<Path> handles = openHandles();
      assertEquals(handles.size(), 1);
      assertEquals(Files.size(handles.get(0)), 10);
      assertEquals(
          PosixFilePermissions.toString(Files.getPosixFilePermissions(handles.get(0))),
          "rw-------");
      assertEquals(names(), List.of());
    }
    assertEquals(openHandles(), List.of());
  }

  @Test(timeOut = 60_000)
  public void aKilledProcessLeavesNoFile() throws IOException, InterruptedException {
    Process process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx64m",
                "-cp",
                System.getProperty("java.class.path"),
                Spiller.class.getName(),
                server.folder.toString())
            .redirectErrorStream(true)
            .start();
    try (BufferedReader output = process.inputReader()) {
      assertTrue(output.lines().anyMatch("spilled"::equals));
      process.destroyForcibly().waitFor();
    } finally {
      process.destroyForcibly();
    }
    assertEquals(names(), List.of());
  }

  @Test
  public void aStartRemovesLeftoversAndNothingElse() throws IOException {
    Files.writeString(server.folder.resolve("pinot-sorted-123.spill"), "left by a crash");
    Path stranger = Files.writeString(server.folder.resolve("notes.spill"), "someone's");
    try (Workspace running = server.query()) {
      SpillFile file = running.newFile();
      file.append(new byte[] {42}, 1);

      start(server.folder);

      assertEquals(names(), List.of("notes.spill"));
      byte[] read = new byte[1];
      file.read(0, read, 1);
      assertEquals(read[0], 42);
    }
    Files.delete(stranger);
  }

  /** A file in the folder's place stops even root from writing there. */
  @Test
  public void anUnwritableFolderFailsOnlyQueriesThatSpillAndOnlyUntilItIsMended()
      throws IOException {
    Files.delete(server.folder);
    Files.createFile(server.folder);
    try (Workspace workspace = start(server.folder).open("query", Map.of(), () -> {})) {
      RowBuffer small = new RowBuffer(workspace, "rows", 10, RowBuffer.SMALL_PAGE_BYTES);
      small.add(Rows.ofInts(Rows.parse("1")));
      assertEquals(small.take().column(0).get(0), 1);
      assertFails(
          SortedError.SORTED_SPILL_FAILED,
          workspace::newFile,
          server.folder.toString(),
          "pinot.server.query.executor.sorted.spill.dir");

      Files.delete(server.folder);
      assertEquals(workspace.newFile().append(new byte[1], 1), 0);
    }
  }

  private static Resources start(Path folder) {
    return Resources.start(
        new PinotConfiguration(Map.<String, Object>of("sorted.spill.dir", folder.toString())));
  }

  private List<String> names() {
    return List.of(server.folder.toFile().list());
  }

  private List<Path> openHandles() throws IOException {
    Path descriptors = Path.of("/proc/self/fd");
    if (!Files.isDirectory(descriptors)) {
      throw new SkipException("Files without a name can be inspected only through Linux's /proc");
    }
    try (Stream<Path> handles = Files.list(descriptors)) {
      return handles.filter(this::isInFolder).toList();
    }
  }

  private boolean isInFolder(Path handle) {
    try {
      return Files.readSymbolicLink(handle).startsWith(server.folder.toRealPath());
    } catch (IOException closedSinceListed) {
      return false;
    }
  }
}
