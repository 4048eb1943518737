package io.pinotsorted.cli;

import static io.pinotsorted.testkit.table.TestTable.row;
import static org.testng.Assert.assertEquals;

import io.pinotsorted.cli.testing.Command;
import io.pinotsorted.cli.testing.DuckDbFiles;
import io.pinotsorted.cli.testing.WithFolder;
import io.pinotsorted.testkit.table.TestTable;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.apache.commons.collections4.ListUtils;
import org.apache.commons.lang3.RandomStringUtils;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Util;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Arrow and Parquet, as DuckDB reads them. */
public class TypedFilesTest extends WithFolder {
  private static final String COLUMNS = "k, n, f, d, m, flag, ts, s, y, ints, words";
  private static final int MANY = 120_000;

  private List<Path> tables;

  @BeforeClass
  void writeTables() throws IOException {
    Path folder = newFolder();
    tables =
        List.of(
            new TestTable(
                    "t",
                    "k INT, n LONG, f FLOAT, d DOUBLE, m BIG_DECIMAL, flag BOOLEAN, ts TIMESTAMP, s STRING, y BYTES, ints INT[], words STRING[]")
                .sealed(
                    row(
                        1,
                        Long.MAX_VALUE,
                        0.1f,
                        Double.POSITIVE_INFINITY,
                        new BigDecimal("-12.345"),
                        1,
                        1_700_000_000_123L,
                        "\u00e9\uD83D\uDE00",
                        new byte[] {0, -1},
                        row(1, 2),
                        row("a", "b")),
                    row(2, null, null, null, null, null, null, null, null, null, null),
                    row(
                        3,
                        -1L,
                        -2.5f,
                        1e300,
                        new BigDecimal("3E+2"),
                        0,
                        -1L,
                        "\uFF5E",
                        new byte[0],
                        row(3),
                        row("")))
                .write(folder),
            new TestTable("many", "k LONG, s STRING, v INT, tags INT[]")
                .sealed(
                    MANY,
                    i ->
                        row(
                            (long) i,
                            RandomStringUtils.random(
                                200, 'a', 'z', true, false, null, new Random(i)),
                            i % 3 == 0 ? null : i,
                            row(i, -i)))
                .write(folder));
  }

  @DataProvider
  Object[][] formats() {
    return new Object[][] {{"arrow"}, {"parquet"}};
  }

  @Test(dataProvider = "formats")
  public void everyTypeIsItself(String format) throws Exception {
    Path file = export(format, "SELECT " + COLUMNS + " FROM t ORDER BY k");
    assertEquals(
        String.join(", ", DuckDbFiles.query(file, "SELECT column_type FROM (DESCRIBE f)")),
        "INTEGER, BIGINT, FLOAT, DOUBLE, DECIMAL(38,18), BOOLEAN, TIMESTAMP WITH TIME ZONE, VARCHAR, BLOB, INTEGER[], VARCHAR[]");
    assertEquals(
        DuckDbFiles.query(
            file,
            "SELECT k, n, f, d, m::DECIMAL(9, 3), flag, epoch_ms(ts), s, hex(y), ints::TEXT, words::TEXT FROM f"),
        List.of(
            "1|9223372036854775807|0.1|Infinity|-12.345|true|1700000000123|\u00e9\uD83D\uDE00|00FF|[1, 2]|[a, b]",
            "2" + "|null".repeat(10),
            "3|-1|-2.5|1.0E300|300.000|false|-1|\uFF5E||[3]|['']"));
  }

  @Test(dataProvider = "formats")
  public void manyBatchesAndRowGroupsKeepEveryRowInPlace(String format) throws Exception {
    Path file = export(format, "SELECT k, s, v, tags FROM many ORDER BY k");
    String right =
        "k = rowid AND length(s) = 200 AND tags = [k, -k] AND v IS NOT DISTINCT FROM CASE WHEN k % 3 > 0 THEN k END";
    assertEquals(
        DuckDbFiles.query(file, "SELECT COUNT(*), COUNT(*) FILTER (" + right + ") FROM f"),
        List.of(MANY + "|" + MANY));
  }

  @Test(dataProvider = "formats")
  public void noRowsStillHaveColumnsAndAggregatesTheirTypes(String format) throws Exception {
    assertEquals(
        DuckDbFiles.query(
            export(format, "SELECT k, ts FROM t WHERE k > 9 ORDER BY k"),
            "SELECT COUNT(k), COUNT(ts) FROM f"),
        List.of("0|0"));
    Path groups =
        export(
            format,
            "SELECT ts, flag, COUNT(*) AS n FROM t WHERE k <> 2 GROUP BY ts, flag ORDER BY ts");
    assertEquals(
        DuckDbFiles.query(groups, "SELECT epoch_ms(ts), flag, n FROM f"),
        List.of("-1|false|1", "1700000000123|true|1"));
  }

  @Test(dataProvider = "formats")
  public void aDecimalIsNeverRounded(String format) throws IOException {
    for (String scale : List.of("2", "36")) {
      Command.query(
              tables,
              "SELECT m FROM t ORDER BY k",
              "--format",
              format,
              "--decimal-scale",
              scale,
              "--output",
              newFolder().toString())
          .assertFails("SORTED_DECIMAL_OVERFLOW: m holds", "--decimal-scale");
    }
  }

  @DataProvider
  Object[][] orders() {
    return new Object[][] {
      {"SELECT v, k FROM many ORDER BY k DESC, v NULLS FIRST", "1 DESC first, 0 ASC first"},
      {"SELECT k, n FROM t ORDER BY n, f, k", "1 ASC last"},
      {"SELECT k, s FROM t ORDER BY k, s", "0 ASC last"},
      {"SELECT SQRT(2 - k) FROM t ORDER BY 1", ""},
    };
  }

  @Test(dataProvider = "orders")
  public void parquetDeclaresAsMuchOfItsOrderAsIsTrueThere(String sql, String declared)
      throws IOException {
    byte[] file = Files.readAllBytes(export("parquet", sql));
    int length = BytesUtils.readIntLittleEndian(file, file.length - 8);
    for (RowGroup group :
        Util.readFileMetaData(new ByteArrayInputStream(file, file.length - 8 - length, length))
            .getRow_groups()) {
      assertEquals(
          ListUtils.emptyIfNull(group.getSorting_columns()).stream()
              .map(
                  key ->
                      key.column_idx
                          + (key.descending ? " DESC" : " ASC")
                          + (key.nulls_first ? " first" : " last"))
              .collect(Collectors.joining(", ")),
          declared);
    }
  }

  private Path export(String format, String sql) throws IOException {
    Path folder = newFolder();
    Command.query(tables, sql, "--format", format, "--output", folder.toString()).output();
    return folder.resolve("part-00000." + format);
  }
}
