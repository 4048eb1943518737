package io.pinotsorted.cli;

import static io.pinotsorted.testkit.table.TestTable.row;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.cli.output.Encoding;
import io.pinotsorted.cli.output.Format;
import io.pinotsorted.cli.parts.PartFolder;
import io.pinotsorted.cli.testing.Command;
import io.pinotsorted.cli.testing.DuckDbFiles;
import io.pinotsorted.cli.testing.WithFolder;
import io.pinotsorted.testkit.Seeds;
import io.pinotsorted.testkit.random.EdgeValues;
import io.pinotsorted.testkit.table.TestTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.Test;

/** Folders as a kill would leave them. The cluster module kills real processes. */
public class ResumeTest extends WithFolder {
  private static final String SQL = "SELECT k FROM t ORDER BY k";
  private static final List<String> KEYS = List.of("k", "s", "d", "m", "y", "k / 3", "SQRT(5 - k)");

  private List<Path> tables;

  @BeforeClass
  void writeTable() throws IOException {
    Random random = new Random(1);
    TestTable table =
        new TestTable("t", "k INT, s STRING, d DOUBLE, m BIG_DECIMAL, y BYTES, id INT");
    for (int segment = 0; segment < 3; segment++) {
      List<Object[]> rows = new ArrayList<>();
      for (int i = 0; i < 40; i++) {
        rows.add(
            row(
                i < 4 ? null : i / 3,
                orNull(random, EdgeValues.TEXTS),
                orNull(random, List.of(Double.NEGATIVE_INFINITY, 0.1, 1e300)),
                orNull(random, EdgeValues.ascending(DataType.BIG_DECIMAL)),
                orNull(random, List.of(new byte[0], new byte[] {-1}, new byte[] {0, 1})),
                40 * segment + i));
      }
      table.sealed(rows);
    }
    tables = List.of(table.write(newFolder()));
  }

  @Test
  public void aResumedExportEqualsACleanOne() {
    Seeds.forEach(40, this::checkRandomExport);
  }

  private void checkRandomExport(Random random) throws Exception {
    String key = Seeds.pick(random, KEYS);
    String order = key + Seeds.oneOf(random, "", " DESC", " NULLS FIRST", " DESC NULLS LAST");
    // A limit may cut through rows that tie, so then the order is made total.
    String page = Seeds.oneOf(random, "", "", ", id LIMIT 50", ", id DESC LIMIT 42 OFFSET 13");
    String sql =
        random.nextInt(5) == 0
            ? "SELECT "
                + Command.HINT
                + " a.id, b.id FROM t a FULL JOIN t b ON a.k = b.k AND a.s = b.s ORDER BY a.k DESC"
            : Seeds.oneOf(random, "", "SET enableNullHandling = false; ")
                + "SET sortedSelectionMergeBlockSize = 5; SELECT id, s FROM t ORDER BY "
                + order
                + page;
    String format = Seeds.oneOf(random, "csv", "jsonl", "arrow", "parquet");
    Path folder = newFolder();
    query(
            folder,
            sql,
            "--format=" + format,
            "--rows-per-file=" + Seeds.oneOf(random, 7, 21),
            "--resume")
        .output();
    Map<String, List<String>> clean = contents(folder);
    int whole = random.nextInt(clean.size() - 1);
    interrupt(folder, whole, random.nextBoolean());
    query(folder, sql, "--format=" + format, "--resume").output();
    assertEquals(contents(folder), clean, sql + " after " + whole);
  }

  @Test
  public void partsEndBetweenUnequalKeys() throws Exception {
    Path folder = newFolder();
    query(folder, SQL + " LIMIT 20", "--format=csv", "--rows-per-file=7").output();
    assertEquals(
        contents(folder).toString(),
        "{_SUCCESS=[], _checkpoint=[], part-00000.csv=[1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 2, 2, k], part-00001.csv=[3, 3, 3, 3, 3, k]}");
    Command.assertContains(
        query(folder, SQL + " LIMIT 20", "--format=csv", "--resume").err(), "is complete: 2 parts");
  }

  @Test
  public void aCheckpointOfVersionOneResumes() throws Exception {
    Path folder = newFolder();
    PathUtils.copyDirectory(Path.of(ResumeTest.class.getResource("checkpoint-v1").toURI()), folder);
    String sql = "SELECT k, id FROM t WHERE id < 8 ORDER BY k NULLS FIRST, id";
    Command.assertContains(
        query(folder, sql, "--format=jsonl", "--resume").err(), "Going on after 3 rows");
    Path clean = newFolder();
    query(clean, sql, "--format=jsonl", "--rows-per-file=3").output();
    assertEquals(contents(folder), contents(clean));
    // A writer that no longer gives these bytes needs a new version.
    assertEquals(
        Files.readString(clean.resolve("_checkpoint")),
        Files.readString(folder.resolve("_checkpoint")));
  }

