package io.pinotsorted.planner.reduce;

import io.pinotsorted.core.error.SortedError;
import io.pinotsorted.core.protocol.GroupPages;
import io.pinotsorted.core.stream.Batch;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.pinot.common.datatable.DataTable;
import org.apache.pinot.common.request.PinotQuery;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.core.transport.ServerRoutingInstance;
import org.apache.pinot.spi.exception.QueryErrorCode;
import org.apache.pinot.spi.exception.QueryException;
import org.apache.pinot.spi.utils.CommonConstants.Broker.Request.QueryOptionKey;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A broker's half of {@link GroupPages}. Closing it frees whatever the servers still hold. */
final class ServerPages implements AutoCloseable {
  private static final Logger LOGGER = LoggerFactory.getLogger(ServerPages.class);

  /** A server that misses the message frees its pages at the query's deadline. */
  private static final long CLOSE_TIMEOUT_MS = 1000;

  private final Servers servers;
  private final String id;
  private final DataSchema schema;
  private final long deadlineMs;
  private final Set<ServerRoutingInstance> unfinished = new HashSet<>();

  ServerPages(Servers servers, String id, DataSchema schema, long deadlineMs) {
    this.servers = servers;
    this.id = id;
    this.schema = schema;
    this.deadlineMs = deadlineMs;
  }

  /** Each server's first page, or else a table of Pinot's. */
  Map<ServerRoutingInstance, DataTable> open(Consumer<PinotQuery> request) {
    unfinished.addAll(servers.all());
    Map<ServerRoutingInstance, DataTable> answers = ask(servers.all(), request);
    unfinished.removeIf(server -> !GroupPages.isPage(Objects.requireNonNull(answers.get(server))));
    return answers;
  }

  Batch read(ServerRoutingInstance server, DataTable page) {
    if (!GroupPages.hasMore(page)) {
      unfinished.remove(server);
    }
    return GroupPages.groupsIn(page, schema);
  }

  /** Null is the end. */
  @Nullable Batch next(ServerRoutingInstance server) {
    if (!unfinished.contains(server)) {
      return null;
    }
    DataTable page = ask(Set.of(server), message(GroupPages.NEXT)).get(server);
    if (page == null || !GroupPages.isPage(page)) {
      throw SortedError.SORTED_INCOMPLETE_RESULT.exception(
          server.getInstanceId()
              + " lost its groups, or all of its segments, while they were read. Run the query again");
    }
    return read(server, page);
  }

  @Override
  public void close() {
    try {
      if (!unfinished.isEmpty() && System.currentTimeMillis() < deadlineMs) {
        servers.ask(unfinished, message(GroupPages.CLOSE), CLOSE_TIMEOUT_MS);
      }
    } catch (QueryException e) {
      LOGGER.info("Some servers keep their groups until the query's deadline: {}", e.getMessage());
    }
  }

  /**
   * It keeps the segments, as a query reaches the plugin only if it has one that no filter prunes.
   */
  private Consumer<PinotQuery> message(String option) {
    return query -> {
      query.unsetFilterExpression();
      query.putToQueryOptions(QueryOptionKey.IGNORE_MISSING_SEGMENTS, "true");
      query.putToQueryOptions(option, id);
    };
  }

  private Map<ServerRoutingInstance, DataTable> ask(
      Set<ServerRoutingInstance> which, Consumer<PinotQuery> request) {
    Map<ServerRoutingInstance, DataTable> answers =
        servers.ask(which, request, Math.max(1, deadlineMs - System.currentTimeMillis()));
    for (DataTable answer : answers.values()) {
      for (Map.Entry<Integer, String> failure : answer.getExceptions().entrySet()) {
        throw QueryErrorCode.fromErrorCode(failure.getKey()).asException(failure.getValue());
      }
    }
    return answers;
  }
}
