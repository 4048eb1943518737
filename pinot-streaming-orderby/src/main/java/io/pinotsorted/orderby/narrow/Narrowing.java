package io.pinotsorted.orderby.narrow;

import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import org.apache.pinot.common.datatable.DataTable.MetadataKey;
import org.apache.pinot.segment.spi.SegmentContext;

/**
 * A query's segments, less documents that cannot change its answer. They are hidden as an upsert
 * hides them, so any plan can run on what is left.
 *
 * @param segments at least one
 * @param docsRead how many it took to find them
 */
public record Narrowing(List<SegmentContext> segments, long docsRead, long entriesScanned) {
  /** Adds what it read to the statistics of a response. */
  public void addTo(Map<String, String> metadata) {
    BinaryOperator<String> sum = (a, b) -> Long.toString(Long.parseLong(a) + Long.parseLong(b));
    metadata.merge(MetadataKey.NUM_DOCS_SCANNED.getName(), Long.toString(docsRead), sum);
    metadata.merge(
        MetadataKey.NUM_ENTRIES_SCANNED_IN_FILTER.getName(), Long.toString(entriesScanned), sum);
  }
}
