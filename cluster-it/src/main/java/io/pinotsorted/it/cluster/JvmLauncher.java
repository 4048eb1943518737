package io.pinotsorted.it.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pinotsorted.it.node.NodeMain;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.commons.lang3.StringUtils;

/** Starts the JVMs of one local cluster. */
final class JvmLauncher {
  /** What {@code pinot-admin.sh} opens, and {@code java.net} to keep listeners on loopback. */
  private static final List<String> OPENED =
      List.of(
          "java.nio",
          "sun.nio.ch",
          "java.lang",
          "java.lang.reflect",
          "java.util",
          "jdk.internal.misc",
          "java.net");

  private final List<String> flags = new ArrayList<>();
  private final String java;
  private final String stockClassPath;
  private final Path pluginJar;

  JvmLauncher(Path folder, Jvm jvm) throws IOException {
    java = jvm.tool("java");
    stockClassPath = BuildOutput.pinotClassPath() + File.pathSeparator + supportClasses(folder);
    pluginJar = Files.copy(BuildOutput.pluginJar(), folder.resolve("pinot-sorted-all.jar"));
    OPENED.forEach(name -> flags.add("--add-opens=java.base/" + name + "=ALL-UNNAMED"));
    flags.add("-Dio.netty.tryReflectionSetAccessible=true");
    flags.add("-Dio.grpc.netty.shaded.io.netty.tryReflectionSetAccessible=true");
    flags.add("-Djava.net.preferIPv4Stack=true");
    flags.add("-Djdk.net.hosts.file=" + writeHostsFile(folder));
    flags.add("-Dlog4j2.configurationFile=cluster-log4j2.xml");
    flags.add("-Dcluster.logLevel=" + System.getProperty("cluster.logLevel", "warn"));
    flags.add("-Dzookeeper.forceSync=no");
    flags.add("-Dsun.net.httpserver.nodelay=true");
    flags.addAll(jvm.flags());
    flags.addAll(List.of(StringUtils.split(System.getProperty("cluster.jvmFlags", ""))));
  }

  /** Runs {@link NodeMain} in {@code folder}, which also takes its temporary files. */
  Process launch(Path folder, Path log, NodeSetup setup, int probePort, List<Path> roleFiles)
      throws IOException {
    List<String> command = new ArrayList<>();
    command.add(java);
    command.addAll(flags);
    command.add("-Djava.io.tmpdir=" + Files.createDirectories(folder.resolve("tmp")));
    command.add("-D" + NodeMain.PROBE_PORT + "=" + probePort);
    command.add(NodeMain.class.getName());
    roleFiles.forEach(file -> command.add(file.toString()));
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()));
    builder
        .environment()
        .put(
            "CLASSPATH",
            stockClassPath
                + (setup.hasPlugin()
                    ? File.pathSeparator + Objects.requireNonNullElse(setup.otherJar(), pluginJar)
                    : ""));
    return builder.start();
  }

  /** Jars are copied, so that a build does not change them under a running node. */
  private static Path supportClasses(Path folder) throws IOException {
    Path built = BuildOutput.supportClasses();
    return Files.isDirectory(built) ? built : Files.copy(built, folder.resolve("cluster-it.jar"));
  }

  /** With this file nodes ask no name server, and take the machine's own name for loopback. */
  private static Path writeHostsFile(Path folder) throws IOException {
    Process uname = new ProcessBuilder("uname", "-n").start();
    String machine = new String(uname.getInputStream().readAllBytes(), UTF_8).strip();
    return Files.writeString(folder.resolve("hosts"), "127.0.0.1 localhost " + machine + "\n");
  }
}
