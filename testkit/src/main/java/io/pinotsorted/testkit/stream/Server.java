package io.pinotsorted.testkit.stream;

import static org.testng.Assert.assertEquals;

import io.pinotsorted.core.memory.Resources;
import io.pinotsorted.core.memory.Workspace;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.pinot.spi.env.PinotConfiguration;

/** A process's resources, with a spill folder of its own. */
public final class Server implements AutoCloseable {
  public final Path folder;
  public final Resources resources;
  private final AtomicInteger queries = new AtomicInteger();

  /** Takes keys and their values in turn. */
  public Server(Object... keys) {
    try {
      folder = Files.createTempDirectory("spill folder");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Map<String, Object> config = new HashMap<>(pairs(keys));
    config.putIfAbsent("sorted.spill.dir", folder.toString());
    resources = Resources.start(new PinotConfiguration(config));
  }

  /** Starts a query, with options and their values in turn. */
  public Workspace query(Object... options) {
    return resources.open("query " + queries.incrementAndGet(), pairs(options), () -> {});
  }

  public void assertNothingHeld() {
    assertEquals(resources.memoryInUse(), 0, "memory");
    assertEquals(resources.diskInUse(), 0, "disk");
  }

  @Override
  public void close() throws IOException {
    assertNothingHeld();
    assertEquals(resources.runningQueries(), 0, "running queries");
    // Fails unless the folder is empty.
    Files.delete(folder);
  }

  public static Map<String, String> pairs(Object... namesAndValues) {
    Map<String, String> map = new HashMap<>();
    for (int i = 0; i < namesAndValues.length; i += 2) {
      map.put(namesAndValues[i].toString(), namesAndValues[i + 1].toString());
    }
    return map;
  }
}
