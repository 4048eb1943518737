package io.pinotsorted.planner.reduce;

import io.pinotsorted.core.config.MergeMode;
import io.pinotsorted.core.config.SortedExecution;
import io.pinotsorted.core.error.SortedError;
import io.pinotsorted.core.group.Aggregate;
import io.pinotsorted.core.group.GroupRequest;
import io.pinotsorted.core.group.WholeGroups;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.merge.StreamMerge;
import io.pinotsorted.core.protocol.GroupPages;
import io.pinotsorted.core.protocol.ServerNote;
import io.pinotsorted.core.sort.BatchSort;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.Key;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.OrderedStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.pinot.common.datatable.DataTable;
import org.apache.pinot.common.datatable.DataTable.MetadataKey;
import org.apache.pinot.common.request.PinotQuery;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.config.QueryOptionsUtils;
import org.apache.pinot.core.common.datatable.DataTableBuilderFactory;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.core.transport.ServerRoutingInstance;
import org.apache.pinot.spi.utils.CommonConstants.Server;
import org.jspecify.annotations.Nullable;

/**
 * Merges the servers' groups in key order, so that each is whole before it is filtered or ranked.
 * It holds a page of groups from each server, and those that lead the answer.
 *
 * <pre>
 *   server ─► all its groups, spilled ─► pages ─┐
 *   server ─► all its groups, spilled ─► pages ─┴─► merge ─► whole groups ─► top ─► Pinot's reducer
 * </pre>
 */
final class ExactGroups {
  private static final long BYTES_OF_ALL_PAGES = 16 << 20;
  private static final long SMALLEST_PAGE = 64 << 10;
  private static final long LARGEST_PAGE = 2 << 20;

  /** A server keeps five times its limit, which is at least 1. */
  private static final int FEWEST_IN_ONE_TABLE = 5;

  /** A table of Pinot's is held as bytes, as a batch, and as that batch in order. */
  private static final int COPIES = 8;

  private final QueryContext query;
  private final GroupOrder order;
  private final Map<ServerRoutingInstance, DataTable> first;
  private final CheckedQuery.Run run;
  private final GroupTables tables;
  private final KeyOrder keys;

  /** Some of the {@code first} answers has groups. */
  ExactGroups(
      QueryContext query,
      GroupOrder order,
      Map<ServerRoutingInstance, DataTable> first,
      CheckedQuery.Run run) {
    this.query = query;
    this.order = order;
    this.first = first;
    this.run = run;
    DataSchema sample = largestAnswer().getDataSchema();
    this.tables = new GroupTables(query, sample);
    this.keys = order.over(sample);
  }

  /**
   * The answer's groups, if the first answers have them all. A server that sent {@code groupsKept}
   * may have cut among those that share the leading keys of its last.
   */
  Optional<Map<ServerRoutingInstance, DataTable>> fromFirstGroups(int groupsKept) {
    List<Batch> sorted =
        first.values().stream().filter(it -> it.getNumberOfRows() > 0).map(this::inOrder).toList();
    Key cut =
        sorted.stream()
            .filter(groups -> groups.size() >= groupsKept)
            .map(groups -> keys.keyAt(groups, groups.size() - 1).first(order.leadingKeys()))
            .min(keys::compare)
            .orElseThrow();
    TopGroups top =
        topOf(
            sorted.stream()
                .map(
                    groups ->
                        streamOf(groups.where(row -> keys.isBefore(groups, row, cut)), () -> null))
                .toList());
    return top.isFull() ? Optional.of(asAnswers(top, first)) : Optional.empty();
  }

