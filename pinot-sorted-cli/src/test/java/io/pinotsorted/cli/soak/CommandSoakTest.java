package io.pinotsorted.cli.soak;

import static org.testng.Assert.assertThrows;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.cli.embedded.EmbeddedCluster;
import io.pinotsorted.cli.files.ScratchFolder;
import io.pinotsorted.cli.testing.Command;
import io.pinotsorted.cli.testing.FakeController;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Function;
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
  private static final long FIRST_SEED = Long.getLong("soak.seed", 1);

  @Test
  public void joinsAgreeWithH2() throws Exception {
    soak("joins", Integer.getInteger("soak.joins", 250), RandomQueries::join);
  }

  @Test
  public void selectionsAgreeWithH2() throws Exception {
    soak("selections", Integer.getInteger("soak.selections", 75), RandomQueries::selection);
  }

  @Test
  public void theCheckSeesWrongAnswers() {
    Trial trial = new Trial("", "", 1, 0, 2, 1);
    List<List<String>> all = List.of(List.of("1", "a"), List.of("2", "b"), List.of("2", "c"));
    trial.check(List.of(all.get(0), all.get(2)), all);
    assertThrows(AssertionError.class, () -> trial.check(List.of(all.get(0)), all));
    assertThrows(AssertionError.class, () -> trial.check(List.of(all.get(1), all.get(0)), all));
    assertThrows(
        AssertionError.class, () -> trial.check(List.of(all.get(0), List.of("2", "x")), all));
  }

  private static void soak(String what, int count, Function<RandomQueries, Trial> draw)
      throws Exception {
    int done = 0;
    int answered = 0;
    for (long seed = FIRST_SEED; done < count; seed++, done += QUERIES_PER_SEED) {
      answered += round(seed, draw);
      if ((done + QUERIES_PER_SEED) % PROGRESS_EVERY == 0) {
        System.out.printf("Seeds %d to %d are done%n", FIRST_SEED, seed);
      }
    }
    System.out.printf("%d %s agree with H2; %d of them gave rows%n", done, what, answered);
    assertTrue(answered > done / 2, "Too many answers were empty to prove much");
  }

  /** Returns how many queries gave rows. */
  private static int round(long seed, Function<RandomQueries, Trial> draw) throws Exception {
    // Random's first draws barely differ between neighbouring seeds.
    Random random = new Random(new SplittableRandom(seed).nextLong());
    RandomTables tables = RandomTables.of(random);
    RandomQueries queries = new RandomQueries(random, tables);
    int answered = 0;
    try (ScratchFolder scratch = new ScratchFolder();
        Oracle oracle = new Oracle(List.of(tables.a(), tables.b()));
        EmbeddedCluster cluster =
            EmbeddedCluster.start(
                Map.of(
                    "a", tables.a().write(scratch.path()), "b", tables.b().write(scratch.path())),
                1 + random.nextInt(3),
                note -> {});
        FakeController controller = new FakeController(null)) {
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
                  : Command.query(
                      List.of(), trial.sql(), "--format=jsonl", "--controller=" + controller.url());
          trial.check(Oracle.parse(command.output()), oracle.query(trial.oracleSql()));
          answered += command.out().isEmpty() ? 0 : 1;
        } catch (AssertionError | SQLException e) {
          throw new AssertionError(
              "Replay with -Dsoak.seed=" + seed + ". " + trial + "\n" + e.getMessage(), e);
        }
      }
    }
    return answered;
  }
}
