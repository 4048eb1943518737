package io.pinotsorted.bench.cases;

import io.pinotsorted.bench.data.Events;
import io.pinotsorted.bench.engine.Contestant;
import io.pinotsorted.bench.engine.Engines;
import io.pinotsorted.bench.engine.Query;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;

/**
 * An ordered selection of every column of a table of events.
 *
 * @param valBelow the filter, {@code val < valBelow}, if there is one
 * @param doubled selects {@code amount * 2} in place of {@code amount}
 * @param pluginOptions {@code name=value} query options for the contestants that use the plugin
 */
record Selection(
    Events table,
    Order order,
    OptionalInt valBelow,
    Route route,
    boolean doubled,
    List<String> pluginOptions) {
  /** How the rows leave the server. */
  enum Route {
    /** In blocks, as to the multi-stage engine. */
    STREAMING,
    /** The same from the plan maker alone, with no segment pruner before it. */
    UNPRUNED,
    /** In one block. */
    SINGLE_STAGE,
    /** Serialised, over loopback, and decoded. */
    GRPC,
    /** The same from two servers, merged by the ordered reader. */
    READER
  }

  static Selection of(Events table) {
    return new Selection(table, Order.ASC, OptionalInt.empty(), Route.STREAMING, false, List.of());
  }

  Selection by(Order newOrder) {
    return new Selection(table, newOrder, valBelow, route, doubled, pluginOptions);
  }

  Selection keeping(double percent) {
    OptionalInt bound = OptionalInt.of((int) Math.round(Events.VAL_RANGE * percent / 100));
    return new Selection(table, order, bound, route, doubled, pluginOptions);
  }

  Selection via(Route newRoute) {
    return new Selection(table, order, valBelow, newRoute, doubled, pluginOptions);
  }

  Selection doubling() {
    return new Selection(table, order, valBelow, route, true, pluginOptions);
  }

  Selection with(List<String> moreOptions) {
    List<String> options = new ArrayList<>(pluginOptions);
    options.addAll(moreOptions);
    return new Selection(table, order, valBelow, route, doubled, List.copyOf(options));
  }

  String sql(Contestant contestant, int limit) {
    StringBuilder sql = new StringBuilder(Query.settings(options(contestant)));
    String columns = String.join(", ", table.columnNames());
    sql.append("SELECT ").append(doubled ? columns.replace("amount", "amount * 2") : columns);
    sql.append(" FROM ").append(table.tableName());
    valBelow.ifPresent(bound -> sql.append(" WHERE val < ").append(bound));
    if (contestant != Contestant.FLOOR) {
      sql.append(" ORDER BY ").append(order.sql(hasNulls()));
    }
    // A limit, however large, would make DuckDB keep a heap where a plain sort is faster.
    if (!contestant.isDuckDb() || limit < table.totalRows()) {
      sql.append(" LIMIT ").append(limit);
    }
    return sql.toString();
  }

  private boolean hasNulls() {
    return table.shape() == Events.Shape.NULLS;
  }

  private List<String> options(Contestant contestant) {
    List<String> options = new ArrayList<>();
    if (contestant.isDuckDb()) {
      return options;
    }
    options.add(Engines.threadsOf(contestant));
    if (hasNulls()) {
      options.add("enableNullHandling=true");
    }
    if (contestant.usesPlugin()) {
      String mode = contestant == Contestant.AUTO ? "AUTO" : "ON";
      options.add("sortedSelectionMergeMode='" + mode + "'");
      if (route == Route.SINGLE_STAGE) {
        options.add("sortedSelectionMergeSingleStage=true");
      }
      options.addAll(pluginOptions);
    }
    return options;
  }
}
