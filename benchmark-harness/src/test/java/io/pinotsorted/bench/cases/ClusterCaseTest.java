package io.pinotsorted.bench.cases;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.bench.data.BenchTable;
import io.pinotsorted.bench.data.DataCache;
import io.pinotsorted.bench.data.Scale;
import io.pinotsorted.bench.engine.Contestant;
import io.pinotsorted.bench.engine.Engines;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.commons.io.FileUtils;
import org.testng.annotations.Test;

public class ClusterCaseTest {
  @Test
  public void aCaseWithNoAnswerOfItsOwnIsHeldToDuckDbs() throws Exception {
    String sql = "SELECT amount, SUM(id) FROM orders WHERE id = 7 GROUP BY amount";
    BenchCase grouped =
        new ClusterCatalogue(new Scale(0.0001), List.of())
            .query("group", 1, List.of(BenchTable.ORDERS), sql);
    Path folder = Files.createTempDirectory("cluster-case");
    try (Engines engines = new Engines(new DataCache(folder, message -> {}))) {
      engines.use(grouped.datasets());
      Function<Contestant, AnswerCheck> checks = grouped.answer(engines);
      long amount = BenchTable.ORDERS.amount(7);
      assertEquals(fault(checks, amount, 7L), Optional.empty());
      assertTrue(fault(checks, amount, 8L).isPresent());
    } finally {
      FileUtils.deleteDirectory(folder.toFile());
    }
  }

  private static Optional<String> fault(Function<Contestant, AnswerCheck> checks, Object... row) {
    AnswerCheck check = checks.apply(Contestant.ON);
    check.accept(List.<Object[]>of(row));
    return check.fault();
  }
}
