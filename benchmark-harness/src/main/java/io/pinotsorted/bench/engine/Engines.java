package io.pinotsorted.bench.engine;

import io.pinotsorted.bench.data.DataCache;
import io.pinotsorted.bench.data.Dataset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.pinot.core.query.scheduler.resources.ResourceManager;

/** Opens what a case needs, and keeps it for as long as the next cases use the same tables. */
public final class Engines implements AutoCloseable {
  public static final int CORES = Runtime.getRuntime().availableProcessors();

  /** Left alone, Pinot gives a query half of the cores. */
  public static final String EVERY_CORE = "maxExecutionThreads=" + CORES;

  private final DataCache cache;
  private final ExecutorService workers =
      Executors.newFixedThreadPool(ResourceManager.DEFAULT_QUERY_WORKER_THREADS);
  private final PinotServer stock = new PinotServer(false, workers);
  private final PinotServer plugin = new PinotServer(true, workers);
  private final Map<String, Object> opened = new LinkedHashMap<>();
  private List<Dataset> datasets = List.of();

  public Engines(DataCache cache) {
    this.cache = cache;
  }

  /** Turns to these tables, and closes everything that was opened for others. */
  public void use(List<Dataset> next) throws Exception {
    if (!next.equals(datasets)) {
      closeOpened();
      datasets = next;
    }
  }

  public PinotServer pinot(Contestant contestant) {
    return contestant.usesPlugin() ? plugin : stock;
  }

  public LoadedTable segments(Dataset dataset) throws Exception {
    return once(
        dataset.id(), LoadedTable.class, () -> LoadedTable.load(dataset, cache.segments(dataset)));
  }

  public GrpcServer grpc(Contestant contestant, Dataset dataset) throws Exception {
    boolean withPlugin = contestant.usesPlugin();
    String name = withPlugin ? "plugin server" : "stock server";
    return once(name, GrpcServer.class, () -> new GrpcServer(withPlugin, segments(dataset)));
  }

  public Reader reader() throws Exception {
    return once("reader", Reader.class, () -> new Reader(datasets, cache));
  }

  public DuckDb duckDb() throws Exception {
    return once("DuckDB", DuckDb.class, () -> new DuckDb(datasets, cache));
  }

  /** Makes a thing once for the current tables. */
  public <T> T once(String name, Class<T> type, Callable<T> maker) throws Exception {
    Object thing = opened.get(name);
    if (thing == null) {
      thing = maker.call();
      opened.put(name, thing);
    }
    return type.cast(thing);
  }

  private void closeOpened() throws Exception {
    // A server must stop before the segments that it was lent are unmapped.
    List<Object> newestFirst = new ArrayList<>(opened.values());
    Collections.reverse(newestFirst);
    for (Object thing : newestFirst) {
      if (thing instanceof AutoCloseable closeable) {
        closeable.close();
      }
    }
    opened.clear();
  }

  @Override
  public void close() throws Exception {
    workers.shutdownNow();
    closeOpened();
  }
}
