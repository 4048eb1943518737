package io.pinotsorted.it.cluster;

import io.pinotsorted.it.cluster.LocalNode.Address;
import io.pinotsorted.it.cluster.LocalNode.Role;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;

/**
 * A cluster of processes on loopback: one JVM for ZooKeeper, the controller and the first broker,
 * and one for each further node. They load the packaged jar, and end when this process does.
 */
public final class LocalCluster implements Cluster {
  private final Path folder;
  private final Path logs;
  private final JvmLauncher launcher;
  private final LocalConfigs configs = new LocalConfigs();
  private final int controllerPort = configs.freePort();
  private final List<LocalNode> nodes = new CopyOnWriteArrayList<>();
  private final List<LocalNode> servers = new CopyOnWriteArrayList<>();
  private @Nullable String token;

  private LocalCluster(Path folder, Jvm jvm) throws IOException {
    this.folder = folder;
    this.launcher = new JvmLauncher(folder, jvm);
    this.logs =
        Files.createDirectories(BuildOutput.inTarget("cluster-logs").resolve(folder.getFileName()));
  }

  public static LocalCluster start() throws IOException {
    return start(Jvm.quickStart(), NodeSetup.PLUGIN);
  }

  /** Every role gets {@code setup}, and reads the keys that are its own. */
  public static LocalCluster start(Jvm jvm, NodeSetup setup) throws IOException {
    return start(jvm, setup, setup);
  }

  /** As above, but the second server has a setup of its own. */
  public static LocalCluster start(Jvm jvm, NodeSetup setup, NodeSetup secondServer)
      throws IOException {
    Path folder = Files.createTempDirectory("pinot-sorted-cluster-");
    try {
      LocalCluster cluster = new LocalCluster(folder, jvm);
      Runtime.getRuntime().addShutdownHook(new Thread(cluster::close));
      cluster.startFirstNodes(setup, secondServer);
      return cluster;
    } catch (IOException e) {
      FileUtils.deleteQuietly(folder.toFile());
      throw e;
    }
  }

  private void startFirstNodes(NodeSetup setup, NodeSetup secondServer) throws IOException {
    try {
      LocalNode control =
          launchBroker(
              setup,
              new Role("zookeeper", configs.zookeeper(), Map.of()),
              new Role("controller", configs.controller(controllerPort, folder), Map.of()));
      control.awaitStarted("controller");
      launchServer(setup);
      launchServer(secondServer);
      for (LocalNode node : nodes) {
        node.awaitStarted();
      }
    } catch (IOException e) {
      close();
      throw e;
    }
  }

  @Override
  public Http controller() {
    return signedIn(new Http(LocalConfigs.HOST, controllerPort));
  }

  @Override
  public Broker broker() {
    return new Broker(signedIn(nodes.get(0).http()));
  }

  /** From now on {@link #controller} and {@link #broker} send this {@code Authorization} value. */
  public void signIn(String authorization) {
    token = authorization;
  }

  private Http signedIn(Http http) {
    return token == null ? http : http.authorizedBy(token);
  }

  @Override
  public List<Node> servers() {
    return List.copyOf(servers);
  }

  @Override
  public Node startServer(NodeSetup setup) throws IOException {
    LocalNode node = launchServer(setup);
    node.awaitStarted();
    return node;
  }

  @Override
  public Node startBroker(NodeSetup setup) throws IOException {
    LocalNode node = launchBroker(setup);
    node.awaitStarted();
    return node;
  }

  @Override
  public Path sharedFolder() {
    return folder;
  }

  /** Asks a node to stop, as an operator would. The future completes when its process ends. */
  public Future<Process> terminate(Node node) {
    return ((LocalNode) node).terminate();
  }

  /** The servers, and the processes that have a broker. The first has the controller too. */
  public List<Node> nodes() {
    return List.copyOf(nodes);
  }

  /** One log a process. They outlive the cluster. */
  public Path logs() {
    return logs;
  }

  @Override
  public void close() {
    nodes.forEach(LocalNode::kill);
    FileUtils.deleteQuietly(folder.toFile());
  }

  private LocalNode launchBroker(NodeSetup setup, Role... startedFirst) throws IOException {
    int httpPort = configs.freePort();
    List<Role> roles = new ArrayList<>(List.of(startedFirst));
    roles.add(new Role("broker", configs.broker(httpPort), NodeSetup.BROKER_LINES));
    String instanceId = "Broker_" + LocalConfigs.HOST + "_" + httpPort;
    String name = "broker-" + (nodes.size() - servers.size());
    return launch(name, new Address(instanceId, httpPort, configs.freePort()), roles, setup);
  }

  private LocalNode launchServer(NodeSetup setup) throws IOException {
    int httpPort = configs.freePort();
    int nettyPort = configs.freePort();
    String name = "server-" + servers.size();
    Map<String, String> config = configs.server(httpPort, nettyPort, folder.resolve(name));
    List<Role> roles = List.of(new Role("server", config, NodeSetup.SERVER_LINES));
    String instanceId = "Server_" + LocalConfigs.HOST + "_" + nettyPort;
    LocalNode node =
        launch(name, new Address(instanceId, httpPort, configs.freePort()), roles, setup);
    servers.add(node);
    return node;
  }

  private LocalNode launch(String name, Address address, List<Role> roles, NodeSetup setup)
      throws IOException {
    LocalNode node =
        new LocalNode(launcher, folder.resolve(name), logs.resolve(name + ".log"), address, roles);
    nodes.add(node);
    node.launch(setup);
    return node;
  }
}
