package io.pinotsorted.cli.workload;

import static org.testng.Assert.assertEquals;

import java.io.IOException;
import org.apache.pinot.spi.utils.JsonUtils;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Whether two answers are both right. */
public class AgreementTest {
  @DataProvider
  static Object[][] answers() {
    return new Object[][] {
      {"", "[1,0.3]", "[1,0.30000000000000004]", Agreement.SAME},
      {"", "[1,0.3]", "[1,0.31]", Agreement.DIFFERENT},
      {"", "[1,9007199254740993]", "[1,9007199254740992]", Agreement.DIFFERENT},
      {"", "[1,null]", "[1,0]", Agreement.DIFFERENT},
      {"", "[1,1]", "[1,1],[1,1]", Agreement.DIFFERENT},
      {"", "[1,1],[2,2]", "[2,2],[1,1]", Agreement.OTHER_ORDER},
      {"", "[1,1],[2,2]", "[1,1],[3,3]", Agreement.DIFFERENT},
      {"LIMIT 2", "[1,1],[2,2]", "[1,1],[3,3]", Agreement.OTHER_TIES},
      {"ORDER BY k", "[1,1],[2,2]", "[2,2],[1,1]", Agreement.DIFFERENT},
      {"ORDER BY t.k DESC", "[1,1],[1,2]", "[1,2],[1,1]", Agreement.OTHER_ORDER},
      {"ORDER BY 1 LIMIT 2", "[1,1],[2,2]", "[1,1],[2,3]", Agreement.OTHER_TIES},
      {"ORDER BY 1 LIMIT 3", "[1,1],[2,2]", "[1,1],[2,3]", Agreement.DIFFERENT},
      {"ORDER BY k LIMIT 2", "[1,1],[2,2]", "[1,5],[2,2]", Agreement.DIFFERENT},
      {"ORDER BY k LIMIT 2 OFFSET 1", "[1,1],[2,2]", "[1,5],[2,2]", Agreement.OTHER_TIES},
      {"ORDER BY sum(v) LIMIT 2", "[1,1],[2,2]", "[1,1],[3,2]", Agreement.OTHER_TIES},
      {"ORDER BY total LIMIT 2", "[1,1],[2,2]", "[1,1],[3,3]", Agreement.DIFFERENT},
      {"ORDER BY other LIMIT 2", "[1,1],[2,2]", "[1,1],[3,3]", Agreement.UNKNOWN},
    };
  }

  @Test(dataProvider = "answers")
  public void onlyWhatTheQueryLeavesOpenMayDiffer(
      String end, String first, String second, Agreement expected) throws IOException {
    SavedQuery query =
        SavedQuery.of(SqlScript.split("SELECT t.k, SUM(v) AS total FROM t " + end, 1).get(0), null);
    assertEquals(Agreement.of(query, reply(first), reply(second)), expected);
  }

  private static Reply reply(String rows) throws IOException {
    return new Reply(
        JsonUtils.stringToJsonNode(
            "{\"resultTable\":{\"dataSchema\":{\"columnNames\":[\"k\",\"total\"]},\"rows\":["
                + rows
                + "]}}"),
        0);
  }
}
