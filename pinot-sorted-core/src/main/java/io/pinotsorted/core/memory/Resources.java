package io.pinotsorted.core.memory;

import io.pinotsorted.core.config.ServerKey;
import io.pinotsorted.core.config.Syntax;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.pinot.spi.env.PinotConfiguration;

/** One process's memory, disk and spill folder, shared by all of its queries. Thread-safe. */
public final class Resources {
  /** Memory for all queries together; by default an eighth of the heap. */
  public static final ServerKey<Long> SERVER_MEMORY_KEY =
      new ServerKey<>(
          "sorted.join.server.memory.bytes", Syntax.bytes(), Runtime.getRuntime().maxMemory() / 8);

  /** Disk for all queries together. */
  public static final ServerKey<Long> SERVER_SPILL_BYTES_KEY =
      new ServerKey<>("sorted.join.server.spill.bytes", Syntax.bytes(), 32L << 30);

  /** The folder on whose disk rows are spilled; by default {@code java.io.tmpdir}. */
  public static final ServerKey<String> SPILL_DIR_KEY =
      new ServerKey<>("sorted.join.spill.dir", Syntax.text(), System.getProperty("java.io.tmpdir"));

  private final ResourceSettings defaults;
  private final Budget memory;
  private final Budget disk;
  private final SpillFolder folder;
  private final Map<String, QueryShare> running = new HashMap<>();

  /** The budgets that all operators of one query draw on. */
  final class QueryShare {
    final Budget memory;
    final Budget disk;
    private final String queryId;
    private int workspaces;

    private QueryShare(String queryId, ResourceSettings settings) {
      this.queryId = queryId;
      memory =
          new Budget(ResourceSettings.MEMORY.name(), settings.memoryBytes(), Resources.this.memory);
      disk =
          new Budget(
              ResourceSettings.SPILL_BYTES.name(), settings.spillBytes(), Resources.this.disk);
    }

    void leave() {
      synchronized (running) {
        if (--workspaces == 0) {
          running.remove(queryId);
        }
      }
    }
  }

  private Resources(PinotConfiguration config) {
    defaults = ResourceSettings.ofServer(config);
    memory = new Budget(SERVER_MEMORY_KEY.fullName(), SERVER_MEMORY_KEY.read(config), null);
    disk = new Budget(SERVER_SPILL_BYTES_KEY.fullName(), SERVER_SPILL_BYTES_KEY.read(config), null);
    folder = new SpillFolder(Path.of(SPILL_DIR_KEY.read(config)));
  }

  /**
   * Checks the keys and removes what a crashed process left. Call it once a process.
   *
   * @param config the {@code pinot.server.query.executor.*} keys, without that prefix
   */
  public static Resources start(PinotConfiguration config) {
    Resources resources = new Resources(config);
    if (resources.defaults.spill()) {
      resources.folder.prepare();
    }
    return resources;
  }

  /**
   * Opens a workspace for one thread of a query. The caller closes it on every exit.
   *
   * @param queryId workspaces with the same id share the query's budgets
   * @param checkpoint called often, also while waiting; it throws to end a query that has timed out
   *     or been cancelled
   */
  public Workspace open(String queryId, Map<String, String> queryOptions, Runnable checkpoint) {
    ResourceSettings settings = defaults.withQueryOptions(queryOptions);
    synchronized (running) {
      QueryShare share = running.computeIfAbsent(queryId, id -> new QueryShare(id, settings));
      share.workspaces++;
      return new Workspace(settings, share, folder, checkpoint);
    }
  }

  public long memoryInUse() {
    return memory.used();
  }

  public long diskInUse() {
    return disk.used();
  }

  /** The number of queries that have a workspace open. */
  public int runningQueries() {
    synchronized (running) {
      return running.size();
    }
  }
}
