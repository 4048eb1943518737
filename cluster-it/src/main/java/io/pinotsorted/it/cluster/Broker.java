package io.pinotsorted.it.cluster;

import java.io.IOException;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.apache.pinot.spi.utils.JsonUtils;

/**
 * A broker's ordinary SQL endpoint. A second try can hide any failure of the first behind right
 * rows, so a query throws if it was run again in a way that is not {@code allowed}.
 */
public record Broker(Http http, Set<Rerun> allowed) {
  public Broker(Http http) {
    this(http, Set.of());
  }

  /** The same endpoint, for queries that may be run again in these ways. */
  public Broker allowing(Rerun... reruns) {
    return new Broker(http, Set.of(reruns));
  }

  /** Runs on the multi-stage engine. A query that fails still gives an answer, with its errors. */
  public Answer query(String sql) throws IOException {
    return post("/query", sql);
  }

  public Answer querySingleStage(String sql) throws IOException {
    return post("/query/sql", sql);
  }

  public Future<Answer> inBackground(String sql) {
    FutureTask<Answer> answer = new FutureTask<>(() -> query(sql));
    new Thread(answer, "background-query").start();
    return answer;
  }

  /** Cancels the query that set this {@code clientQueryId}. */
  public void cancel(String clientQueryId) throws IOException {
    http.delete("/query/" + clientQueryId + "?client=true");
  }

  private Answer post(String path, String sql) throws IOException {
    String response = http.post(path, JsonUtils.objectToString(Map.of("sql", sql)));
    Answer answer = new Answer(sql, JsonUtils.stringToJsonNode(response));
    String unexplained = answer.report();
    for (Rerun rerun : allowed) {
      unexplained = unexplained.replace(rerun.words(), "");
    }
    if (unexplained.contains("run again")) {
      throw new IllegalStateException("An unexpected rerun: " + answer.report() + "\nof: " + sql);
    }
    return answer;
  }
}
