package io.pinotsorted.cli;

import static io.pinotsorted.testkit.table.TestTable.row;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertNotEquals;

import io.pinotsorted.cli.testing.Command;
import io.pinotsorted.cli.testing.DuckDbFiles;
import io.pinotsorted.cli.testing.FakeController;
import io.pinotsorted.cli.testing.WithFolder;
import io.pinotsorted.client.catalog.Route;
import io.pinotsorted.client.catalog.Table;
import io.pinotsorted.testkit.table.TestTable;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** A file of no rows has the columns of the same query's file with rows. */
public class EmptyExportTest extends WithFolder {
  private static final String EXPRESSIONS =
      "SELECT k * 2, CAST(k AS LONG), k > 1, CAST(k AS TIMESTAMP), UPPER(s), m + 1, toUtf8(s),"
          + " ARRAYLENGTH(ints), VALUEIN(ints, 1), CASE WHEN k > 1 THEN ts END, 7, ts"
          + " FROM t WHERE %s ORDER BY k / 2";

  /** Those that prune every segment, prune one, match no row of any, and reach no server. */
  private static final List<String> NO_ROWS = List.of("k > 9", "k = 2", "k * 2 = 5", "1 = 0");

  private TestTable table;
  private List<Path> folders;

  @BeforeClass
  void writeTable() throws IOException {
    table = new TestTable("t", "k INT, s STRING, m BIG_DECIMAL, ts TIMESTAMP, ints INT[]");
    table.sealed(rowOf(1), rowOf(3)).sealed(rowOf(5));
    folders = List.of(table.write(newFolder()));
  }

  private static Object[] rowOf(int k) {
    return row(k, "a", BigDecimal.TEN, 1000L * k, row(1, k));
  }

  @DataProvider
  public Object[][] queries() {
    return Stream.of(
            EXPRESSIONS,
            "SET sortedExecution = 'OFF'; " + EXPRESSIONS,
            // Its type cannot be had without a segment's dictionaries.
            "SELECT MAPVALUE(ints, 1, ints) FROM t WHERE %s ORDER BY k",
            "SELECT k, ts, k + 1, COUNT(*), MAX(m) FROM t WHERE %s GROUP BY k, ts ORDER BY k",
            "SELECT k * 2, ints, SUM(k) FROM t WHERE %s GROUP BY k * 2, ints",
            "SELECT SUM(k), k * 2 FROM t WHERE %s GROUP BY k * 2, k * 2, s HAVING COUNT(*) > 0",
            "SELECT DISTINCT k * 2 AS twice, s, s FROM t WHERE %s",
            "SELECT DISTINCT k, k > 1, ts FROM t WHERE %s ORDER BY k",
            "SELECT " + Command.HINT + " a.ts, b.m FROM t a JOIN t b ON a.k = b.k WHERE %s")
        .flatMap(sql -> Stream.of("arrow", "parquet").map(format -> new Object[] {sql, format}))
        .toArray(Object[][]::new);
  }

  @Test(dataProvider = "queries")
  public void typesDoNotDependOnRows(String query, String format) throws Exception {
    String key = query.contains("JOIN") ? "a.k" : "k";
    Path full = export(folders, query.formatted(key + " > 0"), format, "--servers=2");
    assertNotEquals(DuckDbFiles.query(full, "FROM f"), List.of());
    for (String sql :
        Stream.concat(
                NO_ROWS.stream().map(filter -> query.formatted(filter.replace("k", key))),
                Stream.of(query.formatted(key + " > 0") + " LIMIT 0"))
            .toList()) {
      Path empty = export(folders, sql, format, "--servers=2");
      assertEquals(DuckDbFiles.query(empty, "FROM f"), List.of(), sql);
      assertEquals(columns(empty), columns(full), sql);
    }
  }

  @Test
  public void aTableWithNoSegmentsGivesTheSameTypes() throws Exception {
    String sql = EXPRESSIONS.formatted("k > 0");
    try (FakeController controller = new FakeController(null)) {
      InetSocketAddress unused = InetSocketAddress.createUnresolved("127.0.0.1", controller.port());
      Route nothing = new Route(unused, "t_OFFLINE", List.of(), null);
      controller.publish(new Table("t", table.schema(), Set.of(), List.of(nothing)));
      assertEquals(
          columns(export(List.of(), sql, "parquet", "--controller=" + controller.url())),
          columns(export(folders, sql, "parquet")));
      Command.run("query", "--controller=" + controller.url(), "SELECT nosuch(k) FROM t ORDER BY k")
          .assertFails("SORTED_INVALID_QUERY", "nosuch");
    }
  }

  @Test
  public void anExportThatLacksOnlyItsLastFileResumes() throws IOException {
    String sql = "SELECT k * 2 FROM t WHERE k < 9 ORDER BY k";
    Path folder = export(folders, sql, "parquet").getParent();
    Files.delete(folder.resolve("_SUCCESS"));
    List<Path> emptied = List.of(new TestTable("t", "k INT").with("10").write(newFolder()));
    Command.assertContains(
        Command.query(emptied, sql, "--format=parquet", "--resume", "--output=" + folder).err(),
        "is complete: 1 part");
  }

  private static List<String> columns(Path file) throws IOException, SQLException {
    return DuckDbFiles.query(file, "SELECT column_name, column_type FROM (DESCRIBE f)");
  }

  private Path export(List<Path> tables, String sql, String format, String... flags)
      throws IOException {
    Path folder = newFolder();
    Command.query(tables, sql, ArrayUtils.addAll(flags, "--format=" + format, "--output=" + folder))
        .output();
    return folder.resolve("part-00000." + format);
  }
}
