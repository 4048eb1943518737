package io.pinotsorted.it.node;

import java.io.IOException;
import java.io.OutputStream;
import java.io.Reader;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.apache.pinot.spi.plugin.PluginManager;
import org.apache.pinot.spi.services.ServiceStartable;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;
import org.slf4j.LoggerFactory;

/**
 * One process of the local cluster. Each argument is a file {@code ROLE.properties}; the roles
 * start in that order, and each leaves a file {@code ROLE.started} once it serves.
 */
public final class NodeMain {
  public static final String ZOOKEEPER_PORT = "clientPort";
  public static final String PROBE_PORT = "cluster.probePort";

  private static final int ZOOKEEPER_TICK_MS = 3_000;
  private static final Map<String, String> STOCK_STARTERS =
      Map.of(
          "controller", "org.apache.pinot.controller.ControllerStarter",
          "broker", "org.apache.pinot.broker.broker.helix.HelixBrokerStarter",
          "server", "org.apache.pinot.server.starter.helix.HelixServerStarter");

  private NodeMain() {}

  public static void main(String[] args) {
    new Thread(NodeMain::haltWithParent, "parent-watch").start();
    try {
      LoopbackOnly.install();

      for (String file : args) {
        start(Path.of(file).toAbsolutePath());
      }
    } catch (Throwable e) {
      LoggerFactory.getLogger(NodeMain.class).error("The node did not start", e);
      Runtime.getRuntime().halt(1);
    }
  }

  /** The parent holds the other end of standard input, which closes however the parent ends. */
  private static void haltWithParent() {
    try {
      System.in.transferTo(OutputStream.nullOutputStream());
    } catch (IOException e) {
      Runtime.getRuntime().halt(1);
    }
    Runtime.getRuntime().halt(0);
  }

  private static void start(Path file) throws Exception {
    String role = file.getFileName().toString().replace(".properties", "");
    Properties properties = new Properties();
    try (Reader reader = Files.newBufferedReader(file)) {
      properties.load(reader);
    }
    if (role.equals("zookeeper")) {
      Path data = Files.createDirectories(file.resolveSibling("zookeeper"));
      int port = Integer.parseInt(properties.getProperty(ZOOKEEPER_PORT));
      ServerCnxnFactory.createFactory(
              new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 0)
          .startup(new ZooKeeperServer(data.toFile(), data.toFile(), ZOOKEEPER_TICK_MS));
    } else {
      startPinot(role, properties);
    }
    Files.createFile(file.resolveSibling(role + ".started"));
  }

  /** Picks the starter by the same key as {@code pinot-admin.sh} does. */
  private static void startPinot(String role, Properties properties) throws Exception {
    String starterClass =
        properties.getProperty("pinot." + role + ".startable.class", STOCK_STARTERS.get(role));
    Map<String, Object> config = new HashMap<>();
    properties.forEach((key, value) -> config.put(key.toString(), value));
    ServiceStartable starter = PluginManager.get().createInstance(starterClass);
    starter.init(new PinotConfiguration(config));
    starter.start();
    if (!role.equals("controller")) {
      // So that SIGTERM stops a node as it does under pinot-admin.sh.
      Runtime.getRuntime().addShutdownHook(new Thread(starter::stop, "stop-" + role));
      NodeProbe.start(Integer.getInteger(PROBE_PORT), role.equals("server") ? starter : null);
    }
  }
}
