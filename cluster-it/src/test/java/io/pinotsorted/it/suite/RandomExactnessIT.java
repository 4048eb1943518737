package io.pinotsorted.it.suite;

import static io.pinotsorted.it.suite.PromiseTest.Engine.MULTI_STAGE;
import static io.pinotsorted.it.suite.PromiseTest.Engine.SINGLE_STAGE;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.it.cluster.Answer;
import io.pinotsorted.it.cluster.Cluster;
import io.pinotsorted.it.cluster.Rerun;
import io.pinotsorted.it.suite.RandomQuery.Query;
import io.pinotsorted.testkit.Seeds;
import io.pinotsorted.testkit.oracle.Answers;
import io.pinotsorted.testkit.oracle.Oracle;
import java.io.IOException;
import java.sql.SQLException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.testng.annotations.AfterClass;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/**
 * Random queries under {@code AUTO}, on nodes whose caps cut most of Pinot's answers, against H2.
 */
public class RandomExactnessIT extends PromiseTest {
  /** With fewer answers than this, as in a replay, one of the two paths may not occur. */
  private static final int ENOUGH = 100;

  private final Map<Engine, Integer> firstTries = new EnumMap<>(Engine.class);
  private final Map<Engine, Integer> exactReruns = new EnumMap<>(Engine.class);
  private Oracle oracle;

  @Override
  Cluster chooseCluster() throws IOException {
    return LowCapsCluster.get();
  }

  @BeforeClass
  public void loadTables() throws IOException, SQLException {
    oracle = FeatureTables.load(cluster);
  }

  @DataProvider
  public Object[][] cases() {
    return Seeds.clusterCases(24);
  }

  @DataProvider
  public Object[][] casesInBothEngines() {
    return inBothEngines(Seeds.clusterCases(36));
  }

  @DataProvider
  public Object[][] manyCasesInBothEngines() {
    return inBothEngines(Seeds.clusterCases(96));
  }

  @Test(dataProvider = "manyCasesInBothEngines")
  public void groups(Engine engine, int number) {
    check(engine, "groups", number, RandomQuery::groups);
  }

  @Test(dataProvider = "casesInBothEngines")
  public void distinct(Engine engine, int number) {
    check(engine, "distinct", number, RandomQuery::distinct);
  }

  @Test(dataProvider = "casesInBothEngines")
  public void selections(Engine engine, int number) {
    check(engine, "selections", number, RandomQuery::selection);
  }

  @Test(dataProvider = "cases")
  public void joins(int number) {
    check(MULTI_STAGE, "joins", number, RandomQuery::join);
  }

  @Test(dataProvider = "cases")
  public void subqueries(int number) {
    check(MULTI_STAGE, "subqueries", number, RandomQuery::subquery);
  }

  @Test(dataProvider = "cases")
  public void windows(int number) {
    check(MULTI_STAGE, "windows", number, RandomQuery::window);
  }

  @Test(dataProvider = "cases")
  public void setOperations(int number) {
    check(MULTI_STAGE, "set operations", number, RandomQuery::setOperation);
  }

  @AfterClass
  public void eachEngineTookBothPaths() {
    String counts = "Right at once: " + firstTries + "; on the exact path: " + exactReruns;
    System.out.println(counts);
    for (Engine engine : Engine.values()) {
      int first = firstTries.getOrDefault(engine, 0);
      int again = exactReruns.getOrDefault(engine, 0);
      assertTrue(first + again < ENOUGH || (first > 0 && again > 0), counts);
    }
  }

  private void check(Engine engine, String kind, int number, Function<RandomQuery, Query> draw) {
    String table = FeatureTables.ALL.get(number % FeatureTables.ALL.size());
    Query query = draw.apply(new RandomQuery(Seeds.clusterRandom(kind, number), table));
    try {
      Answer answer = uncut(engine, query.sql());
      List<List<Object>> all = Answers.byValue(oracle.query(query.forOracle(engine)));
      Answers.assertPage(Answers.byValue(answer.rows()), all, query.page(), describe(answer));
      (answer.ranAgain(Rerun.EXACT) ? exactReruns : firstTries).merge(engine, 1, Integer::sum);
    } catch (AssertionError | IOException | SQLException | IllegalStateException e) {
      throw new AssertionError(engine + " " + Seeds.clusterReplay(number) + e.getMessage(), e);
    }
  }

  private static Object[][] inBothEngines(Object[][] numbers) {
    return Stream.of(numbers)
        .flatMap(
            n -> Stream.of(new Object[] {SINGLE_STAGE, n[0]}, new Object[] {MULTI_STAGE, n[0]}))
        .toArray(Object[][]::new);
  }
}
