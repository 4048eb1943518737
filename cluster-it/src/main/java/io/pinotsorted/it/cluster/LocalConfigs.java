package io.pinotsorted.it.cluster;

import io.pinotsorted.it.node.NodeMain;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;

/** The configuration of each role on loopback, with ports that are free. */
final class LocalConfigs {
  static final String HOST = "localhost";

  // Below the range that outgoing connections draw from, so none takes a port before its node does.
  private static final int FIRST_PORT = 10_000;
  private static final int LAST_PORT = 30_000;

  private int nextPort = ThreadLocalRandom.current().nextInt(FIRST_PORT, LAST_PORT);
  private final int zookeeperPort;

  LocalConfigs() throws IOException {
    zookeeperPort = freePort();
  }

  int freePort() throws IOException {
    while (true) {
      try (ServerSocket socket =
          new ServerSocket(nextPort++, 1, InetAddress.getLoopbackAddress())) {
        return socket.getLocalPort();
      } catch (BindException taken) {
        if (nextPort > LAST_PORT + 2_000) {
          throw taken;
        }
      }
    }
  }

  Map<String, String> zookeeper() {
    return Map.of(NodeMain.ZOOKEEPER_PORT, Integer.toString(zookeeperPort));
  }

  Map<String, String> controller(int httpPort, Path folder) {
    Map<String, String> config = common("controller", httpPort);
    config.put("controller.host", HOST);
    config.put("controller.access.protocols.http.vip", "true");
    config.put("controller.data.dir", folder.resolve("deep-store").toString());
    config.put("controller.local.temp.dir", folder.resolve("uploads").toString());
    config.put("controller.swagger.enable", "false");
    config.put("controller.task.scheduler.enabled", "false");
    return config;
  }

  Map<String, String> broker(int httpPort) throws IOException {
    Map<String, String> config = common("pinot.broker.client", httpPort);
    config.put("pinot.broker.hostname", HOST);
    config.put("pinot.broker.grpc.port", Integer.toString(freePort()));
    config.put("pinot.broker.timeoutMs", "60000");
    config.put("pinot.broker.enable.query.cancellation", "true");
    config.put("pinot.query.runner.port", Integer.toString(freePort()));
    return config;
  }

  Map<String, String> server(int httpPort, int nettyPort, Path folder) throws IOException {
    Map<String, String> config = common("pinot.server.adminapi", httpPort);
    config.put("pinot.server.netty.host", HOST);
    config.put("pinot.server.netty.port", Integer.toString(nettyPort));
    config.put("pinot.server.grpc.port", Integer.toString(freePort()));
    config.put("pinot.query.server.port", Integer.toString(freePort()));
    config.put("pinot.query.runner.port", Integer.toString(freePort()));
    config.put("pinot.server.instance.dataDir", folder.resolve("segments").toString());
    config.put("pinot.server.instance.segmentTarDir", folder.resolve("archives").toString());
    config.put("pinot.server.query.executor.sorted.spill.dir", folder.resolve("spill").toString());
    config.put("pinot.server.startup.serviceStatusCheckIntervalMs", "100");
    config.put("pinot.server.swagger.enabled", "false");
    return config;
  }

  private Map<String, String> common(String listenerPrefix, int httpPort) {
    Map<String, String> config = new HashMap<>();
    config.put("pinot.zk.server", HOST + ":" + zookeeperPort);
    config.put("pinot.cluster.name", "PinotSorted");
    // Without this, a node opens a socket towards a public address to learn its own.
    config.put("pinot.set.instance.id.to.hostname", "true");
    config.put(listenerPrefix + ".access.protocols", "http");
    config.put(listenerPrefix + ".access.protocols.http.host", HOST);
    config.put(listenerPrefix + ".access.protocols.http.port", Integer.toString(httpPort));
    return config;
  }
}
