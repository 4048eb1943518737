package io.pinotsorted.cli;

import io.pinotsorted.cli.embedded.EmbeddedCluster;
import io.pinotsorted.cli.embedded.ProcessToken;
import io.pinotsorted.cli.output.BatchWriter;
import io.pinotsorted.cli.parts.PartFolder;
import io.pinotsorted.client.error.ClientError;
import io.pinotsorted.client.error.MissingSegments;
import io.pinotsorted.client.run.BatchedRows;
import io.pinotsorted.client.run.Resume;
import io.pinotsorted.client.run.Session;
import io.pinotsorted.client.sql.Statement;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.apache.commons.io.function.IOFunction;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

@Command(
    name = "query",
    sortOptions = false,
    description =
        "Runs any query on a cluster. With --table, runs a selection, an aggregate, or a two-table join with the sorted hint.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class QueryCommand implements Callable<Integer> {
  private static final int MAX_SERVERS = 64;

  @ParentCommand Main main;
  @Spec CommandSpec spec;

  @Option(
      names = "--table",
      paramLabel = "NAME=DIR",
      description = "Serves the segments in DIR as a table. Repeat it for a second table.")
  List<String> tables = new ArrayList<>();

  @Option(
      names = "--servers",
      paramLabel = "N",
      description = "Spreads the segments over N embedded servers. Default: 1.")
  @Nullable Integer servers;

  @CommandLine.Mixin ClusterOptions cluster = new ClusterOptions();

  @CommandLine.Mixin OutputOptions output = new OutputOptions();

  @Parameters(paramLabel = "SQL", description = "The query, or - to read it from standard input.")
  String sql;

  @Override
  public Integer call() throws IOException {
    checkArguments();
    Terminal terminal = main.terminal;
    String text = sql.equals("-") ? SqlInput.read(terminal.in()) : sql;
    Statement.nearMisses(text).forEach(note -> terminal.note("pinot-sorted: " + note));
    Map<String, Path> folders = tables.isEmpty() ? Map.of() : TableFolders.parse(spec, tables);
    // Before any archive is unpacked or any file written, so that a slip in the SQL shows at once.
    Statement statement = Statement.parse(text);
    if (!tables.isEmpty()) {
      statement.requireNoBroker(/* allowsAggregate= */ true);
    }
    if (output.resume) {
      requireResumable(statement);
    }
    if (output.folder == null) {
      run(
          statement,
          folders,
          null,
          rows -> output.encoding().open(rows.schema(), rows.order(), terminal.out()));
      return 0;
    }
    try (PartFolder parts =
        PartFolder.open(
            output.folder, text, output.encoding(), output.escapeFormulas == null, output.resume)) {
      if (!parts.isComplete()) {
        writeParts(statement, folders, parts);
      }
      terminal.note(
          "The export in %s is complete: %d %s"
              .formatted(
                  output.folder, parts.numParts(), parts.numParts() == 1 ? "part" : "parts"));
    }
    return 0;
  }

  private void requireResumable(Statement statement) {
    Optional<String> obstacle =
        !tables.isEmpty() && statement.isAggregate()
            ? Optional.of("an aggregate of --table")
            : statement.obstacleToResuming();
    if (obstacle.isPresent()) {
      throw ClientError.SORTED_CANNOT_RESUME.exception(
          obstacle.get() + " has no place to go on from. Leave out --resume");
    }
  }

  private void writeParts(Statement statement, Map<String, Path> folders, PartFolder parts)
      throws IOException {
    Resume place = parts.place();
    if (!parts.encoding().equals(output.encoding())) {
      main.terminal.note("This export was begun without escaping formulas, and goes on so");
    }
    try {
      run(
          statement,
          folders,
          place,
          rows -> {
            BatchWriter writer = parts.writer(rows, output.rowsPerFile);
            if (place.rowsDone() > 0) {
              main.terminal.note(
                  String.format(Locale.ROOT, "Going on after %,d rows", place.rowsDone()));
            }
            return writer;
          });
    } catch (MissingSegments e) {
      parts.dropNewParts();
      throw e;
    }
  }

  private void run(
      Statement statement,
      Map<String, Path> folders,
      @Nullable Resume resume,
      IOFunction<BatchedRows, BatchWriter> writers)
      throws IOException {
    Terminal terminal = main.terminal;
    try (EmbeddedCluster local =
            folders.isEmpty()
                ? null
                : EmbeddedCluster.start(folders, servers == null ? 1 : servers, terminal::note);
        Session session =
            local == null
                ? cluster.connect(terminal.environment())
                : new Session(local.catalog(), ProcessToken.CREDENTIALS)) {
      Export export = new Export(terminal);
      try (BatchedRows rows =
              local != null && statement.isAggregate()
                  ? local.aggregate(statement)
                  : session.query(statement, resume);
          BatchWriter writer = writers.apply(rows)) {
        export.run(rows, writer);
      } catch (IOException e) {
        if (output.folder != null) {
          throw PartFolder.failure(output.folder, e);
        }
        throw e;
      }
    }
  }

  private void checkArguments() {
    if (tables.isEmpty()) {
      require(cluster.controller != null, "give --table NAME=DIR or --controller URL");
      require(servers == null, "--servers goes with --table, not with --controller");
    } else {
      require(!cluster.anyGiven(), "--table does not go with --controller or its options");
    }
    require(
        servers == null || (servers >= 1 && servers <= MAX_SERVERS),
        "--servers must be from 1 to " + MAX_SERVERS);
    output.check(this::require);
  }

  private void require(boolean condition, String message) {
    if (!condition) {
      throw new ParameterException(spec.commandLine(), message);
    }
  }
}
