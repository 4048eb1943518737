package io.pinotsorted.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pinotsorted.cli.demo.Demo;
import io.pinotsorted.cli.files.ScratchFolder;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.apache.commons.io.file.PathUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

@Command(
    name = "demo",
    description = "Generates segments, and runs queries with the merge off and on.",
    footer = "From a checkout, 'demo --cluster' shows the multi-stage engine on a local cluster.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class DemoCommand implements Callable<Integer> {
  @ParentCommand Main main;
  @Spec CommandSpec spec;

  @Option(
      names = "--keep",
      paramLabel = "DIR",
      description = "Leaves the segments in this new folder, to try query and inspect on.")
  @Nullable Path keep;

  @Override
  public Integer call() throws IOException {
    if (keep != null && Files.exists(keep) && !isEmptyFolder(keep)) {
      throw new ParameterException(spec.commandLine(), keep + " exists and is not an empty folder");
    }
    PrintWriter out = new PrintWriter(main.terminal.out(), true, UTF_8);
    try (ScratchFolder scratch = new ScratchFolder()) {
      Path folder = keep == null ? scratch.path() : keep;
      if (!new Demo(out, Demo.ROWS_PER_SEGMENT).run(folder)) {
        main.terminal.note("pinot-sorted: the answers with the merge off and on differ");
        return 1;
      }
    }
    out.println();
    out.println(
        keep == null
            ? "Next: pinot-sorted inspect --table NAME=DIR, on segments of your own."
            : "Next: pinot-sorted inspect --table 'events=" + keep.resolve("events") + "'");
    return 0;
  }

  private static boolean isEmptyFolder(Path path) throws IOException {
    return Files.isDirectory(path) && PathUtils.isEmptyDirectory(path);
  }
}
