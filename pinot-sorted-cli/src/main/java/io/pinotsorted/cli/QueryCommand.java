package io.pinotsorted.cli;

import io.pinotsorted.cli.embedded.EmbeddedCluster;
import io.pinotsorted.cli.output.CsvStyle;
import io.pinotsorted.cli.output.Format;
import io.pinotsorted.client.OrderedReader;
import io.pinotsorted.client.OrderedRows;
import io.pinotsorted.client.catalog.Credentials;
import io.pinotsorted.client.run.Session;
import io.pinotsorted.client.sql.Statement;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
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
        "Runs an ordered selection, a two-table join with the sorted hint, or with --table an aggregate.")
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

  @Option(names = "--format", paramLabel = "table|csv|jsonl", description = "Default: table.")
  Format format = Format.TABLE;

  @Option(
      names = "--escape-formulas",
      description = "In CSV, puts ' before text that a spreadsheet would run as a formula.")
  boolean escapeFormulas;

  @Option(
      names = "--null-text",
      paramLabel = "TEXT",
      description = "In CSV, writes a null as TEXT, and quotes equal values. Default: nothing.")
  @Nullable String nullText;

  @Parameters(paramLabel = "SQL", description = "The query, or - to read it from standard input.")
  String sql;

  @Override
  public Integer call() throws IOException {
    checkArguments();
    Terminal terminal = main.terminal;
    String text = sql.equals("-") ? SqlInput.read(terminal.in()) : sql;
    Statement.nearMisses(text).forEach(note -> terminal.note("pinot-sorted: " + note));
    if (tables.isEmpty()) {
      try (OrderedReader reader = cluster.connect(terminal.environment())) {
        export(() -> reader.query(text));
      }
      return 0;
    }
    Map<String, Path> folders = TableFolders.parse(spec, tables);
    // Before any archive is unpacked, so that a slip in the SQL shows at once.
    Statement statement = Statement.parseAllowingAggregate(text);
    try (EmbeddedCluster local =
            EmbeddedCluster.start(folders, servers == null ? 1 : servers, terminal::note);
        Session session = new Session(local.catalog(), Credentials.NONE)) {
      export(() -> statement.isAggregate() ? local.aggregate(statement) : session.query(statement));
    }
    return 0;
  }

  private void export(Supplier<OrderedRows> query) throws IOException {
    CsvStyle style = new CsvStyle(escapeFormulas, nullText == null ? "" : nullText);
    Export export = new Export(main.terminal);
    try (OrderedRows rows = query.get()) {
      export.run(rows, format.open(rows.schema(), main.terminal.out(), style));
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
    require(!escapeFormulas || format == Format.CSV, "--escape-formulas needs --format csv");
    require(nullText == null || format == Format.CSV, "--null-text needs --format csv");
    require(
        nullText == null || CsvStyle.isPlain(nullText),
        "--null-text cannot hold a comma, a semicolon, a double quote, a tab or a line break");
  }

  private void require(boolean condition, String message) {
    if (!condition) {
      throw new ParameterException(spec.commandLine(), message);
    }
  }
}
