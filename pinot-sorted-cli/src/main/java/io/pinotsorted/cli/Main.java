package io.pinotsorted.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.PrintWriter;
import java.util.logging.LogManager;
import java.util.stream.Stream;
import org.apache.pinot.spi.exception.QueryException;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** The {@code pinot-sorted} command. It exits with 1 on a failure, and with 2 on bad arguments. */
@Command(
    name = "pinot-sorted",
    description = "Reads and joins Apache Pinot tables in order.",
    subcommands = {DemoCommand.class, QueryCommand.class, InspectCommand.class},
    footer = "  bench    Measures the plugin against Pinot's own plans (from a checkout).")
public final class Main {
  private static final String LOG_CONFIG = "log4j2.configurationFile";

  final Terminal terminal;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = CommandLine.ScopeType.INHERIT,
      description = "Shows this help.")
  boolean help;

  private Main(Terminal terminal) {
    this.terminal = terminal;
  }

  public static void main(String[] args) {
    if (System.getProperty(LOG_CONFIG) == null) {
      System.setProperty(LOG_CONFIG, "classpath:io/pinotsorted/cli/log4j2.xml");
    }
    // gRPC and the JDK log here, and would repeat with a stack trace what the command reports.
    LogManager.getLogManager().reset();
    System.exit(run(Terminal.ofProcess(), args));
  }

  /** Returns the exit status. */
  public static int run(Terminal terminal, String... args) {
    Main main = new Main(terminal);
    CommandLine commandLine =
        new CommandLine(main)
            .setExpandAtFiles(false)
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setOut(new PrintWriter(terminal.out(), true, UTF_8))
            .setErr(terminal.err())
            .setParameterExceptionHandler((failure, arguments) -> main.badArguments(failure))
            .setExecutionExceptionHandler((failure, command, parsed) -> main.failed(failure));
    try {
      return commandLine.execute(Stream.of(args).map(Main::shieldComment).toArray(String[]::new));
    } catch (OutOfMemoryError e) {
      return main.failed(e);
    }
  }

  /** SQL that opens with a comment would be taken for an option. */
  private static String shieldComment(String argument) {
    return argument.startsWith("--") && argument.lines().count() > 1 ? " " + argument : argument;
  }

  private int badArguments(ParameterException failure) {
    CommandLine command = failure.getCommandLine();
    terminal.note("pinot-sorted: " + failure.getMessage());
    if (command.getParent() == null) {
      command.usage(terminal.err());
    } else {
      terminal.note("See: " + command.getCommandSpec().qualifiedName() + " --help");
    }
    return CommandLine.ExitCode.USAGE;
  }

  private int failed(Throwable failure) {
    if (failure instanceof IOException io && Export.isClosedPipe(io)) {
      return CommandLine.ExitCode.OK;
    }
    LoggerFactory.getLogger(Main.class).error("The command failed", failure);
    terminal.note("pinot-sorted: " + describe(failure));
    return CommandLine.ExitCode.SOFTWARE;
  }

  private static String describe(Throwable failure) {
    if (failure instanceof OutOfMemoryError) {
      return "out of memory. Give Java more, as in JAVA_OPTS=-Xmx4g";
    }
    if (failure instanceof QueryException || failure.getClass() == IOException.class) {
      return String.valueOf(failure.getMessage());
    }
    return failure instanceof IOException
        ? failure.toString()
        : failure + ". For a stack trace, set JAVA_OPTS=-Dpinotsorted.log=error";
  }
}
