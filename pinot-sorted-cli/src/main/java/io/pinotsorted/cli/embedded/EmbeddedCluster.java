package io.pinotsorted.cli.embedded;

import io.pinotsorted.cli.files.SegmentSet;
import io.pinotsorted.client.catalog.Catalog;
import io.pinotsorted.client.catalog.Route;
import io.pinotsorted.client.catalog.Table;
import io.pinotsorted.client.run.BatchedRows;
import io.pinotsorted.client.sql.Statement;
import io.pinotsorted.core.config.ServerKey;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.pinot.segment.spi.ColumnMetadata;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.spi.utils.builder.TableNameBuilder;

/** Folders of segments, served as tables by embedded servers. */
public final class EmbeddedCluster implements AutoCloseable {
  private final List<EmbeddedServer> servers = new ArrayList<>();
  private final List<SegmentSet> segmentSets = new ArrayList<>();
  private final List<Table> tables = new ArrayList<>();

  private EmbeddedCluster() {}

  /**
   * Deals each table's segments out to the servers in turn.
   *
   * @param folders by table name
   * @param notes is told of files that were passed over
   */
  public static EmbeddedCluster start(
      Map<String, Path> folders, int numServers, Consumer<String> notes) throws IOException {
    EmbeddedCluster cluster = new EmbeddedCluster();
    try {
      for (Path folder : folders.values()) {
        cluster.segmentSets.add(SegmentSet.open(folder, notes));
      }
      for (int i = 0; i < numServers; i++) {
        ServerSettings settings = new ServerSettings();
        ServerKey.inSystemProperties().forEach(settings::config);
        cluster.servers.add(EmbeddedServer.start(settings));
      }
      Iterator<SegmentSet> sets = cluster.segmentSets.iterator();
      folders.keySet().forEach(name -> cluster.serve(name, sets.next()));
      return cluster;
    } catch (IOException | RuntimeException e) {
      cluster.close();
      throw e;
    }
  }

  public Catalog catalog() {
    return Catalog.of(tables);
  }

  /** For a statement that {@link Statement#isAggregate}. All of its rows are held. */
  public BatchedRows aggregate(Statement statement) {
    return Reducer.query(statement, catalog(), servers);
  }

  public List<EmbeddedServer> servers() {
    return List.copyOf(servers);
  }

  @Override
  public void close() {
    servers.forEach(EmbeddedServer::close);
    segmentSets.forEach(SegmentSet::close);
  }

  private void serve(String name, SegmentSet set) {
    String typed = EmbeddedServer.typedName(name);
    List<IndexSegment> segments = set.segments();
    for (int i = 0; i < segments.size(); i++) {
      servers.get(i % servers.size()).lendSegment(typed, segments.get(i));
    }
    List<Route> routes = new ArrayList<>();
    for (EmbeddedServer server : servers.subList(0, Math.min(servers.size(), segments.size()))) {
      server.addColumns(typed, set.schema());
      routes.add(new Route(server.address(), typed, server.segmentNames(typed), null));
    }
    tables.add(
        new Table(
            TableNameBuilder.extractRawTableName(name), set.schema(), sortedColumns(set), routes));
  }

  /** A column of one value counts as sorted, but says nothing of the order of the rows. */
  private static Set<String> sortedColumns(SegmentSet set) {
    Map<String, Integer> votes = new HashMap<>();
    for (IndexSegment segment : set.segments()) {
      for (ColumnMetadata column : segment.getSegmentMetadata().getColumnMetadataMap().values()) {
        if (column.isSorted() && column.getCardinality() != 1) {
          votes.merge(column.getColumnName(), 1, Integer::sum);
        }
      }
    }
    votes.values().removeIf(count -> 2 * count < set.segments().size());
    return Set.copyOf(votes.keySet());
  }
}
