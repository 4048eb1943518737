package io.pinotsorted.multistage;

import io.pinotsorted.core.protocol.SegmentColumn;
import io.pinotsorted.planner.statistics.Catalog;
import io.pinotsorted.planner.statistics.Table;
import io.pinotsorted.testkit.Fake;
import io.pinotsorted.testkit.table.TestTable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.lang3.tuple.Pair;
import org.apache.pinot.common.config.provider.TableCache;
import org.apache.pinot.common.request.BrokerRequest;
import org.apache.pinot.core.data.manager.InstanceDataManager;
import org.apache.pinot.core.data.manager.LogicalTableContext;
import org.apache.pinot.core.data.manager.offline.ImmutableSegmentDataManager;
import org.apache.pinot.core.routing.RoutingManager;
import org.apache.pinot.core.routing.RoutingTable;
import org.apache.pinot.core.routing.SegmentsToQuery;
import org.apache.pinot.core.routing.TablePartitionReplicatedServersInfo;
import org.apache.pinot.core.routing.TablePartitionReplicatedServersInfo.PartitionInfo;
import org.apache.pinot.core.routing.timeboundary.TimeBoundaryInfo;
import org.apache.pinot.core.transport.ServerInstance;
import org.apache.pinot.segment.local.data.manager.SegmentDataManager;
import org.apache.pinot.segment.local.data.manager.TableDataManager;
import org.apache.pinot.segment.local.indexsegment.immutable.ImmutableSegmentLoader;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.SegmentContext;
import org.apache.pinot.spi.config.table.TableType;
import org.apache.pinot.spi.data.LogicalTableConfig;
import org.apache.pinot.spi.data.PhysicalTableConfig;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.utils.ReadMode;
import org.apache.pinot.spi.utils.builder.LogicalTableConfigBuilder;
import org.apache.pinot.spi.utils.builder.TableNameBuilder;

/** Real segments, behind the interfaces that a cluster would serve from ZooKeeper. */
final class TestCatalog {
  /** A hybrid table's offline half serves {@code t <= TIME_BOUNDARY}. */
  static final int TIME_BOUNDARY = 50;

  static final int ROWS_CLAIMED = 100_000;

  private final Path folder;
  private final Map<String, TestTable> tables = new ConcurrentHashMap<>();
  private final Map<String, List<TestTable>> logicalTables = new ConcurrentHashMap<>();
  private final Map<String, SegmentDataManager> segments = new ConcurrentHashMap<>();
  private final AtomicInteger acquiredSegments = new AtomicInteger();

  /** A segment that the broker routes to, but that its server lacks; or null. */
  volatile String lostSegment;

  /** So that {@code AUTO} does not find the tables too small to be worth merging. */
  volatile int leastRowsClaimed = ROWS_CLAIMED;

  TestCatalog(Path folder) {
    this.folder = folder;
  }

  void add(TestTable table) throws Exception {
    Path written = table.write(folder);
    for (String name : table.segmentNames()) {
      segments.put(
          name,
          new ImmutableSegmentDataManager(
              ImmutableSegmentLoader.load(written.resolve(name).toFile(), ReadMode.mmap)));
    }
    tables.put(table.nameWithType(), table);
  }

  void addLogical(String name, List<TestTable> offlineTables) {
    logicalTables.put(name, offlineTables);
  }

  /**
   * What the servers would say of each table, if its every row stood for several with keys of their
   * own.
   */
  Map<String, Table> statistics(Collection<String> names) {
    return new Catalog(
            tableCache(),
            name -> CompletableFuture.completedFuture(Optional.of(sampled(tables.get(name)))),
            System::nanoTime)
        .tables(names);
  }

  private Table sampled(TestTable table) {
    int factor = Math.max(1, leastRowsClaimed / Math.max(1, table.rows().size()));
    List<String> names = table.segmentNames();
    return Table.sampled(
        names.stream()
            .flatMap(name -> SegmentColumn.of(segments.get(name).getSegment()).stream())
            .map(
                it ->
                    new SegmentColumn(
                        it.segment(),
                        it.rows() * factor,
                        it.column(),
                        it.sorted(),
                        it.distinct() * factor,
                        it.min(),
                        it.max(),
                        it.bytes()))
            .toList(),
        names.size(),
        Math.min(TestEngine.SERVERS, names.size()));
  }

  int acquiredSegments() {
    return acquiredSegments.get();
  }

  TableCache tableCache() {
    return new Fake<>(TableCache.class)
        .on("getActualTableName", a -> physicalNames().get((String) a[0]))
        .on("getActualLogicalTableName", a -> logicalTables.containsKey(a[0]) ? a[0] : null)
        .on("isLogicalTable", a -> logicalTables.containsKey(a[0]))
        .on("getTableNameMap", a -> physicalNames())
        .on(
            "getLogicalTableNameMap",
            a -> logicalTables.keySet().stream().collect(Collectors.toMap(n -> n, n -> n)))
        .on(
            "getTableConfig",
            a -> tables.containsKey(a[0]) ? tables.get(a[0]).config().build() : null)
        .on("getLogicalTableConfig", a -> logicalConfig((String) a[0]))
        .on("getSchema", a -> plannerSchema((String) a[0]))
        .build();
  }