  @Test
  public void onlyTheSameExportResumes() throws IOException {
    Path folder = interrupted();
    query(folder, SQL, "--format=csv").assertFails("SORTED_OUTPUT_IN_USE", "Add --resume");
    query(folder, SQL + " DESC", "--format=csv", "--resume")
        .assertFails("SORTED_CANNOT_RESUME", "another query: " + SQL);
    query(folder, "SET enableNullHandling = false; " + SQL, "--format=csv", "--resume")
        .assertFails("another query");
    query(folder, SQL, "--format=csv", "--null-text=N", "--resume")
        .assertFails("SORTED_CANNOT_RESUME", "other flags");
    List<Path> retyped = List.of(new TestTable("t", "k STRING").with("a").write(newFolder()));
    Command.query(retyped, SQL, "--format=csv", "--resume", "--output=" + folder)
        .assertFails("SORTED_CANNOT_RESUME", "[k INT]", "[k STRING]");
    query(
            folder,
            "SET timeoutMs = 99999;\nselect  k -- again\nfrom t order by k;",
            "--format=csv",
            "--resume")
        .output();
  }

  @Test
  public void aFolderThatWasTamperedWithIsLeftAlone() throws IOException {
    Path folder = interrupted();
    Path other = Files.writeString(folder.resolve("notes.txt"), "mine");
    query(folder, SQL, "--format=csv", "--resume").assertFails("SORTED_OUTPUT_IN_USE", "notes.txt");
    Files.delete(other);
    Files.writeString(folder.resolve("part-00000.csv"), "k");
    query(folder, SQL, "--format=csv", "--resume")
        .assertFails("SORTED_CANNOT_RESUME", "changed part-00000.csv");
    Files.writeString(folder.resolve("_checkpoint"), "{\"version\":3}\n");
    query(folder, SQL, "--format=csv", "--resume").assertFails("SORTED_CANNOT_RESUME", "version 3");
    Files.delete(folder.resolve("_checkpoint"));
    query(folder, SQL, "--format=csv", "--resume").assertFails("SORTED_OUTPUT_IN_USE");
    assertEquals(Files.readString(folder.resolve("part-00000.csv")), "k");
    assertFalse(Files.exists(folder.resolve("_checkpoint")));
  }

  @Test
  public void whatCannotResumeOrBeWrittenIsNamed() throws IOException {
    Path folder = newFolder();
    for (String sql :
        List.of(
            "SELECT COUNT(*) FROM t",
            "SELECT " + Command.HINT + " a.k FROM t a JOIN t b ON a.k = b.k",
            "SELECT k FROM t WHERE id < NOW() ORDER BY k")) {
      query(folder, sql, "--format=csv", "--resume")
          .assertFails("SORTED_CANNOT_RESUME", "Leave out --resume");
    }
    query(folder, "SELECT nothing FROM t ORDER BY k", "--format=csv")
        .assertFails("SORTED_UNKNOWN_COLUMN");
    assertTrue(PathUtils.isEmptyDirectory(folder));
    try (PartFolder running = PartFolder.open(folder, SQL, Encoding.of(Format.CSV), true, true)) {
      query(folder, SQL, "--format=csv", "--resume")
          .assertFails("SORTED_OUTPUT_IN_USE", "another export");
      assertEquals(running.numParts(), 0);
    }
    query(Files.createFile(folder.resolve("file")), SQL, "--format=csv")
        .assertFails("SORTED_OUTPUT_FAILED", "is a file");
    assertEquals(query(folder, SQL).status(), 2);
  }

  private Path interrupted() throws IOException {
    Path folder = newFolder();
    query(folder, SQL, "--format=csv", "--rows-per-file=20").output();
    interrupt(folder, 2, false);
    return folder;
  }

  /**
   * Leaves {@code whole} parts recorded. The next is half written, or else renamed with half of its
   * line.
   */
  private static void interrupt(Path folder, int whole, boolean renamed) throws IOException {
    Files.delete(folder.resolve("_SUCCESS"));
    List<String> lines = Files.readAllLines(folder.resolve("_checkpoint"));
    Files.writeString(
        folder.resolve("_checkpoint"),
        String.join("\n", lines.subList(0, whole + 1)) + (renamed ? "\n{\"rows\":" : "\n"));
    try (Stream<Path> files = Files.list(folder)) {
      for (Path part :
          files
              .filter(file -> !file.endsWith("_checkpoint"))
              .sorted()
              .skip(whole + (renamed ? 1 : 0))
              .toList()) {
        Files.delete(part);
      }
    }
    if (!renamed) {
      Files.writeString(folder.resolve(".unfinished"), "half");
    }
  }

  /** Each file's rows are sorted, as those that tie come in no promised order. */
  private static Map<String, List<String>> contents(Path folder) throws IOException, SQLException {
    Map<String, List<String>> contents = new TreeMap<>();
    try (Stream<Path> files = Files.list(folder)) {
      for (Path file : files.toList()) {
        String name = file.getFileName().toString();
        List<String> rows =
            name.startsWith("_")
                ? List.of()
                : name.matches(".*(csv|jsonl)")
                    ? Files.readAllLines(file)
                    : DuckDbFiles.query(file, "FROM f");
        contents.put(name, rows.stream().sorted().toList());
      }
    }
    return contents;
  }

  private static Object orNull(Random random, List<?> values) {
    return random.nextInt(6) == 0 ? null : Seeds.pick(random, values);
  }

  private Command query(Path folder, String sql, String... flags) {
    return Command.query(
        tables, sql, ArrayUtils.addAll(flags, "--servers=2", "--output=" + folder));
  }
}
