package io.pinotsorted.it.cluster;

import java.io.IOException;
import java.util.Map;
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

  private Answer post(String path, String sql) throws IOException {
    String response = http.post(path, JsonUtils.objectToString(Map.of("sql", sql)));
    return new Answer(sql, JsonUtils.stringToJsonNode(response));
  }
}
