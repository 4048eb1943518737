package io.pinotsorted.orderby.flow;

import io.pinotsorted.core.config.Exactness;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.pinot.common.utils.config.QueryOptionsUtils;
import org.apache.pinot.core.operator.blocks.InstanceResponseBlock;
import org.apache.pinot.core.query.executor.QueryExecutor;
import org.apache.pinot.core.query.request.ServerQueryRequest;
import org.apache.pinot.core.query.request.context.TableSegmentsContext;
import org.apache.pinot.segment.local.data.manager.TableDataManager;
import org.apache.pinot.spi.exception.QueryErrorCode;

/**
 * Pinot reports a segment that a server lacks only after the scan's last row. The client of a
 * stream may by then have stored the rows, and never come to the report.
 */
public final class MissingSegments {
  private MissingSegments() {}

  /** The failure of a streamed query's scan that would lack a segment; else nothing. */
  public static Optional<InstanceResponseBlock> ofStream(
      ServerQueryRequest request, QueryExecutor server) {
    Map<String, String> options = request.getQueryContext().getQueryOptions();
    if (!Exactness.isStreamed(options) || QueryOptionsUtils.isIgnoreMissingSegments(options)) {
      return Optional.empty();
    }
    List<TableSegmentsContext> tables =
        Objects.requireNonNullElseGet(
            request.getTableSegmentsContexts(),
            () ->
                List.of(
                    new TableSegmentsContext(
                        request.getTableNameWithType(), request.getSegmentsToQuery(), List.of())));
    List<String> missing = new ArrayList<>();
    for (TableSegmentsContext wanted : tables) {
      TableDataManager table =
          server.getInstanceDataManager().getTableDataManager(wanted.getTableName());
      if (table != null) {
        table.acquireSegments(wanted.getSegments(), missing).forEach(table::releaseSegment);
        missing.removeIf(table::isSegmentDeletedRecently);
      }
    }
    if (missing.isEmpty()) {
      return Optional.empty();
    }
    InstanceResponseBlock failure = new InstanceResponseBlock();
    failure.addException(
        QueryErrorCode.SERVER_SEGMENT_MISSING,
        "%d segments %s missing on this server".formatted(missing.size(), missing));
    return Optional.of(failure);
  }
}
