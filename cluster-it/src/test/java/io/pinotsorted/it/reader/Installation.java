package io.pinotsorted.it.reader;

import io.pinotsorted.it.cluster.BuildOutput;
import java.io.File;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;

/**
 * The command as it is packaged, {@code bin/} beside {@code lib/}, in a folder outside the checkout
 * whose name has a space. It runs with no Maven, and with a temporary folder of its own.
 */
public final class Installation {
  private final Path home;

  public Installation(Path parent) throws IOException {
    home = parent.resolve("pinot sorted");
    Path lib = Files.createDirectories(home.resolve("lib"));
    Files.createDirectories(home.resolve("bin"));
    Files.createDirectories(parent.resolve("tmp"));
    Files.copy(
        BuildOutput.inCheckout("bin/pinot-sorted"),
        home.resolve("bin/pinot-sorted"),
        StandardCopyOption.COPY_ATTRIBUTES);
    Path target = BuildOutput.inCheckout("pinot-sorted-cli/target");
    List<Path> jars = new ArrayList<>();
    for (String jar :
        Files.readString(target.resolve("classpath.txt")).strip().split(File.pathSeparator)) {
      jars.add(Path.of(jar));
    }
    try (DirectoryStream<Path> own = Files.newDirectoryStream(target, "pinot-sorted-cli-*.jar")) {
      own.forEach(jars::add);
    }
    for (Path jar : jars) {
      Files.createSymbolicLink(lib.resolve(jar.getFileName()), jar.toAbsolutePath());
    }
  }

  Path lib() {
    return home.resolve("lib");
  }

  Path temporaryFolder() {
    return home.resolveSibling("tmp");
  }

  /** Its standard error goes to a file, which {@link #errors} reads. */
  public Process start(String javaOptions, String... arguments) throws IOException {
    List<String> command = new ArrayList<>(List.of(home.resolve("bin/pinot-sorted").toString()));
    command.addAll(List.of(arguments));
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(home.getParent().toFile())
            .redirectError(home.resolveSibling("errors").toFile());
    builder.environment().remove("JAVA_TOOL_OPTIONS");
    builder.environment().remove("PINOT_AUTH_TOKEN");
    builder.environment().put("LC_ALL", "C");
    builder
        .environment()
        .put("JAVA_HOME", System.getProperty("cluster.javaHome", System.getProperty("java.home")));
    builder
        .environment()
        .put("JAVA_OPTS", "-Djava.io.tmpdir=" + temporaryFolder() + " " + javaOptions);
    return builder.start();
  }

  public String errors() throws IOException {
    return Files.readString(home.resolveSibling("errors"));
  }
}
