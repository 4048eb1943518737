package io.pinotsorted.client.run;

import io.pinotsorted.client.catalog.Catalog;
import io.pinotsorted.client.catalog.Credentials;
import io.pinotsorted.client.catalog.Databases;
import io.pinotsorted.client.sql.JoinPlan;
import io.pinotsorted.client.sql.JoinPlanner;
import io.pinotsorted.client.sql.SelectionPlan;
import io.pinotsorted.client.sql.Statement;
import io.pinotsorted.client.wire.CallGroup;
import io.pinotsorted.client.wire.Channels;
import io.pinotsorted.client.wire.ReadAhead;
import io.pinotsorted.core.config.ServerKey;
import io.pinotsorted.core.memory.Resources;
import io.pinotsorted.core.memory.Workspace;
import java.util.UUID;
import java.util.function.Function;
import org.apache.calcite.sql.SqlJoin;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.jspecify.annotations.Nullable;

/** Runs statements against one catalog, over one set of connections. Thread-safe. */
public final class Session implements AutoCloseable {
  /** A join that needs no more rows than this will probably end long before its inputs. */
  private static final long SHORT_JOIN_ROWS = 10_000;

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

  /** With a {@code resume}, no row is given until every server is known to have its segments. */
  public BatchedRows query(Statement statement, @Nullable Resume resume) {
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
      Function<Execution, BatchedRows> open) {
    CallGroup calls = new CallGroup(channels, readAhead, statement.options());
    Workspace workspace =
        resources.open(UUID.randomUUID().toString(), statement.options(), calls::checkpoint);
    Execution execution = new Execution(statement, resume, calls, workspace);
    try {
      return open.apply(execution);
    } catch (RuntimeException | Error e) {
      execution.close();
      throw e;
    }
  }
}
