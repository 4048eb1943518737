package io.pinotsorted.it.suite;

import static io.pinotsorted.testkit.Seeds.oneOf;
import static io.pinotsorted.testkit.Seeds.pick;
import static org.testng.Assert.assertEquals;

import io.pinotsorted.testkit.Seeds;
import io.pinotsorted.testkit.oracle.Answers;
import io.pinotsorted.testkit.oracle.Oracle;
import io.pinotsorted.testkit.oracle.Page;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.SplittableRandom;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/**
 * The streaming leaf and the merging receive against H2. Pinot's own plan is no witness here: it
 * drops rows when the leading key has nulls.
 */
public class RandomOrderByIT extends ClusterTest {
  private Oracle oracle;

  @BeforeClass
  public void loadTables() throws IOException, SQLException {
    oracle = KeyTables.load();
  }

  @DataProvider
  public Object[][] cases() {
    return Seeds.clusterCases(72);
  }

  @Test(dataProvider = "cases")
  public void orderBy(int number) throws IOException, SQLException {
    SplittableRandom random = Seeds.clusterRandom("order", number);
    String key = KeyTables.KEY_COLUMNS.get(number % KeyTables.KEY_COLUMNS.size());
    boolean total = random.nextBoolean();
    String select =
        "SELECT %s, id, v FROM %s%s ORDER BY %s%s%s"
            .formatted(
                key,
                pick(random, KeyTables.ALL),
                oneOf(random, "", "", " WHERE v < 7", " WHERE j <> 1"),
                key,
                oneOf(random, "", " DESC", " NULLS FIRST", " DESC NULLS LAST"),
                total ? oneOf(random, ", id", ", v DESC, id") : "");
    // Pinot sends limits above 10,000 down another path.
    Page page =
        new Page(
            0, 1, random.nextInt(2) * random.nextInt(12), pick(random, List.of(1, 5, 17, 20_000)));
    String sql = NULLS + STREAMING + harmlessOptions(random) + select + page.sql();

    List<List<Object>> actual = mergedReceive(sql);

    if (total) {
      assertEquals(actual, oracle.query(select + page.sql()), Seeds.clusterReplay(number) + sql);
    } else {
      Answers.assertPage(actual, oracle.query(select), page, Seeds.clusterReplay(number) + sql);
    }
  }
}
