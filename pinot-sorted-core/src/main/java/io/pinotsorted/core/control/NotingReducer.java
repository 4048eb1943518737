package io.pinotsorted.core.control;

import java.util.Map;
import java.util.TreeMap;
import org.apache.pinot.common.datatable.DataTable;
import org.apache.pinot.common.datatable.DataTable.MetadataKey;
import org.apache.pinot.common.metrics.BrokerMetrics;
import org.apache.pinot.common.request.BrokerRequest;
import org.apache.pinot.common.response.broker.BrokerResponseNative;
import org.apache.pinot.core.query.reduce.BrokerReduceService;
import org.apache.pinot.core.transport.ServerRoutingInstance;
import org.apache.pinot.spi.env.PinotConfiguration;

/** Pinot's single-stage reducer, which also passes on what each server says that it decided. */
public final class NotingReducer extends BrokerReduceService {
  /**
   * A response's metadata has a closed set of keys. Pinot 1.5.1 carries this one, and does not use
   * it.
   */
  public static final String NOTE = MetadataKey.OPERATOR_ID.getName();

  public NotingReducer(PinotConfiguration config) {
    super(config);
  }

  @Override
  public BrokerResponseNative reduceOnDataTable(
      BrokerRequest request,
      BrokerRequest serverRequest,
      Map<ServerRoutingInstance, DataTable> answers,
      long timeoutMs,
      BrokerMetrics metrics) {
    int total = answers.size();
    Map<String, Integer> notes = new TreeMap<>();
    for (DataTable answer : answers.values()) {
      String note = answer.getMetadata().get(NOTE);
      if (note != null) {
        notes.merge(note, 1, Integer::sum);
      }
    }
    BrokerResponseNative response =
        super.reduceOnDataTable(request, serverRequest, answers, timeoutMs, metrics);
    notes.forEach(
        (note, servers) ->
            response
                .getTraceInfo()
                .merge(
                    QueryReport.KEY,
                    "%s on %d of %d servers".formatted(note, servers, total),
                    (a, b) -> a + "\n" + b));
    return response;
  }
}
