package io.pinotsorted.it.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pinotsorted.it.cluster.Jvm;
import io.pinotsorted.it.cluster.Node;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A Java Flight Recorder profile of each server, from construction until closed. */
final class FlightRecording implements AutoCloseable {
  private final Jvm jvm;
  private final Path prefix;
  private final List<String> pids = new ArrayList<>();

  /** Writes {@code prefix-server-N.jfr}. */
  FlightRecording(Jvm jvm, List<Node> servers, Path prefix) throws IOException {
    this.jvm = jvm;
    this.prefix = prefix.toAbsolutePath();
    for (Node server : servers) {
      String pid = server.probe().orElseThrow().get("/process").path("pid").asText();
      jcmd(pid, "JFR.start", "settings=profile");
      pids.add(pid);
    }
  }

  @Override
  public void close() throws IOException {
    for (int i = 0; i < pids.size(); i++) {
      jcmd(pids.get(i), "JFR.stop", "filename=\"" + prefix + "-server-" + i + ".jfr\"");
    }
  }

  private void jcmd(String pid, String command, String argument) throws IOException {
    Process jcmd =
        new ProcessBuilder(jvm.tool("jcmd"), pid, command, "name=bench", argument)
            .redirectErrorStream(true)
            .start();
    String output = new String(jcmd.getInputStream().readAllBytes(), UTF_8);
    if (jcmd.onExit().join().exitValue() != 0) {
      throw new IOException("jcmd " + command + " failed: " + output);
    }
  }
}
