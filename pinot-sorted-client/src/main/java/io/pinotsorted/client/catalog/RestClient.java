package io.pinotsorted.client.catalog;

import static io.pinotsorted.client.error.ClientError.SORTED_ACCESS_DENIED;
import static io.pinotsorted.client.error.ClientError.SORTED_CLUSTER_UNAVAILABLE;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.pinotsorted.client.error.ClientError;
import io.pinotsorted.core.error.SortedError;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.spi.exception.QueryException;
import org.apache.pinot.spi.utils.CommonConstants;
import org.apache.pinot.spi.utils.JsonUtils;

/** JSON over HTTP. It follows no redirect, so the token goes only where it was meant to. */
public final class RestClient {
  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);
  private static final Duration REQUEST_TIMEOUT = Duration.ofSeconds(60);
  private static final int MAX_QUOTED_CHARS = 300;
  private static final String QUERY_PATH = "/query/sql";

  private final Credentials credentials;
  private final HttpClient http;

  public RestClient(Credentials credentials) {
    this.credentials = credentials;
    this.http =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(CONNECT_TIMEOUT)
            .sslContext(credentials.tls())
            .build();
  }

  /** Checks a URL that a user gave, without quoting any password in it. */
  public static URI checked(URI url) {
    if (url.toString().contains("@")) {
      throw SORTED_ACCESS_DENIED.exception("a URL cannot hold a password; give a token instead");
    }
    if (url.getHost() == null || !url.toString().matches("(?i)https?://[^?#]+")) {
      throw SORTED_CLUSTER_UNAVAILABLE.exception(
          "the URL must look like http://host:9000 or https://host:9443, with no ? or # part");
    }
    return url;
  }

  public static String encode(String pathPart) {
    return URLEncoder.encode(pathPart, UTF_8).replace("+", "%20");
  }

  public static List<String> texts(JsonNode elements) {
    List<String> texts = new ArrayList<>();
    elements.forEach(element -> texts.add(element.asText()));
    return texts;
  }

  /** Gives nothing for a 404. */
  public Optional<JsonNode> find(URI base, String path) {
    return send(base, path, request(), SORTED_CLUSTER_UNAVAILABLE);
  }

  public JsonNode get(URI base, String path) {
    return find(base, path).orElseThrow(() -> notPinot(base, path));
  }

  public JsonNode getInDatabase(URI base, String path, String database) {
    HttpRequest.Builder request = request().header(CommonConstants.DATABASE, database);
    return send(base, path, request, SORTED_CLUSTER_UNAVAILABLE)
        .orElseThrow(() -> notPinot(base, path));
  }

  /** Asks a broker, and waits for as long as the query may take. */
  public JsonNode query(URI broker, JsonNode request, Duration timeout) {
    return send(
            broker,
            QUERY_PATH,
            json("POST", request).timeout(timeout.plus(CONNECT_TIMEOUT)),
            ClientError.SORTED_INVALID_QUERY)
        .orElseThrow(() -> notPinot(broker, QUERY_PATH));
  }

  public void put(URI base, String path, JsonNode body) {
    if (send(base, path, json("PUT", body), SORTED_CLUSTER_UNAVAILABLE).isEmpty()) {
      throw notPinot(base, path);
    }
  }

  /** {@code refusal} names an HTTP 500. */
  JsonNode post(URI base, String path, JsonNode body, ClientError refusal) {
    return send(base, path, json("POST", body), refusal).orElseThrow(() -> notPinot(base, path));
  }

  private static HttpRequest.Builder request() {
    return HttpRequest.newBuilder().timeout(REQUEST_TIMEOUT);
  }

  private static HttpRequest.Builder json(String method, JsonNode body) {
    return request()
        .header("Content-Type", "application/json")
        .method(method, HttpRequest.BodyPublishers.ofString(body.toString()));
  }

  private Optional<JsonNode> send(
      URI base, String path, HttpRequest.Builder request, ClientError refusal) {
    request.uri(URI.create(StringUtils.stripEnd(base.toString(), "/") + path));
    credentials.authorization().ifPresent(token -> request.header("Authorization", token));
    HttpResponse<String> response = exchange(base, request.build());
    return switch (response.statusCode()) {
      case 200 -> Optional.of(parse(base, path, response.body()));
      case 404 -> Optional.empty();
      case 401, 403 -> throw credentials.denied(base.toString());
      default ->
          throw (response.statusCode() == 500 ? refusal : SORTED_CLUSTER_UNAVAILABLE)
              .exception(
                  "%s answered %s with HTTP %d: %s"
                      .formatted(base, path, response.statusCode(), quote(response.body())));
    };
  }

  private HttpResponse<String> exchange(URI base, HttpRequest request) {
    try {
      return http.send(request, HttpResponse.BodyHandlers.ofString());
    } catch (IOException e) {
      String reason = e instanceof ConnectException ? "no connection" : quote(e.toString());
      throw SORTED_CLUSTER_UNAVAILABLE.exception("cannot reach " + base + ": " + reason);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw SortedError.SORTED_CANCELLED.exception("the reader was interrupted", e);
    }
  }

  private static JsonNode parse(URI base, String path, String body) {
    try {
      return JsonUtils.stringToJsonNode(body);
    } catch (IOException e) {
      throw notPinot(base, path);
    }
  }

  String quote(String text) {
    return StringUtils.abbreviate(
        StringUtils.normalizeSpace(credentials.redact(text)), MAX_QUOTED_CHARS);
  }

  static QueryException notPinot(URI base, String path) {
    return SORTED_CLUSTER_UNAVAILABLE.exception(
        "%s does not answer %s as Pinot does. Check the host and the port".formatted(base, path));
  }
}
