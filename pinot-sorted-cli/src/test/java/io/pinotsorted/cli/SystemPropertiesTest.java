package io.pinotsorted.cli;

import static org.testng.Assert.assertEquals;

import io.pinotsorted.cli.embedded.EmbeddedServer;
import io.pinotsorted.cli.embedded.ServerSettings;
import io.pinotsorted.cli.files.SegmentSet;
import io.pinotsorted.cli.testing.Command;
import io.pinotsorted.cli.testing.FakeController;
import io.pinotsorted.cli.testing.WithFolder;
import io.pinotsorted.client.catalog.Route;
import io.pinotsorted.client.catalog.Table;
import io.pinotsorted.testkit.table.TestTable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.apache.pinot.server.access.AllowAllAccessFactory;
import org.testng.annotations.AfterClass;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.Test;

/** The keys that the command's own process is given, beside a server with a low ceiling. */
public class SystemPropertiesTest extends WithFolder {
  private static final String PREFIX = "pinot.server.query.executor.";
  private static final int ROWS = 50_000;

  /** The command holds every row, as all have one key. */
  private static final String JOIN =
      "SET sortedSpill = false; SELECT "
          + Command.HINT
          + " b.v FROM t a JOIN t b ON a.k = b.k WHERE a.v < 2";

  private Path folder;
  private SegmentSet segments;
  private EmbeddedServer server;
  private FakeController controller;

  @BeforeClass
  void start() throws IOException {
    folder =
        new TestTable("t", "k INT, v INT")
            .sealed(ROWS, i -> new Object[] {0, i})
            .write(newFolder());
    segments = SegmentSet.open(folder, note -> {});
    server =
        EmbeddedServer.start(
            new ServerSettings()
                .config("sorted.max.memory.bytes", "64K")
                .accessControl(new AllowAllAccessFactory().create()));
    server.lendSegment("t", segments.segments().get(0));
    controller = new FakeController(null);
    Route route = new Route(server.address(), "t_OFFLINE", server.segmentNames("t"), null);
    controller.publish(new Table("t", segments.schema(), Set.of(), List.of(route)));
  }

  @AfterMethod(alwaysRun = true)
  void clearProperties() {
    System.getProperties().keySet().removeIf(key -> key.toString().startsWith(PREFIX));
  }

  @AfterClass
  void stop() {
    controller.close();
    server.close();
    segments.close();
  }

  @Test
  public void aBudgetInAPropertyIsNotHeldToTheServersCeiling() {
    onCluster("SET sortedMemoryBytes = '32M'; " + JOIN)
        .assertFails("SORTED_BAD_OPTION", "sorted.max.memory.bytes");
    System.setProperty(PREFIX + "sorted.memory.bytes", "64K");
    Command.assertContains(onCluster(JOIN).err(), "SORTED_MEMORY_LIMIT");
    System.setProperty(PREFIX + "sorted.memory.bytes", "32M");
    assertEquals(onCluster(JOIN).output().lines().count(), 2L * ROWS);
  }

  @Test
  public void anUnknownKeyStopsTheCommand() {
    System.setProperty(PREFIX + "sorted.join.spill.dir", folder.toString());
    for (Command run : List.of(onCluster(JOIN), Command.query(List.of(folder), JOIN))) {
      run.assertFails("SORTED_BAD_CONFIG", "Did you mean " + PREFIX + "sorted.spill.dir?");
    }
  }

  private Command onCluster(String sql) {
    return Command.run("query", "--format=jsonl", "--controller=" + controller.url(), sql);
  }
}
