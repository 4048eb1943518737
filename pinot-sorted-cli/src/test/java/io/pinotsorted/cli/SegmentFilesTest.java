package io.pinotsorted.cli;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.cli.testing.Command;
import io.pinotsorted.cli.testing.WithFolder;
import io.pinotsorted.testkit.table.TestTable;
import java.io.IOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.pinot.common.utils.TarCompressionUtils;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Segments as they lie on people's disks. */
public class SegmentFilesTest extends WithFolder {
  private static final String SQL = "SELECT k FROM t ORDER BY k";

  @Test
  public void everyFormIsFoundAndNothingIsWrittenTo() throws IOException {
    Path v3 = new TestTable("t", "k INT").with("1 / 2 / 3 / 4 / 5 / 6").write(newFolder());
    TestTable old = new TestTable("old", "k INT").with("7 / 8");
    old.config().setSegmentVersion("v1");
    Path v1 = old.write(newFolder());
    assertTrue(Files.exists(v1.resolve("old_0/metadata.properties")));

    Path root = Files.createDirectories(newFolder().resolve("my data = (old)").resolve("t"));
    Path nested = Files.createDirectory(root.resolve("2025 01"));
    Files.move(v3.resolve("t_0"), root.resolve("t_0"));
    Files.move(v3.resolve("t_1"), nested.resolve("renamed segment"));
    archive(v3.resolve("t_2"), root.resolve("t_2.tar.gz"));
    archive(v3.resolve("t_2"), nested.resolve("t_2 copy.tar.gz"));
    Files.move(archive(v3.resolve("t_3"), v3.resolve("x.tar.gz")), nested.resolve("t_3"));
    Files.createSymbolicLink(root.resolve("link"), v3.resolve("t_4"));
    archive(v3.resolve("t_5"), root.resolve("t_5.tar.lz4"));
    Files.move(v1.resolve("old_0"), root.resolve("old_0"));
    archive(v1.resolve("old_1"), root.resolve("old_1.tar.gz"));
    Files.writeString(root.resolve("README.txt"), "notes");
    Files.writeString(root.resolve("._t_2.tar.gz"), "a resource fork");
    Files.createFile(root.resolve("_SUCCESS"));
    Files.createDirectory(root.resolve("empty"));

    Map<Path, String> before = fingerprint(root);
    Command run = Command.query(List.of(root), SQL, "--format=csv", "--servers=3");
    assertEquals(run.rows(), "1 2 3 4 5 6 7 8");
    Command.assertContains(run.err(), "it is a copy of", "README.txt");
    Command.assertContains(Command.run("inspect", "--table", "t=" + root).output(), "8 segments");
    assertEquals(fingerprint(root), before);

    for (String single : List.of("t_0", "t_2.tar.gz")) {
      assertEquals(
          Command.run("query", "--table", "t=" + root.resolve(single), "--format=csv", SQL)
              .rows()
              .length(),
          1);
    }
  }

  @Test
  public void aColumnThatOlderSegmentsLackHasPinotsDefaultOnEveryServer() throws IOException {
    Path table = new TestTable("t", "k INT").with("1").write(newFolder());
    Path newer = new TestTable("u", "k INT, v STRING").with("2,x").write(newFolder());
    Files.move(newer.resolve("u_0"), table.resolve("u_0"));
    for (String servers : List.of("--servers=1", "--servers=2")) {
      assertEquals(
          Command.query(List.of(table), "SELECT * FROM t ORDER BY k", "--format=csv", servers)
              .rows(),
          "1,null 2,x");
    }
  }

  @Test
  public void aFolderWithNoSegmentsIsNamed() throws IOException {
    Path folder = newFolder().resolve("t");
    Command.query(List.of(folder), SQL)
        .assertFails("SORTED_NO_SEGMENTS", folder + " does not exist");
    Files.writeString(Files.createDirectory(folder).resolve("rows.csv"), "k\n1\n");
    Command.query(List.of(folder), SQL)
        .assertFails("SORTED_NO_SEGMENTS", folder + " holds no Pinot segments");
  }

  @DataProvider
  public Object[][] damage() {
    return Stream.of("metadata.properties", "columns.psf", "index_map")
        .flatMap(
            file ->
                Stream.of("delete", "empty", "halve", "zero").map(how -> new Object[] {file, how}))
        .toArray(Object[][]::new);
  }

  @Test(dataProvider = "damage")
  public void aDamagedSegmentIsNamed(String name, String how) throws IOException {
    Path table = new TestTable("t", "k INT, s STRING").with("1,a 2,b / 3,c 4,d").write(newFolder());
    Path file = table.resolve("t_1/v3").resolve(name);
    byte[] bytes = Files.readAllBytes(file);
    switch (how) {
      case "delete" -> Files.delete(file);
      case "empty" -> Files.write(file, new byte[0]);
      case "halve" -> Files.write(file, Arrays.copyOf(bytes, bytes.length / 2));
      default -> Files.write(file, new byte[bytes.length]);
    }
    Map<Path, String> before = fingerprint(table);
    Command.query(List.of(table), "SELECT * FROM t ORDER BY k")
        .assertFails("SORTED_BAD_SEGMENT", table.resolve("t_1").toString());
    assertEquals(fingerprint(table), before);
  }

  @Test
  public void aTruncatedArchiveIsAnErrorAndNotAStray() throws IOException {
    Path table = new TestTable("t", "k INT").with("1 / 2").write(newFolder());
    byte[] whole =
        Files.readAllBytes(archive(table.resolve("t_1"), newFolder().resolve("t_1.tar.gz")));
    FileUtils.deleteDirectory(table.resolve("t_1").toFile());
    Files.write(table.resolve("t_1"), Arrays.copyOf(whole, whole.length - 20));
    Command.query(List.of(table), SQL).assertFails("SORTED_BAD_ARCHIVE", "t_1");
  }

  @Test
  public void segmentsThatConflictAreNamed() throws IOException {
    Path table = new TestTable("t", "k INT").with("1").write(newFolder());
    Path sameName = new TestTable("t", "k INT").with("2").write(newFolder());
    Files.move(sameName.resolve("t_0"), table.resolve("other"));
    Command.query(List.of(table), SQL).assertFails("different segments with one name");

    FileUtils.deleteDirectory(table.resolve("other").toFile());
    Path otherType = new TestTable("u", "k STRING").with("2").write(newFolder());
    Files.move(otherType.resolve("u_0"), table.resolve("u_0"));
    Command.query(List.of(table), SQL).assertFails("the column 'k' is INT in", "but STRING in");
  }

  private static Path archive(Path segment, Path file) throws IOException {
    TarCompressionUtils.createCompressedTarFile(segment.toFile(), file.toFile());
    return file;
  }

  private static Map<Path, String> fingerprint(Path root) throws IOException {
    Map<Path, String> files = new TreeMap<>();
    try (Stream<Path> walk = Files.walk(root, FileVisitOption.FOLLOW_LINKS)) {
      for (Path path : walk.toList()) {
        int content = Files.isDirectory(path) ? 0 : Arrays.hashCode(Files.readAllBytes(path));
        files.put(path, Files.getLastModifiedTime(path) + " " + content);
      }
    }
    return files;
  }
}
