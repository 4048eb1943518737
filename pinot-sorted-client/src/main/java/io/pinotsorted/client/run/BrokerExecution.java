package io.pinotsorted.client.run;

import io.pinotsorted.client.catalog.Brokers;
import io.pinotsorted.client.error.CannotStream;
import io.pinotsorted.client.error.ClientError;
import io.pinotsorted.client.sql.OutputColumns;
import io.pinotsorted.client.sql.Statement;
import io.pinotsorted.client.wire.BrokerCall;
import io.pinotsorted.client.wire.Channels;
import java.util.List;
import java.util.Map;
import org.apache.pinot.spi.exception.QueryException;

/** A query that a broker runs, and streams. */
final class BrokerExecution implements Execution {
  private final BrokerCall call;

  private BrokerExecution(BrokerCall call) {
    this.call = call;
  }

  /**
   * Asks each broker in turn, until one takes the query.
   *
   * @throws CannotStream if all that answer lack the plugin or a gRPC port
   */
  static BatchedRows start(
      List<Brokers.Endpoint> brokers, Channels channels, Statement statement, Resume resume) {
    QueryException failure = ClientError.SORTED_CLUSTER_UNAVAILABLE.exception("no broker is live");
    CannotStream lacking = null;
    for (Brokers.Endpoint broker : brokers) {
      try {
        return rowsOf(BrokerCall.start(channels, broker, statement), resume);
      } catch (CannotStream e) {
        lacking = e;
      } catch (QueryException e) {
        if (!ClientError.SORTED_CLUSTER_UNAVAILABLE.names(e)) {
          throw e;
        }
        failure = e;
      }
    }
    throw lacking != null ? lacking : failure;
  }

  /**
   * The broker has applied the limit. It cannot seek, so a resumed query's first rows are dropped.
   */
  private static BatchedRows rowsOf(BrokerCall call, Resume resume) {
    if (resume.rowsDone() > 0
        && (resume.isStart() || resume.lastKey().size() != call.order().size())) {
      call.close();
      throw ClientError.SORTED_CANNOT_RESUME.exception(
          "the broker's plan does not have the keys that the export was cut by. Export to an empty folder");
    }
    OutputColumns columns =
        OutputColumns.of(call.shape().names(), call.shape().columns(), call.schema());
    return new Rows(
        resume.checkedRest(call, columns.positionsWith(call.order())),
        call.order(),
        columns,
        new BrokerExecution(call));
  }

  @Override
  public boolean needsChecksum() {
    return true;
  }

  @Override
  public Map<String, Long> statistics() {
    return call.statistics().snapshot();
  }

  @Override
  public void close() {
    call.close();
  }
}
