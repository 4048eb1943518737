package io.pinotsorted.client.wire;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.pinot.common.datatable.DataTable.MetadataKey;

/** One query's counts, added up over its streams. */
public final class Statistics {
  public static final String ROWS_RECEIVED = "numRowsReceived";
  public static final String GROUPS_DROPPED = "numGroupsLimitReached";
  public static final String BYTES_SPILLED = "numBytesSpilled";
  public static final String SEEKS = "numSeeks";
  public static final String STREAMS = "numStreams";
  public static final String STREAMS_STOPPED = "numStreamsStopped";

  private static final List<MetadataKey> SUMMED =
      List.of(
          MetadataKey.TOTAL_DOCS,
          MetadataKey.NUM_DOCS_SCANNED,
          MetadataKey.NUM_ENTRIES_SCANNED_IN_FILTER,
          MetadataKey.NUM_ENTRIES_SCANNED_POST_FILTER,
          MetadataKey.NUM_SEGMENTS_QUERIED,
          MetadataKey.NUM_SEGMENTS_PROCESSED,
          MetadataKey.NUM_SEGMENTS_MATCHED,
          MetadataKey.NUM_SEGMENTS_PRUNED_BY_SERVER,
          MetadataKey.NUM_CONSUMING_SEGMENTS_QUERIED);

  private final Map<String, Long> counts = new TreeMap<>();

  public Statistics() {
    Stream.of(ROWS_RECEIVED, SEEKS, STREAMS, STREAMS_STOPPED).forEach(name -> add(name, 0));
    SUMMED.forEach(key -> add(key.getName(), 0));
  }

  public void add(String name, long amount) {
    counts.merge(name, amount, Long::sum);
  }

  public void addReport(Map<String, String> metadata) {
    for (MetadataKey key : SUMMED) {
      add(key.getName(), Long.parseLong(metadata.getOrDefault(key.getName(), "0")));
    }
  }

  public Map<String, Long> snapshot() {
    return Collections.unmodifiableMap(new TreeMap<>(counts));
  }
}
