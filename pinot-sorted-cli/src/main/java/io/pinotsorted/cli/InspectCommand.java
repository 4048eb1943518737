package io.pinotsorted.cli;

import io.pinotsorted.cli.files.SegmentSet;
import io.pinotsorted.cli.inspect.Inspection;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

@Command(
    name = "inspect",
    sortOptions = false,
    description = "Shows which columns are sorted, how segments overlap, and what AUTO would do.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class InspectCommand implements Callable<Integer> {
  @ParentCommand Main main;
  @Spec CommandSpec spec;

  @Option(
      names = "--table",
      required = true,
      paramLabel = "NAME=DIR",
      description = "The segments to look at.")
  List<String> tables;

  @Option(
      names = "--column",
      paramLabel = "C",
      description = "Looks at this column alone. Default: lists all, and draws the best.")
  @Nullable String column;

  @Override
  public Integer call() throws IOException {
    String gap = "";
    for (Map.Entry<String, Path> table : TableFolders.parse(spec, tables).entrySet()) {
      try (SegmentSet segments = SegmentSet.open(table.getValue(), main.terminal::note)) {
        main.terminal.print(gap);
        new Inspection(table.getKey(), segments).write(column, main.terminal.out());
      }
      gap = "\n";
    }
    return 0;
  }
}
