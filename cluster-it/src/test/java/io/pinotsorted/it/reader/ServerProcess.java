package io.pinotsorted.it.reader;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.testng.Assert.assertEquals;

import io.pinotsorted.cli.embedded.EmbeddedServer;
import io.pinotsorted.cli.embedded.ServerSettings;
import io.pinotsorted.cli.files.SegmentSet;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.pinot.server.access.AllowAllAccessFactory;

/** An embedded server in a process of its own, which a test can freeze and kill. */
final class ServerProcess implements AutoCloseable {
  private final Process process;
  private final BufferedReader answers;
  private final InetSocketAddress address;

  /** Serves the segments in {@code folder} as the table {@code t}. */
  ServerProcess(Path folder) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
        .filter(flag -> flag.startsWith("--add-opens"))
        .forEach(command::add);
    // Far less direct memory than the result needs, so only a server that waits can finish.
    command.addAll(List.of("-Xmx128m", "-XX:MaxDirectMemorySize=48m", "-XX:TieredStopAtLevel=1"));
    command.add("-Dlog4j2.configurationFile=classpath:io/pinotsorted/cli/log4j2.xml");
    command.add("-Djava.io.tmpdir=" + folder.getParent());
    command.addAll(
        List.of(
            "-cp",
            System.getProperty("java.class.path"),
            ServerProcess.class.getName(),
            folder.toString()));
    process = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    answers = process.inputReader(UTF_8);
    address = InetSocketAddress.createUnresolved("127.0.0.1", Integer.parseInt(answers.readLine()));
  }

  /** Prints its port, and then its load for each line that it reads. It ends with its parent. */
  public static void main(String[] args) throws IOException {
    ServerSettings settings =
        new ServerSettings().accessControl(new AllowAllAccessFactory().create());
    try (SegmentSet segments = SegmentSet.open(Path.of(args[0]), System.err::println);
        EmbeddedServer server = EmbeddedServer.start(settings)) {
      segments.segments().forEach(segment -> server.lendSegment("t", segment));
      System.out.println(server.port());
      BufferedReader questions = new BufferedReader(new InputStreamReader(System.in, UTF_8));
      while (questions.readLine() != null) {
        System.out.println(server.runningQueries() + " " + server.segmentReferencesHeldByQueries());
      }
    }
    System.exit(0);
  }

  InetSocketAddress address() {
    return address;
  }

  boolean isIdle() throws IOException {
    process.getOutputStream().write('\n');
    process.getOutputStream().flush();
    return answers.readLine().equals("0 0");
  }

  void signal(String name) throws IOException, InterruptedException {
    assertEquals(
        new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid()).start().waitFor(), 0);
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
