package io.pinotsorted.it.suite;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.testng.Assert.assertEquals;

import io.pinotsorted.it.cluster.Jvm;
import io.pinotsorted.it.cluster.LocalCluster;
import io.pinotsorted.it.cluster.NodeSetup;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.FileUtils;

/**
 * A local cluster set up as a careful operator would: passwords on every role, row filters, TLS on
 * the controller and on the gRPC ports, and an accountant that kills long queries.
 */
final class SecuredCluster implements AutoCloseable {
  /** May read every table. */
  static final String ADMIN = token("admin");

  /**
   * May read {@code lobby}, the rows of {@code fenced} where {@code v < 3}, and {@code walled},
   * whose filter prunes every segment.
   */
  static final String ANALYST = token("analyst");

  /** A table that the controller and the broker grant to the analyst, and the servers do not. */
  static final String REFUSED_BY_SERVERS = "vault";

  private static final String STORE_PASSWORD = "store-password";
  private static final int CPU_LIMIT_MS = 3_000;

  private final Path keys = Files.createTempDirectory("pinot-sorted-keys-");
  private final int httpsPort = freePort();
  private final int brokerTlsPort = freePort();
  private final LocalCluster cluster;

  SecuredCluster() throws IOException {
    try {
      keytool(
          "-genkeypair", "-keyalg", "EC", "-dname", "CN=localhost", "-ext", "san=dns:localhost");
      keytool("-exportcert", "-rfc", "-file", certificate().toString());
      Map<String, String> config = new HashMap<>();
      addPasswords(config);
      addTls(config);
      addAccountant(config);
      cluster = LocalCluster.start(Jvm.quickStart(), new NodeSetup(true, config));
      cluster.signIn(ADMIN);
    } catch (IOException e) {
      FileUtils.deleteQuietly(keys.toFile());
      throw e;
    }
  }

  LocalCluster cluster() {
    return cluster;
  }

  /** Flags that reach the controller over TLS. The broker speaks plain HTTP, so it is named. */
  List<String> commandFlags(boolean trusting) {
    List<String> flags =
        new ArrayList<>(
            List.of(
                "--controller",
                "https://localhost:" + httpsPort,
                "--broker",
                cluster.broker().http().url().toString()));
    flags.addAll(trusting ? List.of("--ca-cert", certificate().toString()) : List.of());
    return flags;
  }

  /** One self-signed certificate for {@code localhost}, so it serves as the trust store too. */
  private Path keyStore() {
    return keys.resolve("localhost.p12");
  }

  private Path certificate() {
    return keys.resolve("localhost.pem");
  }

  @Override
  public void close() {
    cluster.close();
    FileUtils.deleteQuietly(keys.toFile());
  }

  static String token(String user) {
    return "Basic "
        + Base64.getEncoder().encodeToString((user + ":" + password(user)).getBytes(UTF_8));
  }

  private static String password(String user) {
    return user + "-password";
  }

  private static void addPasswords(Map<String, String> config) {
    config.put(
        "controller.admin.access.control.factory.class",
        "org.apache.pinot.controller.api.access.BasicAuthAccessControlFactory");
    config.put(
        "pinot.broker.access.control.class",
        "org.apache.pinot.broker.broker.BasicAuthAccessControlFactory");
    config.put(
        "pinot.server.admin.access.control.factory.class",
        "org.apache.pinot.server.access.BasicAuthAccessFactory");
    for (String role : List.of("controller.admin", "pinot.broker", "pinot.server.admin")) {
      String principals = role + ".access.control.principals";
      config.put(principals, "admin,analyst");
      config.put(principals + ".admin.password", password("admin"));
      config.put(principals + ".analyst.password", password("analyst"));
      config.put(principals + ".analyst.tables", "lobby,fenced,walled," + REFUSED_BY_SERVERS);
    }
    config.put(
        "pinot.server.admin.access.control.principals.analyst.tables", "lobby,fenced,walled");
    config.put("pinot.broker.enable.row.column.level.auth", "true");
    config.put("pinot.broker.access.control.principals.analyst.fenced.rls", "v < 3");
    config.put("pinot.broker.access.control.principals.analyst.walled.rls", "v = 1");
    config.put("pinot.server.segment.fetcher.auth.token", ADMIN);
    config.put("pinot.server.instance.auth.token", ADMIN);
  }

  private void addTls(Map<String, String> config) {
    config.put("controller.access.protocols", "http,https");
    config.put("controller.access.protocols.https.host", "localhost");
    config.put("controller.access.protocols.https.port", Integer.toString(httpsPort));
    config.put("pinot.server.grpctls.enabled", "true");
    config.put("pinot.broker.grpc.tls.port", Integer.toString(brokerTlsPort));
    for (String prefix : List.of("controller.tls", "pinot.server.grpctls", "pinot.broker.tls")) {
      for (String store : List.of(".keystore", ".truststore")) {
        config.put(prefix + store + ".path", keyStore().toString());
        config.put(prefix + store + ".password", STORE_PASSWORD);
      }
    }
  }

  private static void addAccountant(Map<String, String> config) {
    String prefix = "pinot.query.scheduler.accounting.";
    config.put("pinot.server.instance.enableThreadCpuTimeMeasurement", "true");
    config.put(
        prefix + "factory.name", "org.apache.pinot.core.accounting.ResourceUsageAccountantFactory");
    config.put(prefix + "enable.thread.cpu.sampling", "true");
    config.put(prefix + "cpu.time.based.killing.enabled", "true");
    config.put(prefix + "cpu.time.based.killing.threshold.ms", Integer.toString(CPU_LIMIT_MS));
  }

  private void keytool(String... arguments) throws IOException {
    List<String> command = new ArrayList<>(List.of(Jvm.quickStart().tool("keytool")));
    command.addAll(List.of(arguments));
    command.addAll(List.of("-keystore", keyStore().toString(), "-storepass", STORE_PASSWORD));
    Process keytool = new ProcessBuilder(command).redirectErrorStream(true).start();
    String output = new String(keytool.getInputStream().readAllBytes(), UTF_8);
    assertEquals(keytool.onExit().join().exitValue(), 0, output);
  }

  private static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }
}
