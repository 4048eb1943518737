package io.pinotsorted.bench.measure;

import io.pinotsorted.bench.engine.Contestant;
import io.pinotsorted.bench.report.Figures;
import io.pinotsorted.bench.report.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Finds the least {@code -Xmx} in which a fresh JVM completes a case.
 *
 * @param steps the sizes to choose from, in megabytes, ascending
 */
public record HeapSearch(Path data, double scale, List<String> options, List<Integer> steps) {
  public static final List<Integer> STEPS =
      List.of(16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512, 768, 1024, 2048, 4096);

  /** What Pinot needs to map segments and to move direct buffers. */
  public static final List<String> JVM_FLAGS =
      List.of("java.nio", "sun.nio.ch", "java.lang", "java.lang.reflect", "java.util").stream()
          .map(name -> "--add-opens=java.base/" + name + "=ALL-UNNAMED")
          .toList();

  private static final int OUT_OF_MEMORY_STATUS = 3;
  private static final long START_UP_MILLIS = 30_000;
  private static final int THRASHING_SLOWDOWN = 3;

  /** {@code figures} are from a run with plenty of heap. */
  public Outcome.Heap find(String caseName, Contestant contestant, Figures figures)
      throws IOException, InterruptedException {
    int tooSmall = -1;
    int enough = steps.size();
    while (enough - tooSmall > 1) {
      int middle = (tooSmall + enough) / 2;
      if (completes(steps.get(middle), caseName, contestant, figures)) {
        enough = middle;
      } else {
        tooSmall = middle;
      }
    }
    return new Outcome.Heap(
        tooSmall < 0 ? null : steps.get(tooSmall),
        enough < steps.size() ? steps.get(enough) : null);
  }

  private boolean completes(int megabytes, String caseName, Contestant contestant, Figures figures)
      throws IOException, InterruptedException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(JVM_FLAGS);
    command.addAll(List.of("-Xmx" + megabytes + "m", "-XX:+ExitOnOutOfMemoryError"));
    // The heap's size must not cap direct memory, as it does by default.
    command.add("-XX:MaxDirectMemorySize=2g");
    command.addAll(List.of("-cp", System.getProperty("java.class.path")));
    command.addAll(List.of(HeapProbe.class.getName(), data.toString(), Double.toString(scale)));
    // The floor's count varies with where its last block ends, so only its failure is seen.
    long rows = contestant == Contestant.FLOOR ? 0 : figures.rows();
    command.addAll(List.of(caseName, contestant.name(), Long.toString(rows)));
    command.addAll(options);
    long patience = START_UP_MILLIS + (long) (THRASHING_SLOWDOWN * figures.wallMs().median());
    Path log = Files.createTempFile("pinot-sorted-heap-", ".log");
    Process child =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile()).start();
    try {
      if (!child.waitFor(patience, TimeUnit.MILLISECONDS)
          || child.exitValue() == OUT_OF_MEMORY_STATUS) {
        return false;
      }
      if (child.exitValue() != 0) {
        throw new IOException(
            "%s failed at -Xmx%sm, but not for lack of heap:%n%s"
                .formatted(caseName, megabytes, Files.readString(log)));
      }
      return true;
    } finally {
      child.destroyForcibly().waitFor();
      Files.delete(log);
    }
  }
}
