package io.pinotsorted.core.memory;

import io.pinotsorted.core.config.Exactness;
import io.pinotsorted.core.config.ServerKey;
import io.pinotsorted.core.config.Syntax;
import io.pinotsorted.core.error.SortedError;
import io.pinotsorted.core.parallel.WorkerPool;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ForkJoinPool;
import org.apache.pinot.common.utils.config.QueryOptionsUtils;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.apache.pinot.spi.query.QueryThreadContext;
import org.apache.pinot.spi.utils.CommonConstants.Server;

/** One process's memory, disk and spill folder, shared by all of its queries. Thread-safe. */
public final class Resources {
  /** Memory for all queries together; by default an eighth of the heap. */
  public static final ServerKey<Long> SERVER_MEMORY_KEY =
      new ServerKey<>(
          "sorted.server.memory.bytes", Syntax.bytes(), Runtime.getRuntime().maxMemory() / 8);

  /** Disk for all queries together. */
  public static final ServerKey<Long> SERVER_SPILL_BYTES_KEY =
      new ServerKey<>("sorted.server.spill.bytes", Syntax.bytes(), 32L << 30);

  /** The folder on whose disk rows are spilled; by default {@code java.io.tmpdir}. */
  public static final ServerKey<String> SPILL_DIR_KEY =
      new ServerKey<>("sorted.spill.dir", Syntax.text(), System.getProperty("java.io.tmpdir"));

  private static final Map<List<Object>, Resources> SHARED = new ConcurrentHashMap<>();

  private final ResourceSettings defaults;
  private final Budget memory;
  private final Budget disk;
  private final SpillFolder folder;
  private final long heapCeiling;
  private final int maxThreads;
  private final boolean heedsQueries;
  private final Map<Object, QueryShare> running = new HashMap<>();

  /** The budgets that all operators of one query draw on. */
  final class QueryShare {
    final Budget memory;
    final Budget disk;
    private final Object queryId;
    private int workspaces;

    private QueryShare(Object queryId, ResourceSettings settings) {
      this.queryId = queryId;
      memory =
          new Budget(ResourceSettings.MEMORY::name, settings.memoryBytes(), Resources.this.memory);
      disk =
          new Budget(
              ResourceSettings.SPILL_BYTES::name, settings.spillBytes(), Resources.this.disk);
    }

    /** Fails the query if what cannot spill has grown to threaten the process. */
    void checkHeap() {
      if (Resources.this.memory.used() > heapCeiling) {
        throw SortedError.SORTED_MEMORY_LIMIT.exception(
            "Rows that cannot spill need over %d bytes, which is half of the heap or, if that is more, %s. Ask for fewer rows or columns, run fewer such queries at once, or raise either"
                .formatted(heapCeiling, SERVER_MEMORY_KEY.fullName()));
      }
    }

    void leave() {
      synchronized (running) {
        if (--workspaces == 0) {
          running.remove(queryId);
        }
      }
    }
  }

  private Resources(PinotConfiguration config, boolean heedsQueries) {
    this.heedsQueries = heedsQueries;
    defaults = ResourceSettings.ofServer(config);
    memory = new Budget(SERVER_MEMORY_KEY::fullName, SERVER_MEMORY_KEY.read(config), null);
    disk = new Budget(SERVER_SPILL_BYTES_KEY::fullName, SERVER_SPILL_BYTES_KEY.read(config), null);
    folder = new SpillFolder(Path.of(SPILL_DIR_KEY.read(config)));
    maxThreads = config.getProperty(Server.MAX_EXECUTION_THREADS, 0);
    heapCeiling = Math.max(Runtime.getRuntime().maxMemory() / 2, memory.limit());
  }

  /** The one set for these settings. A server starts the plugin twice, once for each engine. */
  public static Resources shared(PinotConfiguration config) {
    List<Object> settings =
        List.of(
            ResourceSettings.ofServer(config),
            SERVER_MEMORY_KEY.read(config),
            SERVER_SPILL_BYTES_KEY.read(config),
            SPILL_DIR_KEY.read(config));
    return SHARED.computeIfAbsent(settings, absent -> start(config));
  }

  /**
   * A broker's. It spills nothing, and fails a query whose rows would take half of its heap. The
   * budgets that a query asks for are the servers' business.
   */
  public static Resources ofBroker() {
    Map<String, Object> noSpill = Map.of(ResourceSettings.SPILL_KEY.name(), false);
    return SHARED.computeIfAbsent(
        List.of(), absent -> new Resources(new PinotConfiguration(noSpill), false));
  }

  /**
   * Makes a set of its own. It checks the keys, and removes what a crashed process left.
   *
   * @param config the {@code pinot.server.query.executor.*} keys, without that prefix
   */
  public static Resources start(PinotConfiguration config) {
    Resources resources = new Resources(config, true);
    if (resources.defaults.spill()) {
      resources.folder.prepare();
    }
    return resources;
  }

  /**
   * Opens a workspace for one operator of a query. The caller closes it on every exit.
   *
   * @param queryId workspaces with equal ids share the query's budgets
   * @param checkpoint called often, also while waiting; it throws to end a query that has timed out
   *     or been cancelled
   */
  public Workspace open(Object queryId, Map<String, String> queryOptions, Runnable checkpoint) {
    return open(queryId, queryOptions, List.of(), checkpoint);
  }

  /** The same, for an operator whose spills count in the meters of {@code tables}. */
  public Workspace open(
      Object queryId, Map<String, String> queryOptions, List<String> tables, Runnable checkpoint) {
    ResourceSettings settings = heedsQueries ? defaults.withQueryOptions(queryOptions) : defaults;
    synchronized (running) {
      QueryShare share = running.computeIfAbsent(queryId, id -> new QueryShare(id, settings));
      share.workspaces++;
      return new Workspace(
          settings,
          share,
          folder,
          tables,
          heedsQueries && Exactness.isStreamed(queryOptions),
          checkpoint);
    }
  }

  /** For an operator that Pinot gives no pool. A query may lower its server's limit on threads. */
  public WorkerPool newWorkers(Map<String, String> queryOptions) {
    int asked =
        Objects.requireNonNullElse(QueryOptionsUtils.getMaxExecutionThreads(queryOptions), 0);
    return WorkerPool.of(
        QueryThreadContext.contextAwareExecutorService(ForkJoinPool.commonPool()),
        asked > 0 && maxThreads > 0 ? Math.min(asked, maxThreads) : Math.max(asked, maxThreads));
  }

  /** What names a multi-stage query in all of its stages. */
  public static Object queryId(String broker, long request) {
    return Map.entry(broker, request);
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
