package io.pinotsorted.planner.reduce;

import io.pinotsorted.core.config.Exactness;
import io.pinotsorted.core.group.PinotsStates;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.planner.control.QueryReport;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.pinot.common.datatable.DataTable;
import org.apache.pinot.common.request.PinotQuery;
import org.apache.pinot.common.response.broker.BrokerResponseNative;
import org.apache.pinot.common.utils.config.QueryOptionsUtils;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.core.query.request.context.utils.QueryContextConverterUtils;
import org.apache.pinot.core.query.request.context.utils.QueryContextUtils;
import org.apache.pinot.core.transport.ServerRoutingInstance;
import org.apache.pinot.core.util.GroupByUtils;
import org.apache.pinot.spi.utils.CommonConstants.Broker.Request.QueryOptionKey;
import org.jspecify.annotations.Nullable;

/**
 * A single-stage query whose answer must be exact. Pinot's servers trim their groups with no flag,
 * so the broker says how many to keep, and counts what comes back. An answer with fewer is
 * complete.
 *
 * <pre>
 *   ORDER BY         servers keep           that is enough if
 *   keys, or none    the page               always: each sends its part of the first groups
 *   a key first      the first thousands    the page is full before the keys that a server cut
 *   an aggregate     any thousands          every answer is complete
 * </pre>
 *
 * <p>A {@code HAVING} moves the first case to the second. Where an answer is not enough, or a
 * server has dropped groups, the {@link ExactGroups exact path} is taken.
 */
public final class CheckedQuery {
  /** Pinot's default, so that a query that it answers rightly costs what it does there. */
  private static final int FIRST_GROUPS = GroupByUtils.DEFAULT_MIN_NUM_GROUPS;

  /** From all servers together, where each group is only a few numbers. */
  private static final int FIRST_SMALL_GROUPS = 50_000;

  private final Servers servers;
  private final boolean orderedSelection;
  private final boolean keepsEverySegment;
  private final int offset;
  private final int page;

  /** Null unless the query has groups and does not ask for them to be trimmed. */
  private final @Nullable GroupOrder order;

  private final boolean hasOrderBy;
  private final boolean hasHaving;
  private final boolean finalResults;

  /** Whether each group lies on one server, which can therefore put them in the query's order. */
  private final boolean finishedOnServers;

  private final int groupsKept;
  private final long mostResponseBytes;
  private final PinotsStates states;

  /** Pinot's reducer, for a copy of the query that {@code edit} has changed. */
  interface Reducer {
    BrokerResponseNative reduce(
        Map<ServerRoutingInstance, DataTable> answers, Consumer<PinotQuery> edit);
  }

  /**
   * {@code query} is the broker's own, which has no time boundary or other part of one table type.
   */
  record Run(PinotQuery query, QueryReport report, Workspace workspace, long deadlineMs) {}

  /** The table is likely to be in order of the {@code stored} columns. */
  public CheckedQuery(PinotQuery sent, Servers servers, List<String> stored) {
    PinotQuery restored = sent.deepCopy();
    QueryEdits.restoreGroups(restored);
    QueryContext query = QueryContextConverterUtils.getQueryContext(restored);
    this.servers = servers;
    hasOrderBy = query.getOrderByExpressions() != null;
    hasHaving = query.getHavingFilter() != null;
    orderedSelection = QueryContextUtils.isSelectionQuery(query) && hasOrderBy;
    keepsEverySegment = orderedSelection && Exactness.isOnExactPath(query.getQueryOptions());
    offset = orderedSelection || query.getLimit() == 0 ? 0 : query.getOffset();
    page = (int) Math.min(Integer.MAX_VALUE, (long) query.getLimit() + offset);
    order =
        query.getGroupByExpressions() == null
                || page == 0
                || Exactness.allowsTrimming(query.getQueryOptions())
            ? null
            : GroupOrder.of(query, stored);
    finalResults =
        query.isServerReturnFinalResult() || query.isServerReturnFinalResultKeyUnpartitioned();
    finishedOnServers =
        query.isServerReturnFinalResult() && (!hasHaving || servers.all().size() == 1);
    mostResponseBytes =
        Objects.requireNonNullElse(
            QueryOptionsUtils.getMaxServerResponseSizeBytes(query.getQueryOptions()),
            Long.MAX_VALUE);
    boolean small =
        mostResponseBytes == Long.MAX_VALUE
            && isInAnyOrder()
            && Stream.of(Objects.requireNonNull(query.getAggregationFunctions()))
                .allMatch(it -> it.getIntermediateResultColumnType().isNumber());
    int wanted = Math.max(FIRST_GROUPS, small ? FIRST_SMALL_GROUPS / servers.all().size() : 0);
    states = PinotsStates.of(query);
    states.requireRoom(1, 0);
    double fit =
        states.areHeavy()
            ? Runtime.getRuntime().maxMemory() / 8.0 / states.bytes(servers.all().size(), 0)
            : wanted;
    groupsKept = GroupByUtils.getTableCapacity(page, (int) Math.max(1, Math.min(wanted, fit)));
  }

