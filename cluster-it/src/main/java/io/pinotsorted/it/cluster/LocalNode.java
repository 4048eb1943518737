package io.pinotsorted.it.cluster;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** A JVM that runs one or more roles. */
final class LocalNode implements Node {
  /** A role's name, its configuration, and the lines that install the plugin there. */
  record Role(String name, Map<String, String> config, Map<String, String> pluginLines) {}

  /** How the cluster and the tests reach a node. */
  record Address(String instanceId, int httpPort, int probePort) {}

  private final JvmLauncher launcher;
  private final Path folder;
  private final Path log;
  private final Address address;
  private final List<Role> roles;
  private volatile @Nullable Process process;

  LocalNode(JvmLauncher launcher, Path folder, Path log, Address address, List<Role> roles) {
    this.launcher = launcher;
    this.folder = folder;
    this.log = log;
    this.address = address;
    this.roles = roles;
  }

  /** Returns at once; see {@link #awaitStarted}. */
  void launch(NodeSetup setup) throws IOException {
    Files.createDirectories(folder);
    List<Path> files = new ArrayList<>();
    for (Role role : roles) {
      Files.deleteIfExists(folder.resolve(role.name() + ".started"));
      Properties properties = new Properties();
      properties.putAll(setup.applyTo(role.config(), role.pluginLines()));
      Path file = folder.resolve(role.name() + ".properties");
      try (Writer writer = Files.newBufferedWriter(file)) {
        properties.store(writer, null);
      }
      files.add(file);
    }
    process = launcher.launch(folder, log, setup, address.probePort(), files);
  }

  void awaitStarted() throws IOException {
    awaitStarted(roles.get(roles.size() - 1).name());
  }

  void awaitStarted(String role) throws IOException {
    Await.until(
        "the " + role + " starts; see " + log,
        () -> {
          Process running = process;
          if (running == null || !running.isAlive()) {
            throw new IOException("The " + role + " did not start:\n" + Files.readString(log));
          }
          return Files.exists(folder.resolve(role + ".started"));
        });
  }

  @Override
  public String instanceId() {
    return address.instanceId();
  }

  @Override
  public Http http() {
    return new Http(LocalConfigs.HOST, address.httpPort());
  }

  @Override
  public Optional<Http> probe() {
    return Optional.of(new Http(LocalConfigs.HOST, address.probePort()));
  }

  @Override
  public void kill() {
    Process running = process;
    if (running != null) {
      running.destroyForcibly().onExit().join();
    }
  }

  /** Sends SIGTERM. {@code Process.destroy} would also close standard input, which halts a node. */
  Future<Process> terminate() {
    Process running = Objects.requireNonNull(process);
    running.toHandle().destroy();
    return running.onExit();
  }

  @Override
  public void restart(NodeSetup setup) throws IOException {
    kill();
    launch(setup);
    awaitStarted();
  }
}
