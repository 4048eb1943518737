package io.pinotsorted.it.node;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** What a process has open, as Linux's {@code /proc} names it. Elsewhere, nothing. */
public final class OpenFiles {
  private OpenFiles() {}

  public static List<String> of(ProcessHandle process) {
    File[] descriptors = new File("/proc/" + process.pid() + "/fd").listFiles();
    return descriptors == null
        ? List.of()
        : Arrays.stream(descriptors).flatMap(OpenFiles::target).toList();
  }

  private static Stream<String> target(File descriptor) {
    try {
      return Stream.of(Files.readSymbolicLink(descriptor.toPath()).toString());
    } catch (IOException closedMeanwhile) {
      return Stream.empty();
    }
  }
}
