package io.pinotsorted.client.run;

import io.pinotsorted.client.catalog.Brokers;
import io.pinotsorted.client.catalog.Catalog;
import io.pinotsorted.client.catalog.Credentials;
import io.pinotsorted.client.catalog.Databases;
import io.pinotsorted.client.error.CannotStream;
import io.pinotsorted.client.error.ClientError;
import io.pinotsorted.client.sql.JoinPlan;
import io.pinotsorted.client.sql.JoinPlanner;
import io.pinotsorted.client.sql.SelectionPlan;
import io.pinotsorted.client.sql.Statement;
import io.pinotsorted.client.wire.CallGroup;
import io.pinotsorted.client.wire.Channels;
import io.pinotsorted.client.wire.ReadAhead;
import io.pinotsorted.core.config.ServerKey;
import io.pinotsorted.core.error.ErrorCode;
import io.pinotsorted.core.error.SortedError;
import io.pinotsorted.core.memory.Resources;
import io.pinotsorted.core.memory.Workspace;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Function;
import org.apache.calcite.sql.SqlJoin;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.apache.pinot.spi.exception.QueryException;
import org.jspecify.annotations.Nullable;

/** Runs statements against one catalog, over one set of connections. Thread-safe. */
public final class Session implements AutoCloseable {
  /** A join that needs no more rows than this will probably end long before its inputs. */
  private static final long SHORT_JOIN_ROWS = 10_000;

  private static final List<ErrorCode> ONLY_A_BROKER_CAN =
      List.of(SortedError.SORTED_UNSUPPORTED_SQL, ClientError.SORTED_ROW_FILTERS_APPLY);

  /** The multi-stage engine has functions and syntax that a server's own queries lack. */
  private static final List<ErrorCode> A_BROKER_MAY =
      List.of(ClientError.SORTED_BAD_SQL, ClientError.SORTED_INVALID_QUERY);

  private final Catalog catalog;
  private final Channels channels;
  private final Resources resources;

  public Session(Catalog catalog, Credentials credentials) {
    // One set of budgets for the process, however many readers it has.
    this(
        catalog,
        credentials,
        Resources.shared(new PinotConfiguration(ServerKey.inSystemProperties())));
  }

  public Session(Catalog catalog, Credentials credentials, Resources resources) {
    this.catalog = catalog;
    this.resources = resources;
    this.channels = new Channels(credentials);
  }

  public BatchedRows query(String sql) {
    return query(Statement.parse(sql));
  }

  public BatchedRows query(Statement statement) {
    return query(statement, null);
  }

  /**
   * Reads straight from the servers where that can give the answer, and otherwise through a broker.
   * With a {@code resume}, no row is given until every server is known to have its segments.
   */
  public BatchedRows query(Statement statement, @Nullable Resume resume) {
    try {
      return fromServers(statement, resume);
    } catch (QueryException refusal) {
      Brokers brokers = catalog.brokers().orElseThrow(() -> refusal);
      if (ONLY_A_BROKER_CAN.stream().anyMatch(name -> name.names(refusal))) {
        return throughBroker(brokers, statement, resume, refusal);
      }
      if (A_BROKER_MAY.stream().noneMatch(name -> name.names(refusal))) {
        throw refusal;
      }
      try {
        return throughBroker(brokers, statement, resume, refusal);
      } catch (QueryException alsoRefused) {
        throw SortedError.SORTED_CANCELLED.names(alsoRefused) ? alsoRefused : refusal;
      }
    }
  }

  private BatchedRows throughBroker(
      Brokers brokers, Statement statement, @Nullable Resume resume, QueryException why) {
    try {
      Resume from = Objects.requireNonNullElse(resume, Resume.START);
      return brokers.begin(
          statement.tables(), live -> BrokerExecution.start(live, channels, statement, from));
    } catch (CannotStream e) {
      throw new QueryException(
          why.getErrorCode(),
          "%s. It would be read through a broker, but %s"
              .formatted(why.getMessage(), e.getMessage()));
    }
  }

  private BatchedRows fromServers(Statement statement, @Nullable Resume resume) {
    statement.requireNoBroker(/* allowsAggregate= */ false);
    Catalog tables = name -> catalog.table(Databases.fullName(name, statement.options()));
    if (statement.from() instanceof SqlJoin join) {
      JoinPlan plan = JoinPlanner.plan(statement, join, tables);
      ReadAhead readAhead =
          statement.rowsNeeded() <= SHORT_JOIN_ROWS ? ReadAhead.SHORT : ReadAhead.FULL;
      return start(statement, resume, readAhead, execution -> execution.join(plan));
    }
    SelectionPlan plan = SelectionPlan.of(statement, tables);
    return start(statement, resume, ReadAhead.FULL, execution -> execution.select(plan));
  }

  @Override
  public void close() {
    channels.close();
  }

  private BatchedRows start(
      Statement statement,
      @Nullable Resume resume,
      ReadAhead readAhead,
      Function<DirectExecution, BatchedRows> open) {
    CallGroup calls = new CallGroup(channels, readAhead, statement.options());
    Workspace workspace =
        resources.open(UUID.randomUUID().toString(), statement.options(), calls::checkpoint);
    DirectExecution execution = new DirectExecution(statement, resume, calls, workspace);
    try {
      return open.apply(execution);
    } catch (RuntimeException | Error e) {
      execution.close();
      throw e;
    }
  }
}
