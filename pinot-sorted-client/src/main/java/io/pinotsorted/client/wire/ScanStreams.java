package io.pinotsorted.client.wire;

import io.pinotsorted.client.catalog.Route;
import io.pinotsorted.client.sql.Scan;
import io.pinotsorted.core.error.SortedError;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.merge.StreamMerge;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.OrderedStream;
import java.util.ArrayList;
import java.util.List;
import org.apache.pinot.common.request.PinotQuery;
import org.apache.pinot.common.utils.DataSchema;
import org.jspecify.annotations.Nullable;

/** One scan, running on each of its table's servers, and the one schema that they must share. */
public final class ScanStreams {
  private final CallGroup calls;
  private final Scan scan;
  private final List<ServerRows> streams = new ArrayList<>();
  private @Nullable DataSchema schema;

  /** Starts the calls. Each server sends at most {@code rowsNeeded} rows. */
  public ScanStreams(CallGroup calls, Scan scan, long rowsNeeded) {
    this.calls = calls;
    this.scan = scan;
    PinotQuery query = scan.limitedTo(rowsNeeded);
    int[] positions = scan.columns().stream().mapToInt(scan.sent()::indexOf).toArray();
    for (Route route : rowsNeeded == 0 ? List.<Route>of() : scan.routes()) {
      streams.add(new ServerRows(calls.start(route, query), positions, rowsNeeded, this::check));
    }
  }

  /** Waits for a server to say what the types are. A server with no rows may never say. */
  public DataSchema awaitSchema() {
    for (int i = 0; i < streams.size() && schema == null; i++) {
      streams.get(i).load();
    }
    return schema == null ? scan.schemaWithoutRows(calls::answerWhole) : schema;
  }

  /** All servers' rows in order. A block with other types than {@code expected} is an error. */
  public OrderedStream merge(DataSchema expected, KeyOrder order, Workspace workspace) {
    schema = expected;

    return new StreamMerge(
        streams.stream().map(rows -> rows.inOrder(order)).toList(), order, workspace);
  }

  private void check(Route route, DataSchema offered) {
    DataSchema expected = schema == null ? offered : schema;
    schema = expected;
    for (int i = 0; i < expected.size(); i++) {
      if (offered.getColumnDataType(i).getStoredType()
          != expected.getColumnDataType(i).getStoredType()) {
        throw SortedError.SORTED_SCHEMA_MISMATCH.exception(
            "%s is %s on server %s, but %s elsewhere in %s. Reload the table's segments"
                .formatted(
                    offered.getColumnName(i),
                    offered.getColumnDataType(i),
                    route.serverName(),
                    expected.getColumnDataType(i),
                    scan.table().name()));
      }
    }
  }
}