  RoutingManager routing(List<ServerInstance> servers) {
    Map<String, ServerInstance> byId =
        servers.stream().collect(Collectors.toMap(ServerInstance::getInstanceId, s -> s));
    return new Fake<>(RoutingManager.class)
        .on("getEnabledServerInstanceMap", a -> byId)
        .on("getServingInstances", a -> byId.keySet())
        .on("routingExists", a -> tables.containsKey(a[0]))
        .on(
            "getRoutingTable",
            a -> route(a[1] instanceof String name ? tables.get(name) : tableOf(a[0]), servers))
        .on("getSegments", a -> allSegmentNames(tableOf(a[0])))
        .on("getTimeBoundaryInfo", a -> timeBoundary((String) a[0]))
        .on("getTablePartitionInfo", a -> null)
        .on("getTablePartitionReplicatedServersInfo", a -> partitions(tables.get(a[0]), servers))
        .build();
  }

  InstanceDataManager dataManager(String instanceId) {
    return new Fake<>(InstanceDataManager.class)
        .on("getInstanceId", a -> instanceId)
        .on("getTableDataManager", a -> tableDataManager(tables.get(a[0])))
        .on(
            "getLogicalTableContext",
            a -> {
              TestTable first = logicalTables.get(a[0]).get(0);
              return new LogicalTableContext(
                  logicalConfig((String) a[0]), first.schema(), first.config().build(), null);
            })
        .build();
  }

  private TableDataManager tableDataManager(TestTable table) {
    return new Fake<>(TableDataManager.class)
        .on("getTableName", a -> table.nameWithType())
        .on("isUpsertEnabled", a -> false)
        .on("isSegmentDeletedRecently", a -> false)
        .on("getCachedTableConfigAndSchema", a -> Pair.of(table.config().build(), table.schema()))
        .on(
            "acquireSegments",
            a -> {
              List<?> names = new ArrayList<>((List<?>) a[0]);
              if (names.remove(lostSegment)) {
                @SuppressWarnings("unchecked")
                List<String> notAcquired = (List<String>) a[a.length - 1];
                notAcquired.add(lostSegment);
              }
              acquiredSegments.addAndGet(names.size());
              return new ArrayList<>(names.stream().map(segments::get).toList());
            })
        .on("releaseSegment", a -> acquiredSegments.decrementAndGet())
        .on(
            "getSegmentContexts",
            a -> ((List<?>) a[0]).stream().map(s -> new SegmentContext((IndexSegment) s)).toList())
        .build();
  }

  private Map<String, String> physicalNames() {
    Map<String, String> names = new HashMap<>();
    for (TestTable table : tables.values()) {
      names.put(table.name(), table.name());
      names.put(table.nameWithType(), table.nameWithType());
    }
    return names;
  }

  private LogicalTableConfig logicalConfig(String name) {
    List<TestTable> parts = logicalTables.get(name);
    if (parts == null) {
      return null;
    }
    return new LogicalTableConfigBuilder()
        .setTableName(name)
        .setRefOfflineTableName(parts.get(0).nameWithType())
        .setPhysicalTableConfigMap(
            parts.stream()
                .collect(Collectors.toMap(TestTable::nameWithType, t -> new PhysicalTableConfig())))
        .build();
  }

  private Schema plannerSchema(String name) {
    String rawName = TableNameBuilder.extractRawTableName(name);
    List<TestTable> candidates =
        logicalTables.getOrDefault(
            name, tables.values().stream().filter(t -> t.name().equals(rawName)).toList());
    Schema schema = candidates.get(0).schema();
    tableCache().addBuiltInVirtualColumns(schema);
    return schema;
  }

  private TestTable tableOf(Object brokerRequest) {
    return tables.get(((BrokerRequest) brokerRequest).getQuerySource().getTableName());
  }

  private TimeBoundaryInfo timeBoundary(String offlineName) {
    String realtimeName =
        TableNameBuilder.forType(TableType.REALTIME)
            .tableNameWithType(TableNameBuilder.extractRawTableName(offlineName));
    return tables.containsKey(realtimeName) ? new TimeBoundaryInfo("t", "" + TIME_BOUNDARY) : null;
  }

  private static List<String> allSegmentNames(TestTable table) {
    return table == null ? List.of() : table.segmentNames();
  }

  /** Segments go to the servers in turn. */
  private static List<String> segmentNamesOn(TestTable table, int server) {
    List<String> names = table.segmentNames();
    return IntStream.iterate(server, i -> i < names.size(), i -> i + TestEngine.SERVERS)
        .mapToObj(names::get)
        .toList();
  }

  private static RoutingTable route(TestTable table, List<ServerInstance> servers) {
    if (table == null) {
      return null;
    }
    Map<ServerInstance, SegmentsToQuery> routes = new HashMap<>();
    for (int server = 0; server < servers.size(); server++) {
      List<String> names = segmentNamesOn(table, server);
      if (!names.isEmpty()) {
        routes.put(servers.get(server), new SegmentsToQuery(names, List.of()));
      }
    }
    return new RoutingTable(routes, List.of(), 0);
  }

  /** Claims one partition of the first column a server: true only of tables built that way. */
  private static TablePartitionReplicatedServersInfo partitions(
      TestTable table, List<ServerInstance> servers) {
    PartitionInfo[] partitions = new PartitionInfo[servers.size()];
    for (int server = 0; server < partitions.length; server++) {
      partitions[server] =
          new PartitionInfo(
              Set.of(servers.get(server).getInstanceId()), segmentNamesOn(table, server));
    }
    return new TablePartitionReplicatedServersInfo(
        table.nameWithType(),
        table.columns().get(0).name(),
        "Modulo",
        partitions.length,
        partitions,
        List.of());
  }
}
