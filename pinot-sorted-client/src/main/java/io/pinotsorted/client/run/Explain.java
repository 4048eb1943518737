package io.pinotsorted.client.run;

import io.pinotsorted.client.sql.Scan;
import io.pinotsorted.client.sql.Statement;
import io.pinotsorted.client.wire.CallGroup;
import io.pinotsorted.client.wire.ServerCall;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.BatchRows;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.OrderedStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.pinot.common.datatable.DataTable;
import org.apache.pinot.common.request.PinotQuery;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.jspecify.annotations.Nullable;

/** Answers {@code EXPLAIN PLAN FOR}: the client's own steps, and below them the servers' plans. */
final class Explain implements OrderedStream {
  static final DataSchema SCHEMA =
      new DataSchema(new String[] {"plan"}, new ColumnDataType[] {ColumnDataType.STRING});

  private final CallGroup calls;
  private final List<@Nullable Object[]> rows = new ArrayList<>();

  Explain(CallGroup calls, Statement statement) {
    this.calls = calls;
    String limit = statement.limit() == Statement.NO_LIMIT ? "none" : "" + statement.limit();
    add(0, "OUTPUT(offset:%s,limit:%s)".formatted(statement.offset(), limit));
  }

  @Override
  public KeyOrder order() {
    return KeyOrder.NONE;
  }

  @Override
  public @Nullable Batch next() {
    Batch batch =
        rows.isEmpty() ? null : BatchRows.toBatch(rows, SCHEMA.getStoredColumnDataTypes());
    rows.clear();
    return batch;
  }

  @Override
  public void close() {
    rows.clear();
  }

  void add(int depth, String step) {
    rows.add(new Object[] {"  ".repeat(depth) + step});
  }

  /** Servers with the same plan share one entry. */
  void addScan(int depth, Scan scan, long rowsNeeded) {
    PinotQuery query = scan.limitedTo(rowsNeeded);
    query.setExplain(true);
    List<ServerCall> started = scan.routes().stream().map(to -> calls.start(to, query)).toList();
    add(
        depth,
        "MERGE_STREAMS(table:%s,order:%s,streams:%s)"
            .formatted(scan.table().name(), scan.orderBy(), started.size()));
    Map<List<String>, List<String>> serversByPlan = new LinkedHashMap<>();
    for (ServerCall call : started) {
      serversByPlan
          .computeIfAbsent(serverPlan(call), plan -> new ArrayList<>())
          .add(call.route().serverName() + "/" + call.route().tableWithType());
    }
    serversByPlan.forEach(
        (plan, servers) -> {
          add(depth + 1, "SERVERS(" + String.join(", ", servers) + ")");
          plan.forEach(step -> add(depth + 2, step));
        });
  }

  /** A server's rows are (operator, id, parent id). A negative id starts a group of segments. */
  private static List<String> serverPlan(ServerCall call) {
    List<String> lines = new ArrayList<>();
    Map<Integer, Integer> depths = new HashMap<>();
    for (DataTable table = call.next(); table != null; table = call.next()) {
      for (int row = 0; row < table.getNumberOfRows(); row++) {
        int id = table.getInt(row, 1);
        int depth = id < 0 ? 1 : depths.getOrDefault(table.getInt(row, 2), -1) + 1;
        depths.put(id, depth);
        lines.add("  ".repeat(depth) + table.getString(row, 0));
      }
    }
    return lines;
  }
}
