package io.pinotsorted.cli.soak;

import static org.testng.Assert.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import io.pinotsorted.cli.embedded.EmbeddedCluster;
import io.pinotsorted.cli.embedded.ProcessToken;
import io.pinotsorted.cli.files.ScratchFolder;
import io.pinotsorted.cli.testing.Command;
import io.pinotsorted.cli.testing.FakeController;
import io.pinotsorted.testkit.Seeds;
import io.pinotsorted.testkit.oracle.Answers;
import io.pinotsorted.testkit.oracle.Oracle;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.utils.JsonUtils;
import org.testng.annotations.Test;

/**
 * Random queries through the whole command, from its arguments to its output, against H2. Each seed
 * makes a pair of tables and a round of queries. {@code -Dsoak.joins} sets how many joins run, and
 * {@code -Dsoak.seed} the first seed.
 */
public class CommandSoakTest {
  private static final int QUERIES_PER_SEED = 25;
  private static final int PROGRESS_EVERY = 1000;
  private static final int OWN_SERVERS_EVERY = 10;

  @Test
  public void joinsAgreeWithH2() throws Exception {
    soak("joins", Integer.getInteger("soak.joins", 250), RandomQueries::join);
  }

  @Test
  public void selectionsAgreeWithH2() throws Exception {
    soak("selections", Integer.getInteger("soak.selections", 75), RandomQueries::selection);
  }

  private static void soak(String what, int count, Function<RandomQueries, Trial> draw)
      throws Exception {
    int done = 0;
    int answered = 0;
    for (long seed = Seeds.FIRST; done < count; seed++, done += QUERIES_PER_SEED) {
      answered += round(seed, draw);
      if ((done + QUERIES_PER_SEED) % PROGRESS_EVERY == 0) {
        System.out.printf("Seeds %d to %d are done%n", Seeds.FIRST, seed);
      }
    }
    System.out.printf("%d %s agree with H2; %d of them gave rows%n", done, what, answered);
    assertTrue(answered > done / 2, "Too many answers were empty to prove much");
  }

  /** Returns how many queries gave rows. */
  private static int round(long seed, Function<RandomQueries, Trial> draw) throws Exception {
    Random random = Seeds.random(seed);
    TablePair tables = TablePair.of(random);
    RandomQueries queries = new RandomQueries(random, tables);
    int answered = 0;
    try (ScratchFolder scratch = new ScratchFolder();
        Oracle oracle = new Oracle(CommandSoakTest::heldAs);
        EmbeddedCluster cluster =
            EmbeddedCluster.start(
                Map.of(
                    "a", tables.a().write(scratch.path()), "b", tables.b().write(scratch.path())),
                1 + random.nextInt(3),
                note -> {});
        FakeController controller = new FakeController(null)) {
      oracle.load(tables.a());
      oracle.load(tables.b());
      controller.publish(cluster.catalog().table("a"));
      controller.publish(cluster.catalog().table("b"));
      List<Path> folders = List.of(scratch.path().resolve("a"), scratch.path().resolve("b"));
      for (int i = 0; i < QUERIES_PER_SEED; i++) {
        Trial trial = draw.apply(queries);
        try {
          // Most go to servers that are already up, because loading segments takes the longest.
          Command command =
              i % OWN_SERVERS_EVERY == 0
                  ? Command.query(
                      folders, trial.sql(), "--format=jsonl", "--servers=" + trial.servers())
                  : Command.run(
                      new byte[0],
                      Map.of("PINOT_AUTH_TOKEN", ProcessToken.VALUE),
                      "query",
                      trial.sql(),
                      "--format=jsonl",
                      "--controller=" + controller.url());
          Answers.assertPage(
              parse(command.output()), oracle.query(trial.oracleSql()), trial.page(), "");
          answered += command.out().isEmpty() ? 0 : 1;
        } catch (AssertionError | SQLException e) {
          throw Seeds.failure(seed, trial + "\n" + e.getMessage(), e);
        }
      }
    }
    return answered;
  }

  /** JSON has one kind of number. As decimals, H2's sums also neither overflow nor round. */
  private static DataType heldAs(DataType type) {
    return type.isNumeric() || type == DataType.TIMESTAMP ? DataType.BIG_DECIMAL : type;
  }

  private static List<List<Object>> parse(String jsonLines) throws IOException {
    List<List<Object>> rows = new ArrayList<>();
    for (String line : jsonLines.lines().toList()) {
      List<Object> values = new ArrayList<>();
      JsonUtils.stringToJsonNode(line).forEach(cell -> values.add(value(cell)));
      rows.add(Answers.row(values.toArray()));
    }
    return rows;
  }

  private static Object value(JsonNode cell) {
    if (cell.asText().startsWith("2023-")) {
      return BigDecimal.valueOf(Instant.parse(cell.asText()).toEpochMilli());
    }
    return switch (cell.getNodeType()) {
      case NULL -> null;
      case NUMBER -> cell.decimalValue();
      case BOOLEAN -> cell.asBoolean();
      default -> cell.asText();
    };
  }
}
