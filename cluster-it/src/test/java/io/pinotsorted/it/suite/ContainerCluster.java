package io.pinotsorted.it.suite;

import io.pinotsorted.it.cluster.Broker;
import io.pinotsorted.it.cluster.BuildOutput;
import io.pinotsorted.it.cluster.Cluster;
import io.pinotsorted.it.cluster.Http;
import io.pinotsorted.it.cluster.Node;
import io.pinotsorted.it.cluster.NodeSetup;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.StringUtils;
import org.testcontainers.containers.BindMode;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.Network;
import org.testcontainers.containers.wait.strategy.Wait;
import org.testcontainers.images.builder.ImageFromDockerfile;
import org.testcontainers.images.builder.Transferable;
import org.testcontainers.utility.MountableFile;

/**
 * A cluster of containers: the official image for nodes without the plugin, and what {@code
 * deploy/Dockerfile} makes of it for the others.
 */
final class ContainerCluster implements Cluster {
  private static final Path DOCKER_SOCKET = Path.of("/var/run/docker.sock");
  private static final String IMAGE =
      System.getProperty("cluster.image", "apachepinot/pinot:1.5.1");
  private static final String ZOOKEEPER = "zookeeper:2181";
  private static final String CLUSTER_NAME = "PinotSorted";
  private static final int HTTP_PORT = 8000;

  private final Path folder = Files.createTempDirectory("pinot-sorted-containers-");
  private final Network network = Network.newNetwork();
  private final ImageFromDockerfile withPlugin =
      new ImageFromDockerfile()
          .withFileFromPath("Dockerfile", BuildOutput.inCheckout("deploy/Dockerfile"))
          .withFileFromPath("pinot-sorted-all.jar", BuildOutput.pluginJar())
          .withBuildArg("PINOT_IMAGE", IMAGE);
  private final GenericContainer<?> zookeeper = container("zookeeper", false);
  private final List<ContainerNode> nodes = new ArrayList<>();
  private final List<Node> servers = new ArrayList<>();
  private final List<Node> brokers = new ArrayList<>();

  private ContainerCluster() throws IOException {}

  /** Looks for the socket before Testcontainers loads, which would go searching for an engine. */
  static ContainerCluster start() throws IOException {
    if (!Files.exists(DOCKER_SOCKET)) {
      throw Skips.because("the container cluster needs a Docker engine at " + DOCKER_SOCKET);
    }
    ContainerCluster cluster = new ContainerCluster();
    try {
      cluster.zookeeper.withCommand("StartZookeeper", "-zkPort", "2181").withExposedPorts(2181);
      cluster.zookeeper.start();
      cluster.startController();
      cluster.startBroker(NodeSetup.PLUGIN);
      cluster.startServer(NodeSetup.PLUGIN);
      cluster.startServer(NodeSetup.PLUGIN);
      return cluster;
    } catch (IOException | RuntimeException e) {
      cluster.close();
      throw e;
    }
  }

  @Override
  public Http controller() {
    return nodes.get(0).http();
  }

  @Override
  public Broker broker() {
    return new Broker(brokers.get(0).http());
  }

  @Override
  public List<Node> servers() {
    return List.copyOf(servers);
  }

  private void startController() throws IOException {
    Map<String, String> config =
        Map.of(
            "controller.host",
            "controller",
            "controller.port",
            Integer.toString(HTTP_PORT),
            "controller.data.dir",
            "/tmp/deep-store",
            "controller.zk.str",
            ZOOKEEPER,
            "controller.helix.cluster.name",
            CLUSTER_NAME);
    // The plugin's image, only because the stream plugin needs its Java 17.
    new ContainerNode("controller", "controller", config, Map.of()).restart(NodeSetup.PLUGIN);
  }

  @Override
  public Node startServer(NodeSetup setup) throws IOException {
    String host = "server" + servers.size();
    Map<String, String> config =
        Map.of(
            "pinot.server.netty.host",
            host,
            "pinot.server.instance.id",
            "Server_" + host,
            "pinot.server.adminapi.port",
            Integer.toString(HTTP_PORT));
    ContainerNode node = new ContainerNode("server", host, config, NodeSetup.SERVER_LINES);
    servers.add(node);
    node.restart(setup);
    return node;
  }

  @Override
  public Node startBroker(NodeSetup setup) throws IOException {
    String host = "broker" + brokers.size();
    Map<String, String> config =
        Map.ofEntries(
            Map.entry("pinot.broker.hostname", host),
            Map.entry("pinot.broker.instance.id", "Broker_" + host),
            Map.entry("pinot.broker.client.queryPort", Integer.toString(HTTP_PORT)),
            Map.entry("pinot.broker.timeoutMs", "60000"),
            Map.entry("pinot.broker.enable.query.cancellation", "true"));
    ContainerNode node = new ContainerNode("broker", host, config, NodeSetup.BROKER_LINES);
    brokers.add(node);
    node.restart(setup);
    return node;
  }

  @Override
  public Path sharedFolder() {
    return folder;
  }

  @Override
  public void close() {
    nodes.forEach(Node::kill);
    zookeeper.stop();
    network.close();
    FileUtils.deleteQuietly(folder.toFile());
  }

  private GenericContainer<?> container(String host, boolean hasPlugin) {
    GenericContainer<?> container =
        hasPlugin ? new GenericContainer<>(withPlugin) : new GenericContainer<>(IMAGE);
    container.withNetwork(network).withNetworkAliases(host);
    container.withEnv("JAVA_OPTS", "-Xmx1g -Dpinot.admin.system.exit=false");
    container.withStartupTimeout(Duration.ofMinutes(4));
    return container;
  }

  private final class ContainerNode implements Node {
    private final String role;
    private final String host;
    private final Map<String, String> config;
    private final Map<String, String> pluginLines;
    private GenericContainer<?> running;

    ContainerNode(
        String role, String host, Map<String, String> config, Map<String, String> pluginLines) {
      this.role = role;
      this.host = host;
      this.config = new HashMap<>(config);
      this.config.put("pinot.zk.server", ZOOKEEPER);
      this.config.put("pinot.cluster.name", CLUSTER_NAME);
      this.config.put("pinot.set.instance.id.to.hostname", "true");
      this.pluginLines = pluginLines;
      nodes.add(this);
    }

    @Override
    public String instanceId() {
      return StringUtils.capitalize(role) + "_" + host;
    }

    @Override
    public Http http() {
      return new Http(running.getHost(), running.getMappedPort(HTTP_PORT));
    }

    @Override
    public Optional<Http> probe() {
      return Optional.empty();
    }

    @Override
    public void kill() {
      if (running != null) {
        running.stop();
      }
    }

    @Override
    public void restart(NodeSetup setup) throws IOException {
      kill();
      String lines =
          setup.applyTo(config, pluginLines).entrySet().stream()
              .map(line -> line.getKey() + "=" + line.getValue() + "\n")
              .collect(Collectors.joining());
      running = container(host, setup.hasPlugin());
      running.withCopyToContainer(Transferable.of(lines), "/tmp/node.conf");
      running.withFileSystemBind(folder.toString(), folder.toString(), BindMode.READ_ONLY);
      // For its stream plugin.
      running.withCopyFileToContainer(
          MountableFile.forHostPath(BuildOutput.supportClasses()), "/opt/pinot/lib/cluster-it.jar");
      running.withCommand(
          "Start" + StringUtils.capitalize(role), "-configFileName", "/tmp/node.conf");
      running.withExposedPorts(HTTP_PORT);
      running.waitingFor(Wait.forHttp("/health").withStartupTimeout(Duration.ofMinutes(4)));
      running.start();
    }
  }
}
