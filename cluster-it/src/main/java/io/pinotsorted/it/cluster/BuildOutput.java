package io.pinotsorted.it.cluster;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Finds what the Maven build left in the checkout that these classes came from. */
public final class BuildOutput {
  private static final String ADVICE =
      ". A cluster needs the multi-stage build: run `mvn -Pmulti-stage -DskipTests package`.";

  private BuildOutput() {}

  /** The jar or folder that holds these classes, which nodes need for their stream plugin. */
  public static Path supportClasses() {
    try {
      return Path.of(BuildOutput.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    } catch (URISyntaxException e) {
      throw new IllegalStateException(e);
    }
  }

  /** A path in this module's {@code target} folder. */
  public static Path inTarget(String name) {
    return supportClasses().resolveSibling(name).normalize();
  }

  public static Path inCheckout(String name) {
    return inTarget("../../" + name);
  }

  /** The packaged all-in-one jar, or the one that {@code -Dcluster.jar} names. */
  public static Path pluginJar() throws IOException {
    String named = System.getProperty("cluster.jar");
    return existing(
        named != null
            ? Path.of(named)
            : inCheckout("pinot-sorted-join/multistage/target/pinot-sorted-all.jar"));
  }

  /** Pinot and its libraries, with nothing of ours. */
  static String pinotClassPath() throws IOException {
    String classPath = Files.readString(existing(inTarget("pinot-classpath.txt"))).strip();
    if (!classPath.contains("pinot-broker")) {
      throw new FileNotFoundException("The last build left out Pinot's broker" + ADVICE);
    }
    return classPath;
  }

  private static Path existing(Path file) throws IOException {
    if (!Files.isRegularFile(file)) {
      throw new FileNotFoundException(file + " is missing" + ADVICE);
    }
    return file;
  }
}