  /** Asks every server for all of its groups. {@code mend} gives them the reducer's query. */
  Map<ServerRoutingInstance, DataTable> fromAllGroups(
      Servers servers, Consumer<PinotQuery> mend, long mostResponseBytes) {
    long pageBytes =
        Math.max(SMALLEST_PAGE, Math.min(LARGEST_PAGE, BYTES_OF_ALL_PAGES / first.size()));
    boolean stopsAtPage = query.getHavingFilter() == null && order.leadingKeys() > 0;
    GroupPages.Request request =
        new GroupPages.Request(
            UUID.randomUUID().toString(),
            new GroupRequest(
                order.keys(),
                stopsAtPage ? query.getLimit() : GroupRequest.NO_LIMIT,
                order.leadingKeys()),
            // A page is measured on the heap, where text may take half as much.
            Math.max(1, Math.min(pageBytes, mostResponseBytes / 4)));
    int mostInOneTable = mostInOneTable();
    try (ServerPages pages =
        new ServerPages(
            servers, request.id(), tables.schema(Aggregate::partialType), run.deadlineMs())) {
      Map<ServerRoutingInstance, DataTable> answers =
          pages.open(
              mend.andThen(QueryEdits::withPartialResults)
                  .andThen(QueryEdits::inAnyOrder)
                  .andThen(
                      asked -> {
                        asked.setLimit(asked.isSetHavingExpression() ? 1 : mostInOneTable);
                        QueryEdits.keepGroups(asked, mostInOneTable);
                        SortedExecution.set(QueryEdits.optionsOf(asked), MergeMode.ON);
                        request.addTo(QueryEdits.optionsOf(asked));
                      }));
      ServerNotes.addTo(run.report(), answers.values());
      List<OrderedStream> streams = new ArrayList<>();
      answers.forEach(
          (server, answer) -> {
            if (GroupPages.isPage(answer)) {
              streams.add(streamOf(pages.read(server, answer), () -> pages.next(server)));
            } else if (answer.getNumberOfRows() > 0) {
              checkComplete(server, answer, mostInOneTable);
              streams.add(streamOf(inOrder(answer), () -> null));
            }
          });
      return asAnswers(topOf(streams), answers);
    }
  }

  /** For a server that cannot stream these groups, and so sends them at once. */
  private int mostInOneTable() {
    DataTable sample = largestAnswer();
    long bytesPerGroup;
    try {
      bytesPerGroup = COPIES * (1L + sample.toBytes().length / sample.getNumberOfRows());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    long fit = Runtime.getRuntime().maxMemory() / 2 / first.size() / bytesPerGroup;
    int cap =
        Objects.requireNonNullElse(QueryOptionsUtils.getNumGroupsLimit(query.getQueryOptions()), 0);
    return (int)
        Math.max(
            FEWEST_IN_ONE_TABLE,
            Math.min(fit, Math.max(cap, Server.DEFAULT_QUERY_EXECUTOR_GROUPBY_TRIM_THRESHOLD)));
  }

  private static void checkComplete(
      ServerRoutingInstance server, DataTable answer, int mostInOneTable) {
    if (GroupTables.droppedGroups(answer) || answer.getNumberOfRows() >= mostInOneTable) {
      throw SortedError.SORTED_INCOMPLETE_RESULT.exception(
          "%s has more groups than %s, and did not stream them (%s). Raise that limit, or narrow the query"
              .formatted(
                  server.getInstanceId(),
                  GroupTables.droppedGroups(answer)
                      ? "numGroupsLimit"
                      : "the %d that the broker's heap allows".formatted(mostInOneTable),
                  ServerNote.in(answer.getMetadata())
                      .map(ServerNote::line)
                      .orElse("it lacks the plugin")));
    }
  }

  private DataTable largestAnswer() {
    return Collections.max(first.values(), Comparator.comparing(DataTable::getNumberOfRows));
  }

  private Batch inOrder(DataTable table) {
    Batch groups = tables.toBatch(table);
    return groups.pick(BatchSort.all(groups, keys));
  }

  private TopGroups topOf(List<OrderedStream> partials) {
    Workspace workspace = run.workspace();
    TopGroups top = new TopGroups(query, tables, order.leadingKeys(), workspace);
    try (OrderedStream whole =
        WholeGroups.of(
            new StreamMerge(partials, keys, workspace),
            keys,
            tables.aggregates(),
            false,
            workspace)) {
      top.read(whole);
    }
    return top;
  }

  /** One server is given the groups, and each keeps its statistics. */
  private Map<ServerRoutingInstance, DataTable> asAnswers(
      TopGroups top, Map<ServerRoutingInstance, DataTable> sources) {
    Map<ServerRoutingInstance, DataTable> answers = new HashMap<>();
    sources.forEach(
        (server, source) -> {
          DataTable answer =
              answers.isEmpty()
                  ? tables.toTable(top.rows())
                  : DataTableBuilderFactory.getEmptyDataTable();
          answer.getMetadata().putAll(source.getMetadata());
          answer.getMetadata().remove(MetadataKey.GROUPS_TRIMMED.getName());
          answers.put(server, answer);
        });
    return answers;
  }

  /** {@code rest} gives null at the end. */
  private OrderedStream streamOf(Batch head, Supplier<@Nullable Batch> rest) {
    return new OrderedStream() {
      private @Nullable Batch pending = head;

      @Override
      public KeyOrder order() {
        return keys;
      }

      @Override
      public @Nullable Batch next() {
        Batch batch = pending != null ? pending : rest.get();
        pending = null;
        return batch;
      }

      @Override
      public void close() {}
    };
  }
}
