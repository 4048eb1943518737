package io.pinotsorted.cli;

import static io.pinotsorted.cli.testing.Command.HINT;
import static org.testng.Assert.assertEquals;

import io.pinotsorted.cli.testing.Command;
import io.pinotsorted.cli.testing.WithFolder;
import io.pinotsorted.testkit.table.TestTable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.pinot.spi.config.table.FieldConfig;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Databases, scripts and invalid queries, on tables that no broker stands before. */
public class LocalTableRulesTest extends WithFolder {
  private static final String PROD = "SET database='prod'; ";
  private static final String GROOVY =
      "groovy('{\"returnType\":\"INT\",\"isSingleValue\":true}', 'arg0 * 2', k)";

  private List<Path> tables;

  @BeforeClass
  void writeTables() throws IOException {
    Path folder = newFolder();
    TestTable filterOnly = new TestTable("f", "k INT, v INT").with("1,5 2,4 3,5");
    filterOnly
        .config()
        .setInvertedIndexColumns(List.of("v"))
        .setFieldConfigList(
            List.of(
                new FieldConfig.Builder("v")
                    .withProperties(Map.of(FieldConfig.FORWARD_INDEX_DISABLED, "true"))
                    .build()));
    tables =
        List.of(
            new TestTable("t", "k INT, s STRING").with("1,a 2,b").write(folder),
            new TestTable("prod.t", "k INT").with("2 3").write(folder),
            new TestTable("default.u", "k INT").with("4").write(folder),
            filterOnly.write(folder));
  }

  @DataProvider
  public Object[][] answered() {
    return new Object[][] {
      {PROD + "SELECT k FROM t ORDER BY k", "2 3"},
      {"SET DataBase='PROD'; SELECT t.k FROM prod.t ORDER BY k", "2 3"},
      {"SELECT k FROM default.t ORDER BY k", "1 2"},
      {"SET database='default'; SELECT k FROM u ORDER BY k", "4"},
      {"SELECT " + HINT + " a.k FROM t a JOIN prod.t b ON a.k = b.k", "2"},
      {PROD + "SELECT " + HINT + " a.k FROM t a JOIN t b ON a.k = b.k", "2 3"},
      {"SELECT k FROM f WHERE v = 5 ORDER BY k", "1 3"},
    };
  }

  @Test(dataProvider = "answered")
  public void theRightTableIsRead(String sql, String rows) {
    assertEquals(Command.query(tables, sql, "--format=csv").rows(), rows);
  }

  @DataProvider
  public Object[][] refused() {
    String noIndex = "'v' has no forward index";
    return new Object[][] {
      {PROD + "SELECT k FROM f ORDER BY k", "SORTED_UNKNOWN_TABLE", "'prod.f'"},
      {PROD + "SELECT k FROM default.t ORDER BY k", "SORTED_BAD_OPTION", "'default.t'"},
      {"SET database='default'; SELECT k FROM prod.t ORDER BY k", "SORTED_BAD_OPTION", "'prod.t'"},
      {"SELECT k FROM a.b.t ORDER BY k", "SORTED_UNKNOWN_TABLE", "database.table"},
      {"SELECT " + GROOVY + " FROM t ORDER BY k", "SORTED_GROOVY_REFUSED", "groovy"},
      {"SELECT k FROM t ORDER BY abs(" + GROOVY + ")", "SORTED_GROOVY_REFUSED", "groovy"},
      {
        "SELECT k FROM t WHERE " + GROOVY.replace("groovy", "GRO_OVY") + " = 2 ORDER BY k",
        "SORTED_GROOVY_REFUSED",
        "groovy"
      },
      {"SELECT k FROM t WHERE (k, s) > (7, 'a') ORDER BY k", "SORTED_UNSUPPORTED_SQL", "row"},
      {"SELECT k FROM t WHERE (k, k) IN ((1, 1)) ORDER BY k", "SORTED_UNSUPPORTED_SQL", "row"},
      {"SELECT * FROM f ORDER BY k", "SORTED_INVALID_QUERY", noIndex},
      {"SELECT k FROM f ORDER BY v", "SORTED_INVALID_QUERY", noIndex},
      {"SELECT v + 1 FROM f ORDER BY k", "SORTED_INVALID_QUERY", noIndex},
      {"SELECT k FROM f WHERE v > 4 ORDER BY k", "SORTED_INVALID_QUERY", noIndex},
      {"SELECT nosuch(k) FROM t ORDER BY k", "SORTED_INVALID_QUERY", "nosuch"},
      {"SELECT k FROM t WHERE nosuch(k) = 1 ORDER BY k", "SORTED_INVALID_QUERY", "nosuch"},
      {"SELECT abs(k, k) FROM t ORDER BY k", "SORTED_INVALID_QUERY", "abs"},
      {"SELECT k FROM t WHERE k IN ('x', 'y') ORDER BY k", "SORTED_INVALID_QUERY", "x"},
      {"SELECT k FROM t WHERE TEXT_MATCH(s, 'a') ORDER BY k", "SORTED_INVALID_QUERY", "TEXT_MATCH"},
      {"SELECT k FROM t WHERE REGEXP_LIKE(s, '(') ORDER BY k", "SORTED_INVALID_QUERY", "group"},
      {"SELECT CAST(s AS INT) FROM t ORDER BY k", "SORTED_INVALID_QUERY", "\"a\""},
    };
  }

  @Test(dataProvider = "refused")
  public void whatARetryCannotMendIsNamed(String sql, String code, String cause) {
    Command.query(tables, sql).assertFails(code, cause);
  }

  @Test
  public void theBrokersKeyAllowsGroovyAsASystemProperty() {
    String key = "pinot.broker.disable.query.groovy";
    System.setProperty(key, "false");
    try {
      String sql = "SELECT " + GROOVY + " FROM t ORDER BY k";
      assertEquals(Command.query(tables, sql, "--format=csv").rows(), "2 4");
    } finally {
      System.clearProperty(key);
    }
  }
}
