package io.pinotsorted.orderby.flow;

import io.pinotsorted.core.error.Signature;
import io.pinotsorted.core.error.SortedError;
import io.pinotsorted.core.memory.Resources;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.protocol.GroupPages;
import io.pinotsorted.core.spill.RowBuffer;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.BatchRows;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.core.operator.blocks.InstanceResponseBlock;
import org.apache.pinot.core.operator.blocks.results.BaseResultsBlock;
import org.apache.pinot.core.plan.Plan;
import org.apache.pinot.core.query.executor.ResultsBlockStreamer;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.jspecify.annotations.Nullable;

/** A server's half of {@link GroupPages}: the groups that brokers are reading. Thread-safe. */
public final class KeptGroups {
  /** More wait on disk, so that they leave the budget to the sorts that make them. */
  private static final int ROWS_IN_MEMORY = 1 << 18;

  private final Map<String, Pages> byId = new ConcurrentHashMap<>();

  /** The response to a query that asks for a further page or for no more; else nothing. */
  public Optional<InstanceResponseBlock> answer(QueryContext query) {
    String next = query.getQueryOptions().get(GroupPages.NEXT);
    String id = next != null ? next : query.getQueryOptions().get(GroupPages.CLOSE);
    Pages pages = id == null ? null : byId.get(id);
    if (pages != null && next != null) {
      return Optional.of(new InstanceResponseBlock(pages.next(query)));
    }
    if (pages != null) {
      pages.close();
    }
    return id == null ? Optional.empty() : Optional.of(new InstanceResponseBlock());
  }

  /** Runs a plan that streams its groups as batches, keeps them, and gives the first page. */
  public InstanceResponseBlock keep(
      GroupPages.Request request,
      QueryContext query,
      Resources resources,
      Function<ResultsBlockStreamer, Plan> plan)
      throws TimeoutException {
    Pages pages =
        new Pages(
            request,
            resources.open(
                request, query.getQueryOptions(), List.of(query.getTableName()), () -> {}));
    byId.put(request.id(), pages);
    try {
      InstanceResponseBlock scan = plan.apply(block -> pages.add(block, query)).execute();
      if (!scan.getExceptions().isEmpty() || pages.isEmpty()) {
        pages.close();
        return scan;
      }
      InstanceResponseBlock response = new InstanceResponseBlock(pages.next(query));
      scan.getResponseMetadata().forEach(response::addMetadata);
      return response;
    } catch (TimeoutException | RuntimeException | Error e) {
      pages.close();
      throw e;
    } finally {
      pages.closeAt(query.getEndTimeMs());
    }
  }

  private final class Pages {
    private final GroupPages.Request request;
    private final Workspace workspace;
    private final RowBuffer rows;
    private final CompletableFuture<@Nullable Void> closed = new CompletableFuture<>();
    private @Nullable DataSchema schema;

    Pages(GroupPages.Request request, Workspace workspace) {
      this.request = request;
      this.workspace = workspace;
      this.rows =
          new RowBuffer(
              workspace,
              "the groups that a broker is to read",
              workspace.settings().spill() ? ROWS_IN_MEMORY : Integer.MAX_VALUE,
              RowBuffer.sequentialPageBytes(workspace));
    }

    synchronized void add(BaseResultsBlock block, QueryContext query) {
      schema = Objects.requireNonNull(block.getDataSchema());
      try {
        rows.add(
            BatchRows.toBatch(
                Objects.requireNonNull(block.getRows()), schema.getStoredColumnDataTypes()));
      } catch (RuntimeException e) {
        throw Signature.on(e, query.getQueryOptions());
      }
    }

    synchronized boolean isEmpty() {
      return rows.isEmpty();
    }

    synchronized BaseResultsBlock next(QueryContext query) {
      if (rows.isEmpty()) {
        throw SortedError.SORTED_CANCELLED.exception("The query's groups have been freed");
      }
      List<Batch> parts = new ArrayList<>();
      for (long bytes = 0; bytes < request.pageBytes() && !rows.isEmpty(); ) {
        int from = rows.seek(rows.first());
        Batch rest = rows.batch().slice(from, rows.batch().size());
        long fit = (request.pageBytes() - bytes) * rest.size() / Math.max(1, rest.bytes());
        Batch part = rest.slice(0, (int) Math.min(rest.size(), 1 + fit));
        rows.dropBefore(rows.first() + part.size());
        parts.add(part);
        bytes += part.bytes();
      }
      boolean more = !rows.isEmpty();
      if (!more) {
        close();
      }
      return GroupPages.page(Batch.concat(parts), Objects.requireNonNull(schema), more, query);
    }

    /** For a broker that has died. The timer is dropped when they are closed in time. */
    @SuppressWarnings("FutureReturnValueIgnored")
    void closeAt(long epochMs) {
      closed
          .orTimeout(epochMs - System.currentTimeMillis(), TimeUnit.MILLISECONDS)
          .whenComplete((none, late) -> close());
    }

    synchronized void close() {
      if (byId.remove(request.id(), this)) {
        rows.close();
        workspace.close();
        closed.complete(null);
      }
    }
  }
}
