package io.pinotsorted.cli;

import static io.pinotsorted.client.error.ClientError.SORTED_CLUSTER_UNAVAILABLE;
import static java.util.Objects.requireNonNull;

import io.pinotsorted.client.catalog.Brokers;
import io.pinotsorted.client.catalog.ClusterCatalog;
import io.pinotsorted.client.catalog.Credentials;
import io.pinotsorted.client.catalog.RestClient;
import io.pinotsorted.client.run.Session;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The arguments that lead to a real cluster. */
final class ClusterOptions {
  static final String TOKEN_VARIABLE = "PINOT_AUTH_TOKEN";

  @Option(
      names = "--controller",
      paramLabel = "URL",
      description =
          "Reads from this cluster. " + TOKEN_VARIABLE + " may hold an Authorization value.")
  @Nullable String controller;

  @Option(
      names = "--broker",
      paramLabel = "URL",
      description = "The broker to ask. Default: one that the controller names.")
  @Nullable String broker;

  @Option(
      names = "--ca-cert",
      paramLabel = "FILE",
      description = "PEM certificates to trust, in place of the JVM's.")
  @Nullable Path trusted;

  @Option(
      names = "--server-tls",
      arity = "1",
      paramLabel = "true|false",
      description =
          "Whether the gRPC ports of servers and brokers use TLS. Default: true with an https URL or --ca-cert.")
  @Nullable Boolean serverTls;

  boolean anyGiven() {
    return controller != null || broker != null || trusted != null || serverTls != null;
  }

  Session connect(Map<String, String> environment) throws IOException {
    Credentials credentials = credentials(environment);
    return new Session(
        new ClusterCatalog(controllerUrl(), broker == null ? null : url(broker), credentials),
        credentials);
  }

  RestClient rest(Map<String, String> environment) throws IOException {
    return new RestClient(credentials(environment));
  }

  /** The HTTP address of the chosen broker, or of one that serves these tables. */
  URI brokerFor(List<String> tables, RestClient rest) {
    return broker != null
        ? RestClient.checked(url(broker))
        : Brokers.anyServing(rest, controllerUrl(), tables);
  }

  private Credentials credentials(Map<String, String> environment) throws IOException {
    return Credentials.of(
        environment.get(TOKEN_VARIABLE),
        trusted == null ? null : trusting(trusted),
        serverTls,
        controllerUrl());
  }

  URI controllerUrl() {
    return RestClient.checked(url(requireNonNull(controller)));
  }

  /** Neither this nor picocli quotes a bad URL, which may hold a password. */
  private static URI url(String text) {
    try {
      return new URI(text.contains("://") ? text.strip() : "http://" + text.strip());
    } catch (URISyntaxException e) {
      throw SORTED_CLUSTER_UNAVAILABLE.exception("the URL is malformed: " + e.getReason());
    }
  }

  private static SSLContext trusting(Path file) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
      store.load(null, null);
      for (var certificate : CertificateFactory.getInstance("X.509").generateCertificates(in)) {
        store.setCertificateEntry("trusted-" + store.size(), certificate);
      }
      if (store.size() == 0) {
        throw new CertificateException("it holds none");
      }
      TrustManagerFactory trust =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      trust.init(store);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, trust.getTrustManagers(), null);
      return context;
    } catch (GeneralSecurityException | NoSuchFileException e) {
      String reason = e instanceof NoSuchFileException ? "it does not exist" : e.getMessage();
      throw new IOException("cannot read certificates from " + file + ": " + reason, e);
    }
  }
}
