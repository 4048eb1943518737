package io.pinotsorted.cli;

import io.pinotsorted.cli.files.SegmentSet;
import io.pinotsorted.cli.inspect.Inspection;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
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
      paramLabel = "NAME[=DIR]",
      description =
          "The segments to look at. With --controller, a table's name. Default there: every table.")
  List<String> tables = new ArrayList<>();

  @Option(
      names = "--controller",
      paramLabel = "URL",
      description =
          "Looks at this cluster's tables, and gives the config to add. "
              + ClusterOptions.TOKEN_VARIABLE
              + " may hold an Authorization value.")
  @Nullable String controller;

  @Option(
      names = "--ca-cert",
      paramLabel = "FILE",
      description = "PEM certificates to trust, in place of the JVM's.")
  @Nullable Path trusted;

  @Option(
      names = "--column",
      paramLabel = "C",
      description = "Looks at this column alone. Default: lists all, and draws the best.")
  @Nullable String column;

  @Override
  public Integer call() throws IOException {
    if (controller != null) {
      return inspectCluster();
    }
    if (tables.isEmpty() || trusted != null) {
      throw new ParameterException(
          spec.commandLine(),
          trusted != null
              ? "--ca-cert needs --controller"
              : "give --table NAME=DIR or --controller URL");
    }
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

  private int inspectCluster() throws IOException {
    if (tables.stream().anyMatch(table -> table.contains("="))) {
      throw new ParameterException(
          spec.commandLine(), "with --controller, --table takes a name and no folder");
    }
    ClusterOptions cluster = new ClusterOptions();
    cluster.controller = controller;
    cluster.trusted = trusted;
    return cluster
            .inspection(main.terminal.environment())
            .write(tables, column, main.terminal.out())
        ? 0
        : 1;
  }
}
