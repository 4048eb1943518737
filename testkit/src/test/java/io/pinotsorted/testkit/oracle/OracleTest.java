package io.pinotsorted.testkit.oracle;

import static io.pinotsorted.testkit.oracle.Answers.parse;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertThrows;

import io.pinotsorted.testkit.random.EdgeValues;
import io.pinotsorted.testkit.table.Column;
import io.pinotsorted.testkit.table.TestTable;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Feeds the comparisons wrong answers, to show that they can fail. */
public class OracleTest {
  private static final Page MIDDLE = new Page(0, 1, 1, 3);

  private List<List<Object>> all;

  @BeforeClass
  public void askH2() throws SQLException {
    try (Oracle oracle = new Oracle()) {
      oracle.load(new TestTable("t", "k INT, v LONG").with("null,9 3,1 1,1 / 3,2 2,5 1,2"));
      all = oracle.query("SELECT k, v FROM t ORDER BY k, v");
    }
  }

  @DataProvider
  public Object[][] wrongPages() {
    return new Object[][] {
      {"a row too few", "1,2 2,5"},
      {"a row too many", "1,2 2,5 3,1 3,2"},
      {"out of order", "2,5 1,2 3,1"},
      {"no offset", "1,1 1,2 2,5"},
      {"a wrong value", "1,2 2,6 3,1"},
      {"a lost value", "1,2 2,null 3,1"}
    };
  }

  @Test(dataProvider = "wrongPages")
  public void aWrongPageFails(String fault, String rows) {
    assertThrows(AssertionError.class, () -> Answers.assertPage(parse(rows), all, MIDDLE, fault));
  }

  @Test
  public void aPageMayHoldAnyOfTheTiedRowsButEachOnlyOnce() {
    Answers.assertPage(parse("1,1 2,5 3,2"), all, MIDDLE, "other ties");
    assertThrows(
        AssertionError.class,
        () -> Answers.assertPage(parse("1,1 1,1"), all, new Page(0, 1, 0, 2), "twice"));
  }

  @Test
  public void inAnyOrderEveryRowCounts() {
    String others = "3,2 2,5 1,2 3,1 1,1";
    Answers.assertSameInAnyOrder(parse("null,9 " + others), all, "shuffled");
    for (String wrong : List.of("", "0,9", "null,9 null,9", "1,1")) {
      assertThrows(
          AssertionError.class,
          () -> Answers.assertSameInAnyOrder(parse(wrong + " " + others), all, wrong));
    }
  }

  @Test
  public void edgeValuesComeBackWholeAndInTheirOrder() throws SQLException {
    for (Column column :
        Column.parse("k INT, k LONG, k FLOAT, k DOUBLE, k STRING, k BYTES, k BIG_DECIMAL")) {
      List<Object[]> rows = TestTable.values(EdgeValues.ascending(column.type()).toArray());
      try (Oracle oracle = new Oracle()) {
        oracle.load(new TestTable(column).sealed(rows));
        List<List<Object>> answer = oracle.query("SELECT DISTINCT k FROM t ORDER BY k");
        assertEquals(answer, Answers.of(rows), column.toString());
        assertEquals(Set.copyOf(answer).size(), EdgeValues.RANKS, column.toString());
      }
    }
  }
}
