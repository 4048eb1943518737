package io.pinotsorted.bench.measure;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pinotsorted.bench.cases.AnswerCheck;
import io.pinotsorted.bench.cases.BenchCase;
import io.pinotsorted.bench.engine.BrokerQuery;
import io.pinotsorted.bench.engine.Contestant;
import io.pinotsorted.bench.engine.Engines;
import io.pinotsorted.it.cluster.Node;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** A Java Flight Recorder profile of each server of the cluster, as it runs the plugin's plan. */
public final class FlightRecording {
  private static final int MILLIS = 8000;

  private FlightRecording() {}

  /** Writes {@code NAME-ROWS-server-N.jfr} in {@code folder}. */
  public static void record(BenchCase benchCase, Engines engines, Path folder) throws Exception {
    Path prefix =
        Files.createDirectories(folder)
            .toAbsolutePath()
            .resolve(benchCase.name().replace('/', '-'));
    BrokerQuery query = engines.onCluster(benchCase.sql(Contestant.ON));
    Function<Contestant, AnswerCheck> answer = benchCase.answer(engines);
    Lane lane = new BrokerLane(query, true, () -> answer.apply(Contestant.ON));
    List<String> pids = new ArrayList<>();
    try {
      for (Node server : query.servers().servers()) {
        String pid = server.probe().orElseThrow().get("/process").path("pid").asText();
        jcmd(pid, "JFR.start", "settings=profile");
        pids.add(pid);
      }
      lane.repeat(MILLIS);
    } finally {
      for (int i = 0; i < pids.size(); i++) {
        jcmd(pids.get(i), "JFR.stop", "filename=\"" + prefix + "-server-" + i + ".jfr\"");
      }
    }
    if (lane.outcome().fault() != null) {
      throw new IllegalStateException(benchCase.name() + ": " + lane.outcome().fault());
    }
  }

  private static void jcmd(String pid, String command, String argument) throws IOException {
    Process jcmd =
        new ProcessBuilder(Engines.CLUSTER_JVM.tool("jcmd"), pid, command, "name=bench", argument)
            .redirectErrorStream(true)
            .start();
    String output = new String(jcmd.getInputStream().readAllBytes(), UTF_8);
    if (jcmd.onExit().join().exitValue() != 0) {
      throw new IOException("jcmd " + command + " failed: " + output);
    }
  }
}