  /** The rows that are still to be dropped from the start of the result. */
  int offset() {
    return offset;
  }

  /** Changes the query that a server is first sent. */
  public void prepare(PinotQuery query) {
    mend(query);
    if (order != null) {
      QueryEdits.keepGroups(query, groupsKept);
    }
    if (isInAnyOrder()) {
      QueryEdits.inAnyOrder(query);
    }
    if (keepsEverySegment) {
      QueryEdits.keepEverySegment(query);
    }
  }

  BrokerResponseNative reduce(
      Map<ServerRoutingInstance, DataTable> answers, Reducer unguarded, Run run) {
    Reducer pinots =
        (tables, edit) -> {
          states.requireRoom(
              tables.values().stream()
                  .filter(GroupTables::hasStates)
                  .mapToInt(DataTable::getNumberOfRows)
                  .max()
                  .orElse(0),
              0);
          return unguarded.reduce(tables, edit);
        };
    if (order == null
        || answers.size() < servers.all().size()
        || !GroupTables.canBeMerged(answers.values())) {
      return pinots.reduce(answers, query -> forReducer(query, answers));
    }
    Collection<DataTable> tables = answers.values();
    String cause =
        tables.stream().anyMatch(GroupTables::droppedGroups)
            ? "Pinot reached numGroupsLimit"
            : null;
    // Whatever a server trims in the order of all the keys comes after all that it keeps.
    boolean complete =
        tables.stream().allMatch(it -> it.getNumberOfRows() < groupsKept)
            || (order.byKeysAlone() && !hasHaving);
    boolean whole =
        finishedOnServers
            && (order.byKeysAlone() || tables.stream().noneMatch(GroupTables::trimmedGroups));
    if (cause == null && (finishedOnServers ? whole : complete)) {
      BrokerResponseNative response = pinots.reduce(answers, query -> forReducer(query, answers));
      if (complete
          || !hasHaving
          || response.getNumRowsResultSet() == page
          || response.getExceptionsSize() > 0) {
        response.setGroupsTrimmed(false);
        return response;
      }
    }
    PinotQuery own = run.query().deepCopy();
    forMerged(own);
    ExactGroups exact =
        new ExactGroups(QueryContextConverterUtils.getQueryContext(own), order, answers, run);
    Optional<Map<ServerRoutingInstance, DataTable>> merged =
        cause == null && order.leadingKeys() > 0 && !finalResults
            ? exact.fromFirstGroups(groupsKept)
            : Optional.empty();
    if (merged.isEmpty()) {
      run.report().onExactPath(cause != null ? cause : "servers left out groups that could matter");
    }
    return pinots.reduce(
        merged.orElseGet(() -> exact.fromAllGroups(servers, this::mend, mostResponseBytes)),
        this::forMerged);
  }

  private boolean isInAnyOrder() {
    return order != null && order.leadingKeys() == 0 && !finishedOnServers;
  }

  /** What servers and the reducer must agree on. */
  private void mend(PinotQuery query) {
    QueryEdits.restoreGroups(query);
    HavingNulls.mend(query);
    query.setLimit(Math.min(query.getLimit(), Integer.MAX_VALUE - query.getOffset()));
    if (offset > 0) {
      QueryEdits.fromFirstRow(query);
    }
    if (order != null && order.byKeysAlone()) {
      // With ties or no order, each server would choose other groups, and all would lack rows.
      QueryEdits.orderByKeys(query, order.keys());
    }
  }

  private void forReducer(PinotQuery query, Map<ServerRoutingInstance, DataTable> answers) {
    mend(query);
    if (order != null) {
      query.putToQueryOptions(QueryOptionKey.MIN_BROKER_GROUP_TRIM_SIZE, "0");
      if (!hasOrderBy
          && answers.values().stream().mapToLong(DataTable::getNumberOfRows).sum() <= page) {
        query.unsetOrderByList();
      }
    }
    // Pinot passes a lone table of final results on as it is, and never looks for its nulls.
    boolean mustMerge =
        (order != null && !finishedOnServers)
            || (query.isSetGroupByList()
                && answers.values().stream().anyMatch(GroupTables::hasNulls));
    if (finalResults && mustMerge) {
      QueryEdits.withPartialResults(query);
      query.putToQueryOptions(QueryOptionKey.SERVER_RETURN_FINAL_RESULT_KEY_UNPARTITIONED, "true");
    }
  }

  private void forMerged(PinotQuery query) {
    mend(query);
    QueryEdits.withPartialResults(query);
    query.putToQueryOptions(QueryOptionKey.MIN_BROKER_GROUP_TRIM_SIZE, "0");
  }
}
