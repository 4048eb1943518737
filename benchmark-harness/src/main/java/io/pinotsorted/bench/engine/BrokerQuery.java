package io.pinotsorted.bench.engine;

import io.pinotsorted.it.cluster.Answer;
import io.pinotsorted.it.cluster.Broker;
import io.pinotsorted.it.cluster.Probes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A query to a cluster's broker, and the probes of its servers and of all its nodes. */
public record BrokerQuery(Broker broker, Probes servers, Probes nodes, String sql)
    implements Query {
  /** A query with this setting goes to that engine's endpoint. */
  public static final String SINGLE_STAGE = "SET useMultistageEngine = false; ";

  /** The part of a run that is timed: the request, and the whole response as parsed JSON. */
  public Answer send() throws IOException {
    return sql.contains(SINGLE_STAGE) ? broker.querySingleStage(sql) : broker.query(sql);
  }

  /** Hands over the answer's rows, and returns their number. Throws if the query failed. */
  public static int deliver(Answer answer, Sink sink) {
    List<@Nullable Object[]> rows = new ArrayList<>();
    answer.rows().forEach(row -> rows.add(row.toArray()));
    sink.accept(rows);
    return rows.size();
  }

  @Override
  public void run(Sink sink) throws IOException {
    deliver(send(), sink);
  }
}
