package io.pinotsorted.bench.engine;

import io.pinotsorted.bench.data.DataCache;
import io.pinotsorted.bench.data.Dataset;
import io.pinotsorted.it.cluster.Jvm;
import io.pinotsorted.it.cluster.LocalCluster;
import io.pinotsorted.it.cluster.NodeSetup;
import io.pinotsorted.it.cluster.Probes;
import io.pinotsorted.it.cluster.Rerun;
import io.pinotsorted.it.table.Table;
import io.pinotsorted.it.table.TableLoader;
import io.pinotsorted.orderby.SortedSelectionPlanMaker;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.pinot.core.plan.maker.InstancePlanMakerImplV2;
import org.apache.pinot.core.query.scheduler.resources.ResourceManager;
import org.apache.pinot.spi.utils.CommonConstants.Server;
import org.jspecify.annotations.Nullable;

/** Opens what a case needs, and keeps it for as long as the next cases use the same tables. */
public final class Engines implements AutoCloseable {
  public static final int CORES = Runtime.getRuntime().availableProcessors();

  /** Left alone, Pinot gives a query half of the cores. */
  public static final String EVERY_CORE = "maxExecutionThreads=" + CORES;

  public static final Jvm CLUSTER_JVM = Jvm.withFlags("-XX:+UseG1GC", "-Xms2g", "-Xmx2g");

  private static final Map<String, String> PLUGIN_PRUNERS =
      Map.of("pruner.class", "ColumnValueSegmentPruner,BloomFilterSegmentPruner");

  private final DataCache cache;
  private final ExecutorService workers =
      Executors.newFixedThreadPool(ResourceManager.DEFAULT_QUERY_WORKER_THREADS);
  private final List<Path> baselineJars;
  private final Map<Contestant, PinotServer> servers = new EnumMap<>(Contestant.class);
  private final Map<String, Object> opened = new LinkedHashMap<>();
  private List<Dataset> datasets = List.of();
  private @Nullable LocalCluster cluster;

  public Engines(DataCache cache) {
    this(cache, List.of());
  }

  public Engines(DataCache cache, List<Path> baselineJars) {
    this.cache = cache;
    this.baselineJars = baselineJars;
  }

  /** Turns to these tables, and closes everything that was opened for others. */
  public void use(List<Dataset> next) throws Exception {
    if (!next.equals(datasets)) {
      closeOpened();
      datasets = next;
    }
  }

  public static String threadsOf(Contestant contestant) {
    return contestant == Contestant.ONE_THREAD ? "maxExecutionThreads=1" : EVERY_CORE;
  }

  public PinotServer pinot(Contestant contestant) {
    return servers.computeIfAbsent(hostOf(contestant), this::newServer);
  }

  /** Contestants that differ only in their SQL share a server. */
  private static Contestant hostOf(Contestant contestant) {
    return switch (contestant) {
      case AUTO, ONE_THREAD -> Contestant.ON;
      case FLOOR -> Contestant.STOCK;
      default -> contestant;
    };
  }

  private PinotServer newServer(Contestant host) {
    return switch (host) {
      case ON -> new PinotServer(new SortedSelectionPlanMaker(), PLUGIN_PRUNERS, workers);
      case BASELINE ->
          new PinotServer(BaselinePlanMaker.load(baselineJars), PLUGIN_PRUNERS, workers);
      default -> new PinotServer(new InstancePlanMakerImplV2(), Map.of(), workers);
    };
  }

  /** The keys by which an embedded server differs from the documented install. */
  private Map<String, String> overrides(Contestant host) {
    return switch (host) {
      case ON -> Map.of();
      case BASELINE -> BaselinePlanMaker.config(baselineJars);
      default ->
          Map.of(
              Server.PLAN_MAKER_CLASS,
              Server.DEFAULT_QUERY_EXECUTOR_PLAN_MAKER_CLASS,
              "pruner.class",
              String.join(",", Server.DEFAULT_QUERY_EXECUTOR_PRUNER_CLASS));
    };
  }

  public LoadedTable segments(Dataset dataset) throws Exception {
    return once(
        dataset.id(), LoadedTable.class, () -> LoadedTable.load(dataset, cache.segments(dataset)));
  }

  public GrpcServer grpc(Contestant contestant, Dataset dataset) throws Exception {
    Contestant host = hostOf(contestant);
    return once(
        host + " server",
        GrpcServer.class,
        () -> new GrpcServer(overrides(host), segments(dataset)));
  }

  /** The reader itself is always this build's; only its servers' plan maker is the contestant's. */
  public Reader reader(Contestant contestant) throws Exception {
    return once(
        contestant + " reader",
        Reader.class,
        () -> new Reader(datasets, cache, overrides(contestant)));
  }

  /** Starts the run's one cluster. Each table must be sorted on its first column. */
  public void startCluster(Collection<Dataset> tables) throws IOException {
    LocalCluster started = LocalCluster.start(CLUSTER_JVM, NodeSetup.PLUGIN);
    cluster = started;
    for (Dataset dataset : tables) {
      Table table = new Table(dataset.tableName()).sortedOn(dataset.columnNames().get(0));
      dataset.columns().forEach(column -> table.column(column.name(), column.type()));
      dataset.columns().stream().filter(Dataset.Column::raw).forEach(it -> table.raw(it.name()));
      dataset.configure(table);
      for (int segment = 0; segment < dataset.segments(); segment++) {
        if (segment < dataset.segments() - dataset.consuming()) {
          table.segment(segment % started.servers().size(), dataset.rows(segment));
        } else {
          List<@Nullable Object[]> rows = dataset.rows(segment);
          table.withRealtimeSegments().committingEvery(rows.size() + 1).consuming(rows);
        }
      }
      new TableLoader(started, cache.archives(dataset)).load(table);
    }
  }

  public URI controller() {
    return Objects.requireNonNull(cluster, "No cluster was started").controller().url();
  }

  public BrokerQuery onCluster(String sql) {
    LocalCluster started = Objects.requireNonNull(cluster, "No cluster was started");
    return new BrokerQuery(
        started.broker().allowing(Rerun.EXACT),
        new Probes(started.servers()),
        new Probes(started.nodes()),
        sql);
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
    if (cluster != null) {
      cluster.close();
    }
    closeOpened();
  }
}
