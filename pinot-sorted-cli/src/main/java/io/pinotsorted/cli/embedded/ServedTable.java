package io.pinotsorted.cli.embedded;

import com.google.common.cache.CacheBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.lang3.tuple.Pair;
import org.apache.pinot.core.data.manager.offline.OfflineTableDataManager;
import org.apache.pinot.segment.local.data.manager.SegmentDataManager;
import org.apache.pinot.segment.local.upsert.UpsertUtils;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.SegmentContext;
import org.apache.pinot.spi.config.table.TableType;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.utils.builder.TableConfigBuilder;

/** Pinot's table manager, with its reference counting, set up without Helix. */
final class ServedTable extends OfflineTableDataManager {
  /** Includes replaced and dropped segments until the last query lets go of them. */
  private final Set<Holder> undestroyed = ConcurrentHashMap.newKeySet();

  ServedTable(String tableNameWithType) {
    _tableNameWithType = tableNameWithType;
    _logger = LOGGER;
    // Remembers nothing, so that a query for a dropped segment is told that it is missing.
    _recentlyDeletedSegments = CacheBuilder.newBuilder().maximumSize(0).build();
    _cachedTableConfigAndSchema =
        Pair.of(
            new TableConfigBuilder(TableType.OFFLINE).setTableName(tableNameWithType).build(),
            new Schema());
  }

  synchronized void put(IndexSegment segment, boolean owned) {
    widenSchema(segment.getSegmentMetadata().getSchema());
    Holder holder = new Holder(segment, owned);
    undestroyed.add(holder);
    SegmentDataManager replaced = registerSegment(segment.getSegmentName(), holder);
    if (replaced != null) {
      replaced.offload();
      releaseSegment(replaced);
    }
  }

  synchronized void drop(String segmentName) {
    doOffloadSegment(segmentName);
  }

  List<String> segmentNames() {
    return _segmentDataManagerMap.keySet().stream().sorted().toList();
  }

  synchronized int referencesHeldByQueries() {
    return undestroyed.stream().mapToInt(SegmentDataManager::getReferenceCount).sum()
        - _segmentDataManagerMap.size();
  }

  /** A segment that carries upsert bitmaps is read through them, as in an upsert table. */
  @Override
  public List<SegmentContext> getSegmentContexts(
      List<IndexSegment> segments, Map<String, String> queryOptions) {
    List<SegmentContext> contexts = new ArrayList<>(segments.size());
    for (IndexSegment segment : segments) {
      SegmentContext context = new SegmentContext(segment);
      context.setQueryableDocIdsSnapshot(
          UpsertUtils.getQueryableDocIdsSnapshotFromSegment(segment));
      contexts.add(context);
    }
    return contexts;
  }

  /** With every column in the table's schema, Pinot reads defaults from segments that lack one. */
  synchronized void widenSchema(Schema added) {
    Schema schema = new Schema();
    schema.setSchemaName(_tableNameWithType);
    added.getAllFieldSpecs().forEach(schema::addField);
    _cachedTableConfigAndSchema.getRight().getAllFieldSpecs().stream()
        .filter(field -> !added.hasColumn(field.getName()))
        .forEach(schema::addField);
    _cachedTableConfigAndSchema = Pair.of(_cachedTableConfigAndSchema.getLeft(), schema);
  }

  private final class Holder extends SegmentDataManager {
    private final IndexSegment segment;
    private final boolean owned;

    Holder(IndexSegment segment, boolean owned) {
      this.segment = segment;
      this.owned = owned;
    }

    @Override
    public String getSegmentName() {
      return segment.getSegmentName();
    }

    @Override
    public IndexSegment getSegment() {
      return segment;
    }

    @Override
    public void doOffload() {
      if (owned) {
        segment.offload();
      }
    }

    @Override
    protected void doDestroy() {
      if (owned) {
        segment.destroy();
      }
      undestroyed.remove(this);
    }
  }
}
