package io.pinotsorted.cli.load;

import static org.testng.Assert.assertEquals;

import com.google.common.collect.Multiset;
import io.pinotsorted.cli.embedded.ProcessToken;
import io.pinotsorted.cli.embedded.ServerSettings;
import io.pinotsorted.client.OrderedRows;
import io.pinotsorted.client.catalog.Catalog;
import io.pinotsorted.client.run.Session;
import io.pinotsorted.core.memory.Resources;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.apache.pinot.spi.exception.QueryException;

/** A table on two servers, and a reader with budgets and a spill folder of its own. */
final class JoinSite implements AutoCloseable {
  static final String RIGHT = "right";
  static final String RIGHT_AFTER_SPILLING = "right after spilling";
  static final String ABANDONED = "abandoned";

  private final Site site = new Site();
  private final Path spillFolder = site.newFolder().toRealPath().resolve("spill");
  private final Map<Join, Multiset<Join.Pair>> answers = new EnumMap<>(Join.class);
  private final LiveTable table;
  private final Resources resources;
  private final Session session;

  JoinSite(long seed, Map<String, Object> serverKeys) throws Exception {
    table =
        LiveTable.plain(
            List.of(site.server(new ServerSettings()), site.server(new ServerSettings())),
            site.segments(),
            seed);
    History.Start start = table.start();
    List<Row> rows =
        table.since(start).values().stream().flatMap(it -> it.get(0).rows().stream()).toList();
    for (Join join : Join.values()) {
      answers.put(join, join.answer(rows));
    }
    Map<String, Object> config = new HashMap<>(serverKeys);
    config.put(Resources.SPILL_DIR_KEY.name(), spillFolder.toString());
    resources = Resources.start(new PinotConfiguration(config));
    session =
        new Session(Catalog.of(List.of(table.routed(start))), ProcessToken.CREDENTIALS, resources);
  }

  Path spillFolder() {
    return spillFolder;
  }

  /**
   * Runs and checks a join, and names how it ended: an error is named by its message.
   *
   * @param pauseMillis after the first row, while the join holds its memory and files
   */
  String run(String settings, Join join, int pauseMillis, boolean abandon)
      throws InterruptedException {
    String sql = settings + join.sql(table.name());
    List<Join.Pair> pairs = new ArrayList<>();
    String ending;
    boolean complete = false;
    try (OrderedRows rows = session.query(sql)) {
      while ((pairs.isEmpty() || !abandon) && rows.hasNext()) {
        Object[] row = rows.next();
        pairs.add(new Join.Pair((Long) row[0], (Long) row[1], (Long) row[2], (String) row[3]));
        if (pairs.size() == 1) {
          Thread.sleep(pauseMillis);
        }
      }
      complete = !abandon;
      boolean spilled = rows.statistics().get("numBytesSpilled") > 0;
      ending = abandon ? ABANDONED : spilled ? RIGHT_AFTER_SPILLING : RIGHT;
    } catch (QueryException e) {
      ending = e.getMessage();
    }
    try {
      join.check(pairs, complete, answers.get(join));
    } catch (AssertionError e) {
      throw new AssertionError(sql + ": " + e.getMessage(), e);
    }
    return ending;
  }

  @Override
  public void close() throws InterruptedException {
    try (site;
        session) {
      site.awaitIdle();
      assertEquals(resources.runningQueries(), 0, "open workspaces");
      assertEquals(resources.memoryInUse(), 0, "bytes of memory");
      assertEquals(resources.diskInUse(), 0, "bytes of disk");
      assertEquals(spillFiles(), List.of());
    }
  }

  /** Spill files are unlinked while open, so those are visible only where there is a /proc. */
  private List<Path> spillFiles() {
    return Stream.of(spillFolder.toFile().listFiles(), new File("/proc/self/fd").listFiles())
        .filter(Objects::nonNull)
        .flatMap(Stream::of)
        .map(file -> target(file.toPath()))
        .filter(path -> path.startsWith(spillFolder))
        .toList();
  }

  private static Path target(Path path) {
    try {
      return Files.readSymbolicLink(path);
    } catch (IOException notALink) {
      return path;
    }
  }
}
