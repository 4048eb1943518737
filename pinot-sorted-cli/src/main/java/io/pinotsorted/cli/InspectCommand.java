package io.pinotsorted.cli;

import io.pinotsorted.cli.files.SegmentSet;
import io.pinotsorted.cli.inspect.ClusterInspection;
import io.pinotsorted.cli.inspect.ClusterTables;
import io.pinotsorted.cli.inspect.Inspection;
import io.pinotsorted.cli.inspect.SwitchEditor;
import io.pinotsorted.cli.inspect.WorkloadAdvice;
import io.pinotsorted.cli.output.Values;
import io.pinotsorted.cli.workload.Comparison;
import io.pinotsorted.cli.workload.Replay;
import io.pinotsorted.cli.workload.Workload;
import io.pinotsorted.client.catalog.RestClient;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.apache.commons.lang3.exception.ExceptionUtils;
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
    description =
        "Shows which columns are sorted, and which tables and queries gain from the switch.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class InspectCommand implements Callable<Integer> {
  private static final int DEFAULT_SECONDS = 120;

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
          "Looks at this cluster's tables. "
              + ClusterOptions.TOKEN_VARIABLE
              + " may hold an Authorization value.")
  @Nullable String controller;

  @Option(
      names = "--queries",
      paramLabel = "FILE",
      description =
          "SQL, or a broker's log. Runs each distinct SELECT under OFF and AUTO, and names the tables to switch on. - is standard input.")
  @Nullable Path queries;

  @Option(
      names = "--max-seconds",
      paramLabel = "N",
      description = "How long those queries may run, in all. Default: " + DEFAULT_SECONDS + ".")
  @Nullable Integer maxSeconds;

  @Option(
      names = "--apply",
      description =
          "Sets AUTO in the configs of the tables that --queries names, or else of those that --table does.")
  boolean apply;

  @Option(
      names = "--broker",
      paramLabel = "URL",
      description = "The broker to query. Default: one that the controller names.")
  @Nullable String broker;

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
    checkArguments();
    if (controller == null) {
      inspectFolders();
      return 0;
    }
    Workload workload = queries == null ? null : read(queries);
    ClusterOptions cluster = new ClusterOptions();
    cluster.controller = controller;
    cluster.trusted = trusted;
    cluster.broker = broker;
    RestClient rest = cluster.rest(main.terminal.environment());
    ClusterTables known = new ClusterTables(cluster.controllerUrl(), rest);
    List<String> named = known.named(tables);
    if (workload != null) {
      return advise(replay(workload, cluster, rest, known), known, named) ? 0 : 1;
    }
    boolean whole =
        apply
            ? switchOn(known, named)
            : new ClusterInspection(known, this::print).write(named, column);
    return whole ? 0 : 1;
  }

  private void checkArguments() {
    Map<String, Boolean> faults = new LinkedHashMap<>();
    faults.put("--ca-cert needs --controller", controller == null && trusted != null);
    faults.put(
        "--queries and --apply need --controller",
        controller == null && (queries != null || apply));
    faults.put("give --table NAME=DIR or --controller URL", controller == null && tables.isEmpty());
    faults.put(
        "with --controller, --table takes a name and no folder",
        controller != null && tables.stream().anyMatch(table -> table.contains("=")));
    faults.put(
        "--max-seconds and --broker need --queries",
        queries == null && (maxSeconds != null || broker != null));
    faults.put("--max-seconds must be at least 1", maxSeconds != null && maxSeconds < 1);
    faults.put(
        "--apply needs --queries, or a --table to switch on",
        apply && queries == null && tables.isEmpty());
    faults.put(
        "--column does not go with --queries or --apply",
        column != null && (queries != null || apply));
    faults.forEach(
        (message, holds) -> {
          if (holds) {
            throw new ParameterException(spec.commandLine(), message);
          }
        });
  }

  private void inspectFolders() throws IOException {
    String gap = "";
    for (Map.Entry<String, Path> table : TableFolders.parse(spec, tables).entrySet()) {
      try (SegmentSet segments = SegmentSet.open(table.getValue(), main.terminal::note)) {
        main.terminal.print(gap);
        new Inspection(table.getKey(), segments).write(column, main.terminal.out());
      }
      gap = "\n";
    }
  }

  private Workload read(Path file) throws IOException {
    boolean piped = file.toString().equals("-");
    if (!piped && (!Files.isReadable(file) || Files.isDirectory(file))) {
      throw new IOException(
          "cannot read queries from " + file + ": it is not a file that can be read");
    }
    try (InputStream in = piped ? main.terminal.in() : Files.newInputStream(file)) {
      Workload workload = SqlInput.read(in, text -> Workload.read(text, main.terminal::note));
      if (workload.skipped() > 0) {
        main.terminal.note("Statements left out: " + workload.skipped() + ".");
      }
      return workload;
    }
  }

  private List<Comparison> replay(
      Workload workload, ClusterOptions cluster, RestClient rest, ClusterTables known) {
    Map<List<String>, URI> brokers = new HashMap<>();
    return new Replay(
            rest,
            query ->
                brokers.computeIfAbsent(known.of(query), names -> cluster.brokerFor(names, rest)),
            Duration.ofSeconds(Objects.requireNonNullElse(maxSeconds, DEFAULT_SECONDS)),
            main.terminal::note)
        .compare(workload);
  }

  /** False if no query could be compared, or a table could not be switched on. */
  private boolean advise(List<Comparison> comparisons, ClusterTables known, List<String> named) {
    SwitchEditor editor = new SwitchEditor(known, this::print);
    Map<Boolean, List<String>> byState =
        new WorkloadAdvice(known, this::print)
            .write(comparisons, named).stream().collect(Collectors.partitioningBy(editor::isOn));
    List<String> on = byState.getOrDefault(true, List.of());
    List<String> off = byState.getOrDefault(false, List.of());
    print("");
    if (!on.isEmpty()) {
      print("On already: " + String.join(", ", on) + ".");
    }
    print("Tables to switch on: " + (off.isEmpty() ? "none" : String.join(", ", off)) + ".");
    return (!apply || switchOn(known, off))
        && comparisons.stream().anyMatch(it -> it.effect() != Comparison.Effect.UNKNOWN);
  }

  private boolean switchOn(ClusterTables known, List<String> names) {
    SwitchEditor editor = new SwitchEditor(known, this::print);
    boolean all = true;
    for (String table : names) {
      all &= editor.switchOn(table);
    }
    return all;
  }

  private void print(String line) {
    try {
      main.terminal.print(Values.printable(line) + "\n");
    } catch (IOException e) {
      throw ExceptionUtils.<RuntimeException>rethrow(e);
    }
  }
}
