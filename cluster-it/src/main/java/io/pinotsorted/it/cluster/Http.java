package io.pinotsorted.it.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import org.apache.pinot.spi.utils.JsonUtils;

/** One node's HTTP endpoint. Any status but 200 is a {@link Refusal}. */
public record Http(URI url, Map<String, String> headers) {
  private static final String JSON = "application/json";
  private static final HttpClient CLIENT =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .proxy(HttpClient.Builder.NO_PROXY)
          .build();

  public Http(String host, int port) {
    this(URI.create("http://" + host + ":" + port), Map.of());
  }

  public Http authorizedBy(String token) {
    return new Http(url, Map.of("Authorization", token));
  }

  public JsonNode get(String path) throws IOException {
    return JsonUtils.stringToJsonNode(send("GET", path, JSON, BodyPublishers.noBody()));
  }

  public String delete(String path) throws IOException {
    return send("DELETE", path, JSON, BodyPublishers.noBody());
  }

  public String post(String path, String json) throws IOException {
    return send("POST", path, JSON, BodyPublishers.ofString(json));
  }

  public String put(String path, String json) throws IOException {
    return send("PUT", path, JSON, BodyPublishers.ofString(json));
  }

  public String putText(String path, String text) throws IOException {
    return send("PUT", path, "text/plain", BodyPublishers.ofString(text));
  }

  public void upload(String path, Path file) throws IOException {
    String boundary = UUID.randomUUID().toString();
    String disposition = "Content-Disposition: form-data; name=\"file\"; filename=\"file\"";
    BodyPublisher body =
        BodyPublishers.concat(
            BodyPublishers.ofString("--" + boundary + "\r\n" + disposition + "\r\n\r\n"),
            BodyPublishers.ofFile(file),
            BodyPublishers.ofString("\r\n--" + boundary + "--\r\n"));
    send("POST", path, "multipart/form-data; boundary=" + boundary, body);
  }

  private String send(String method, String path, String contentType, BodyPublisher body)
      throws IOException {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(url.resolve(path))
            .method(method, body)
            .header("Content-Type", contentType)
            .timeout(Duration.ofMinutes(10));
    headers.forEach(request::header);
    try {
      HttpResponse<String> response =
          CLIENT.send(request.build(), HttpResponse.BodyHandlers.ofString(UTF_8));
      if (response.statusCode() != 200) {
        throw new Refusal(method + " " + path, response);
      }
      return response.body();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException(method + " " + path);
    }
  }

  /** The node answered, but not with success. */
  public static final class Refusal extends IOException {
    private final int status;

    private Refusal(String request, HttpResponse<String> response) {
      super(request + " gave " + response.statusCode() + ": " + response.body());
      this.status = response.statusCode();
    }

    public int status() {
      return status;
    }
  }
}
