package io.pinotsorted.cli.load;

import static io.pinotsorted.cli.load.JoinSite.ABANDONED;
import static io.pinotsorted.cli.load.JoinSite.RIGHT;
import static io.pinotsorted.cli.load.JoinSite.RIGHT_AFTER_SPILLING;
import static io.pinotsorted.core.memory.Resources.SERVER_MEMORY_KEY;
import static io.pinotsorted.core.memory.Resources.SERVER_SPILL_BYTES_KEY;
import static io.pinotsorted.core.memory.Resources.SPILL_DIR_KEY;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.testkit.Seeds;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import org.testng.annotations.Test;

/**
 * Many joins at once against budgets that each would fit in alone. Afterwards one join runs alone,
 * to show that the budgets are whole again.
 */
public class JoinLoadTest {
  private static final int QUERIES = Storm.CLIENTS;
  private static final int ROOM_FOR_ONE_JOIN = 3 << 20;
  private static final String LITTLE_MEMORY = "SET sortedMemoryBytes=8192; ";
  private static final String REFUSED = "refused";

  @Test(dataProviderClass = Storm.class, dataProvider = "seeds")
  public void joinsSpillOrFailOnceTheSharedMemoryIsGone(long seed) throws Exception {
    try (JoinSite site = new JoinSite(seed, Map.of(SERVER_MEMORY_KEY.name(), ROOM_FOR_ONE_JOIN))) {
      new Storm(seed, QUERIES, Set.of(RIGHT_AFTER_SPILLING, ABANDONED, REFUSED))
          .run(
              List.of(),
              random ->
                  random.nextBoolean()
                      ? mustNotFail(anyJoin(site, "", random))
                      : mayFailWith(
                          anyJoin(site, "SET sortedSpill=false; ", random),
                          "SORTED_MEMORY_LIMIT",
                          SERVER_MEMORY_KEY.fullName()));
      assertEquals(site.run("", Join.SORT, 0, false), RIGHT);
    }
  }

  @Test(dataProviderClass = Storm.class, dataProvider = "seeds")
  public void joinsFailOnceTheSharedDiskIsFull(long seed) throws Exception {
    try (JoinSite site =
        new JoinSite(seed, Map.of(SERVER_SPILL_BYTES_KEY.name(), ROOM_FOR_ONE_JOIN))) {
      new Storm(seed, QUERIES, Set.of(RIGHT_AFTER_SPILLING, REFUSED))
          .run(
              List.of(),
              random ->
                  mayFailWith(
                      anyJoin(site, LITTLE_MEMORY, random),
                      "SORTED_SPILL_LIMIT",
                      SERVER_SPILL_BYTES_KEY.fullName()));
      assertEquals(site.run(LITTLE_MEMORY, Join.SORT, 0, false), RIGHT_AFTER_SPILLING);
    }
  }

  @Test(dataProviderClass = Storm.class, dataProvider = "seeds")
  public void aJoinThatFillsItsOwnDiskLimitHarmsNoOther(long seed) throws Exception {
    try (JoinSite site = new JoinSite(seed, Map.of())) {
      new Storm(seed, QUERIES, Set.of(RIGHT_AFTER_SPILLING, REFUSED))
          .run(
              List.of(),
              random ->
                  random.nextBoolean()
                      ? mustNotFail(anyJoin(site, LITTLE_MEMORY, random))
                      : mayFailWith(
                          anyJoin(site, LITTLE_MEMORY + "SET sortedSpillBytes=8192; ", random),
                          "SORTED_SPILL_LIMIT",
                          "sortedSpillBytes"));
    }
  }

  @Test(dataProviderClass = Storm.class, dataProvider = "seeds")
  public void anUnwritableFolderFailsOnlyTheJoinsThatSpill(long seed) throws Exception {
    try (JoinSite site = new JoinSite(seed, Map.of())) {
      // A file in the folder's place stops root too, which permissions would not.
      Files.delete(site.spillFolder());
      Files.createFile(site.spillFolder());
      new Storm(seed, QUERIES, Set.of(RIGHT, REFUSED))
          .run(
              List.of(),
              random ->
                  random.nextBoolean()
                      ? mustNotFail(anyJoin(site, "", random))
                      : mayFailWith(
                          anyJoin(site, LITTLE_MEMORY, random),
                          "SORTED_SPILL_FAILED",
                          SPILL_DIR_KEY.fullName()));
      Files.delete(site.spillFolder());
      assertEquals(site.run(LITTLE_MEMORY, Join.SORT, 0, false), RIGHT_AFTER_SPILLING);
    }
  }

  private static String anyJoin(JoinSite site, String settings, SplittableRandom random)
      throws InterruptedException {
    Join join = Seeds.pick(random, List.of(Join.values()));
    return site.run(settings, join, random.nextInt(300), random.nextInt(4) == 0);
  }

  private static String mustNotFail(String ending) {
    assertTrue(Set.of(RIGHT, RIGHT_AFTER_SPILLING, ABANDONED).contains(ending), ending);
    return ending;
  }

  private static String mayFailWith(String ending, String code, String setting) {
    return ending.startsWith(code) && ending.contains(setting) ? REFUSED : mustNotFail(ending);
  }
}
