package io.pinotsorted.it;

import java.util.concurrent.Callable;
import java.util.function.Supplier;
import picocli.CommandLine;

/** Runs a command that starts a cluster, and reports a failure in one line. */
final class Commands {
  private Commands() {}

  /** Takes a supplier, so that logging is set up before any of Pinot's classes loads. */
  static void run(Supplier<Callable<Integer>> command, String[] args) {
    System.setProperty("log4j2.configurationFile", "cluster-log4j2.xml");
    System.exit(
        new CommandLine(command.get())
            .setExecutionExceptionHandler(
                (error, commandLine, parsed) -> {
                  commandLine.getErr().println("Error: " + error.getMessage());
                  return 1;
                })
            .execute(args));
  }
}
