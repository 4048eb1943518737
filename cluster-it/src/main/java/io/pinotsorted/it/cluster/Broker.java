package io.pinotsorted.it.cluster;

import java.io.IOException;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.apache.pinot.spi.utils.JsonUtils;

/** A broker's ordinary SQL endpoint. */
public record Broker(Http http) {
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
    return new Answer(sql, JsonUtils.stringToJsonNode(response));
  }
}
