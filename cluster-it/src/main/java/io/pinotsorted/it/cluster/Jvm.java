package io.pinotsorted.it.cluster;

import java.nio.file.Path;
import java.util.List;

/** The Java installation that a local cluster's nodes run on, and their flags. */
public record Jvm(Path home, List<String> flags) {
  /** Starts soon and spends little CPU on compiling. */
  public static Jvm quickStart() {
    return withFlags("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xms256m", "-Xmx1g");
  }

  /** This process's Java, or the one that {@code -Dcluster.javaHome} names. */
  public static Jvm withFlags(String... flags) {
    String home = System.getProperty("cluster.javaHome", System.getProperty("java.home"));
    return new Jvm(Path.of(home), List.of(flags));
  }

  public Jvm at(Path otherHome) {
    return new Jvm(otherHome, flags);
  }

  public String tool(String name) {
    return home.resolve("bin").resolve(name).toString();
  }
}
